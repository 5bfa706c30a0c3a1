"""A ledger: one property's record, and whatever is wrong with it that the file alone shows."""

import posixpath
from collections import Counter
from collections.abc import Iterator
from datetime import date
from functools import lru_cache
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct
from msgspec.structs import replace

from auditor.records.node_ids import without_parameters
from auditor.records.paths import leaves_root, plain_path
from auditor.records.reading import Problem, misspelt, parse_object, quoted_strings, salvage

Text = Annotated[str, Meta(pattern=r"\S", description="some text.")]
Sha = Annotated[str, Meta(pattern=r"^[0-9a-fA-F]{4,64}$", description="a commit id in hex, full or short.")]
Seal = Annotated[
    str, Meta(pattern=r"^([sS][hH][aA]256:)?[0-9a-fA-F]{64}$", description="64 hex digits, with or without sha256:.")
]
Day = Annotated[date, Meta(description="a UTC date, such as 2030-01-31.")]
Function = Annotated[str, Meta(pattern=r"^[^:]+\.py::\w+$", description="a function, as path/to/file.py::name.")]


class Case(Struct, frozen=True, kw_only=True):
    """A pinned input to the property's check."""

    id: Text
    expect: Literal["admit", "reject", "fixed"]
    payload: Any  # msgspec has a schema for this, and none for `object`
    origin: str | None = None


class Campaign(Struct, frozen=True, kw_only=True):
    """How `auditor verify` samples the property."""

    seed: int = 0
    budget: Annotated[int, Meta(ge=1)] = 200
    power_floor: Annotated[float, Meta(ge=0, le=1)] | None = None


class FlakePolicy(Struct, frozen=True, kw_only=True):
    """A freeze of the ledger's tests, in force only when allow_freeze is true."""

    first_seen_sha: Sha | None = None
    freeze_until: Day | None = None
    allow_freeze: bool = False


class Ledger(Struct, frozen=True, kw_only=True):
    """One property: what it claims, who wrote it, and which tests and data it rests on."""

    property_id: Text
    statement: Text
    author_process: Text
    source_sha_before_patch: Sha
    author_kind: str | None = None
    fixture_set: Text | None = None
    fixture_sha256: Seal | None = None
    touches_production_paths: tuple[Text, ...] = ()
    born_in_patch_pr: bool = False
    flake_policy: FlakePolicy | None = None
    status: Literal["reviewed", "unreviewed"] = "reviewed"
    tests: tuple[Text, ...] = ()
    check: Function | None = None
    generate: Function | None = None
    reset: Function | None = None
    cases: tuple[Case, ...] = ()
    campaign: Campaign | None = None
    no_witness: Text | None = None  # why no input could make the check say no

    @property
    def reviewed(self) -> bool:
        return self.status == "reviewed" and not self.born_in_patch_pr

    @property
    def is_sealed(self) -> bool:
        return bool(self.fixture_set and self.fixture_sha256)

    @property
    def functions(self) -> dict[str, str]:
        """The fields that name a function, with their values."""
        named = {"check": self.check, "generate": self.generate, "reset": self.reset}
        return {field: value for field, value in named.items() if value}


class LedgerFile(Struct, frozen=True, kw_only=True):
    """A ledger as found. If it has `problems`, `ledger` holds only the fields that could be read."""

    path: str
    ledger: Ledger  # paths, ids and the seal in their plain spelling
    members: dict[str, object] | None  # as written; None if the file is no JSON object
    data: bytes
    problems: tuple[Problem, ...]

    @property
    def id(self) -> str:
        return self.ledger.property_id

    @property
    def content(self) -> object:
        """What the file says, whatever its layout, for comparing and fingerprinting."""
        if self.members is None or self.problems:
            return self.data
        own = sorted((key, value) for key, value in self.members.items() if key not in Ledger.__struct_fields__)
        return repr((self.ledger, own))


