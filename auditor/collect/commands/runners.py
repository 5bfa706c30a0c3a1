"""The programs that run tests, and how a command names each."""

import re

from auditor.collect.settings import Runner
from auditor.project.layout import file_name

_DJANGO_PROGRAMS = ("manage.py", "django-admin", "django-admin.py", "django")
_LIKE_DJANGO = ("nose2", "nosetests", "green", "trial")  # They too take packages, modules and folders.
_TEST_MODULE = re.compile(r"test\w*\.py|\w+_test\.py")


def runner_call(words: list[str], index: int) -> tuple[Runner, list[str]] | None:
    """The runner that the word at `index` starts, and its arguments. None if that word starts none."""
    word, *arguments = words[index:]
    name = file_name(word)
    launcher = words[:index]
    if name in ("pytest", "py.test") or (name == "test" and launcher == ["hatch"]):
        return "pytest", arguments
    if name == "unittest" and "-m" in launcher:
        return "unittest", arguments
    if name == "doctest" and "-m" in launcher:
        return "doctest", arguments
    if name in _DJANGO_PROGRAMS and arguments[:1] == ["test"]:
        return "django", arguments[1:]
    if name in _LIKE_DJANGO:
        return "django", arguments
    if _TEST_MODULE.fullmatch(name) and _runs_as_script(launcher):
        return "script", [word]
    return None


def _runs_as_script(launcher: list[str]) -> bool:
    """Whether the word after these is run, rather than handed to some other tool."""
    programs = [file_name(word) for word in launcher if not word.startswith("-")]
    return "-m" not in launcher and (not programs or programs[-1].startswith(("python", "pypy", "run")))
