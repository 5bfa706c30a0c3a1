"""The changed functions and statements, and the names by which the agent reports them: their points."""

from collections import defaultdict
from functools import cached_property
from pathlib import Path

from msgspec import Struct

from auditor.changes.model import ChangedStatement
from auditor.engine.patch import Patch
from auditor.project.symbol import Symbol
from auditor.run.process.overlay import Side


class Target(Struct, frozen=True, kw_only=True):
    """A statement in one side's file."""

    point: str
    kind: str
    line: int
    name: str
    opens_path: bool
    other_file: str | None = None  # for an edited statement, a copy of the other side's file
    other_line: int | None = None


class WatchedFile(Struct):
    functions: dict[str, str] = {}  # qualname -> point
    statements: list[Target] = []


class Watchlist:
    def __init__(self, patch: Patch, with_statements: bool) -> None:
        self._patch, self._with_statements = patch, with_statements

    @cached_property
    def statements(self) -> dict[ChangedStatement, str]:
        listed = self._patch.statements if self._with_statements else []
        return {statement: f"s{number}" for number, statement in enumerate(dict.fromkeys(listed))}

    @cached_property
    def functions(self) -> dict[Symbol, str]:
        """The functions at head whose calls are noted."""
        project = self._patch.head.project
        holders = dict.fromkeys(each.symbol for each in self.statements if each.kind != "data")
        found = [each for each in holders if each.path in project.tree.files and project.kind(each) == "function"]
        return {symbol: f"f{number}" for number, symbol in enumerate(found)}

    def for_agent(self, folder: Path) -> dict[Side, dict[str, WatchedFile]]:
        """Also copies into `folder` both versions of each file with an edited statement."""
        head: dict[str, WatchedFile] = defaultdict(WatchedFile)
        base: dict[str, WatchedFile] = defaultdict(WatchedFile)
        for symbol, point in self.functions.items():
            head[symbol.path].functions[symbol.qualname] = point
        for statement, point in self.statements.items():
            path, line = statement.path, statement.line
            old_path, old_line = statement.base_path, statement.base_line
            if statement.change == "changed" and old_path and old_line:
                head[path].statements.append(
                    _target(statement, point, line, self._copy(folder, "base", old_path), old_line)
                )
                base[old_path].statements.append(
                    _target(statement, point, old_line, self._copy(folder, "head", path), line)
                )
            else:
                side = base if statement.change == "deleted" else head
                side[path].statements.append(_target(statement, point, line))
        return {"head": dict(head), "base": dict(base)}

    def _copy(self, folder: Path, side: Side, path: str) -> str:
        tree = self._patch.revisions.head if side == "head" else self._patch.revisions.base
        copy = folder / f"{tree.files[path]}.py"
        if not copy.exists():
            copy.write_bytes(tree.read(path))
        return str(copy)


def _target(
    statement: ChangedStatement, point: str, line: int, other_file: str | None = None, other_line: int | None = None
) -> Target:
    return Target(
        point=point,
        kind=statement.kind,
        line=line,
        name=statement.name,
        opens_path=bool(statement.new_paths),
        other_file=other_file,
        other_line=other_line,
    )
