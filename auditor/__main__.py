"""Lets `python -m auditor` stand in for `auditor`."""

from auditor.cli.main import main

if __name__ == "__main__":
    main()
