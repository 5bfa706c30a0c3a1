"""The part of the plugin for fixtures that outlive a test: what they ran, and the turn that they keep."""

from __future__ import annotations

from typing import NamedTuple

import pytest
from _pytest.fixtures import SubRequest

from . import sharing, tracing
from .wrappers import Wrapper


class _Live(NamedTuple):
    request: SubRequest
    keeps_turn: bool


_live: dict[pytest.FixtureDef[object], _Live] = {}
_ran: dict[str, tracing.Points] = {}  # by the fixture's name
_last_users: dict[str, pytest.Item] = {}  # likewise


def ran_for(item: pytest.Item) -> tracing.Points:
    """A shared fixture runs once, for all the tests that use it."""
    return {point: depth for name in _names_of(item) for point, depth in _ran.get(name, {}).items()}


def give_up_turns_early(items: list[pytest.Item]) -> None:
    """Tear down a fixture that keeps the turn after its last test, or another run would wait for the whole session."""
    _last_users.update({name: item for item in items for name in _names_of(item)})


@pytest.hookimpl(hookwrapper=True)
def pytest_fixture_setup(fixturedef: pytest.FixtureDef[object], request: SubRequest) -> Wrapper:
    if fixturedef.scope == "function":
        yield
        return
    earlier, uses = tracing.take(), sharing.uses()
    yield
    keeps_turn = sharing.uses() > uses
    if keeps_turn:
        sharing.hold(1)
        fixturedef.addfinalizer(lambda: sharing.hold(-1))
    _live[fixturedef] = _Live(request, keeps_turn)
    fixturedef.addfinalizer(lambda: _live.pop(fixturedef, None))
    ran = _ran[fixturedef.argname] = tracing.take()
    tracing.restore(earlier | ran)


@pytest.hookimpl(trylast=True)
def pytest_runtest_teardown(item: pytest.Item, nextitem: object) -> None:
    """A test that runs twice, to show up a cache, needs those fixtures afresh that ran changed code."""
    runs_again = nextitem is item.parent
    for fixture, live in reversed(list(_live.items())):
        is_in_the_way = live.keeps_turn and _last_users.get(fixture.argname) is item
        if fixture in _live and (is_in_the_way or (runs_again and _ran[fixture.argname])):
            fixture.finish(live.request)


def _names_of(item: pytest.Item) -> list[str]:
    return getattr(item, "fixturenames", [])
