"""Records for the sample project, which rule examples share."""

import json

from auditor.engine.rule import Files
from auditor.engine.sample import BOOK

LEDGER = "ledgers/inv-fee.json"
TEST_PROPERTY = "tests/test_property.py"
AMOUNTS = "fixtures/amounts/small.txt"
TODAY = ("--today", "2030-01-01")

PROPERTY: Files = {
    TEST_PROPERTY: (
        "from shop.book import fee\n\n\ndef test_fee_is_small():\n"
        "    for amount in range(500):\n        assert fee(amount) <= amount\n"
    )
}


def ledger(**fields: object) -> Files:
    members = {
        "property_id": "inv-fee",
        "statement": "A fee never exceeds its amount.",
        "author_process": "review-desk",
        "source_sha_before_patch": "<sha:0>",
        "touches_production_paths": [BOOK],
        "tests": [f"{TEST_PROPERTY}::test_fee_is_small"],
    }
    return {LEDGER: json.dumps(members | fields, indent=2) + "\n"}


def sealed_ledger() -> Files:
    return ledger(fixture_set="fixtures/amounts", fixture_sha256="<seal:fixtures/amounts>")


def freeze(**fields: object) -> Files:
    entry = {"reason": "depends on timing", "first_seen_sha": "<sha:0>", "freeze_until": "2030-01-31"}
    return {"flake_ledger.json": json.dumps({"tests/test_book.py::test_fee": entry | fields}, indent=2) + "\n"}
