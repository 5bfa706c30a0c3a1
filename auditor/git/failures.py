"""What a clone can lack."""

from auditor.errors import AuditError


class MissingObject(AuditError):
    def __init__(self, object_id: str) -> None:
        super().__init__(
            f"The git object {object_id[:12]} is not in this clone, and the auditor never fetches.",
            "Clone without `--filter`, or run `git fetch --refetch --no-filter`.",
        )


class ShallowHistory(AuditError):
    def __init__(self, consequence: str) -> None:
        super().__init__(
            f"This clone is shallow, so {consequence}.",
            "Run `git fetch --unshallow`; in CI, set `fetch-depth: 0` (GitHub) or `GIT_DEPTH: 0` (GitLab).",
        )
