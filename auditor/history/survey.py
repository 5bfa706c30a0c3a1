"""What `auditor init` shows before it writes anything: the layout, and how past changes would have fared."""

from collections import Counter
from collections.abc import Sequence
from datetime import UTC, datetime

from msgspec import Struct

from auditor.engine.options import Options
from auditor.engine.result import Verdict
from auditor.engine.workspace import Workspace
from auditor.history.steps import find_steps, parse_range
from auditor.history.workers import cached_records
from auditor.records.worktree import Checkout

# The verdicts that each `require` level stops. Only `verify` can tell "witnessed" from "proven".
STOPPED: dict[str, tuple[Verdict, ...]] = {
    "nothing": ("blocked", "void"),
    "guarded": ("blocked", "void", "unproven"),
    "proven": ("blocked", "void", "unproven", "guarded"),
}


class LayoutSummary(Struct, frozen=True):
    production: Counter[str]  # modules, by package or top folder
    test_files: int
    tests: int
    settings: str | None


def find_layout(checkout: Checkout) -> LayoutSummary:
    suite = checkout.suite
    production = Counter(map(_top_folder, suite.project.modules("production")))
    return LayoutSummary(production, len(suite.test_files), len(suite.tests), suite.settings.path)


def recent_verdicts(checkout: Checkout, limit: int) -> list[Verdict]:
    repo = checkout.repo
    steps = find_steps(repo, parse_range(repo, checkout.target), "pr", limit, None)
    options = Options(today=datetime.now(UTC).date())
    return [record.change.verdict for record in cached_records(Workspace(repo), steps, options)]


def stopped_at(level: str, verdicts: Sequence[Verdict]) -> int:
    return sum(verdict in STOPPED[level] for verdict in verdicts)


def _top_folder(path: str) -> str:
    folders = path.split("/")[:-1]
    depth = folders.index("src") + 2 if "src" in folders else 1
    return "/".join(folders[:depth]) or "."
