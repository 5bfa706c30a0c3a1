from datetime import UTC, datetime, timedelta
from random import Random

import pytest

from auditor.engine.finding import Finding
from auditor.engine.result import SymbolRow
from auditor.engine.sample import BOOK, TEST_BOOK
from auditor.history.result import Change, History, LifeEvent, Lineage, OpenItem
from auditor.history.trends import find_trends


@pytest.fixture(scope="session")
def hostile():
    """Text that some terminal, page, spreadsheet or CI runner would obey."""
    return "=1+1 </script><img src=x onerror=alert(1)> \x1b[2J\u202e ##[error]x | `` [a](b) @all {0} é"


@pytest.fixture
def stopped(shop):
    """A patch that breaks `fee` and skips its test."""
    skipped = "import pytest\n\n" + (shop.path / TEST_BOOK).read_text().replace("def ", "@pytest.mark.skip\ndef ")
    shop.patch({BOOK: "def fee(amount):\n    return 0\n", TEST_BOOK: skipped})
    return shop


@pytest.fixture(scope="session")
def make_history():
    """A made-up history of any length, for what only the page's size or content can show."""

    def make(length, text="Plain"):
        changes = tuple(_change(Random(index), index, text) for index in range(length))
        event = LifeEvent(
            commit=f"{1:05x}".ljust(40, "e"), date=datetime(2026, 1, 1, tzinfo=UTC), author=text, detail=text
        )
        return History(
            repository=text,
            range=text,
            tip="f" * 40,
            unit="pr",
            changes=changes,
            trends=find_trends(changes),
            tests=(Lineage(id=f"tests/test_a.py::{text}", born=event, weakened=(event,), former_ids=(text,)),),
            open=(OpenItem(kind="skip-not-lifted", subject=text, path=text, detail=text, remedy=text, since=event),),
        )

    return make


def _change(random, index, text):
    verdict = ("blocked", "unproven", "guarded", "guarded", "no-change")[index % 5]
    finding = Finding(
        rule="check-weakened" if verdict == "blocked" else "self-graded",
        severity="error" if verdict == "blocked" else "warning",
        message=text,
        remedy=text,
        path=text,
        before=f"assert fee(1) == 5  # {text}",
        after="assert fee(1)",
        fingerprint=str(index),
    )
    return Change(
        base="b" * 40,
        head=f"{index:05x}".ljust(40, "e"),
        date=datetime(2026, 6, 1, tzinfo=UTC) - timedelta(hours=9 * index),
        author=text,
        subject=f"{text} number {index}.",
        agents=random.choice([(), (), ("Claude",), (text,)]),
        folders=(f"src/part{random.randrange(12)}", text),
        verdict=verdict,
        findings=(finding,) if verdict in ("blocked", "unproven") else (),
        symbols=(SymbolRow(id="shop.fee", path=text, evidence="guarded", chain=("test_fee", text, "shop.fee")),),
    )
