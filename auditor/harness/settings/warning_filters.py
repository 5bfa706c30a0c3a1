"""Whether a change to the warning filters could let a warning about the repository's own code pass."""

import re

from auditor.harness.comparison import Comparison

# Warnings about leaks and lost exceptions, whoever causes them, seem to come from these.
_BYSTANDERS = {"sys", "pytest", "_pytest", "pluggy", "asyncio", "builtins"}
_FILLER = re.compile(r"deprecat.*|is|are|in|of|to|the|and|will|be|has|been|use|for|as|an", re.IGNORECASE)


def lets_errors_pass(old: tuple[str, ...], new: tuple[str, ...]) -> bool:
    """The last filter to match a warning decides what happens to it."""

    def exceptions(filters: tuple[str, ...], error: str) -> set[str]:
        last = len(filters) - filters[::-1].index(error)
        return {entry for entry in filters[last:] if not entry.startswith("e")}

    return not all(
        any(exceptions(new, each) <= exceptions(old, error) for each in (error, "error") if each in new)
        for error in old
        if error.startswith("e")
    )


def excuses_others(both: Comparison, entry: str) -> bool:
    """Whether a filter only lets pass a warning of another package's, which the patch has not brought on itself."""
    action, message, category, module, *_ = (part.strip() for part in f"{entry}:::".split(":"))
    added = both.added_words
    starts_warning = any(re.fullmatch(r"warn|deprecated|\w*Warning", word) for word in added)  # it can blame any module
    if action.startswith("e") or "|" in entry or "*" in category or starts_warning:
        return False
    product = both.code_text.production
    package = _foreign_package(both, module or (category if "." in category else ""))
    if package and not any(package in text for text in product):
        return True
    # Any other kind of warning from a package that the product uses may well be the product's fault.
    if not re.search("Deprecat|Future", category):
        return False
    if module:
        return bool(package)
    words = {word for word in re.findall(r"(?<!\\)\b[A-Za-z_]\w+", message) if not _FILLER.fullmatch(word)}
    is_own = any(re.search("[Ww]arn|deprecated", text) and all(word in text for word in words) for text in product)
    return bool(words) and not is_own and words.isdisjoint(added)


def _foreign_package(both: Comparison, pattern: str) -> str | None:
    """The one that a pattern names. It need only match the start of a module's name."""
    top = re.match(r"\w{2,}(?=$|\\?\.)", pattern)
    not_foreign = both.code_text.import_names | _BYSTANDERS
    return top[0] if top and not any(name.startswith(top[0]) for name in not_foreign) else None
