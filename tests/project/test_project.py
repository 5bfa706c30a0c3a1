import pytest

from auditor.project.symbol import Resolved, Symbol

TEST = "def test_it(): ..."


@pytest.mark.parametrize(
    "roles",
    [
        {
            "production": ["src/shop/__init__.py", "src/shop/testing/__init__.py", "src/shop/examples/a.py", "run.py"],
            "test": ["tests/helpers.py", "tests/a.json", "conftest.py", "src/shop/tests/data.txt", "fixtures/a.json"],
            "other": ["setup.py", "docs/conf.py", "examples/app/main.py", "scripts/release.py", ".github/a.py"],
        },
        {
            "production": [
                "shop/book.py",
                "shop/data/rates.json",
                "shop/prompt.md",
                "shop/_fast.c",
                "shop/test_kit.py",
            ],
            "test": ["integration_tests/util.py", "shop/__snapshots__/a.ambr"],
            "other": ["shop/README.md", "shop/py.typed", "shop/book.pyi", "ledgers/a.json", "README.md"],
        },
        {
            "production": ["packages/a/src/a/core.py", "packages/a/src/a/a.json"],
            "test": ["packages/a/tests/util.py"],
            "other": [
                "typing-examples/a.py",
                "packages/a/pyproject.toml",
                "packages/a/setup.py",
                "packages/a/notes.txt",
            ],
        },
    ],
)
def test_roles(suite_of, roles):
    expected = {path: role for role, paths in roles.items() for path in paths}
    project = suite_of(dict.fromkeys(expected, "")).project
    assert {path: project.role(path) for path in expected} == expected


def test_a_file_named_like_a_test_is_shipped_if_shipped_code_imports_it(suite_of):
    files = {"shop/__init__.py": "from .test_link import test_it", "shop/test_link.py": TEST, "shop/test_book.py": TEST}
    project = suite_of(files).project
    assert (project.role("shop/test_link.py"), project.role("shop/test_book.py")) == ("production", "test")


@pytest.mark.parametrize(
    ("path", "others", "name"),
    [
        ("book.py", [], "book"),
        ("src/shop/book.py", ["src/shop/__init__.py"], "shop.book"),
        ("src/acme/shop/__init__.py", [], "acme.shop"),
        ("acme/shop/book.py", [], "acme.shop.book"),
        ("lib/shop/book.py", ["lib/shop/__init__.py"], "shop.book"),
        ("packages/my-shop/shop/book.py", ["packages/my-shop/pyproject.toml"], "shop.book"),
    ],
)
def test_layouts(suite_of, path, others, name):
    project = suite_of(dict.fromkeys([path, *others, "tests/test_it.py"], "")).project
    assert project.dotted_name(Symbol(path, "")) == name
    assert project.resolve_import("tests/test_it.py", name).symbol == Symbol(path, "")


def test_names_outside_the_repository(suite_of):
    files = {"shop/__init__.py": "from pytest import mark as m", "shop/json.py": "", "shop/a.py": "import json, shop"}
    project = suite_of(files).project
    assert project.resolve("shop/a.py", ("shop", "m", "skip")).external == "pytest.mark.skip"
    assert project.resolve("shop/a.py", ("json", "dumps")).external == "json.dumps"
    assert project.resolve("shop/a.py", ("len",)).external == "builtins.len"
    assert project.resolve("shop/a.py", ("unknown",)) == Resolved(None, None, ())


def test_the_last_binding_wins(suite_of):
    files = {"a.py": "def f(): ...\nfrom b import *\ndef g(): ...", "b.py": "def f(): ...\ndef g(): ..."}
    project = suite_of(files).project
    assert [project.resolve("a.py", (name,)).symbol.path for name in "fg"] == ["b.py", "a.py"]


def test_bases_are_in_pythons_order(suite_of):
    code = "class A(dict): ...\nclass B(A): ...\nclass C(A): ...\nAlias = C\nclass D(B, Alias[int]): ..."
    project = suite_of({"a.py": code, "b.py": "from a import D\nclass D(D): ..."}).project
    order = [Symbol("b.py", "D"), *(Symbol("a.py", name) for name in "DBCA"), "builtins.dict"]
    assert project.mro(order[0]) == order
