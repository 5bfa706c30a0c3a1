"""Lets `python -m auditor` stand in for `auditor`."""

import sys

if __name__ == "__main__":
    # `-m` puts the current folder first on the path, where an audited file could pass for a library of ours.
    if not sys.flags.safe_path:
        del sys.path[0]

    from auditor.cli.main import main

    main()
