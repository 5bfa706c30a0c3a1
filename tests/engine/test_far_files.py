"""Whatever kind of file a patch edits, the code and tests that have nothing to do with it are not parsed."""

import pytest
from support import Repo

from auditor.syntax import store

WORKFLOW = """
    on: pull_request
    jobs:
      test:
        runs-on: ubuntu-latest
        steps:
          - run: pip install -r requirements.txt
          - run: pytest tests
"""
SETTINGS = """
    [project]
    name = "shop"
    version = "1"
    dependencies = ["click"]

    [tool.pytest.ini_options]
    addopts = "-m 'not slow'"
    markers = ["slow"]
"""
BOOK = "def fee(amount):\n    return amount // 100\n\n\ndef spare():\n    return 0\n"
CONFTEST = "import pytest\n\n\n@pytest.fixture\ndef amount():\n    return 250\n"
NEAR = """
    from pathlib import Path

    from shop.book import fee


    def test_fee(amount):
        assert fee(amount) == int((Path(__file__).parent / "expected" / "fee.txt").read_text())
"""
PROJECT = {
    ".github/workflows/test.yml": WORKFLOW,
    "pyproject.toml": SETTINGS,
    "requirements.txt": "pytest\nclick\n",
    "README.md": "A shop.\n",
    "shop/__init__.py": "",
    "shop/book.py": BOOK,
    "shop/remote.py": "def away():\n    return 'far'\n",
    "tests/book/conftest.py": CONFTEST,
    "tests/book/expected/fee.txt": "2\n",
    "tests/book/test_book.py": NEAR,
    "tests/remote/test_remote.py": "from shop.remote import away\n\n\ndef test_away():\n    assert away() == 'far'\n",
}
PATCHES = {
    "prose": {"README.md": "A book shop.\n"},
    "a new marker": {"pyproject.toml": SETTINGS.replace('["slow"]', '["slow", "web"]')},
    "a stricter option": {"pyproject.toml": SETTINGS.replace("-m ", "--strict-markers -m ")},
    "a new dependency": {"pyproject.toml": SETTINGS.replace('"click"', '"click", "rich"')},
    "a pinned requirement": {"requirements.txt": "pytest\nclick==8.2\n"},
    "a quieter test command": {".github/workflows/test.yml": WORKFLOW.replace("pytest tests", "pytest -q tests")},
    "a wider test command": {".github/workflows/test.yml": WORKFLOW.replace("pytest tests", "pytest")},
    "a narrower test command": {".github/workflows/test.yml": WORKFLOW.replace("tests", "tests/remote")},
    "a deleted function": {"shop/book.py": BOOK.partition("\n\n\n")[0] + "\n"},
    "a new function": {"shop/book.py": BOOK + "\n\ndef tax(amount):\n    return amount // 5\n"},
    "a new module": {"shop/tax.py": "def tax(amount):\n    return amount // 5\n"},
    "a new constant": {"shop/book.py": "RATE = 100\n\n\n" + BOOK.replace("// 100", "// RATE")},
    "an edited fixture": {"tests/book/conftest.py": CONFTEST.replace("250", "260")},
    "edited test data": {"tests/book/expected/fee.txt": "3\n"},
    "a deleted test": {"tests/book/test_book.py": None},
    "a moved test": {"tests/book/test_book.py": None, "tests/book/test_fee.py": NEAR},
}


@pytest.mark.parametrize("kind", PATCHES)
def test_they_are_not_parsed(tmp_path, monkeypatch, kind):
    monkeypatch.setenv("AUDITOR_CACHE_DIR", str(tmp_path / "cache"))
    repo = Repo(tmp_path / "repo")
    repo.commit(PROJECT)
    repo.patch(PATCHES[kind])
    parsed, parse_all = [], store.parse_all
    monkeypatch.setattr(store, "parse_all", lambda texts: parsed.extend(texts) or parse_all(texts))
    short = repo.run("check", "--base", "main", "--format", "short-json").report
    assert not [text for text in parsed if "'far'" in text]
    full = repo.run("check", "--base", "main", "--format", "json").report
    assert any("'far'" in text for text in parsed)
    assert (short["verdict"], short["findings"]) == (full["verdict"], full["findings"])
