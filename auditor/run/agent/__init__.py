"""The code that runs inside the project's own interpreter, where the auditor need not be installed.

It is copied out as the package `_auditor_agent`. It works on Python 3.9, and imports only the standard library,
pytest, Hypothesis and itself.
"""
