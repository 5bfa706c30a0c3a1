"""Changes to pytest's settings and options."""
