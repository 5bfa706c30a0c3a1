"""Approvals that a reviewer signed: empty commits on the patch that list fingerprints."""

import os
import re
import subprocess
from collections.abc import Iterable, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

from auditor.errors import AuditError
from auditor.git.repository import Repository
from auditor.git.revisions import Revisions
from auditor.records.policy import Policy

TRAILER = "Auditor-Approve"
SSH_KEYGEN_SECONDS = 30

_APPROVED = re.compile(rf"^{TRAILER}: *([0-9a-f]+)\b", re.MULTILINE)
# Git names the header after the repository's hash, and continues it on lines that start with a space.
_SIGNATURE_HEADER = re.compile(rb"^gpgsig(?:-sha256)? (.*\n(?: .*\n)*)", re.MULTILINE)


def signed_approvals(repo: Repository, revisions: Revisions, policy: Policy) -> frozenset[str]:
    """The fingerprints approved by a key in `policy`, which must be the target's."""
    approved: set[str] = set()
    for commit in revisions.commits:
        fingerprints = _APPROVED.findall(commit.message)
        if fingerprints and _is_empty(repo, commit.id, commit.parents) and _is_signed_by(repo, commit.id, policy):
            approved.update(fingerprints)
    return frozenset(approved)


def add_approval(
    repo: Repository,
    revisions: Revisions,
    policy: Policy,
    branch: str,
    subjects: Mapping[str, str],
    key: str | None,
) -> str:
    """Sign for each fingerprint in `subjects`. The branch moves only if the approval will count."""
    if not policy.approvers:
        remedy = "Land a reviewer's key there first (`auditor init --approver KEY.pub`), or pass --approve in CI."
        raise AuditError(f"The policy on {revisions.target_name} lists no approvers.", remedy)
    ref = "HEAD" if branch == "HEAD" else f"refs/heads/{branch.removeprefix('refs/heads/')}"
    if repo.find(ref) != revisions.head_commit:
        raise AuditError(f"{branch} is not a local branch.", "Check out the patch's branch, and run this there.")
    # A path from the patch must not start a line of its own, which could pass for one more trailer.
    trailers = (
        f"{TRAILER}: {fingerprint} {' '.join(about.split())}".rstrip() for fingerprint, about in subjects.items()
    )
    message = "Approve the auditor's findings\n\n" + "".join(f"{line}\n" for line in trailers)
    # git runs at the top level, so a key's path must not be relative.
    signing = f"-S{os.path.abspath(os.path.expanduser(key))}" if key else "-S"
    parent = revisions.head_commit
    command = ("-c", "gpg.format=ssh", "commit-tree", signing, "-p", parent, f"{parent}^{{tree}}")
    done = repo.attempt(*command, stdin=message.encode())
    if done.status:
        raise AuditError(f"git could not sign: {done.complaint}", "Give an SSH key with --key, or set user.signingKey.")
    commit = done.output.decode().strip()
    if not _is_signed_by(repo, commit, policy):
        remedy = "Sign with a listed key. One that the patch adds to the policy counts only once it has landed."
        raise AuditError(f"The policy on {revisions.target_name} does not list this key under `approvers`.", remedy)
    repo.git("update-ref", "-m", "auditor approve", ref, commit, parent)
    return commit


def _is_empty(repo: Repository, commit: str, parents: Iterable[str]) -> bool:
    """A trailer in a commit that does other work may have been signed unread, by a squash for one."""
    trees = repo.git("rev-parse", *(f"{revision}^{{tree}}" for revision in (commit, *parents))).split()
    return len(trees) == 2 and trees[0] == trees[1]


def _is_signed_by(repo: Repository, commit: str, policy: Policy) -> bool:
    """Ask ssh-keygen itself. `git verify-commit` would obey the repository's settings and trust any GPG keyring."""
    if not policy.approvers:
        return False
    headers, _, message = repo.git("cat-file", "commit", commit).partition(b"\n\n")
    signatures = _SIGNATURE_HEADER.findall(headers + b"\n")
    if len(signatures) != 1:
        return False
    signed = _SIGNATURE_HEADER.sub(b"", headers + b"\n") + b"\n" + message
    return _verifies(signed, signatures[0].replace(b"\n ", b"\n"), policy.approvers)


def _verifies(signed: bytes, signature: bytes, approvers: tuple[str, ...]) -> bool:
    with TemporaryDirectory() as scratch:
        signers_file, signature_file = Path(scratch, "signers"), Path(scratch, "signature")
        # The key is the identity. The name before it is only for people who read the policy.
        signers_file.write_text("".join("approver {1} {2}\n".format(*line.split()) for line in approvers), "utf-8")
        signature_file.write_bytes(signature)
        command = ["ssh-keygen", "-Y", "verify", "-n", "git", "-I", "approver"]
        command += ["-f", str(signers_file), "-s", str(signature_file)]
        try:
            done = subprocess.run(command, input=signed, capture_output=True, timeout=SSH_KEYGEN_SECONDS, check=False)
        except (OSError, subprocess.TimeoutExpired) as error:
            problem = f"Can't check the patch's signed approval with ssh-keygen: {error}."
            raise AuditError(problem, "Install OpenSSH 8.1 or later.") from error
    return done.returncode == 0
