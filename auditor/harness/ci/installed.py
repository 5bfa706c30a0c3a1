"""The distributions that some install commands ask for, directly or through the repository's files."""

import re
from collections.abc import Iterable
from itertools import pairwise

from msgspec.structs import replace

from auditor.collect.commands.context import words_of
from auditor.collect.commands.installs import Install, JobInstalls
from auditor.collect.settings import join
from auditor.collect.suite import Suite
from auditor.harness.texts import text_of
from auditor.project.layout import folder_of, folders_above
from auditor.project.requirements import (
    Declared,
    Requirement,
    declared_in,
    is_requirements_file,
    normalise,
    parse_requirements,
)

_LOCAL_PROJECT = re.compile(r"(?P<path>[^\[]*)(\[(?P<extras>.*)\])?")
_FILE_OPTIONS = ("-r", "--requirement", "--requirements", "--with-requirements")
_EXTRA_OPTIONS = ("--extra", "--extras", "-E", "-G")
_GROUP_OPTIONS = ("--group", "--only-group", "--only")
_WITHOUT_OPTIONS = ("--without", "--no-group", "--no-extra")
_NO_DEFAULT_GROUPS = ("--no-dev", "--no-default-groups", "--only", "--only-group", "--prod", "--production")
_UNREAD_MANAGERS = ("hatch", "pipenv", "pixi")  # Their commands don't say what they install.
_EVERY = "*"


