"""The auditor's policy: `auditor.toml`, or else `[tool.auditor]` in `pyproject.toml`."""

import re
import tomllib
from typing import Annotated, Literal, get_args

from msgspec import Meta, Struct
from msgspec.structs import replace

from auditor.git.tree import Tree
from auditor.records.identity.agents import Agent
from auditor.records.identity.identity import Independence
from auditor.records.paths import leaves_root, matches, matches_any, plain_path
from auditor.records.reading import Problem, Unreadable, salvage, text_of
from auditor.records.spelling import suggesting

POLICY_FILES = ("auditor.toml", "pyproject.toml")
SCRATCH_ROOTS = ("patch_scratch", "_agent_tmp")

Require = Literal["nothing", "tested", "guarded", "proven", "witnessed"]  # weakest first
REQUIRE_LEVELS: tuple[Require, ...] = get_args(Require)
Approver = Annotated[
    str,
    Meta(
        pattern=r"^\S+ (ssh|ecdsa|sk)-\S+ [A-Za-z0-9+/=]+( [^\n]*)?$",
        description='a name, then an SSH public key: "reviewer@example.com ssh-ed25519 AAAA...".',
    ),
]


class Verify(Struct, frozen=True, forbid_unknown_fields=True):
    """Defaults for `auditor verify`."""

    setup: str | None = None
    timeout: Annotated[float, Meta(gt=0)] | None = None
    budget: Annotated[float, Meta(ge=0)] | None = None
    jobs: Annotated[int, Meta(ge=1, le=256)] | None = None


class Replay(Struct, frozen=True, forbid_unknown_fields=True):
    """What `auditor replay` demands."""

    required: bool = False
    allow_clients: tuple[str, ...] = ()
    keep_env: tuple[str, ...] = ()


class AgentHook(Struct, frozen=True, forbid_unknown_fields=True):
    """How `auditor agent-hook` audits."""

    verify: bool = False
    time_limit: Annotated[float, Meta(gt=0, le=86400)] = 540  # seconds; `init --agent` gives the hook 600


class PolicyKeys(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """The auditor's policy: auditor.toml, or [tool.auditor] in pyproject.toml."""

    require: Require | dict[str, Require] = "guarded"
    exclude: tuple[str, ...] = ()
    independence: Independence = "session"
    scratch_roots: tuple[str, ...] = ()
    agents: dict[str, Agent] = {}
    approvers: tuple[Approver, ...] = ()
    self_approval: bool = False
    ledgers: str = "ledgers"
    verify: Verify = Verify()
    replay: Replay = Replay()
    agent_hook: AgentHook = AgentHook()


class Policy(PolicyKeys, frozen=True, kw_only=True):
    """The keys in force, and where they came from. `scratch_roots` includes the built-in ones."""

    path: str | None = None
    problems: tuple[Problem, ...] = ()

    @property
    def default_require(self) -> Require:
        return self.require if isinstance(self.require, str) else self.require.get("*", "guarded")

    def require_for(self, path: str) -> Require:
        """The level for one file. The longest pattern that matches it wins."""
        if isinstance(self.require, str):
            return self.require
        fitting = [pattern for pattern in self.require if matches(pattern, path)]
        return self.require[max(fitting, key=len)] if fitting else "guarded"

    def excludes(self, path: str) -> bool:
        return matches_any(self.exclude, path)


def load_policy(tree: Tree) -> Policy:
    """The policy in `tree`. A broken one loads with its `problems`, so that a patch can still repair it."""
    for path in POLICY_FILES:
        try:
            table = policy_table(tree, path)
        except Unreadable as error:
            return Policy(path=path, problems=(error.problem,), scratch_roots=SCRATCH_ROOTS)
        if table is not None:
            return policy_from(table, path)
    return Policy(scratch_roots=SCRATCH_ROOTS)


def policy_table(tree: Tree, path: str) -> dict[str, object] | None:
    """What one of the policy files says to the auditor, or None if it says nothing."""
    if path not in tree.files:
        return None
    data = tree.read(path)
    is_shared = path == "pyproject.toml"
    if is_shared and b"auditor" not in data:
        return None
    try:
        document = tomllib.loads(text_of(data))
    except (ValueError, RecursionError) as error:
        if is_shared and not re.search(rb"tool\W+auditor", data):
            return None
        raise Unreadable(f"it is not valid TOML ({error}).", "Correct the TOML.") from error
    tools = document.get("tool")
    table = tools.get("auditor") if isinstance(tools, dict) else None
    if table is None:
        return None if is_shared else document
    if not isinstance(table, dict):
        raise Unreadable("tool.auditor is not a table.", "Start it with the line [tool.auditor].")
    return table if is_shared else {key: value for key, value in document.items() if key != "tool"} | table


def policy_from(table: dict[str, object], path: str) -> Policy:
    known = PolicyKeys.__struct_fields__
    policy, problems = salvage({key: table[key] for key in known if key in table}, Policy)
    # A key that is silently ignored could leave the gate lower than its owners believe.
    problems += [
        Problem(key, "there is no such key.", suggesting(key, known, f"Remove it. The keys are {', '.join(known)}."))
        for key in table
        if key not in known
    ]
    folder = plain_path(policy.ledgers)
    if leaves_root(folder) or folder == ".":
        remedy = "Name a folder inside it, or pass an outside one with --ledgers."
        problems.append(Problem("ledgers", "it is not a folder in the repository.", remedy))
        folder = PolicyKeys().ledgers
    roots = (*SCRATCH_ROOTS, *policy.scratch_roots)
    return replace(policy, path=path, problems=tuple(problems), ledgers=folder, scratch_roots=roots)
