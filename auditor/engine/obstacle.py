"""A reason why an audit has no answer."""

from msgspec import Struct


class Obstacle(Struct, frozen=True, kw_only=True):
    """A reason why the audit can't be trusted."""

    problem: str
    remedy: str
    path: str | None = None
