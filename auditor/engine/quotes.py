"""The lines of source that a report shows, as they are written."""

from importlib.util import decode_source

from auditor.changes.model import ChangedStatement
from auditor.engine.finding import SourceLine
from auditor.engine.patch import Patch
from auditor.git.tree import Tree

_MAX_LINES = 8  # of one statement
_MAX_TEXT = 200  # characters


def occurs_in(tree: Tree, path: str, quote: str | None) -> bool:
    """Whether a file has this very text. Dots at either end stand for what was clipped."""
    if not quote:
        return True
    text = tree.read(path).decode(errors="replace").replace("\r\n", "\n") if path in tree.files else ""
    return quote.removeprefix("...").removesuffix("...").strip() in text


def in_effect(before: str | None, after: str | None) -> tuple[str, ...]:
    """Evidence of what something comes to on each side, where there is no edit to quote."""
    sides = (("on the base", before), ("at head", after))
    return tuple(f"in effect, {side}: {text}" for side, text in sides if text)


class Quoter:
    """Reads each file once."""

    def __init__(self, patch: Patch) -> None:
        self._patch = patch
        self._files: dict[str, list[str]] = {}  # by blob
        self._old_texts: dict[str, frozenset[str]] = {}  # by path

    def statement(self, statement: ChangedStatement) -> tuple[SourceLine, ...]:
        """Of a statement that was only edited: its first line, and the lines that are new."""
        if statement.kind == "data":
            return ()
        tree = (self._patch.base if statement.change == "deleted" else self._patch.head).tree
        first, *rest = self._span(tree, statement.path, statement.line, statement.end_line)
        if statement.change == "changed" or (statement.change, statement.kind) == ("added", "default"):
            rest = [line for line in rest if self.is_new(statement.base_path or statement.path, line)]
        return (first, *rest)[:_MAX_LINES]

    def at_head(self, path: str, first: int, last: int) -> tuple[SourceLine, ...]:
        return tuple(self._span(self._patch.head.tree, path, first, last)[:_MAX_LINES])

    def is_new(self, base_path: str, line: SourceLine) -> bool:
        """Whether the base's file has no such line, indentation aside."""
        if base_path not in self._old_texts:
            old = self._lines(self._patch.base.tree, base_path)
            self._old_texts[base_path] = frozenset(text[:_MAX_TEXT].strip() for text in old)
        return line.text.strip() not in self._old_texts[base_path]

    def _span(self, tree: Tree, path: str, first: int, last: int) -> list[SourceLine]:
        texts = self._lines(tree, path)[first - 1 : last]
        return [SourceLine(number, text[:_MAX_TEXT].rstrip()) for number, text in enumerate(texts, first)]

    def _lines(self, tree: Tree, path: str) -> list[str]:
        if path not in tree.files:
            return []
        blob = tree.files[path]
        if blob not in self._files:
            try:
                self._files[blob] = decode_source(tree.read(path)).split("\n")
            except (SyntaxError, UnicodeError):  # The patch may be what repairs the base's file.
                self._files[blob] = []
        return self._files[blob]
