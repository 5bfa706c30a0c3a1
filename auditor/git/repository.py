"""A repository, and the trees of its commits, its index and its work tree."""

import os
from collections.abc import Iterator
from pathlib import Path

from auditor.errors import AuditError
from auditor.git.command import REPOSITORY_VARIABLES, Conversation, Launcher, text
from auditor.git.database import ObjectDatabase
from auditor.git.tree import Entry, Tree, parse_diff, parse_listing
from auditor.git.uncommitted import staged_entries, work_entries

_TREES_KEPT = 8
_END = "end"  # diff-tree echoes a line that names no object, which marks the end of its answer


class Repository(ObjectDatabase):
    """Adds whole trees to the object database."""

    def __init__(self, launcher: Launcher, root: Path | None, git_dir: Path, common_dir: Path, algorithm: str) -> None:
        super().__init__(launcher, root, git_dir, common_dir, algorithm)
        self._diffs = Conversation(
            launcher, "diff-tree", "--stdin", "-r", "-z", "--no-renames", "--no-commit-id", "--ignore-submodules=none"
        )
        self._trees: dict[str, Tree] = {}

    @classmethod
    def open(cls, path: Path) -> "Repository":
        path = path.resolve()
        variables = _inherited_variables() if path == Path.cwd() else {}
        questions = ("--git-dir", "--git-common-dir", "--show-object-format", "--is-inside-work-tree", "--show-cdup")
        found = Launcher(path, variables).run("rev-parse", "--path-format=absolute", *questions)
        if found.status:
            raise AuditError(
                f"{path} can't be read as a git repository. git says: {found.complaint}",
                "Run this inside a repository, or name one with `--repo`.",
            )
        git_dir, common_dir, algorithm, inside, *up = os.fsdecode(found.output).split("\n")
        root = (path / up[0]).resolve() if inside == "true" else None
        return cls(Launcher(root or path, variables), root, Path(git_dir), Path(common_dir), algorithm)

    def tree(self, commit: str) -> Tree:
        """A commit's files, derived from the tree last asked for, so that a walk pays only for what changes."""
        tree = self._trees.pop(commit, None)
        if tree is None:
            commit = self.resolve(commit)
            tree = self._trees.pop(commit, None) or self._derive(commit)
        self._trees[commit] = tree
        if len(self._trees) > _TREES_KEPT:
            del self._trees[next(iter(self._trees))]
        return tree

    def empty_tree(self) -> Tree:
        return Tree(self)

    def index_tree(self) -> Tree:
        """What `git commit` would record."""
        head = self._checked_out()
        return Tree(self, None, staged_entries(self, head), head)

    def work_tree(self) -> Tree:
        """What `git add --all` would stage."""
        head = self._checked_out()
        return Tree(self, None, work_entries(self, head), head)

    def diff(self, old: str, new: str) -> Iterator[Entry]:
        """The entries of commit `new` that differ from those of commit `old`, by full ids."""
        answers = self._diffs.ask(f"{new} {old}\n{_END}")
        output = b""
        while not _is_whole_diff(output):
            line = answers.readline()
            if not line:
                raise AuditError(
                    f"The files of {new[:12]} can't be listed. git says: {self._diffs.end()}",
                    "Clone without `--filter`, or run `git fsck`.",
                )
            output += line
        return (Entry(text(path), mode, object_id) for path, mode, object_id, _ in parse_diff(output))

    def _derive(self, commit: str) -> Tree:
        if not self._trees:
            return Tree(self, commit, parse_listing(self.git("ls-tree", "-r", "-z", "--full-tree", commit)))
        latest = next(reversed(self._trees))
        return Tree(self, commit, self.diff(latest, commit), self._trees[latest])

    def _checked_out(self) -> Tree:
        if self.root is None:
            raise AuditError("A bare repository has no index or work tree.", "Name a commit with `--head`.")
        head = self.find("HEAD")
        return self.tree(head) if head else self.empty_tree()


def _is_whole_diff(output: bytes) -> bool:
    """Each change has two NULs, so a file that is itself called "end" and a newline doesn't end the answer."""
    _, _, last_field = output.rpartition(b"\0")
    return last_field == f"{_END}\n".encode() and output.count(b"\0") % 2 == 0


def _inherited_variables() -> dict[str, str]:
    """A hook's view of the current repository, such as the temporary index of `git commit -a`."""
    found = {name: os.environ[name] for name in REPOSITORY_VARIABLES if os.environ.get(name)}
    return found | {name: os.path.abspath(found[name]) for name in ("GIT_DIR", "GIT_WORK_TREE") if name in found}
