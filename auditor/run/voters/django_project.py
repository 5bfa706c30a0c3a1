"""What pytest must be told to run the tests that Django's runner would."""

from itertools import pairwise

from auditor.collect.suite import Suite
from auditor.project.layout import folder_of, is_within
from auditor.syntax.nodes import Call
from auditor.syntax.queries import walk
from auditor.syntax.tree import Str

_VARIABLE = "DJANGO_SETTINGS_MODULE"


def django_project(suite: Suite, root: str) -> dict[str, str] | None:
    """The settings module and the folder of `manage.py`, for a pytest that starts in `root`."""
    commands = [each for each in suite.layout.assumed_commands if each.runner == "django"]
    if not commands or suite.layout.plain_search(f"{root}/").settings.get(_VARIABLE):
        return None
    scripts = [path for path in suite.tree.ending_with("manage.py") if is_within(path, root)]
    script = min(scripts, key=len, default="")
    words = [part for command in commands for word in command.words for part in word.split("=", 1)]
    named = [value for option, value in pairwise(words) if option == "--settings"]
    module = next(iter(named), None) or _default_settings(suite, script)
    return {"settings": module, "folder": folder_of(script)} if module else None


def _default_settings(suite: Suite, script: str) -> str | None:
    """As in `os.environ.setdefault("DJANGO_SETTINGS_MODULE", "shop.settings")`."""
    module = suite.project.module(script)
    for node in walk((module.body, *(each.body for each in module.ordered))):
        match node:
            case Call(args=(Str(value=variable), Str(value=settings))) if variable == _VARIABLE:
                return settings
    return None
