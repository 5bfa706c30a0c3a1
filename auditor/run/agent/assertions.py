"""Have pytest rewrite assertions to the same effect, but sooner. It is most of the work of collecting.

pytest has no hooks for this. Should its private functions go, it will only be slower.
"""

from __future__ import annotations

import ast
import os
from pathlib import Path
from types import CodeType

import pytest
from _pytest.assertion import rewrite

from . import trials
from .channel import job
from .code_cache import Compiled, compile_once
from .imports import is_in_tree

_POSITION = ("lineno", "col_offset", "end_lineno", "end_col_offset")


def install() -> None:
    if hasattr(rewrite, "_rewrite_test"):
        _share_between_trees()
    if hasattr(rewrite, "traverse_node"):
        _place_nodes_quickly()


def rewrite_ahead(config: pytest.Config) -> None:
    """Have another process start on the last test file, while this one starts on the first."""
    if job["rewrite_ahead"] and config.known_args_namespace.assertmode == "rewrite" and trials.detach():
        try:
            for path in reversed(job["rewrite_ahead"]):
                vars(rewrite)["_rewrite_test"](Path(job["tree"], path), config)
        finally:
            os._exit(0)


def _share_between_trees() -> None:
    usual = vars(rewrite)["_rewrite_test"]

    def rewrite_test(file: Path, config: pytest.Config) -> tuple[object, CodeType]:
        """The code comes with a stamp for pytest's own cache: a hash of the file, or in older versions its status."""

        def compile_it() -> Compiled:
            stamp, code = usual(file, config)
            return code, stamp if isinstance(stamp, bytes) else b""

        status, path = file.stat(), str(file)
        manner = f"rewritten {config.getini('enable_assertion_pass_hook')}"
        code, digest = compile_once(path, file.read_bytes(), manner, compile_it) if is_in_tree(path) else compile_it()
        return digest or status, code

    vars(rewrite)["_rewrite_test"] = rewrite_test


def _place_nodes_quickly() -> None:
    """pytest's recursive walk, which gives each new node its assertion's position, takes half of the time."""
    usual = rewrite.AssertionRewriter.visit_Assert

    def visit_assert(rewriter: rewrite.AssertionRewriter, assertion: ast.Assert) -> list[ast.stmt]:
        statements = usual(rewriter, assertion)
        position = {name: getattr(assertion, name) for name in _POSITION}
        pending: list[object] = [statements]
        for each in pending:
            if isinstance(each, list):
                pending += each
            elif isinstance(each, ast.AST) and (fields := vars(each)):
                pending += fields.values()
                if "lineno" not in fields:
                    fields.update(position)
        return statements

    vars(rewrite)["traverse_node"] = lambda node: ()
    setattr(rewrite.AssertionRewriter, "visit_Assert", visit_assert)  # noqa: B010
