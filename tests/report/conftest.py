from datetime import UTC, datetime, timedelta
from random import Random

import pytest
from support import Repo

from auditor.engine.finding import Finding
from auditor.engine.result import SymbolRow
from auditor.engine.sample import BOOK, SAMPLE, TEST_BOOK
from auditor.history.result import (
    Change,
    FileEvidence,
    FolderEvidence,
    History,
    LifeEvent,
    Lineage,
    OpenItem,
    WeakStatement,
)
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
def real_page(tmp_path_factory):
    """The real command's page, for a project in which 14 checks are loosened, a test is skipped and code is added."""
    repo = Repo(tmp_path_factory.mktemp("real"))
    tests = (f"def test_rate_{n:02}_of_the_standard_schedule():\n    assert fee({n}00) == {n}\n" for n in range(1, 15))
    rates = "from shop.book import fee\n\n\n" + "\n\n".join(tests)
    repo.commit(SAMPLE | {"tests/test_rates.py": rates}, "Start")
    repo.commit({"tests/test_rates.py": rates.replace(" == ", " >= ")}, "Loosen the rates")
    skip = "import pytest\n" + SAMPLE[TEST_BOOK].replace("def ", "@pytest.mark.skip(reason='rates moved')\ndef ")
    repo.commit({TEST_BOOK: skip}, "Skip the fee")
    repo.commit({"src/shop/tax/levy.py": "def levy(amount):\n    return amount // 5\n"}, "Add a levy")
    repo.commit({"README.md": "Shop.\n"}, "Describe the shop")
    assert repo.run("history", "--output", str(repo.path.parent / "real.html")).status == 0
    return (repo.path.parent / "real.html").read_text()


@pytest.fixture(scope="session")
def make_history():
    """A made-up history of any length, for what only the page's size or content can show."""

    def make(length, text="Plain"):
        changes = tuple(_change(Random(index), index, text) for index in range(length))
        event = LifeEvent(
            commit=f"{1:05x}".ljust(40, "e"),
            date=datetime(2026, 1, 1, tzinfo=UTC),
            author=text,
            detail=text,
            kind="born",
        )
        weak = WeakStatement(symbol=text, line=1, text=text, evidence="untested", reason=text, commit=event.commit)
        file = FileEvidence(path=text, statements=2, weak=(weak,))
        return History(
            repository=text,
            range=text,
            tip="f" * 40,
            unit="pr",
            changes=changes,
            trends=find_trends(changes),
            tests=(Lineage(id=f"tests/test_a.py::{text}", born=event, events=(event,), former_ids=(text,)),),
            own_word=(FolderEvidence(name=text, statements=2, self_graded=0, untested=1, files=(file,)),),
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
    folders = () if verdict == "no-change" else (f"src/part{random.randrange(12)}", text)
    return Change(
        base="b" * 40,
        head=f"{index:05x}".ljust(40, "e"),
        date=datetime(2026, 6, 1, tzinfo=UTC) - timedelta(hours=9 * index),
        author=text,
        subject=f"{text} number {index}.",
        agents=random.choice([(), (), ("Claude",), (text,)]),
        folders=folders,
        production_folders=folders,
        verdict=verdict,
        findings=(finding,) if verdict in ("blocked", "unproven") else (),
        symbols=(SymbolRow(id="shop.fee", path=text, evidence="guarded", chain=("test_fee", text, "shop.fee")),),
    )
