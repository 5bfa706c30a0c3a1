"""pytest's rewriting of assertions: make it quicker, since it is most of the work of collecting, and keep the switches.

pytest has no hooks for this. Should a private function that is replaced here go, a run will be slower, or will
say that it could not measure the production code which pytest loaded.
"""

from __future__ import annotations

import ast
import functools
import os
from collections.abc import Callable
from pathlib import Path
from types import CodeType

import pytest
from _pytest.assertion import rewrite

from . import loading, trials
from .channel import job
from .code_cache import Compiled, compile_once
from .imports import is_in_tree

_POSITION = ("lineno", "col_offset", "end_lineno", "end_col_offset")


@functools.cache
def install() -> None:
    if hasattr(rewrite, "_read_pyc"):
        _keep_switches()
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


def _keep_switches() -> None:
    """pytest loads production code too, if the project ships a plugin or registers a module for rewriting."""
    usual: Callable[..., CodeType | None] = vars(rewrite)["_read_pyc"]

    def read_cached(source: Path, *more: object) -> CodeType | None:
        file = os.path.abspath(source)
        switched = loading.switched_code(file, lambda tree: rewrite.rewrite_asserts(tree, source.read_bytes(), file))
        return switched or usual(source, *more)

    vars(rewrite)["_read_pyc"] = read_cached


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
