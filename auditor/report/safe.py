"""Text from the audited repository stays text, whatever shows it."""

import re

# Controls, bidirectional overrides, line separators, bytes that were not UTF-8, and what XML forbids.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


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
    cell = printable(text)
    return (
        f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@", "\uff1d", "\uff0b", "\uff0d", "\uff20")) else cell
    )
