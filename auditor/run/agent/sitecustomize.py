"""Copied to the front of PYTHONPATH, so that each Python that a test starts imports the same tree as the test."""

import importlib

importlib.import_module("_auditor_agent.startup").start()
