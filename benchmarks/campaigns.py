"""Time `auditor verify` on ten cheap properties, with 200 samples each on both trees.

python benchmarks/campaigns.py
"""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import click

NAMES = [f"inv-{number}" for number in range(10)]
GENERATORS = {
    "a function of random.Random": "def generate(rng):\n    return rng.randrange(-100, 100)\n",
    "a Hypothesis strategy": "from hypothesis import strategies\n\ngenerate = strategies.integers()\n",
}
CHECK = "from sizes import size\n\n\ndef check(number):\n    return size(number) >= 0\n"


def git(folder: Path, *arguments: str) -> str:
    identity = ["-c", "user.name=Dev", "-c", "user.email=dev@example.com"]
    return subprocess.check_output(["git", "-C", str(folder), *identity, *arguments], text=True).strip()


def commit(folder: Path, files: dict[str, str]) -> str:
    for path, text in files.items():
        (folder / path).parent.mkdir(exist_ok=True)
        (folder / path).write_text(text)
    git(folder, "add", "--all")
    git(folder, "commit", "-q", "-m", "Change")
    return git(folder, "rev-parse", "HEAD")


def seconds_to_verify(folder: Path, generator: str) -> float:
    git(folder, "init", "-q", "-b", "main")
    first = commit(folder, {"sizes.py": "def size(n):\n    return n\n", "tests/size.py": generator + CHECK})
    ledger = {
        "statement": "A size is never negative.",
        "author_process": "review-desk",
        "source_sha_before_patch": first,
        "check": "tests/size.py::check",
        "generate": "tests/size.py::generate",
        "campaign": {"seed": 7, "budget": 200},
    }
    base = commit(folder, {f"ledgers/{name}.json": json.dumps(ledger | {"property_id": name}) for name in NAMES})
    commit(folder, {"sizes.py": "def size(n):\n    return abs(n)\n"})
    command = [sys.executable, "-m", "auditor", "verify", "--base", base, "--python", sys.executable, "--format=json"]
    started = time.perf_counter()
    done = subprocess.run(
        [*command, *(f"--fixes={name}" for name in NAMES)], cwd=folder, capture_output=True, check=True
    )
    seconds = time.perf_counter() - started
    probes = json.loads(done.stdout)["run"]["probes"]
    if [(probe["verdict"], probe["campaign"]["trials"]) for probe in probes] != [("FIX_SHOWN", 200)] * len(NAMES):
        raise click.ClickException(f"The campaigns did not run in full: {probes}")
    return seconds


@click.command(help=__doc__)
@click.option("--runs", default=3)
def main(runs: int) -> None:
    for kind, generator in GENERATORS.items():
        times = []
        for _ in range(runs):
            with tempfile.TemporaryDirectory() as folder:
                times.append(seconds_to_verify(Path(folder), generator))
        click.echo(f"{kind}: a median of {statistics.median(times):.2f} s")


if __name__ == "__main__":
    main()
