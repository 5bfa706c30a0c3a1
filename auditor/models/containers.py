"""Methods that change a container, and functions that copy one."""

# The methods of list, dict and set.
GROWING = frozenset({"append", "add", "extend", "insert", "update", "setdefault"})
SHRINKING = frozenset({"pop", "popitem", "remove", "discard", "clear"})
REORDERING = frozenset({"sort", "reverse"})
BUILTIN_MUTATORS = GROWING | SHRINKING | REORDERING

# For a container of unknown type: also a deque's method, and the special methods called by name.
MUTATORS = BUILTIN_MUTATORS | {"appendleft", "__setitem__", "__delitem__"}
REMOVERS = SHRINKING | {"__delitem__"}

# Their result holds the items of their argument.
COPIERS = frozenset({"list", "tuple", "set", "sorted", "reversed", "filter", "enumerate", "zip", "iter"})
