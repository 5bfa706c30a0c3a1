"""One file per rule. The registry finds them, so nothing imports them by name."""
