"""Whether each check on the base survives at head, equal or stronger."""
