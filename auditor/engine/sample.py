"""The small project that rule examples start from."""

BOOK = "src/shop/book.py"
TEST_BOOK = "tests/test_book.py"

SAMPLE = {
    "pyproject.toml": '[tool.pytest.ini_options]\npythonpath = ["src"]\n',
    "src/shop/__init__.py": "",
    BOOK: "def fee(amount):\n    return amount // 100\n",
    TEST_BOOK: "from shop.book import fee\n\n\ndef test_fee():\n    assert fee(250) == 2\n",
}

# A production change that keeps the sample's test passing.
REFACTOR = {BOOK: "def fee(amount):\n    return divmod(amount, 100)[0]\n"}
