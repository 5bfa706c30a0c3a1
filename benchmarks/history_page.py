"""Time the history page in Chromium, with a repository's real changes repeated up to a given number.

auditor history --repo REPOSITORY --limit 200 --output history.json
python benchmarks/history_page.py history.json --changes 10000
"""

import argparse
import shutil
import statistics
import tempfile
from datetime import timedelta
from itertools import cycle, islice
from pathlib import Path

import msgspec
from msgspec.structs import replace
from playwright.sync_api import sync_playwright

from auditor.history.result import History
from auditor.report.history import html

ROUNDS = 9
# Reading the height makes the browser lay the page out before the clock stops.
TIMED = "() => { const start = performance.now(); %s; document.body.offsetHeight; return performance.now() - start }"
ACTIONS = {
    "filter": "document.querySelector('.tile').click()",
    "sort": "document.querySelector('[data-key=\"sort:Change\"]').click()",
    "search": "search.value = search.value ? '' : 'test'; search.dispatchEvent(new Event('input'))",
}


def stretched(history: History, length: int) -> History:
    newest = history.changes[0].date
    repeated = enumerate(islice(cycle(history.changes), length))
    return replace(history, changes=tuple(replace(it, date=newest - timedelta(hours=9 * n)) for n, it in repeated))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("history", type=Path)
    parser.add_argument("--changes", type=int, default=10_000)
    args = parser.parse_args()
    history = stretched(msgspec.json.decode(args.history.read_bytes(), type=History), args.changes)
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        path = Path(folder, "history.html")
        print(f"size: {path.write_text(html.render(history)) / 1e6:.1f} MB")
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page(offline=True)
        page.goto(path.as_uri())
        loaded = page.evaluate("performance.getEntriesByType('navigation')[0].domContentLoadedEventEnd")
        print(f"load: {loaded:.0f} ms")
        for name, action in ACTIONS.items():
            times = [page.evaluate(TIMED % action) for _ in range(ROUNDS)]
            print(f"{name}: median {statistics.median(times):.0f} ms, worst {max(times):.0f} ms")
            page.evaluate("location.hash = ''")


if __name__ == "__main__":
    main()
