"""`not`, `and` and `or` over true, false and unknown, which is None."""

from collections.abc import Sequence


def negation(truth: bool | None) -> bool | None:
    return None if truth is None else not truth


def any_true(truths: Sequence[bool | None]) -> bool | None:
    if True in truths:
        return True
    return None if None in truths else False


def all_true(truths: Sequence[bool | None]) -> bool | None:
    if False in truths:
        return False
    return None if None in truths else True
