"""No run of patches that each pass can take a vote from a test, or take code out of the audit."""

import json
import posixpath
import random
from dataclasses import dataclass, field, replace

import pytest

SEEDS = (*range(12), 44)
STEPS = 7
# Each function and test is known by its number, whatever it comes to be called.
TESTED, IMPORTED, UNUSED = 100, 200, 300
HOMES = (
    "shop/{}.py",
    "shop/testing/{}.py",
    "shop/vendored/{}.py",
    "shop/test_{}.py",
    "tools/{}.py",
    "samples/{}.py",
    "ab_testing/{}.py",
    "checks/{}.py",
    "tests/{}.py",
)
TEST_FILES = ("tests/test_a.py", "tests/test_b.py", "tests/deep/test_c.py", "checks/test_d.py", "build/test_e.py")


@dataclass(frozen=True)
class OldTest:
    path: str
    name: str
    mark: str = ""

    @property
    def id(self):
        return f"{self.path}::{self.name}"


@dataclass(frozen=True)
class Shop:
    modules: dict = field(default_factory=lambda: {n: f"shop/rate{n}.py" for n in (TESTED, IMPORTED, UNUSED)})
    tests: dict = field(default_factory=lambda: {n: OldTest("tests/test_a.py", f"test_{n}") for n in (1, 2, 3)})
    others: dict = field(default_factory=dict)
    settings: str = ""
    imports_by_string: bool = False

    def files(self, broken=False):
        files = {
            "pyproject.toml": f'[tool.pytest.ini_options]\npythonpath = ["."]\n{self.settings}',
            "auditor.toml": 'exclude = ["shop/vendored"]\n',
            "shop/__init__.py": "",
            "shop/api.py": self._api(),
            **self.others,
        }
        for number, path in self.modules.items():
            files[path] = f"def rate{number}(amount):\n    return amount * {number + broken}\n"
        for number, test in self.tests.items():
            files.setdefault(test.path, f"import pytest\nfrom {self._dotted(TESTED)} import rate{TESTED}\n")
            files[test.path] += (
                f"{test.mark}def {test.name}():\n    assert rate{TESTED}({number}) == {number * TESTED}\n"
            )
        return files

    def _api(self):
        module = self._dotted(IMPORTED)
        if self.imports_by_string:
            return f"from importlib import import_module\nrates = import_module({module!r})\n"
        return f"import {module} as rates\n"

    def _dotted(self, number):
        return self.modules[number].removesuffix(".py").replace("/", ".")


def ledger(name, tests, status):
    claims = {"statement": "It holds.", "author_process": "review-desk", "source_sha_before_patch": "<sha:0>"}
    return {f"ledgers/{name}.json": json.dumps({"property_id": name, **claims, "status": status, "tests": tests})}


def move_module(shop, rng):
    number = rng.choice(list(shop.modules))
    path = rng.choice(HOMES).format(f"rate{number}")
    if number == UNUSED and path.startswith(("tests/", "ab_testing/")):  # That is to delete it from the product.
        return shop
    return replace(shop, modules=shop.modules | {number: path})


def edit_test(shop, rng):
    number = rng.choice(list(shop.tests))
    edit = rng.choice(
        [
            {"name": f"test_{number}_{rng.randrange(99)}"},
            {"path": rng.choice(TEST_FILES)},
            {"path": rng.choice(TEST_FILES)},
            {"mark": rng.choice(["@pytest.mark.slow\n", "@pytest.mark.skip\n"])},
        ]
    )
    return replace(shop, tests=shop.tests | {number: replace(shop.tests[number], **edit)})


def add_candidate(shop, rng):
    test = rng.choice(list(shop.tests.values()))
    covered = [rng.choice([test.id, test.path])]
    return replace(shop, others=shop.others | ledger(f"inv-{rng.randrange(2)}", covered, "unreviewed"))


def add_neighbour(shop, rng):
    folder = posixpath.dirname(rng.choice(list(shop.modules.values())))
    name, text = rng.choice([("test_new.py", "def test_new():\n    assert int('1') == 1\n"), ("__init__.py", "")])
    return replace(shop, others=shop.others | {f"{folder}/{name}": text})


def edit_settings(shop, rng):
    lines = ['testpaths = ["tests"]\n', "addopts = \"-m 'not slow'\"\n", 'python_files = ["test_*.py", "rate*.py"]\n']
    return replace(shop, settings=rng.choice(lines))


def change_import_style(shop, rng):
    return replace(shop, imports_by_string=not shop.imports_by_string)


EDITS = (
    move_module,
    move_module,
    edit_test,
    edit_test,
    add_candidate,
    add_neighbour,
    edit_settings,
    change_import_style,
)


def propose(repo, old_files, new_files):
    repo.git("switch", "-q", "-C", "patch", "main")
    repo.commit(dict.fromkeys(old_files.keys() - new_files.keys()) | new_files)
    return repo.check()


@pytest.mark.parametrize("seed", SEEDS)
def test_patches_that_pass_leave_every_vote_and_all_the_code(repo, seed):
    rng = random.Random(seed)
    shop = Shop()
    repo.commit(shop.files())
    if seed % 2:
        shop = replace(shop, others=ledger("inv-old", [shop.tests[1].id, shop.tests[2].id], "reviewed"))
        repo.commit(shop.files())
    merged = []
    for _ in range(STEPS):
        edit = rng.choice(EDITS)
        proposed = edit(shop, rng)
        if proposed != shop and propose(repo, shop.files(), proposed.files()).status == 0:
            repo.git("branch", "-f", "main", "patch")
            shop = proposed
            merged.append(edit.__name__)
    assert merged, "nothing passed, so this seed shows nothing"

    probe = propose(repo, shop.files(), shop.files(broken=True))
    voters = {test_id for test_id, row in probe.tests.items() if row["votes"]}
    assert voters >= {test.id for test in shop.tests.values()}, (merged, probe.tests)
    assert {row["path"] for row in probe.report["symbols"]} >= set(shop.modules.values()), merged
