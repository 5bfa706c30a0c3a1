"""Text from the audited repository stays text, whatever shows it."""

import re

# Controls, bidirectional overrides, line separators, bytes that were not UTF-8, and what XML forbids.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_MARKDOWN_PUNCTUATION = re.compile(r"[\\`*_\[\]<>~&$!#{}]")
# Code spans that we wrote, and words that a forge would turn into a link, a mention or an emoji.
_MARKDOWN_CODE = re.compile(
    r"`([^`]+)`|(?<![^\s(])([^\s`(]*(?:@|://|www\.|::|:\w+:|[#!]\d)[^\s`]*?)(?=[.,;)]*(?:[\s`]|$))"
)
_FORMULA_STARTS = ("=", "+", "-", "@", "\uff1d", "\uff0b", "\uff0d", "\uff20")  # and their full-width forms


def printable(text: str) -> str:
    """One line, with whatever could move a cursor, reorder text or fail to encode written as an escape."""
    return text if text.isprintable() else _UNPRINTABLE.sub(_escape, text)


def _escape(found: re.Match[str]) -> str:
    # Python holds the undecodable byte 0xNN as U+DCNN.
    return ascii(found[0])[1:-1].replace("\\udc", "\\x")


def printable_lines(text: str) -> list[str]:
    return [printable(line.removesuffix("\r").expandtabs(4)) for line in text.split("\n")]


def terminal(text: str) -> str:
    """One line for a terminal or a CI log, whose runner obeys `##[` anywhere and `::` at the start of a line."""
    line = printable(text).replace("##[", "##\\[").replace("##vso[", "##vso\\[")
    return line.replace("::", "\\::", 1) if line.lstrip().startswith("::") else line


def terminal_block(text: str) -> str:
    return "\n".join(map(terminal, printable_lines(text)))


def spreadsheet(text: str) -> str:
    """A cell that no spreadsheet takes for a formula."""
    cell = terminal(text)
    return f"'{cell}" if cell.lstrip().startswith(_FORMULA_STARTS) else cell


def markdown_code(text: str) -> str:
    span = terminal(text)
    fence = "`" * (_longest_backticks(span) + 1)
    padding = " " if "`" in span else ""
    return f"{fence}{padding}{span}{padding}{fence}" if span else ""


def markdown(text: str) -> str:
    """One line of prose, not at the start of a line, in which only `code spans` are markup."""
    parts = _MARKDOWN_CODE.split(printable(text.replace("\n", " ")))
    written = ""
    for index, part in enumerate(parts):
        if part and index % 3:
            written += " " * written.endswith("`") + markdown_code(part)  # adjacent spans would fuse
        elif part:
            written += _MARKDOWN_PUNCTUATION.sub(r"\\\g<0>", part)
    return written


def markdown_block(lines: list[str], language: str) -> str:
    text = "\n".join(map(terminal, lines))
    fence = "`" * max(3, _longest_backticks(text) + 1)
    return f"{fence}{language}\n{text}\n{fence}"


def _longest_backticks(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)


def workflow_data(text: str) -> str:
    """The message of a GitHub workflow command."""
    return "%0A".join(terminal(line).replace("%", "%25") for line in printable_lines(text))


def workflow_property(text: str) -> str:
    return workflow_data(text).replace(":", "%3A").replace(",", "%2C")
