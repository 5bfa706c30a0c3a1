"""Recorded test runs, kept on a ref of their own so that CI can add to them without committing to a branch.

The ref's tree holds one file for each run, and files are only ever added. So any two copies merge by union, and a
job that loses a race loses nothing: it merges with the winner, and tries again.
"""

import os
import random
import time
from collections.abc import Callable
from datetime import datetime
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from auditor.errors import AuditError
from auditor.git.command import GitResult
from auditor.git.repository import Repository

RUNS_REF = "refs/auditor/runs"
RUNS_READ = 2000  # the latest
ATTEMPTS = 30
LONGEST_PAUSE_SECONDS = 2.0

_NETWORK = {"GIT_ALLOW_PROTOCOL": "file:git:ssh:http:https"}
# A CI job seldom has an identity, and these commits are nobody's work.
_IDENTITY = {
    f"GIT_{role}_{part}": value
    for role in ("AUTHOR", "COMMITTER")
    for part, value in (("NAME", "provenance-auditor"), ("EMAIL", "auditor@invalid"))
}


class RecordedRun(Struct, frozen=True, kw_only=True):
    schema: Literal["provenance-auditor/test-run/v1"] = "provenance-auditor/test-run/v1"
    commit: str
    recorded: Annotated[datetime, Meta(tz=True)]
    passed: tuple[str, ...] = ()
    failed: tuple[str, ...] = ()
    retried: tuple[str, ...] = ()


def read_runs(repo: Repository) -> list[RecordedRun]:
    """Oldest first."""
    files = _files(repo, repo.find(RUNS_REF))
    runs = []
    for name in sorted(files)[-RUNS_READ:]:
        try:
            runs.append(msgspec.json.decode(repo.read(files[name]), type=RecordedRun))
        except (msgspec.DecodeError, ValueError, RecursionError) as error:
            remedy = "Upgrade the auditor if a newer one wrote it; otherwise remove that file from the ref."
            raise AuditError(f"{RUNS_REF}:{name} is not a recorded run: {error}.", remedy) from error
    return runs


def add_run(repo: Repository, run: RecordedRun, key: str) -> bool:
    """Record a run, unless one with the same `key` is there: counting it twice would hasten a release."""
    suffix = f"-{key}.json"
    if any(name.endswith(suffix) for name in _files(repo, repo.find(RUNS_REF))):
        return False
    blob = repo.answer("hash-object", "-w", "--stdin", stdin=msgspec.json.encode(run))
    _retry(f"update {RUNS_REF}", lambda: _merge(repo, {f"{run.recorded:%Y%m%dT%H%M%S%f}{suffix}": blob}, None))
    return True


def fetch_runs(repo: Repository, remote: str) -> None:
    """Merge the remote's runs into the local ones."""
    if not repo.git("ls-remote", "--end-of-options", remote, RUNS_REF, env=_NETWORK).strip():
        return
    incoming = f"refs/auditor/incoming/{os.urandom(8).hex()}"
    try:
        options = ("--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--refmap=")
        repo.git("fetch", *options, "--end-of-options", remote, f"{RUNS_REF}:{incoming}", env=_NETWORK)
        theirs = repo.resolve(incoming)
        _retry(f"update {RUNS_REF}", lambda: _merge(repo, _files(repo, theirs), theirs))
    finally:
        repo.attempt("update-ref", "-d", incoming)


def push_runs(repo: Repository, remote: str) -> None:
    def attempt() -> GitResult:
        fetch_runs(repo, remote)
        options = ("--porcelain", "--no-follow-tags", "--no-recurse-submodules")
        done = repo.attempt("push", *options, "--end-of-options", remote, f"{RUNS_REF}:{RUNS_REF}", env=_NETWORK)
        is_race = any(sign in done.output for sign in (b"[rejected]", b"update ref", b"lock", b"incorrect old value"))
        if done.status and not is_race:
            raise AuditError(f"Can't push the runs: {done.complaint}", f"Let this job push {RUNS_REF} to {remote}.")
        return done

    _retry(f"push {RUNS_REF}", attempt)


def _merge(repo: Repository, files: dict[str, str], theirs: str | None) -> GitResult:
    """Add `files`, and move the ref only if nobody else has moved it meanwhile."""
    ours = repo.find(RUNS_REF)
    # Two jobs may have recorded the same run, at different times. The earlier copy stays.
    everything = sorted((_files(repo, ours) | files).items(), reverse=True)
    by_key = {}
    for name, blob in everything:
        _time, _, key = name.partition("-")
        by_key[key or name] = (name, blob)
    listing = "".join(f"100644 blob {blob}\t{name}\0" for name, blob in by_key.values())
    tree = repo.answer("mktree", "-z", stdin=listing.encode())
    parents = [parent for parent in dict.fromkeys((ours, theirs)) if parent]
    if parents:
        parents = repo.answer("merge-base", "--independent", *parents).split()
    if theirs and len(parents) == 1:
        merged = parents[0]
    else:
        options = [f"-p{parent}" for parent in parents]
        merged = repo.answer("commit-tree", "--no-gpg-sign", *options, "-mRecord runs", tree, env=_IDENTITY)
    return repo.attempt("update-ref", RUNS_REF, merged, ours or "")


def _files(repo: Repository, commit: str | None) -> dict[str, str]:
    return {name: blob for name, blob in repo.tree(commit).files.items() if "/" not in name} if commit else {}


def _retry(action: str, attempt: Callable[[], GitResult]) -> None:
    for failures in range(ATTEMPTS):
        done = attempt()
        if done.status == 0:
            return
        time.sleep(random.uniform(0, min(0.02 * 2**failures, LONGEST_PAUSE_SECONDS)))
    raise AuditError(f"Can't {action} after {ATTEMPTS} attempts: {done.complaint}", "Run the command again.")
