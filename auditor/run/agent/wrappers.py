"""The type of a function that wraps one of pytest's hooks."""

from __future__ import annotations

from collections.abc import Generator
from typing import Protocol

import pytest


class Outcome(Protocol):
    """What pluggy sends to a hook's wrapper. Its class has had several names."""

    excinfo: object

    def get_result(self) -> pytest.TestReport: ...


Wrapper = Generator[None, Outcome, None]
