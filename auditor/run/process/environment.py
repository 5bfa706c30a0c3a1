"""The environment variables that the project's code runs with."""

import os
import site
from collections.abc import Collection
from pathlib import Path

from auditor.git.command import REPOSITORY_VARIABLES

# Each of these can turn a failure into a pass, or point a child at the user's repository.
_UNSAFE = frozenset(
    {"PYTEST_ADDOPTS", "PYTEST_PLUGINS", "PYTHONOPTIMIZE", "PYTHONPYCACHEPREFIX", "PYTHONINSPECT"}
    | {"PYTEST_CURRENT_TEST", "HYPOTHESIS_STORAGE_DIRECTORY", *REPOSITORY_VARIABLES}
    | {"AUDITOR_JOB", "AUDITOR_ACTOR", "AUDITOR_TRIAL"}
)
# A list of what to keep, since credentials and prompts can have any name.
_NEEDED = frozenset(
    {"PATH", "LANG", "LANGUAGE", "LC_ALL", "LC_CTYPE", "TZ", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH"}
    | {"VIRTUAL_ENV", "CONDA_PREFIX", "PYTHONHOME", "PYTHONPATH", "PYTHONUTF8", "PYTEST_DISABLE_PLUGIN_AUTOLOAD"}
)


def inherited_environment() -> dict[str, str]:
    return {
        name: value for name, value in os.environ.items() if name not in _UNSAFE and not name.startswith("PYTEST_XDIST")
    }


def clean_environment(home: Path, also_keep: Collection[str]) -> dict[str, str]:
    """Only what Python needs, and an empty home folder, since that is where tools keep their keys."""
    kept = {name: value for name, value in inherited_environment().items() if name in _NEEDED or name in also_keep}
    return {"HOME": str(home), "PYTHONUSERBASE": site.getuserbase(), **kept}


def search_path_in(tree: Path, checkout: Path | None) -> list[str]:
    """The user's PYTHONPATH, with the entries that mean the checkout moved to the tree under test."""
    entries = []
    for entry in filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep)):
        folder = Path(entry).resolve()
        moved = tree / folder.relative_to(checkout) if checkout and folder.is_relative_to(checkout) else folder
        entries.append(str(moved if moved.exists() else folder))
    return entries
