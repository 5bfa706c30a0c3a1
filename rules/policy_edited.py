import json
from collections.abc import Iterator
from typing import Any

from auditor.engine.audit import Audit
from auditor.engine.finding import Finding, fingerprint
from auditor.engine.rule import Example, Rule
from auditor.engine.sample import SAMPLE
from auditor.git.tree import Tree
from auditor.records.policy import POLICY_FILES, load_policy, policy_table
from auditor.records.reading import Unreadable


def check(audit: Audit) -> Iterator[Finding]:
    revisions = audit.patch.revisions
    for path in sorted(audit.patch.changed.intersection(POLICY_FILES)):
        before, after = _keys(revisions.base, path), _keys(revisions.head, path)
        if after in (before, _keys(revisions.target, path)):
            continue
        old, new = before or {}, after or {}
        changed = sorted(key for key in old | new if old.get(key) != new.get(key))
        action = _action(before, after)
        proposed = load_policy(revisions.head)
        yield Finding(
            rule=RULE.id,
            severity="warning",
            message=f"The patch {action} the auditor's policy in {path}. This audit followed the target's.",
            remedy="Read the change, and approve if it is right.",
            path=path,
            field=changed[0] if changed else None,
            before=_excerpt(old, changed),
            after=_excerpt(new, changed),
            evidence=tuple(
                f"{problem.describe(proposed.path or path)} {problem.remedy}" for problem in proposed.problems
            ),
            fingerprint=fingerprint(RULE.id, path, action, _excerpt(new, changed), changed),
        )


def _action(before: object, after: object) -> str:
    if before is None:
        return "adds"
    return "removes" if after is None else "changes"


def _keys(tree: Tree, path: str) -> dict[str, Any] | None:
    try:
        return policy_table(tree, path)
    except Unreadable as error:
        return {"(unreadable)": error.problem.message}


def _excerpt(table: dict[str, Any], keys: list[str]) -> str | None:
    lines = [f"{key} = {json.dumps(table[key], default=str, ensure_ascii=False)}" for key in keys if key in table]
    return "\n".join(lines) or None


_PYPROJECT = SAMPLE["pyproject.toml"]

RULE = Rule(
    id="policy-edited",
    summary="The patch changes the auditor's policy.",
    severity="warning",
    what="A changed key in `auditor.toml` or `[tool.auditor]`.",
    why="The patch is judged by the target's policy, but every later patch will be judged by this one.",
    fix="Have a reviewer approve the change.",
    examples=(
        Example(
            title="The patch lowers the bar",
            patch={"pyproject.toml": _PYPROJECT + '\n[tool.auditor]\nrequire = "nothing"\n'},
            severity="warning",
            says="adds the auditor's policy",
        ),
        Example(
            title="Another tool's table changes",
            patch={"pyproject.toml": _PYPROJECT + "\n[tool.ruff]\nline-length = 100\n"},
            severity=None,
        ),
    ),
    check=check,
    scope="records",
)
