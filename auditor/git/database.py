"""One repository's objects, refs and history, read through git's plumbing."""

import contextlib
import os
import re
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from auditor.errors import AuditError
from auditor.git.command import Conversation, GitResult, Launcher, text
from auditor.git.commits import FORMAT, Commit, parse_commits
from auditor.git.failures import MissingObject, ShallowHistory
from auditor.git.work_files import WorkFile, hash_object, identify

_REF_FOLDERS = ("refs/remotes/", "refs/heads/", "refs/remotes/origin/", "refs/tags/")
_QUESTIONS_AT_ONCE = 60  # They fit in the smallest pipe, so asking never waits for the answers to be read.


class _Header(NamedTuple):
    id: str
    size: int


class ObjectDatabase:
    def __init__(self, launcher: Launcher, root: Path | None, git_dir: Path, common_dir: Path, algorithm: str) -> None:
        self.root = root
        self.git_dir = git_dir
        self.common_dir = common_dir  # differs from git_dir in a linked worktree
        self.algorithm = algorithm
        self.lacks_objects = False  # Once it does, what is worked out today may not hold after a fetch.
        self.work_files: dict[str, WorkFile] = {}  # the blobs that are only on disk, by id
        self._launcher = launcher
        self._contents = Conversation(launcher, "cat-file", "--batch")
        self._headers = Conversation(launcher, "cat-file", "--batch-check")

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

    def attempt(self, *args: str, stdin: bytes | None = None, env: Mapping[str, str] | None = None) -> GitResult:
        """Like `git`, for commands whose exit status is an answer."""
        return self._launcher.run(*args, stdin=stdin, env=env)

    def user_email(self) -> str:
        """The address that a commit made now would have for its author, or "" if git knows none."""
        identity = self.attempt("var", "GIT_AUTHOR_IDENT").output.decode(errors="replace")
        _name, _, rest = identity.partition("<")
        email, _, _date = rest.partition(">")
        return email

    def hooks_folder(self) -> Path:
        found = self._launcher.run("rev-parse", "--path-format=absolute", "--git-path", "hooks", hooks=True)
        return Path(os.fsdecode(found.output.rstrip(b"\n")))

    def find(self, revision: str) -> str | None:
        """The full id of a commit, or None. A branch wins over a tag of its name, which anyone may push."""
        if not revision.isprintable():
            return None
        name, *_ = re.split(r"[~^:]|@\{", revision)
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
        if blob in self.work_files:
            return self.work_files[blob].read(self.algorithm, blob)
        answers = self._contents.ask(blob)
        if header := _parse_header(answers.readline()):
            content = answers.read(header.size)
            if answers.read(1):  # the newline that ends a whole answer
                return content
        self._contents.end()
        raise self._missing(blob)

    def read_many(self, blobs: Sequence[str], max_bytes: int) -> dict[str, bytes]:
        """Those that are here and no larger than a limit. Asking git for each in turn would take much longer."""
        found: dict[str, bytes] = {}
        stored = [blob for blob in blobs if blob not in self.work_files]
        for start in range(0, len(stored), _QUESTIONS_AT_ONCE):
            found |= self._read_batch(stored[start : start + _QUESTIONS_AT_ONCE], max_bytes)
        for blob in set(blobs) - found.keys():
            with contextlib.suppress(AuditError):
                if self.size(blob) <= max_bytes:
                    found[blob] = self.read(blob)
        return found

    def _read_batch(self, blobs: Sequence[str], max_bytes: int) -> dict[str, bytes]:
        """As many as come before the first that is missing or too large."""
        found = {}
        answers = self._contents.ask("\n".join(blobs))
        for blob in blobs:
            header = _parse_header(answers.readline())
            content = answers.read(header.size) if header and header.size <= max_bytes else None
            if content is None or not answers.read(1):
                self._contents.abandon()
                break
            found[blob] = content
        return found

    def size(self, blob: str) -> int:
        if blob in self.work_files:
            return self.work_files[blob].size
        if header := self._header(blob):
            return header.size
        raise self._missing(blob)

    def holds(self, blob: str) -> bool:
        return blob in self.work_files or self._header(blob) is not None

    def borrow(self, location: Path) -> str:
        """A blob id for a file outside the repository, which `read` and `size` then serve."""
        blob, source = identify(location, self.algorithm)
        self.work_files[blob] = source
        return blob

    def object_id(self, content: bytes, kind: str = "blob") -> str:
        return hash_object(content, self.algorithm, kind)

    def _commit(self, revision: str) -> str | None:
        header = self._header(f"{revision}^{{commit}}")
        return header.id if header else None

    def _header(self, name: str) -> _Header | None:
        line = self._headers.ask(name).readline()
        if not line:  # git gives up on an object that a partial clone would have to fetch.
            self._headers.end()
        return _parse_header(line)

    def _missing(self, blob: str) -> MissingObject:
        self.lacks_objects = True
        return MissingObject(blob)

    def _reaches(self, newer: str, older: str) -> bool:
        return newer == older or self.attempt("merge-base", "--is-ancestor", older, newer).status == 0


def _parse_header(line: bytes) -> _Header | None:
    """None where `git cat-file` says that the object is missing, or says nothing."""
    match = re.fullmatch(rb"(?P<id>[0-9a-f]+) \w+ (?P<size>\d+)\n", line)
    return _Header(match["id"].decode(), int(match["size"])) if match else None
