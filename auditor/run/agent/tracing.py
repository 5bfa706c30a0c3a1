"""The functions that a changed module calls: they note which points run, and make the one break that is on.

A point is a changed function's entry, a changed statement, or one of a statement's breaks. Only changed code pays, so
the suite keeps its speed, and coverage tools and debuggers keep their hooks.
"""

from __future__ import annotations

import builtins
import os
from sys import _getframe
from types import FrameType

from . import imports
from .channel import emit, order
from .wrong_values import make_wrong, variants_for

ACTOR_VARIABLE = "AUDITOR_ACTOR"

Points = dict[str, int]  # each with the depth of the stack when it first ran


class _State:
    def __init__(self) -> None:
        self.ran: Points = {}
        self.actor = os.environ.get(ACTOR_VARIABLE)  # the test or property that is running
        self.reports_at_once = True  # A process that a test started may end at any moment.
        self.site = self.variant = ""  # the break that is on
        self.took_effect = self.has_run_anything = False


_state = _State()


def install() -> None:
    vars(builtins).update(__auditor_at__=at, __auditor_wrong__=wrong, __auditor_void__=void, __auditor_negate__=negate)
    os.register_at_fork(after_in_child=_after_fork)
    switch_on()


def switch_on() -> None:
    """Turn on the break that this process's trial orders, if any."""
    trial = order()
    _state.site, _, _state.variant = (trial["point"] if trial else "").partition(":")


def _after_fork() -> None:
    _state.ran, _state.reports_at_once = {}, True


def at(point: str) -> bool:
    if point not in _state.ran:
        _note(point)
    if point != _state.site:
        return False
    _took_effect("")
    return True


def negate(point: str, value: object, idle: bool | None) -> object:
    """With the truth `idle`, an operand of `and` or `or` decides nothing, and so does not count as run."""
    if idle is not None:
        value = bool(value)  # Python is about to ask for no more than this.
        if value is idle and point != _state.site:
            return value
    return not value if at(point) else value


def void(point: str, value: object, idle: bool | None) -> object:
    if _is_idle(value, idle):
        return value
    if point not in _state.ran:
        _note(point)
    if point != _state.site:
        return value
    _took_effect("object()" if value is None else "None")
    return object() if value is None else None


def wrong(point: str, value: object, idle: bool | None) -> object:
    """Each variant is a point of its own, which counts as run where the value allows that variant."""
    if point == _state.site:
        return _break(value)
    if point not in _state.ran and not _is_idle(value, idle) and (variants := variants_for(value)):
        _note(point, *(f"{point}:{number}" for number in range(len(variants))))
    return value


def _is_idle(value: object, idle: bool | None) -> bool:
    """Outside a condition the truth of other values is not asked for, since that may run their code."""
    return idle is not None and (value is idle or (value is None and not idle))


def _break(value: object) -> object:
    variants, number = variants_for(value), int(_state.variant)
    if number >= len(variants):
        return value
    result = make_wrong(value, variants[number])
    if result is not value:
        _took_effect(variants[number].shape)
    return result


def _note(*points: str) -> None:
    depth = 0
    frame: FrameType | None = _getframe()
    while frame:
        depth, frame = depth + 1, frame.f_back
    fresh = dict.fromkeys(points, depth)
    _state.ran.update(fresh)
    _state.has_run_anything = True
    if _state.reports_at_once:
        emit("ran", actor=_state.actor, points=fresh)


def _took_effect(shape: str) -> None:
    if not _state.took_effect:
        _state.took_effect = True
        emit("broke", shape=shape)


def has_run_anything() -> bool:
    return _state.has_run_anything


def actor() -> str | None:
    return _state.actor


def act(actor: str | None, inherited: Points | None = None) -> None:
    """Credit what has run so far, and credit `actor` from now on. None stands for imports and collection."""
    _state.reports_at_once = False
    if points := {**(inherited or {}), **take()}:
        emit("ran", actor=_state.actor, points=points)
    imports.confirm()
    _state.actor = actor
    if actor is None:
        os.environ.pop(ACTOR_VARIABLE, None)
    else:
        os.environ[ACTOR_VARIABLE] = actor


def take() -> Points:
    """What has run since the last call."""
    points, _state.ran = _state.ran, {}
    return points.copy()  # A thread may still be adding to it.


def restore(points: Points) -> None:
    _state.ran.update(points)
