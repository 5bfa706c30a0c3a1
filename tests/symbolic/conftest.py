"""Follow a small test, and spell out what it does."""

import textwrap
from dataclasses import dataclass

import pytest

from auditor.symbolic.printing import spell
from auditor.symbolic.session.builder import NormalFormBuilder
from auditor.syntax.tree import TRUE

PRODUCTION = """
LIMIT = 3
def total(x): ...
def load(x): ...
def reset(): ...
def register(callback): ...
class Cart:
    def put(self, item): ...
"""
IMPORTS = """
import asyncio, contextlib, functools, os, sys, unittest
from unittest import mock
import hypothesis, numpy, pytest
import shop
from shop import Cart, load, register, reset, total
"""


def spelled(term, guards):
    """`claim [kind term, ...]`"""
    conditions = sorted(guard.kind if guard.term == TRUE else f"{guard.kind} {spell(guard.term)}" for guard in guards)
    return f"{spell(term)} [{', '.join(conditions)}]" if conditions else spell(term)


@dataclass
class Followed:
    forms: NormalFormBuilder
    test: object

    @property
    def form(self):
        return self.forms.form(self.test)

    @property
    def checks(self):
        """Of every row."""
        return [spelled(check.claim, check.guards) for run in self.form.runs for check in run.checks]

    @property
    def steps(self):
        return [spelled(step.term, step.guards) for run in self.form.runs for step in run.trace.steps]

    @property
    def trace(self):
        (only,) = self.form.runs
        return only.trace


@pytest.fixture
def follow(suite_of):
    """Follow the last test of a module. Source with no test in it is taken for the body of one."""

    def run(source, **other_modules):
        source = textwrap.dedent(source)
        if "def test_" not in source:
            source = "def test_it():\n" + textwrap.indent(source, "    ")
        files = {f"tests/{name}.py": text for name, text in other_modules.items()}
        suite = suite_of({"shop.py": PRODUCTION, "tests/test_shop.py": IMPORTS + source, **files})
        *_, test = suite.tests_in("tests/test_shop.py")
        return Followed(NormalFormBuilder(suite), test)

    return run
