"""What every Python process of a run does before any of the project's code."""

from __future__ import annotations

import os
import sys
from importlib.machinery import PathFinder
from importlib.util import module_from_spec


def start() -> None:
    if "AUDITOR_JOB" in os.environ:
        from . import imports, loading, sharing, tracing

        loading.restart_if_script()
        _run_hidden_sitecustomize()
        imports.pin()
        tracing.install()
        loading.install()
        sharing.install()


def _run_hidden_sitecustomize() -> None:
    """Some Pythons, such as Debian's, Homebrew's and Nix's, have one of their own."""
    from .imports import is_in_tree

    others = [entry for entry in sys.path if not is_in_tree(entry) and not os.path.isdir(f"{entry}/{__package__}")]
    spec = PathFinder.find_spec("sitecustomize", others)
    if spec and spec.loader:
        spec.loader.exec_module(module_from_spec(spec))