class Installed:
    """What other distributions need in turn isn't known."""

    def __init__(self, suite: Suite, jobs: Iterable[JobInstalls], assume_everything: bool) -> None:
        """With `assume_everything`, all that the repository lists is taken to be installed too."""
        self.requirements: set[Requirement] = set()
        self.from_checkout: set[str] = set()  # the names of the repository's projects that are installed by path
        self._suite = suite
        self._projects = {folder: declared_in(suite.tree, folder) for folder in sorted(suite.project.layout.projects)}
        # These two are about the one install that is being read.
        self._found: set[Requirement] = set()
        self._done: set[tuple[str, str]] = set()  # each a file, or a project's folder and an extra
        for job in jobs:
            self.requirements |= self._installed_by(job)
        if assume_everything or not self.names.isdisjoint(_UNREAD_MANAGERS):
            self._found, self._done = set(), set()
            self._add_everything()
            self.requirements |= self._found

    def _installed_by(self, job: JobInstalls) -> set[Requirement]:
        installed: set[Requirement] = set()
        for install in job:
            self._found, self._done = set(), set()
            self._add(install)
            if install.installer == "uninstall":
                removed = {each.name for each in self._found}
                installed = {each for each in installed if each.name not in removed}
            elif install.conditions:
                installed.update(replace(each, marker="a step's condition") for each in self._found)
            else:
                installed |= self._found
        return installed

    @property
    def names(self) -> set[str]:
        return {each.name for each in self.requirements}

    @property
    def unconditional_names(self) -> set[str]:
        return {each.name for each in self.requirements if not each.marker}

    @property
    def released_copies(self) -> set[str]:
        """The repository's own projects that are asked for only by name, and so come from an index."""
        return self.names & {project.name for project in self._projects.values()} - self.from_checkout

    def _add_everything(self) -> None:
        for folder, project in self._projects.items():
            self._add_project(folder, [_EVERY])
            self._add_groups(project, [_EVERY])
        for path in filter(is_requirements_file, self._suite.tree.files):
            self._add_file(path, "")

    def _add(self, install: Install) -> None:
        words = [part for word in install.arguments for part in _split_option(word)]
        if install.installer in ("system", "uninstall") or "--no-deps" in words:
            self._found.update(parse_requirements(words))
            for file in (value for option, value in pairwise(words) if option in _FILE_OPTIONS):
                self._add_file(join(install.folder, file), install.folder)
            return
        folder = next(each for each in folders_above(install.folder + "/") if each in self._projects)
        project = self._projects[folder]
        groups = _values(words, _GROUP_OPTIONS)
        extras = _values(words, _EXTRA_OPTIONS)
        if "--all-groups" in words:
            groups = [_EVERY]
        if "--all-extras" in words:
            extras = list(project.extras)
        if install.installer == "pip":
            self._add_pip_words(words, install.folder)
        else:
            self._add_pip_words(_extra_packages(words), install.folder)
            if not any(word in _NO_DEFAULT_GROUPS for word in words):
                groups += project.default_groups if install.installer == "uv" else project.groups
        left_out = _values(words, _WITHOUT_OPTIONS)
        if install.installer != "pip" or extras:
            self._add_project(folder, [name for name in extras if name not in left_out])
        self._add_groups(project, [name for name in groups if name not in left_out])
        for other, member in self._projects.items():
            if "--all-packages" in words or member.name in _values(words, ("--package",)):
                self._add_project(other, list(member.extras) if "--all-extras" in words else extras)

    def _add_pip_words(self, words: list[str], folder: str) -> None:
        for previous, word in pairwise(["", *words]):
            local = _LOCAL_PROJECT.fullmatch(word)
            if previous in _FILE_OPTIONS:
                self._add_file(join(folder, word), folder)
            elif "$" in word:  # It may be a built wheel of the project, or any of its extras.
                self._add_project("", [_EVERY])
            elif local and (".whl" in word or ".tar.gz" in word or join(folder, local["path"]) in self._projects):
                path = join(folder, local["path"])
                self._add_project(path if path in self._projects else "", (local["extras"] or "").split(","))
            elif previous not in (*_GROUP_OPTIONS, *_EXTRA_OPTIONS):
                self._found.update(parse_requirements([word]))

    def _add_file(self, path: str, working_folder: str) -> None:
        if (path, "") in self._done:
            return
        self._done.add((path, ""))
        for line in text_of(self._suite, path).splitlines():
            if line.startswith(("-r", "--requirement")):
                self._add_pip_words([part for word in words_of(line) for part in _split_option(word)], folder_of(path))
            elif line.startswith(("-e", ".")):
                self._add_pip_words(words_of(line), working_folder)
            else:
                self._found.update(parse_requirements([line]))

    def _add_project(self, folder: str, extras: Iterable[str]) -> None:
        project = self._projects[folder]
        self.from_checkout.add(project.name)
        for extra in ("", *_chosen(extras, project.extras)):
            if (folder, extra) not in self._done:
                self._done.add((folder, extra))
                self._add_listed(project.extras[extra] if extra else project.required)

    def _add_groups(self, project: Declared, groups: Iterable[str]) -> None:
        for group in _chosen(groups, project.groups):
            self._add_listed(project.groups[group])

    def _add_listed(self, requirements: list[Requirement]) -> None:
        """A project may name itself, or another in the repository, for the sake of its extras."""
        folders = {project.name: folder for folder, project in self._projects.items()}
        for requirement in requirements:
            if requirement.name in folders:
                self._add_project(folders[requirement.name], requirement.extras)
            else:
                self._found.add(requirement)


def _split_option(word: str) -> list[str]:
    """`--extra=dev` and `-rdev.txt` as two words."""
    if word.startswith("--"):
        return word.split("=", 1)
    if word.startswith(("-r", "-e")):
        return list(filter(None, (word[:2], word[2:])))
    return [word]


def _values(words: list[str], options: tuple[str, ...]) -> list[str]:
    given = (value for option, value in pairwise(words) if option in options)
    return [normalise(name) for value in given for name in re.split("[, ]", value)]


def _extra_packages(words: list[str]) -> list[str]:
    """What `uv run` is told to add, as pip would be told."""
    options = ("--with", "--with-editable", "--with-requirements")
    return [word for option, value in pairwise(words) if option in options for word in (option, value)]


def _chosen(asked: Iterable[str], known: Iterable[str]) -> list[str]:
    """A name that is only known when the job runs may be any."""
    names = set(map(normalise, asked))
    is_open = any(name in (_EVERY, ":all") or "$" in name for name in names)
    return [name for name in known if is_open or name in names]
