"""An audit that works outward from the patch still finds what the patch does through files that it leaves alone."""

import pytest

BOOK = "def fee(amount):\n    return amount // 100\n"
TAX = "\n\ndef tax():\n    return 1\n"
WAYS_TO_TAX = {
    "a re-export": {"shop/api.py": "from shop.book import tax\n", "shop/till.py": "from shop.api import tax\n"},
    "a star import": {"shop/api.py": "from shop.book import *\n", "shop/till.py": "from shop.api import tax\n"},
    "two star imports": {
        "shop/inner.py": "from .book import *\n",
        "shop/api.py": "from .inner import *\n",
        "shop/till.py": "from shop.api import tax\n",
    },
    "the module under another name": {
        "shop/api.py": "from shop import book as ledger\n",
        "shop/till.py": "from shop.api import ledger\n\ntax = ledger.tax\n",
    },
    "the package": {"shop/__init__.py": "from .book import *\n", "shop/till.py": "from . import tax\n"},
}


@pytest.mark.parametrize("way", WAYS_TO_TAX)
def test_a_deleted_function_is_missed_through(repo, way):
    namesake = {"shop/other.py": TAX + "\n\nRATE = tax()\n"}
    repo.commit({"shop/__init__.py": "", "shop/book.py": BOOK + TAX, **namesake, **WAYS_TO_TAX[way]})
    repo.patch({"shop/book.py": BOOK})
    found = repo.run("check", "--base", "main", "--format", "short-json").findings("dangling-reference")
    said = " ".join(text for each in found for text in (each["path"], each["message"], *each["evidence"]))
    assert ("shop/api.py" if way == "a re-export" else "shop/till.py") in said
    assert "other" not in said


PACKAGE_IN_A_CYCLE = {
    "shop/__init__.py": "from .book import *\nfrom .till import *\nfrom .shelf import *\nfrom .door import *\n",
    "shop/book.py": BOOK + TAX,
    "shop/till.py": "from shop import tax\n\n\ndef total():\n    return tax()\n",
    "shop/shelf.py": "from .door import tax\n",
    "shop/door.py": "from . import tax\n",
}


@pytest.mark.parametrize("is_deleted", [False, True])
def test_modules_may_import_from_the_package_that_gathers_them(repo, is_deleted):
    repo.commit(PACKAGE_IN_A_CYCLE)
    till = PACKAGE_IN_A_CYCLE["shop/till.py"].replace("return tax()", "return tax() + 1")
    repo.patch({"shop/till.py": till, "shop/book.py": BOOK if is_deleted else BOOK + TAX})
    assert bool(repo.check().findings("dangling-reference")) == is_deleted


BASE = "import unittest\n\n\nclass Base(unittest.TestCase):\n    currency = 'EUR'\n"
HEIRS = {
    "a subclass": "from shop.cases import Base\n\n\nclass Shared(Base):\n    pass\n",
    "an alias": "from shop import cases\n\nShared = cases.Base\n",
    "an import under another name": "from shop.cases import Base as Shared\n",
}


@pytest.mark.parametrize("heir", HEIRS)
def test_a_shipped_base_class_takes_over_an_assertion_through(repo, heir):
    test = """
        from shop.kit import Shared

        class TestFee(Shared):
            def test_it(self):
                self.assertEqual(self.currency, "EUR")
    """
    repo.commit({"shop/__init__.py": "", "shop/cases.py": BASE, "shop/kit.py": HEIRS[heir], "tests/test_fee.py": test})
    repo.patch({"shop/cases.py": BASE + "\n    def assertEqual(self, first, second):\n        pass\n"})
    (found,) = repo.run("check", "--base", "main", "--format", "short-json").findings("harness-changed")
    assert found["tests"] == ["tests/test_fee.py::TestFee::test_it"]
