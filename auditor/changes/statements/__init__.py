"""Which statements a patch adds, edits or removes, leaving out those that need no evidence."""
