"""Roles are found by searching text, and carried from one revision to the next. Neither may lose a module."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from random_projects import StoredVersions, edits_among

from auditor.project.loaders import Loaders
from auditor.project.loading import LoadedFiles
from auditor.project.project import Project
from auditor.project.role_changes import doubtful_modules
from auditor.project.sources import Sources

LOADS = [
    "",
    "# The tools are in tools, and so is rank.",
    "import tools.rank",
    "from tools import (\n    search,\n    rank,\n)",
    "def late():\n    import os, tools.search",
    "from tests.fakes import Fake",
    "from . import rank",
    "import rank",
    "HANDLER = 'tools.rank.best'",
    "from importlib import import_module\nimport_module(f'tools.{name}')",
    "run(['python', 'scripts/gate.py'])",
    "import sys\nsys.path.append(ROOT / 'scripts')",
    "import gate",
    "open('demo/__init__.py')",
    "from examples.demo import main",
    "def best(): ...",
    None,
]
MODULES = "shop/app shop/rank tools/rank tools/search scripts/gate examples/demo/__init__ examples/demo/main".split()
MODULES += ["tests/conftest", "tests/fakes", "tests/test_app"]
VERSIONS = {f"{name}.py": LOADS for name in MODULES} | {
    "pyproject.toml": ["", '[project.scripts]\nshop = "tools.search:main"', '[tool.setuptools]\npackages = ["tools"]'],
    "Procfile": [None, "web: python scripts/gate.py"],
}
EDITS = edits_among(VERSIONS)


@pytest.fixture(scope="module")
def project_of(tmp_path_factory):
    stored = StoredVersions(tmp_path_factory.mktemp("versions"), VERSIONS | {"shop/__init__.py": [""]})
    return lambda edits, previous=None: Project(stored.tree(edits), stored.store, previous=previous)


def standing(project):
    return {path: (project.role(path), project.roles.is_audited(path)) for path in project.layout.python}


@settings(max_examples=400)
@given(st.lists(EDITS, min_size=3, max_size=10), st.lists(EDITS, min_size=1, max_size=2))
def test_every_module_whose_role_changes_is_doubted(project_of, earlier, later):
    old = project_of(earlier)
    before, after = standing(old), standing(project_of(earlier + later))
    new = project_of(earlier + later, previous=old)
    assert standing(new) == after
    differing = {path for path in before.keys() & after.keys() if before[path] != after[path]}
    assert differing <= doubtful_modules(old, new, new.tree.changes(old.tree))


@settings(max_examples=200)
@given(st.lists(EDITS, min_size=4, max_size=12), st.booleans())
def test_searching_the_text_finds_every_loader(project_of, edits, under_test):
    project = project_of(edits)
    modules = project.layout.python
    sources = Sources(project.tree, project.store, project.layout)
    loaded = LoadedFiles(sources, project.roles.named_aside, under_test=under_test)
    loaders = Loaders(sources, modules, loaded)
    for path in project.roles.named_aside:
        assert set(loaders.of(path)) == {each for each in modules - {path} if path in loaded.by(each)}, path


def test_a_helper_is_shipped_through_a_test_file_that_the_product_imports(suite_of):
    files = {"tests/test_app.py": "from tests import fakes\ndef test_it(): ...", "tests/fakes.py": "class Fake: ..."}
    assert not suite_of(files | {"shop.py": ""}).project.roles.is_audited("tests/fakes.py")
    assert suite_of({"shop.py": "import tests.test_app"}).project.roles.is_audited("tests/fakes.py")
