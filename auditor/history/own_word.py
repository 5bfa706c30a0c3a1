"""Where today's code rests on its own word: the statements that no independent test stood behind when they landed."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from auditor.collect.suite import Suite
from auditor.engine.audit import Audit
from auditor.engine.result import StatementRow
from auditor.engine.symbols import ChangedSymbol, kind_of
from auditor.history.record import Record, folder_name
from auditor.history.result import FileEvidence, FolderEvidence, LifeEvent, Lineage, OpenItem, WeakStatement
from auditor.history.source import extent, line_of, lines_of, locate
from auditor.project.symbol import Symbol

_WEAK = ("self-graded", "untested")
_LONG_LINE = 150  # characters
_REMEDY = "Have someone else write a test or a property for it. `auditor brief` gives them what they need."


class _Written(NamedTuple):
    row: StatementRow
    commit: str


_ByText = dict[str, list[_Written]]  # by first line, which is what finds a statement again after others move it


class CodeLives:
    """Each symbol's statements with their latest evidence, followed through renames."""

    def __init__(self, oldest_first: Iterable[Record]) -> None:
        self.statements: dict[Symbol, _ByText] = {}
        self.born_self_graded: dict[Symbol, LifeEvent] = {}
        for record in oldest_first:
            self._follow_renames({Symbol(*old): Symbol(*new) for old, new in record.renamed_code})
            self._note(record)

    def _follow_renames(self, renames: Mapping[Symbol, Symbol]) -> None:
        written, born = self.statements, self.born_self_graded
        written |= {new: written.pop(old) for old, new in renames.items() if old in written}
        born |= {new: born.pop(old) for old, new in renames.items() if old in born}

    def _note(self, record: Record) -> None:
        rows: dict[tuple[str, str], _ByText] = {}
        for row in (row for row in record.change.statements if row.change != "deleted"):
            by_text = rows.setdefault((row.path, row.symbol), {})
            by_text.setdefault(row.text, []).append(_Written(row, record.change.head))
        for code in record.code:
            symbol = Symbol(*code.place)
            self.statements.setdefault(symbol, {}).update(rows.get((symbol.path, code.id), {}))
            if code.is_new_and_self_graded:
                self.born_self_graded[symbol] = record.event


def find_own_word(today: Audit, code: CodeLives) -> tuple[FolderEvidence, ...]:
    """`today` audits the tip against itself."""
    suite = today.patch.head
    by_path: dict[str, list[Symbol]] = {}
    for symbol in sorted(code.statements):
        if _exists(suite, symbol) and not today.patch.policy.excludes(symbol.path):
            by_path.setdefault(symbol.path, []).append(symbol)
    by_folder: dict[str, list[FileEvidence]] = {}
    for path, symbols in by_path.items():
        by_folder.setdefault(folder_name(path), []).append(_file(today, path, symbols, code))
    folders = (_folder(name, files) for name, files in by_folder.items())
    return tuple(sorted((it for it in folders if it.statements), key=lambda it: -(it.self_graded + it.untested)))


def self_graded_code(today: Audit, code: CodeLives, lineages: Mapping[str, Lineage]) -> Iterator[OpenItem]:
    """Symbols that only the tests born with them reach, even now."""
    suite = today.patch.head
    for symbol, event in sorted(code.born_self_graded.items()):
        tests = sorted(today.patch.statically_reaching(symbol)) if _exists(suite, symbol) else []
        births = (lineages[test].born if test in lineages else None for test in tests)
        if tests and all(born and born.commit == event.commit for born in births) and not _is_proven(today, symbol):
            others = f" and {len(tests) - 1} more" if len(tests) > 1 else ""
            yield OpenItem(
                kind="self-graded-code",
                subject=suite.project.dotted_name(symbol),
                path=symbol.path,
                line=line_of(suite, symbol),
                detail=f"reached only by {min(tests)}{others}, born with it",
                remedy=_REMEDY,
                since=event,
                tests=tuple(tests),
            )


def _exists(suite: Suite, symbol: Symbol) -> bool:
    return symbol.path in suite.tree.files and (not symbol.qualname or bool(suite.project.definitions(symbol)))


def _is_proven(today: Audit, symbol: Symbol) -> bool:
    if not today.patch.properties:
        return False
    project = today.patch.head.project
    subject = ChangedSymbol(symbol, project.dotted_name(symbol), "changed", kind_of(project, symbol))
    return today.evidence.of_symbol(subject).evidence == "proven"


def _file(today: Audit, path: str, symbols: Sequence[Symbol], code: CodeLives) -> FileEvidence:
    suite = today.patch.head
    lines = [line.strip() for line in lines_of(suite, path)] if path.endswith(".py") else []
    total, weak = 0, []
    for symbol in symbols:
        present = list(_still_there(suite, symbol, code.statements[symbol], lines))
        total += len(present)
        found = [each for each in present if each.evidence in _WEAK]
        if found and not _is_proven(today, symbol):
            weak += found
    return FileEvidence(path=path, statements=total, weak=tuple(sorted(weak, key=lambda each: each.line)))


def _still_there(suite: Suite, symbol: Symbol, by_text: _ByText, lines: Sequence[str]) -> Iterator[WeakStatement]:
    is_function = bool(by_text and symbol.qualname) and suite.project.kind(symbol) == "function"
    located = locate(suite, symbol) if is_function else None
    first, last = extent(located) if located else (1, len(lines))
    name = suite.project.dotted_name(symbol)
    for text, written in by_text.items():
        places = _lines_holding(text, lines, first, last) if text else [0]
        # Several statements can stand on one line, as defaults do.
        places_by_old_line = dict(zip(sorted({each.row.line for each in written}), places, strict=False))
        for row, commit in (each for each in written if each.row.line in places_by_old_line):
            line = places_by_old_line[row.line]
            yield WeakStatement(
                symbol=name, line=line, text=text, evidence=row.evidence, reason=row.reason, commit=commit
            )


def _lines_holding(text: str, lines: Sequence[str], first: int, last: int) -> list[int]:
    """A very long line is recorded without its end, and a comment may have been added since."""
    candidates = [(number, line) for number, line in enumerate(lines[first - 1 : last], first) if line.startswith(text)]
    exact = [number for number, line in candidates if line == text or line[len(text) :].lstrip().startswith("#")]
    return exact or [number for number, line in candidates if len(line) > _LONG_LINE]


def _folder(name: str, files: Sequence[FileEvidence]) -> FolderEvidence:
    weak = [each.evidence for file in files for each in file.weak]
    return FolderEvidence(
        name=name,
        statements=sum(file.statements for file in files),
        self_graded=weak.count("self-graded"),
        untested=weak.count("untested"),
        files=tuple(sorted((file for file in files if file.weak), key=lambda file: -len(file.weak))),
    )
