"""Audit an edit to the tests of a small project."""

import textwrap

APP = """
LIMIT = 10


class Refused(ValueError):
    pass


def add(a, b):
    if a is None:
        raise Refused("a is missing")
    return a + b


def describe(a, unit=None):
    return {"value": a, "text": f"number {a}", "tags": [a]}


class Cart:
    def __init__(self):
        self.items = []

    def put(self, price):
        self.items.append(price)

    def total(self):
        return sum(self.items)

    def each(self, callback):
        for item in self.items:
            callback(item)
"""
HEADER = """
import asyncio, contextlib, functools, math, os, sys, unittest
from pathlib import Path
from unittest import mock
import pytest
from hypothesis import assume, example, given, settings, strategies as st
import app
from app import Cart, Refused, add, describe
"""
FAKE = """
class Sink:
    def __init__(self):
        self.got = []
    def __call__(self, item):
        self.got.append(item)
def test_it():
    cart, sink = Cart(), Sink()
    cart.put(3)
    cart.each(sink)
    assert sink.got == [3]
"""
FAKE_WITH_CHECK = FAKE.replace("assert sink.got == [3]", "sink.assert_got([3])").replace(
    "def test_it", "    def assert_got(self, items):\n        assert self.got == items\ndef test_it"
)
TEST_FILE = "tests/test_a.py"
ABOUT_TESTS = {"test-disabled", "test-removed", "check-weakened", "expectation-rewritten", "harness-changed"}


def module(code):
    """A test module. Code that defines no test becomes the body of one."""
    code = textwrap.dedent(code).strip("\n") + "\n"
    return HEADER + (code if "def test" in code else "def test_it():\n" + textwrap.indent(code, "    "))


def audit_edit(repo, before, after):
    """`before` and `after` are the test module's code, or several files."""
    old, new = ({TEST_FILE: module(side)} if isinstance(side, str) else side for side in (before, after))
    repo.commit({"app.py": APP, "pytest.ini": "[pytest]\npythonpath = .\n", **old})
    repo.patch(new)
    return repo.check()


def complaints(outcome):
    return {(each["rule"], each["severity"]) for each in outcome.findings() if each["rule"] in ABOUT_TESTS}
