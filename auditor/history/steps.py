"""Cutting history into changes. Each is a commit, judged against its first parent."""

import re
from collections.abc import Iterator
from datetime import date
from itertools import islice

from msgspec import Struct

from auditor.errors import AuditError
from auditor.git.commits import Commit
from auditor.git.repository import Repository
from auditor.history.result import Unit

_NUMBERS = (
    re.compile(r"\AMerge pull request #(?P<number>\d{1,9})"),  # GitHub
    re.compile(
        r"\A.*\((?:pull request )?#(?P<number>\d{1,9})\)"
    ),  # GitHub's squash, and Bitbucket; the last number counts
    re.compile(r"^See merge request \S*!(?P<number>\d{1,9})", re.MULTILINE),  # GitLab
    re.compile(r"\AMerged PR (?P<number>\d{1,9}):"),  # Azure
)


class WalkStep(Struct, frozen=True):
    commit: Commit
    repeats: bool = False  # a merge whose branch's commits are steps too


class Span(Struct, frozen=True):
    tip: str
    start: str | None  # it and its ancestors are left out


def parse_range(repo: Repository, text: str) -> Span:
    """`TIP` or `START..TIP`."""
    if "..." in text:
        raise AuditError(f"'{text}' is not a range that history can walk.", "Write it as TIP, or as START..TIP.")
    start, dots, tip = text.rpartition("..")
    return Span(repo.resolve(tip or "HEAD"), repo.resolve(start or "HEAD") if dots else None)


def pull_request(commit: Commit) -> int | None:
    return next((int(match["number"]) for pattern in _NUMBERS if (match := pattern.search(commit.message))), None)


def title(commit: Commit) -> str:
    """A forge's merge commit keeps the pull request's title below its own subject."""
    lines = [line.strip() for line in commit.message.splitlines() if line.strip()]
    if len(lines) < 2:
        return commit.subject
    subject, below, *_ = lines
    is_generated = subject.startswith("Merge") and pull_request(commit) and "(#" not in subject
    return below if is_generated and not below.startswith("See merge request") else commit.subject


def find_steps(repo: Repository, span: Span, unit: Unit, limit: int | None, since: date | None) -> list[WalkStep]:
    """Newest first. A merged branch's changes stand where they were merged."""
    return list(islice(_walk(repo, span, unit, limit, since), limit))


def _walk(repo: Repository, span: Span, unit: Unit, limit: int | None, since: date | None) -> Iterator[WalkStep]:
    def line(tip: str, seen: tuple[str, ...]) -> Iterator[Commit]:
        """One first-parent line, read a page at a time."""
        cutoff = [f"--since={since.isoformat()}T00:00:00Z"] if since else []
        while page := repo.commits("--first-parent", f"-n{limit or -1}", *cutoff, tip, *(f"^{each}" for each in seen)):
            yield from page
            if len(page) != limit or not page[-1].parents:
                return
            tip = page[-1].parents[0]

    outside: tuple[str, ...] = (span.start,) if span.start else ()
    lines = [(line(span.tip, outside), outside)]
    while lines:
        commits, seen = lines[-1]
        commit = next(commits, None)
        if commit is None:
            lines.pop()
        elif len(commit.parents) < 2 or (unit == "pr" and pull_request(commit)):
            yield WalkStep(commit)
        else:
            if len(commit.parents) > 2 or _edits_of_its_own(repo, commit):
                yield WalkStep(commit, repeats=True)
            for position in range(1, len(commit.parents)):
                beyond = (*seen, *commit.parents[:position])
                lines.append((line(commit.parents[position], beyond), beyond))


def _edits_of_its_own(repo: Repository, merge: Commit) -> bool:
    """Whether a merge changed Python code in a way that neither side did, which no walk of its branches would show."""
    fork = repo.attempt("merge-base", *merge.parents).output.strip().decode()
    if not fork:
        return True
    try:
        ours, theirs, merged = ({e.path: e.id for e in repo.diff(fork, end)} for end in (*merge.parents, merge.id))
        for path in (path for path in ours.keys() | theirs.keys() | merged.keys() if path.endswith(".py")):
            sides = [side[path] for side in (ours, theirs) if path in side]
            if len(set(sides)) < 2:
                if merged.get(path) != next(iter(sides), None):
                    return True
            elif path not in merged or _departs(*(_lines(repo, blob) for blob in (*sides, merged[path]))):
                return True
    except AuditError:  # The audit of the merge will say what is missing.
        return True
    return False


def _departs(ours: set[bytes], theirs: set[bytes], merged: set[bytes]) -> bool:
    return not (ours & theirs) <= merged <= (ours | theirs)


def _lines(repo: Repository, blob: str) -> set[bytes]:
    return set(repo.read(blob).splitlines()) if blob.strip("0") else set()
