"""Freezes of flaky tests, and the recorded runs behind them."""
