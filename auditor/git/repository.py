"""One repository's objects and history, read through git's plumbing."""

import hashlib
import os
import re
from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path

from auditor.errors import AuditError
from auditor.git.command import REPOSITORY_VARIABLES, Conversation, Finished, Launcher, text
from auditor.git.commits import FORMAT, Commit, parse_commits
from auditor.git.failures import MissingObject, ShallowHistory
from auditor.git.tree import Entry, Tree, parse_diff, parse_listing
from auditor.git.uncommitted import WorkFile, identify, staged_entries, work_entries

_TREES_KEPT = 8
_REF_FOLDERS = ("refs/remotes/", "refs/heads/", "refs/remotes/origin/", "refs/tags/")
_END = "end"  # diff-tree echoes a line that names no object, which marks the end of its answer


class Repository:
    def __init__(self, launcher: Launcher, root: Path | None, git_dir: Path, common_dir: Path, algorithm: str) -> None:
        self.root = root
        self.git_dir = git_dir
        self.common_dir = common_dir  # differs from git_dir in a linked worktree
        self.algorithm = algorithm
        self.lacks_objects = False  # Once it does, what is worked out today may not hold after a fetch.
        self._launcher = launcher
        self._contents = Conversation(launcher, "cat-file", "--batch")
        self._headers = Conversation(launcher, "cat-file", "--batch-check")
        self._diffs = Conversation(
            launcher, "diff-tree", "--stdin", "-r", "-z", "--no-renames", "--no-commit-id", "--ignore-submodules=none"
        )
        self._trees: dict[str, Tree] = {}
        self._work_files: dict[str, WorkFile] = {}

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

    def git(self, *args: str, stdin: bytes | None = None, env: Mapping[str, str] | None = None) -> bytes:
        """Run git at the top level, offline and without hooks."""
        done = self.attempt(*args, stdin=stdin, env=env)
        if done.status:
            name = next(arg for arg in args if not arg.startswith("-") and "=" not in arg)
            raise AuditError(f"`git {name}` failed: {done.complaint}", "Fix what git reports, and try again.")
        return done.output

    def answer(self, *args: str, stdin: bytes | None = None, env: Mapping[str, str] | None = None) -> str:
        """Like `git`, for commands that print text, such as an id."""
        return text(self.git(*args, stdin=stdin, env=env)).strip()

    def attempt(self, *args: str, stdin: bytes | None = None, env: Mapping[str, str] | None = None) -> Finished:
        """Like `git`, for commands whose exit status is an answer."""
        return self._launcher.run(*args, stdin=stdin, env=env)

    def hooks_folder(self) -> Path:
        found = self._launcher.run("rev-parse", "--path-format=absolute", "--git-path", "hooks", hooks=True)
        return Path(os.fsdecode(found.output.rstrip(b"\n")))

    def find(self, revision: str) -> str | None:
        """The full id of a commit, or None. A branch wins over a tag of its name, which anyone may push."""
        if not revision.isprintable():
            return None
        name = re.split(r"[~^:]|@\{", revision)[0]
        if re.fullmatch("HEAD|[0-9a-f]{40}|[0-9a-f]{64}|", name):
            return self._commit(revision)
        # Listed, since git would take a tag called "refs/heads/main" for a branch that is missing.
        wanted = [name] if name.startswith("refs/") else [folder + name for folder in _REF_FOLDERS]
        listing = text(self.attempt("for-each-ref", "--format=%(refname) %(objectname)", "--", *wanted).output)
        refs = dict(line.split(" ") for line in listing.split("\n")[:-1])
        if ref := next((ref for ref in wanted if ref in refs), None):
            return self._commit((ref if "@{" in revision else refs[ref]) + revision[len(name) :])
        return None if name.startswith("refs/") else self._commit(revision)

    def resolve(self, revision: str) -> str:
        if commit := self.find(revision):
            return commit
        if self.shallow:
            raise ShallowHistory(f"it may have left out '{revision}', which is not a commit here")
        raise AuditError(
            f"'{revision}' is not a commit in this repository.", "Check the name with `git branch --all`, or fetch it."
        )

    def find_sha(self, sha: str) -> str | None:
        """The commit whose id starts with `sha`. Names such as HEAD, or a branch that looks like an id, find none."""
        sha = sha.lower()
        commit = self._commit(sha) if re.fullmatch("[0-9a-f]{4,64}", sha) else None
        return commit if commit and commit.startswith(sha) else None

    def is_ancestor(self, commit: str, of: str) -> bool:
        """A commit that doesn't exist is no ancestor. Raises ShallowHistory where a no can't be trusted."""
        older, newer = self.find(commit), self.resolve(of)
        if older and self._reaches(newer, older):
            return True
        if self.shallow and not (older and self._reaches(older, newer)):
            raise ShallowHistory(f"it can't show whether {commit[:12]} is in the target's history")
        return False

    @cached_property
    def shallow(self) -> frozenset[str]:
        """The commits whose parents were left out of this clone."""
        listing = self.common_dir / "shallow"
        return frozenset(listing.read_text().split() if listing.exists() else ())

    def commits(self, *revisions: str) -> list[Commit]:
        ending = () if "--" in revisions else ("--",)
        return parse_commits(self.git("rev-list", *FORMAT, *revisions, *ending))

    def read(self, blob: str) -> bytes:
        if blob in self._work_files:
            return self._work_files[blob].read(self, blob)
        answers = self._contents.ask(blob)
        header = answers.readline().split()
        if len(header) == 3:
            content = answers.read(int(header[2]))
            if answers.read(1):  # the newline that ends a whole answer
                return content
        self._contents.end()
        raise self._missing(blob)

    def size(self, blob: str) -> int:
        if blob in self._work_files:
            return self._work_files[blob].size
        if header := self._header(blob):
            return int(header[2])
        raise self._missing(blob)

    def holds(self, blob: str) -> bool:
        return blob in self._work_files or self._header(blob) is not None

    def borrow(self, location: Path) -> str:
        """A blob id for a file outside the repository, which `read` and `size` then serve."""
        blob, source = identify(self, location)
        self._work_files[blob] = source
        return blob

    def object_id(self, content: bytes, kind: str = "blob") -> str:
        return hashlib.new(self.algorithm, b"%s %d\0%s" % (kind.encode(), len(content), content)).hexdigest()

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
        return Tree(self, None, work_entries(self, head, self._work_files), head)

    def diff(self, old: str, new: str) -> Iterator[Entry]:
        """The entries of commit `new` that differ from those of commit `old`, by full ids."""
        answers = self._diffs.ask(f"{new} {old}\n{_END}")
        output = b""
        # Each change has two NULs, so a file that is itself called "end\n" doesn't end the answer.
        while output.rpartition(b"\0")[2] != f"{_END}\n".encode() or output.count(b"\0") % 2:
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

    def _commit(self, revision: str) -> str | None:
        header = self._header(f"{revision}^{{commit}}")
        return header[0] if header else None

    def _header(self, name: str) -> list[str] | None:
        """An object's id, type and size."""
        line = text(self._headers.ask(name).readline())
        if not line:  # git gives up on an object that a partial clone would have to fetch.
            self._headers.end()
        return line.split() if re.fullmatch(r"[0-9a-f]+ \w+ \d+\n", line) else None

    def _missing(self, blob: str) -> MissingObject:
        self.lacks_objects = True
        return MissingObject(blob)

    def _reaches(self, newer: str, older: str) -> bool:
        return newer == older or self.attempt("merge-base", "--is-ancestor", older, newer).status == 0


def _inherited_variables() -> dict[str, str]:
    """A hook's view of the current repository, such as the temporary index of `git commit -a`."""
    found = {name: os.environ[name] for name in REPOSITORY_VARIABLES if os.environ.get(name)}
    return found | {name: os.path.abspath(found[name]) for name in ("GIT_DIR", "GIT_WORK_TREE") if name in found}
