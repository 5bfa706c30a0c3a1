"""Whatever must stay out of a brief is spelt with "secret"."""

import ast
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from libcst import parse_statement

from auditor.brief.stubs import StubWriter
from auditor.engine.sample import BOOK, REFACTOR, SAMPLE
from auditor.records.ledgers.ledger import read_ledger


def brief(repo, *arguments, stdin=None):
    folder = repo.path.parent / "brief"
    outcome = repo.run("brief", "--output", str(folder), *arguments, stdin=stdin)
    assert outcome.status == 0, outcome
    files = {path.relative_to(folder).as_posix(): path.read_text() for path in folder.rglob("*") if path.is_file()}
    assert "secret" not in json.dumps(files).lower()
    for path, text in files.items():
        if path.endswith((".py", ".pyi")):
            ast.parse(text)
    return files, outcome.stdout


NEW_CODE = '''
import functools
from dataclasses import dataclass

_SECRET_RATE = 5  # secret
LIMIT: int = len("secret")


class _SecretBase:
    def total(self) -> int:
        """The sum."""
        return len("secret")

    def _secret_step(self): ...


@dataclass(frozen=True)
class Order(_SecretBase):
    """One order."""

    amount: int = len("secret")
    _secret_cache: dict = None


def _secret_wrap(function):
    return function


@_secret_wrap
@functools.lru_cache(len("secret"))
def tax(
    order: Order,  # secret
    rate: "_SecretBase" = _SECRET_RATE,
    floor=0,
    key=lambda secret: secret,
    *,
    _secret_flag=False,
    limit: dict[
        str,  # secret
        int,
    ] = LIMIT,
) -> int:
    """A fifth of the amount, by _secret_wrap.

    >>> tax("secret")
    2

    Rounded down.
    """

    def secret_inner(): ...

    return order.amount // rate + len("secret")
'''
STUBS = '''\
LIMIT: int


@dataclass(frozen=True)
class Order:
    """One order."""
    amount: int

    def total(self) -> int:
        """The sum."""
        ...


@functools.lru_cache(...)
def tax(order: Order, rate=..., floor=0, key=..., *, limit: dict[ str, int, ] = LIMIT) -> int:
    """A fifth of the amount, by <private>.


    Rounded down.
    """
    ...
'''


def test_it_holds_signatures_and_docstrings_and_nothing_else_of_the_patch(shop):
    test = "from shop.tax import tax\n\n\ndef test_secret():\n    assert tax('secret') == 2\n"
    shop.git("switch", "-q", "-c", "secret-branch")
    shop.commit(
        {"src/shop/tax.py": NEW_CODE, "tests/test_secret.py": test, **REFACTOR}, "Secret\n\nAgent-Process: secret"
    )
    files, _ = brief(shop, "--task", "-", stdin="Tax is a fifth.")
    assert files["api/shop.tax.pyi"] == STUBS
    assert "api/shop.book.pyi" not in files  # Old tests guard it.
    assert files["task.md"] == "Tax is a fifth."
    (path,) = [path for path in files if path.startswith("ledgers/")]
    found = read_ledger(path, files[path].encode())
    assert found.problems == ()
    assert not found.ledger.reviewed
    assert found.ledger.source_sha_before_patch == shop.shas[0]


@pytest.mark.parametrize(
    "entry", ["from ._secret import tax", "from ._secret import *", "from shop._secret import _secret_tax as tax"]
)
def test_code_in_a_private_module_goes_by_its_public_name(shop, entry):
    name = "_secret_tax" if " as " in entry else "tax"
    shop.write({"src/shop/__init__.py": entry, "src/shop/_secret.py": f"def {name}(amount):\n    return amount // 5\n"})
    files, _ = brief(shop)
    assert files["api/shop.pyi"] == "def tax(amount):\n    ...\n"
    assert "- `shop.tax`" in files["README.md"]


