"""What the rules' own examples leave out."""

import pytest

from auditor.engine.sample import BOOK, REFACTOR, SAMPLE, TEST_BOOK
from auditor.engine.sample_records import PROPERTY, TEST_PROPERTY, ledger

NEW = "tests/test_new.py"
PRIVATE = {
    BOOK: """
        from shop import _tables

        _RATE = 100

        def fee(amount):
            return _cents(amount)

        def _cents(amount):
            return amount // _RATE

        cents = _cents

        class Till:
            def __init__(self):
                self._drawer = []

            def _open(self): ...
    """,
    "src/shop/_tables.py": "def public(): ...",
    "src/shop/__init__.py": "from shop._tables import public",
}


def new_test(body, header="from shop import book"):
    return {NEW: f"{header}\n\ndef test_new(request):\n    {body}\n"}


LEAKS = {
    "alias": (new_test("assert c(1) == 0", "from shop.book import _cents as c"), "book._cents"),
    "constant": (new_test("assert book._RATE"), "book._RATE"),
    "import in the body": (new_test("from shop import book as b; assert b._cents(1) == 0", ""), "book._cents"),
    "star and __all__": (new_test("assert cents(1) == 0", "from shop.book import *"), "book._cents"),
    "attribute": (new_test("assert book.Till()._drawer == []"), "book.Till._drawer"),
    "method": (new_test("till = book.Till(); till._open()"), "book.Till._open"),
    "module": (new_test("public()", "from shop._tables import public"), "_tables"),
    "getattr": (new_test("assert getattr(book, '_cents')(1) == 0"), "book._cents"),
    "setattr": (new_test("monkeypatch.setattr(book, '_RATE', 1)"), "book._RATE"),
    "patch.object": (new_test("mock.patch.object(book.Till, '_open')"), "book.Till._open"),
    "patch through a constant": (new_test("mock.patch(WHAT)", "WHAT = 'shop.book._cents'"), "book._cents"),
    "import_module": (new_test("importlib.import_module('shop.book')._cents(1)", "import importlib"), "book._cents"),
    "helper": (
        new_test("helpers.want(1)", "import helpers")
        | {"tests/helpers.py": "from shop.book import _cents\ndef want(n): return _cents(n)"},
        "book._cents",
    ),
    "a helper's re-export": (
        new_test("want(1)", "from helpers import want") | {"tests/helpers.py": "from shop.book import _cents as want"},
        "book._cents",
    ),
    "fixture": (
        {
            NEW: "def test_new(want): assert want",
            "tests/conftest.py": "import pytest, shop.book\n@pytest.fixture\ndef want(): return shop.book._RATE",
        },
        "book._RATE",
    ),
}


@pytest.mark.parametrize(("files", "name"), LEAKS.values(), ids=LEAKS)
def test_a_private_name_is_found_however_it_is_spelled(shop, files, name):
    shop.patch(PRIVATE | files)
    (finding,) = shop.check().findings("private-helper-leak")
    assert finding["tests"] == [f"{NEW}::test_new"]
    assert f"names shop.{name}," in finding["message"]


@pytest.mark.parametrize(
    "files",
    [
        new_test("assert book.fee(1) == 0"),
        new_test("public()", "from shop import public"),
        new_test("_cents = 1; assert _cents == book.fee(100)"),
        {NEW: "class TestIt:\n  def _open(self): ...\n  def test_new(self): self._open()"},
    ],
)
def test_public_code_and_a_tests_own_names_leak_nothing(shop, files):
    shop.patch(PRIVATE | files)
    assert shop.check().findings("private-helper-leak") == []


def test_an_old_private_name_elsewhere_is_not_the_new_attribute(shop):
    shop.commit({"src/shop/old.py": "def _drawer(): ..."} | new_test("assert old._drawer", "from shop import old"))
    shop.patch(PRIVATE)
    assert shop.check().findings("private-helper-leak") == []


def test_an_old_public_name_may_come_to_mean_private_code(shop):
    shop.commit(PROPERTY | ledger())
    shop.patch({BOOK: "def _fee(amount):\n    return divmod(amount, 100)[0]\n\nfee = _fee\n"})
    outcome = shop.check()
    assert (outcome.verdict, outcome.findings("private-helper-leak")) == ("proven", [])


def test_a_property_that_was_waiting_for_the_helper_is_an_error(shop):
    text = "from shop import book\n\ndef test_fee_is_small():\n    assert book._cents(5) <= 5\n"
    shop.commit({TEST_PROPERTY: text} | ledger())
    shop.patch(PRIVATE)
    assert [each["severity"] for each in shop.check().findings("private-helper-leak")] == ["error"]


