"""Start pytest."""

from __future__ import annotations

import atexit
import os
import sys
import threading

import pytest

from . import assertions, django_support, forking, tracing, trials
from .channel import job, order
from .wrappers import Wrapper


class _BeforeConftests:
    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_load_initial_conftests(self, early_config: pytest.Config) -> Wrapper:
        """Reading its settings and loading its plugins is half of what pytest does for a short trial."""
        if not order() and forking.can_fork():
            assertions.rewrite_ahead(early_config)
            if job["serves"] and not tracing.has_run_anything():
                trials.serve("fresh")
        yield


def main() -> None:
    assertions.install()  # The project's settings may name a plugin of its own, which is loaded before ours.
    if django := job["django"]:
        django_support.choose_settings(django["settings"], django["folder"])
    # Named in an argument, which xdist hands to its workers but a pytest that a test starts does not inherit.
    arguments = ["-p", "_auditor_agent.plugin", f"--rootdir={os.getcwd()}", *sys.argv[1:]]
    status = pytest.main(arguments, plugins=[_BeforeConftests()])
    if not order():
        # Taking a large heap apart can take longer than the tests did.
        vars(threading)["_shutdown"]()
        atexit._run_exitfuncs()
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)