def test_an_import_for_type_checkers_makes_nothing_public(shop):
    bar = "class Bar:\n    def draw(self):\n        return 10 + 1\n"
    entry = """
        from typing import TYPE_CHECKING

        if TYPE_CHECKING:
            from ._secret import Bar

        def progress():
            from ._secret import Bar

            return Bar()
    """
    shop.commit({"src/shop/ui.py": entry, "src/shop/_secret.py": bar})
    shop.write({"src/shop/_secret.py": bar.replace("+", "-")})
    assert "Wrote a brief for shop.ui.progress to" in brief(shop)[1]


def test_private_code_and_data_are_described_by_the_public_code_that_uses_them(shop):
    code = """
        def _secret(amount):
            return amount + 1

        def _secret_too(amount):
            return _secret(amount)

        def tax(amount):
            return _secret_too(amount)

        def rates():
            return open("shop/secret.json").read()

        def unrelated():
            return 0

        class Till:
            def _secret_sum(self):
                return 10 + 1

            def close(self):
                return self._secret_sum()

            def open(self): ...
    """
    shop.commit({"src/shop/tax.py": code, "src/shop/secret.json": "[1]"})
    shop.write({"src/shop/tax.py": code.replace("+ 1", "- 1"), "src/shop/secret.json": "[2]"})
    files, _ = brief(shop)
    subjects = [line for line in files["README.md"].splitlines() if line.startswith("- ")]
    assert subjects == ["- `shop.tax.Till.close`", "- `shop.tax.rates`", "- `shop.tax.tax`"]
    assert "unrelated" not in files["api/shop.tax.pyi"]


def test_a_class_that_a_signature_names_comes_too_and_an_old_doctest_stays(shop):
    order = 'class Order:\n    """One order.\n\n    >>> Order(3)\n    """\n    def __init__(self, size): ...\n'
    shop.commit({"src/shop/order.py": order})
    shop.write({"src/shop/tax.py": "from shop.order import Order\n\ndef tax(order: Order):\n    return 1\n"})
    stub = brief(shop)[0]["api/shop.order.pyi"]
    assert "def __init__(self, size):" in stub
    assert ">>> Order(3)" in stub


def test_sealed_fixtures_come_from_the_target(shop):
    ledger = {"property_id": "fee", "statement": "A hundredth.", "author_process": "desk", "fixture_set": "data"}
    ledger |= {"source_sha_before_patch": "<sha:0>", "fixture_sha256": "<seal:data>"}
    shop.commit({"data/a.txt": "sealed", "ledgers/fee.json": json.dumps(ledger)})
    shop.write({"data/a.txt": "secret", "data/secret.txt": "", "src/shop/tax.py": "def tax():\n    return 1\n"})
    files, _ = brief(shop)
    assert files["sealed/data/a.txt"] == "sealed"
    assert json.loads(files["seals.json"])["sets"][0]["fixture_set"] == "data"


def test_guarded_code_lacks_evidence_only_where_proof_is_required(shop):
    shop.write(REFACTOR)
    assert brief(shop) == ({}, "No changed code lacks evidence, so there is no brief to write.\n")
    assert brief(shop, "--require", "proven")[0]["api/shop.book.pyi"] == "def fee(amount):\n    ...\n"


def test_it_says_what_no_public_name_leads_to(shop):
    shop.write({BOOK: SAMPLE[BOOK] + "\n\ndef _unused():\n    return 1\n"})
    files, printed = brief(shop)
    assert files == {}
    assert "No public name leads to shop.book._unused" in printed


def test_it_refuses_a_folder_in_use_and_code_that_does_not_parse(shop, tmp_path):
    assert "is not empty" in shop.run("brief", "--output", str(tmp_path)).stderr
    shop.write({BOOK: "def fee(:"})
    assert shop.run("brief", "--output", str(tmp_path / "brief")).status == 2


@settings(max_examples=80)
@given(st.text(alphabet="ab \"'\\#", min_size=1).filter(str.strip))
def test_any_docstring_survives_as_a_docstring(text):
    function = parse_statement(f"def f():\n    {text!r}\n    return 1\n")
    (stub,) = ast.parse("\n".join(StubWriter("").stub(function, "f"))).body
    assert ast.get_docstring(stub) == text.strip()
