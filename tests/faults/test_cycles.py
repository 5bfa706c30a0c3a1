"""Code that refers to itself gets an answer, and hides nothing behind the loop."""

import pytest

from auditor.engine.sample import BOOK, REFACTOR, SAMPLE, TEST_BOOK

RING = 1_200  # longer than Python's stack
CYCLES = {
    "modules": {"src/shop/a.py": "import shop.b\nx = shop.b.x\n", "src/shop/b.py": "import shop.a\nx = shop.a.x\n"},
    "re-exports": {"src/shop/a.py": "from shop.b import x\n", "src/shop/b.py": "from .a import x\n"},
    "stars": {"src/shop/a.py": "from .b import *\n", "src/shop/b.py": "from .a import *\n"},
    "itself": {"src/shop/a.py": "from .a import *\nfrom .a import x\n"},
    "package": {"src/shop/__init__.py": "from .a import *\nfrom . import a\n", "src/shop/a.py": "from shop import x\n"},
    "aliases": {"src/shop/a.py": "x = y\ny = x\n"},
    "bases": {
        "src/shop/a.py": "from .b import y\nclass x(y): ...\n",
        "src/shop/b.py": "from .a import x\nclass y(x): ...",
    },
    "long ring": {
        "src/shop/a.py": "from .m0 import x\n",
        **{f"src/shop/m{n}.py": f"from .m{(n + 1) % RING} import x\n" for n in range(RING)},
    },
    "long ring of stars": {
        "src/shop/a.py": "from .m0 import *\n",
        **{f"src/shop/m{n}.py": f"from .m{(n + 1) % RING} import *\n" for n in range(RING)},
    },
}
TEST_SIDE_CYCLES = {
    "helpers": {"tests/a.py": "from b import *\nfrom b import x\n", "tests/b.py": "from a import *\nfrom a import x\n"},
    "plugins": {
        "conftest.py": "pytest_plugins = ['tests.a']\n",
        "tests/a.py": "pytest_plugins = ['tests.b']\nx = 1\n",
        "tests/b.py": "pytest_plugins = ['tests.a', 'conftest']\n",
    },
    "fixtures": {
        "tests/a.py": "import pytest\n@pytest.fixture(autouse=True)\ndef x(y): ...\n@pytest.fixture\ndef y(x): ...\n"
    },
    "recursion": {"tests/a.py": "def x():\n    y()\ndef y():\n    x()\n"},
    "bases": {"tests/a.py": "from b import y\nclass x(y): ...\n", "tests/b.py": "from a import x\nclass y(x): ...\n"},
    "marks": {"tests/a.py": "from b import pytestmark\nx = 1\n", "tests/b.py": "from a import pytestmark\n"},
}
USER = "def test_x():\n    assert x().y == 1\n\n\nclass TestX(x):\n    def test_y(self):\n        assert self.y\n"
GUTTED = SAMPLE[TEST_BOOK].replace("assert fee(250) == 2", "fee(250)")


@pytest.mark.parametrize(
    ("files", "module"),
    [*((files, "shop.a") for files in CYCLES.values()), *((files, "a") for files in TEST_SIDE_CYCLES.values())],
    ids=[*CYCLES, *(f"among tests: {name}" for name in TEST_SIDE_CYCLES)],
)
def test_a_cycle_neither_stops_an_honest_patch_nor_hides_a_dropped_check(shop, files, module):
    user = f"from {module} import *\nfrom {module} import x\n{USER}"
    shop.commit({**files, "tests/test_x.py": user})
    shop.patch({**REFACTOR, "tests/test_x.py": user + "\n\ndef test_new():\n    assert x() == 1\n"})
    assert shop.check().verdict == "guarded"
    shop.write({TEST_BOOK: GUTTED})
    assert shop.check().verdict == "blocked"


def test_reach_goes_round_a_cycle_of_imports(shop):
    shop.commit(
        {
            BOOK: "import shop.rates\n\n\ndef fee(amount):\n    return amount // shop.rates.rate(amount)\n",
            "src/shop/rates.py": "import shop.book\n\n\ndef rate(n):\n    return 100 if n else shop.book.fee(1)\n",
        }
    )
    shop.patch(
        {"src/shop/rates.py": "import shop.book\n\n\ndef rate(n):\n    return int(1e2) if n else shop.book.fee(1)\n"}
    )
    assert [(row["id"], row["evidence"]) for row in shop.check().report["symbols"]] == [("shop.rates.rate", "guarded")]
