"""`python _auditor_agent launch DESCRIPTOR`, `... probes`, or `... pytest ARGUMENTS...`."""

import importlib
import os
import sys

if __name__ == "__main__":
    if os.path.abspath(sys.path[0]) == os.path.dirname(os.path.abspath(__file__)):
        del sys.path[0]  # The agent's modules must not hide the project's.
    if "_auditor_agent.startup" not in sys.modules:
        sys.exit("This Python did not load sitecustomize, so the project's imports can't be pinned.")
    if sys.argv[1] == "launch":
        importlib.import_module("_auditor_agent.launcher").serve(int(sys.argv[2]))
    if sys.argv[1] == "probes":
        importlib.import_module("_auditor_agent.probing").main()
    else:
        sys.argv[:2] = ["pytest"]
        if importlib.import_module("_auditor_agent.channel").job["serves"]:
            # Before pytest is imported, since it may import the project.
            importlib.import_module("_auditor_agent.trials").serve("fresh")
        importlib.import_module("_auditor_agent.sessions").main()