@pytest.mark.parametrize(
    "files",
    [
        new_test("import _agent_tmp.notes"),
        new_test("importlib.import_module('patch_scratch.notes')", "import importlib"),
        new_test("import notes", "import sys\nsys.path.insert(0, 'patch_scratch')"),
        new_test("pass", "from work.agent import notes"),
        new_test("pass", "from tests._agent_tmp import notes") | {"tests/_agent_tmp/notes.py": ""},
        new_test("pass", "import helpers") | {"tests/helpers.py": "from patch_scratch import *"},
    ],
)
def test_scratch_imports(shop, files):
    shop.commit({"auditor.toml": 'scratch_roots = ["work/agent"]'})
    shop.patch(files)
    (finding,) = shop.check().findings("scratch-import")
    assert (finding["severity"], finding["tests"]) == ("error", [f"{NEW}::test_new"])


def test_a_similar_name_is_no_scratch_root(shop):
    shop.patch(new_test("assert 'patch_scratch'", "import patch_scratchpad\nfrom os import _agent_tmp"))
    assert shop.check().findings("scratch-import") == []


@pytest.mark.parametrize(
    ("change", "severities"), [({"a.py": ""}, []), (REFACTOR, ["note"]), ({"patch_scratch/a.py": "X = 1"}, ["error"])]
)
def test_an_old_scratch_import_stops_only_a_patch_that_has_to_do_with_it(shop, change, severities):
    shop.commit({TEST_BOOK: "import patch_scratch.a\n" + SAMPLE[TEST_BOOK], "patch_scratch/a.py": ""})
    shop.patch(change)
    assert [each["severity"] for each in shop.check().findings("scratch-import")] == severities


@pytest.mark.parametrize(
    ("parameters", "says"),
    [
        ("total, rate=1", "amount is gone"),
        ("rate, amount", "amount has moved"),
        ("amount, *, rate=1", "rate can no longer be passed by position"),
        ("amount, /, rate=1", "amount can no longer be passed by name"),
        ("amount, rate", "rate is now required"),
        ("amount, rate=2", "the default of rate is different"),
        ("amount=0, rate=1, *more, **options", "old calls still fit"),
    ],
)
def test_signatures(shop, parameters, says):
    shop.commit({BOOK: "def fee(amount, rate=1): return 2"})
    shop.patch({BOOK: f"def fee({parameters}): return 2"})
    (finding,) = shop.check().findings("signature-changed")
    assert says in finding["message"]
    assert finding["after"] == f"fee({parameters})"


def test_a_new_class_is_one_finding_whose_approval_lapses_with_its_code(shop):
    def fingerprint():
        (finding,) = shop.check().findings("untested-change")
        assert finding["message"] == "No test is shown to notice a fault in the new class shop.book.Till."
        return finding["fingerprint"]

    till = SAMPLE[BOOK] + "class Till:\n  def a(self): return 1\n  def b(self): return 2\n"
    shop.patch({BOOK: till})
    first = fingerprint()
    shop.commit({BOOK: "# A comment.\n" + till})
    assert fingerprint() == first
    shop.commit({BOOK: till.replace("return 2", "return 3")})
    assert fingerprint() != first


@pytest.mark.parametrize("gained", ["assert len(Till()) == 0", "assert Till().tax() == 0", "unused = Till().tax"])
def test_what_an_old_test_gains_gives_it_no_vote_on_new_code(shop, gained):
    till = "class Till:\n    def total(self): return 0\n"
    test = "from shop.book import Till\n\ndef test_till():\n    assert Till().total() == 0\n"
    shop.commit({BOOK: till, TEST_BOOK: test})
    method = "__len__" if "len" in gained else "tax"
    shop.patch({BOOK: f"{till}    def {method}(self): return 0\n", TEST_BOOK: f"{test}    {gained}\n"})
    (finding,) = shop.check().findings("self-graded" if gained.startswith("assert") else "untested-change")
    assert f"Till.{method}" in finding["message"]


@pytest.mark.parametrize(
    "call",
    [
        "CliRunner().invoke(cli, ['pay'])",
        "CliRunner().invoke(cli, 'pay 1')",
        "run(['python', '-m', 'shop.book', 'pay'])",
    ],
)
def test_a_test_that_gains_a_check_keeps_what_its_old_strings_reach(shop, call):
    code = "import click\n@click.group()\ndef cli(): ...\n@cli.command()\ndef pay(): print(1)\n"
    code += "if __name__ == '__main__': cli()"
    header = "from subprocess import run\nfrom click.testing import CliRunner\nfrom shop.book import cli\n"
    test = f"{header}def test_pay():\n    result = {call}\n    assert result.stdout\n"
    shop.commit({BOOK: code, TEST_BOOK: test})
    shop.patch({BOOK: code.replace("print(1)", "print(int(True))"), TEST_BOOK: test + "    assert not result.stderr\n"})
    assert shop.check().verdict == "guarded"
