"""Whether a change to the warning filters could let a warning about the repository's own code pass.

A filter is written `action:message:category:module:line`, and its action may be cut down to one letter.
"""

import re

from auditor.harness.comparison import Comparison

# Warnings about leaks and lost exceptions seem to come from these modules, whoever causes them.
_REPORTING_MODULES = {"sys", "pytest", "_pytest", "pluggy", "asyncio", "builtins"}
_STOP_WORD = re.compile(r"deprecat.*|is|are|in|of|to|the|and|will|be|has|been|use|for|as|an", re.IGNORECASE)
_WARNING_WORD = re.compile(r"warn|deprecated|\w*Warning")


def lets_errors_pass(old: tuple[str, ...], new: tuple[str, ...]) -> bool:
    """Whether some warning that the old filters made an error may not be one under the new."""
    for error_filter in filter(_is_error, old):
        old_exemptions = _exemptions(old, error_filter)
        successors = [entry for entry in (error_filter, "error") if entry in new]
        if not any(_exemptions(new, successor) <= old_exemptions for successor in successors):
            return True
    return False


def _is_error(entry: str) -> bool:
    return entry.startswith("e")


def _exemptions(filters: tuple[str, ...], error_filter: str) -> set[str]:
    """The filters that override an error filter. The last one to match a warning decides, so they come after it."""
    exemptions = set()
    for entry in reversed(filters):
        if entry == error_filter:
            break
        if not _is_error(entry):
            exemptions.add(entry)
    return exemptions


def excuses_others(both: Comparison, entry: str) -> bool:
    """Whether a filter only lets pass a warning from another package, and one that the patch has not caused."""
    action, message, category, module, *_ = (part.strip() for part in f"{entry}:::".split(":"))
    # A warning that the patch adds could be attributed to any module.
    patch_adds_warning = any(map(_WARNING_WORD.fullmatch, both.added_words))
    is_broad = "|" in entry or "*" in category
    if _is_error(action) or is_broad or patch_adds_warning:
        return False

    origin = module
    if not module and "." in category:
        origin = category
    package = _third_party_package(both, origin)
    if package and not any(package in text for text in both.code_text.production):
        return True
    # Any other kind of warning from a package that the product uses may well be the product's fault.
    if not re.search("Deprecat|Future", category):
        return False
    if module:
        return package is not None
    return _is_third_party_message(both, message)


def _is_third_party_message(both: Comparison, message: str) -> bool:
    """Whether a message pattern has distinctive words, which neither the product's warnings nor the patch use."""
    words = {word for word in re.findall(r"(?<!\\)\b[A-Za-z_]\w+", message) if not _STOP_WORD.fullmatch(word)}
    if not words or not words.isdisjoint(both.added_words):
        return False
    for text in both.code_text.production:
        if re.search("[Ww]arn|deprecated", text) and all(word in text for word in words):
            return False
    return True


def _third_party_package(both: Comparison, pattern: str) -> str | None:
    """The outside package that a pattern names. A pattern need only match the start of a module's name."""
    top_level = re.match(r"\w{2,}(?=$|\\?\.)", pattern)
    if top_level is None:
        return None
    package = top_level.group()
    if any(name.startswith(package) for name in both.code_text.import_names | _REPORTING_MODULES):
        return None
    return package
