"""`python script.py FILE ARGUMENTS...` does what `python FILE ARGUMENTS...` would, with the file's switches."""

import importlib
import os
import sys
from types import ModuleType

if __name__ == "__main__":
    del sys.argv[0]
    file = os.path.abspath(sys.argv[0])
    if os.path.abspath(sys.path[0]) == os.path.dirname(os.path.abspath(__file__)):
        sys.path[0] = os.path.dirname(os.path.realpath(file))
    code = importlib.import_module("_auditor_agent.loading").switched_code(file)
    if code is None:
        with open(file, "rb") as source:
            code = compile(source.read(), file, "exec", dont_inherit=True)
    launcher = sys.modules["__main__"]  # kept alive, since these are its globals
    main = sys.modules["__main__"] = ModuleType("__main__")
    main.__file__ = file
    exec(code, vars(main))
