"""What the calls of pytest, unittest, mock, Hypothesis and the standard library do. These modules hold only data.

A name with a dot is a full name. One without is a builtin, or a last name that is matched whatever it belongs to.
Fingerprints depend on how code is read, so check a new member against `tests/test_fingerprints.py`.
"""
