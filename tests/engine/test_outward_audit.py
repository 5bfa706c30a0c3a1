"""A report that doesn't list every test reads little of the project, and says just what the full one does."""

import os
import random

import pytest
from cases import CASES, audit
from support import Repo

from auditor import parallel
from auditor.engine import diff, sharing
from auditor.syntax import store

SEED = 19
SAMPLE = random.Random(SEED).sample([case for case in CASES if case.get("command", "check") == "check"], 60)
SHARED = ("verdict", "exit_status", "findings", "statements", "properties", "not_audited")


def assert_same_report(repo, *args):
    short, full = (
        repo.run("check", "--base", "main", "--format", name, *args).report for name in ("short-json", "json")
    )
    assert {key: short[key] for key in SHARED} == {key: full[key] for key in SHARED}
    return short


@pytest.fixture
def two_cores(monkeypatch):
    """Even a small project's audit is shared between them."""
    monkeypatch.setattr(sharing, "_SHARED_FROM", 0)
    monkeypatch.setattr(parallel, "count_cores", lambda: 2)


@pytest.mark.parametrize("dies", [False, True])
def test_the_spare_core_changes_no_answer(repo, two_cores, monkeypatch, tmp_path_factory, dies):
    monkeypatch.setenv("AUDITOR_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))  # It may hold this very report.
    book = "def fee(amount):\n    return amount // 100\n"
    user = "from shop.book import tax\n\n\ndef total():\n    return tax()\n"
    repo.commit(
        {
            "shop/__init__.py": "",
            "shop/book.py": book + "\n\ndef tax():\n    return 1\n",
            "shop/till.py": user,
            "tests/test_book.py": "from shop.book import fee\n\n\ndef test_fee():\n    assert fee(250) == 2\n",
        }
    )
    repo.patch({"shop/book.py": book, "pytest.ini": "[pytest]\naddopts = -k 'not fee'\n"})
    done_here, harness_changes, main_process = [], diff.harness_changes, os.getpid()

    def watched(*args):
        if dies and os.getpid() != main_process:
            os._exit(1)
        done_here.append(True)
        return harness_changes(*args)

    monkeypatch.setattr(diff, "harness_changes", watched)
    found = repo.run("check", "--base", "main", "--format", "short-json").findings()
    assert {"dangling-reference", "harness-changed"} <= {each["rule"] for each in found}
    assert bool(done_here) == dies
    assert_same_report(repo)


@pytest.mark.parametrize("case", SAMPLE, ids=lambda case: case["id"])
def test_a_sample_of_the_cases(repo, case, two_cores):
    audit(repo, case)
    assert_same_report(repo)


def module(number, calls, step):
    """Padded, so that it is read definition by definition."""
    imports = "".join(f"from shop.part_{each} import Part{each}, scale_{each}\n" for each in calls)
    total = " + ".join([f"amount * {step}", *(f"scale_{each}(amount) + Part{each}().cost(amount)" for each in calls)])
    return (
        f'"""{"Padding. " * 700}"""\n{imports}\n\ndef scale_{number}(amount):\n    return {total}\n\n\n'
        f"class Part{number}:\n    def cost(self, amount):\n        return scale_{number}(amount)\n"
    )


def checks(number, name):
    return f"from shop.part_{number} import *\n\n\ndef test_{name}():\n    assert Part{number}().cost(2) > 0\n"


@pytest.mark.parametrize("seed", range(12))
def test_any_patch_to_a_tangled_project(repo, seed):
    draw = random.Random(seed)
    calls = {number: draw.sample(range(number), min(number, draw.randrange(3))) for number in range(8)}
    files = {f"shop/part_{number}.py": module(number, calls[number], 2) for number in calls}
    tests = {f"tests/test_{number}.py": checks(number, "old") for number in draw.sample(sorted(calls), 3)}
    repo.commit({"shop/__init__.py": "", **files, **tests})
    patch = {}
    for number in draw.sample(sorted(calls), 3):
        text = files[f"shop/part_{number}.py"]
        patch[f"shop/part_{number}.py"] = draw.choice(
            [
                module(number, calls[number], 3),
                text.replace("    return amount * 2", "    double = amount * 2\n    return abs(double)"),
                text.replace(
                    "        return scale", "        if amount > 1:\n            amount += 1\n        return scale"
                ),
                text + "\n    def spare(self):\n        return 1\n",
            ]
        )
        if draw.random() < 0.5:
            patch[f"tests/test_new_{number}.py"] = checks(number, "new")
    repo.patch(patch)
    assert assert_same_report(repo)["statements"]


def test_files_far_from_the_patch_are_not_parsed(tmp_path, monkeypatch):
    monkeypatch.setenv("AUDITOR_CACHE_DIR", str(tmp_path / "cache"))
    repo = Repo(tmp_path / "repo")
    near = module(0, [], 2) + "\n\ndef idle():\n    return 'not asked about'\n"
    far = {"shop/far.py": "def away():\n    return 'far'\n", "tests/test_far.py": "def test_far():\n    assert 'far'\n"}
    tests = {"tests/test_part_1.py": checks(1, "old")}
    repo.commit({"shop/__init__.py": "", "shop/part_0.py": near, "shop/part_1.py": module(1, [0], 2), **far, **tests})
    repo.patch({"shop/part_1.py": module(1, [0], 2).replace("return scale_1(amount)", "return abs(scale_1(amount))")})
    parsed, parse_all = [], store.parse_all
    monkeypatch.setattr(store, "parse_all", lambda texts: parsed.extend(texts) or parse_all(texts))
    assert repo.run("check", "--base", "main", "--format", "short-json").verdict == "guarded"
    assert any("def test_old" in text for text in parsed)
    assert not any("'far'" in text or "not asked about" in text for text in parsed)
