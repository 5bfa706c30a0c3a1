"""Symbolic execution of test code, which gives each test a normal form."""
