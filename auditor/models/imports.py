"""Calls that load code which no `import` statement names."""

IMPORTERS = frozenset({"import_module", "__import__"})
OPTIONAL_IMPORTERS = IMPORTERS | {"importorskip"}
# By full name, the calls that return the module that their first argument names.
MODULE_GETTERS = frozenset({"importlib.import_module", "builtins.__import__", "pytest.importorskip", "sys.modules.get"})

_RUN_FILES = frozenset({"run_module", "run_path", "spec_from_file_location", "SourceFileLoader"})
_EXTEND_THE_PATH = frozenset({"syspath_prepend", "addsitedir"})
LOADERS = OPTIONAL_IMPORTERS | _RUN_FILES | _EXTEND_THE_PATH
