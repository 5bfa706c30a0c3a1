"""The records in a work tree, for the commands that show and edit them."""

import re
from functools import cached_property
from pathlib import Path

from auditor.collect.suite import Suite
from auditor.errors import AuditError
from auditor.git.repository import Repository
from auditor.git.target import find_target
from auditor.git.tree import Tree
from auditor.records.ledgers.heldout import Folder
from auditor.records.ledgers.ledger import LedgerFile, plain_test_id, read_ledger
from auditor.records.ledgers.seals import Unsealable, seal_of
from auditor.records.ledgers.validation import Validator
from auditor.records.paths import leaves_root, plain_path
from auditor.records.policy import Policy, load_policy
from auditor.records.reading import Problem, parse_object
from auditor.records.records import Records, load_records
from auditor.records.spelling import suggesting
from auditor.records.writing import record_bytes, write_atomically
from auditor.syntax.store import SyntaxStore


class Checkout:
    """A bare repository can be read, at its HEAD, but not edited."""

    def __init__(self, repo_path: Path, base: str | None = None, ledgers: str | None = None) -> None:
        self.repo = Repository.open(repo_path)
        self._base = base
        self._ledgers = ledgers

    @cached_property
    def tree(self) -> Tree:
        return self.repo.work_tree() if self.repo.root else self.repo.tree("HEAD")

    @cached_property
    def _target_name(self) -> str:
        return self._base or find_target(self.repo)

    @property
    def target_branch(self) -> str:
        return re.sub(r"^(refs/heads|refs/remotes/[^/]+|origin)/", "", self._target_name)

    @cached_property
    def target(self) -> str:
        return self.repo.resolve(self._target_name)

    @cached_property
    def policy(self) -> Policy:
        return load_policy(self.tree)

    @cached_property
    def records(self) -> Records:
        return load_records(self.repo, self.tree, self.policy, self._ledgers)

    @cached_property
    def suite(self) -> Suite:
        return self.suite_at(self.tree)

    @cached_property
    def validator(self) -> Validator:
        return Validator(self.records, self.suite, self.target)

    @property
    def root(self) -> Path:
        if self.repo.root is None:
            raise AuditError("A bare repository has no files to edit.", "Run this in a clone with a work tree.")
        return self.repo.root

    def suite_at(self, tree: Tree) -> Suite:
        return Suite(tree, SyntaxStore(self.repo))

    def from_root(self, name: str) -> str:
        """A path or node id typed in a subfolder, spelt from the root. One that is already so stays as it is."""
        path, separator, rest = name.partition("::")
        typed = Path(path).absolute()
        if self.repo.root and typed.exists() and (found := typed.resolve()).is_relative_to(self.repo.root):
            return found.relative_to(self.repo.root).as_posix() + separator + rest
        return name

    def test_id(self, name: str) -> str:
        """A node id, file or folder from the root. A test's own name is enough, if no other test has it."""
        selector = plain_test_id(self.from_root(name))
        named = [] if ".py" in selector else [test for test in self.suite.tests if test.endswith(f"::{selector}")]
        if len(named) > 1:
            raise AuditError(f"{len(named)} tests are called {name}.", f"Name one in full, such as {named[0]}.")
        return named[0] if named else selector

    def ledger(self, name: str) -> LedgerFile:
        """The ledger with this property id or path."""
        files = self.records.ledgers
        found = [file for file in files if file.path == self.from_root(name)]
        found = found or [file for file in files if file.id.casefold() == name.strip().casefold()]
        if not found:
            remedy = suggesting(name, [file.id for file in files], "`auditor ledger list` shows the ids.")
            raise AuditError(f"No ledger in {self.records.folder}/ has the id {name}.", remedy)
        if len(found) > 1:
            raise AuditError(f"{found[0].path} and {found[1].path} share the id {name}.", "Name one by its path.")
        return found[0]

    def on_disk(self, path: str) -> Path:
        held_out = self.records.held_out
        if held_out is not None and path.startswith(self.records.folder + "/"):
            if not isinstance(held_out, Folder):
                raise AuditError(
                    "Ledgers on a git ref can't be edited in place.", "Check that ref out, and edit there."
                )
            return held_out.folder.parent / path
        return inside(self.root, path)

    def save(self, path: str, members: dict[str, object]) -> None:
        write_atomically(self.on_disk(path), record_bytes(members))

    def save_ledger(self, path: str, members: dict[str, object]) -> LedgerFile:
        """Refuses one that the audit would call invalid or stale."""
        file = read_ledger(path, record_bytes(members))
        for problem in filter(None, (*self.validator.problems(file), self.validator.broken_seal(file))):
            raise refusal(path, problem)
        self.save(path, members)
        return file

    def seal(self, fixture_set: str) -> dict[str, str]:
        """The two fields that seal a set as it is now."""
        path = plain_path(fixture_set)
        if leaves_root(path) or f"{self.records.folder}/".startswith(f"{path}/") or path == ".":
            raise AuditError(f"{path} can't be sealed.", "Name a folder in the repository that holds no ledger.")
        try:
            return {"fixture_set": path, "fixture_sha256": seal_of(self.records.home_of(path), path)}
        except Unsealable as error:
            raise AuditError(f"{error}, so it can't be sealed.", "Name a folder of files that git tracks.") from error


def inside(root: Path, path: str) -> Path:
    """A checked-out branch can hold links, and a write must not follow one out of the repository."""
    file = root / path
    if not file.parent.resolve().is_relative_to(root):
        raise AuditError(f"{path} lies behind a link that leaves the repository.", "Replace the link with a folder.")
    return file


def editable(path: str, data: bytes) -> dict[str, object]:
    """A record's members, unknown ones included. One that can't be read whole is refused, or part would be lost."""
    members, problems = parse_object(data)
    if members is None or problems:
        raise refusal(path, problems[0])
    return members


def refusal(path: str, problem: Problem) -> AuditError:
    return AuditError(problem.describe(path), problem.remedy)
