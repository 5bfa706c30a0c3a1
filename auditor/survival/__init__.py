"""Whether each check in the base's tests is still made at head."""