@lru_cache(maxsize=4096)  # the target, the base and the head mostly hold the same ledgers
def read_ledger(path: str, data: bytes) -> LedgerFile:
    members, problems = parse_object(data)
    ledger, bad_fields = salvage(members or {}, Ledger)
    ledger = _tidied(ledger, path)
    if members is not None:
        problems += [*_misspellings(members), *bad_fields]
        problems = problems or list(_contradictions(ledger))
    if problems and not ledger.touches_production_paths:
        named = [text for text in quoted_strings(data) if "/" in text or text.endswith(".py")]
        guarded = [text for text in named if not leaves_root(text) and text not in (*ledger.tests, ledger.fixture_set)]
        ledger = replace(ledger, touches_production_paths=tuple(guarded))
    return LedgerFile(path=path, ledger=ledger, members=members, data=data, problems=tuple(problems))


def seal_state(ledger: Ledger, *, is_broken: bool) -> Literal["intact", "stale", "none"]:
    if is_broken:
        return "stale"
    return "intact" if ledger.is_sealed else "none"


def plain_test_id(test: str) -> str:
    """A node id or file as the auditor spells it: with a plain path, and without parameters."""
    path, separator, name = test.strip().partition("::")
    return plain_path(path) + separator + without_parameters(name)


def _tidied(ledger: Ledger, path: str) -> Ledger:
    return replace(
        ledger,
        property_id=ledger.property_id.strip() or posixpath.splitext(posixpath.basename(path))[0],
        source_sha_before_patch=ledger.source_sha_before_patch.strip().lower(),
        fixture_set=ledger.fixture_set and plain_path(ledger.fixture_set.strip()),
        fixture_sha256=ledger.fixture_sha256 and ledger.fixture_sha256.strip().lower().removeprefix("sha256:"),
        touches_production_paths=tuple(pattern.strip() for pattern in ledger.touches_production_paths),
        tests=tuple(map(plain_test_id, ledger.tests)),
        **{field: plain_test_id(value) for field, value in ledger.functions.items()},
    )


def _misspellings(members: dict[str, object]) -> Iterator[Problem]:
    yield from misspelt(members, Ledger)
    yield from misspelt(members.get("flake_policy"), FlakePolicy, "flake_policy.")
    yield from misspelt(members.get("campaign"), Campaign, "campaign.")
    if isinstance(cases := members.get("cases"), list):
        for index, case in enumerate(cases):
            yield from misspelt(case, Case, f"cases[{index}].")


def _contradictions(ledger: Ledger) -> Iterator[Problem]:
    """Fields that are each well formed, but can't be right together."""
    if ledger.fixture_set and not ledger.fixture_sha256:
        yield Problem("fixture_sha256", "fixture_set has no seal.", f"Run `auditor ledger seal {ledger.property_id}`.")
    if ledger.fixture_sha256 and not ledger.fixture_set:
        yield Problem("fixture_set", "there is a seal, but no set.", "Name the sealed folder, or remove the seal.")
    if not ledger.check and (ledger.cases or ledger.generate):
        yield Problem("check", "cases and generate need a check to feed.", "Name it, as path/to/file.py::name.")
    if ledger.no_witness and any(case.expect == "reject" for case in ledger.cases):
        yield Problem("no_witness", "the ledger has a witness among its cases.", "Remove one or the other.")
    for case_id, count in Counter(case.id for case in ledger.cases).items():
        if count > 1:
            yield Problem("cases", f"{count} cases have the id {case_id!r}.", "Give each case its own id.")
    paths = [
        *(("touches_production_paths", pattern) for pattern in ledger.touches_production_paths),
        *(("tests", test) for test in ledger.tests),
        *ledger.functions.items(),
        ("fixture_set", ledger.fixture_set or "."),
    ]
    for field, value in paths:
        if leaves_root(value) or "\\" in value:
            remedy = "Write it from the repository's root, with forward slashes."
            yield Problem(field, f"{value} is not a path inside the repository.", remedy)
