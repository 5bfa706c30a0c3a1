"""Compile every break into a changed module at once, each behind a switch that a trial can turn on."""
