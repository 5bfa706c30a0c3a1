"""What the rules that report on a run have in common."""

from auditor.engine.gaps import code_fingerprint
from auditor.engine.patch import Patch


def production_change(patch: Patch) -> object:
    """For a fingerprint. Any of the changed code may have caused a failure, so its approval lapses with any of it."""
    present = [each for each in patch.symbols if each.change != "deleted"]
    deleted = [each.id for each in patch.symbols if each.change == "deleted"]
    return deleted, present and code_fingerprint(patch, "", present)
