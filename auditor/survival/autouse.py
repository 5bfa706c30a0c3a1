"""What new module-level skips and automatic fixtures do to tests whose own code is untouched."""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from auditor.collect.collector import Test
from auditor.collect.suite import Suite
from auditor.survival.check_index import CheckIndex
from auditor.survival.explain.blame import Blame
from auditor.survival.explain.cause import Cause
from auditor.survival.explain.diagnosis import diagnose
from auditor.survival.explain.wording import to_loss
from auditor.survival.impact import Suspects
from auditor.survival.located_check import held_by
from auditor.survival.model import Loss
from auditor.symbolic.normal_form import counts
from auditor.symbolic.session.builder import NormalFormBuilder


def surrounding_losses(
    pairs: Iterable[tuple[Test, Test]],
    suspects: Suspects,
    before: NormalFormBuilder,
    after: NormalFormBuilder,
    head: Suite,
) -> Iterator[Loss]:
    """Tests in the same surroundings fare alike, so one imaginary test is run for them all."""
    groups: dict[object, list[tuple[Test, Test]]] = {}
    for old, new in pairs:
        if old.kind != "doctest":
            fixtures = tuple(each.symbol for each in suspects.changed_automatic(old, new))
            guards = before.module_guards(old.path), after.module_guards(new.path)
            if fixtures or guards[0] != guards[1]:
                groups.setdefault((fixtures, guards), []).append((old, new))
    blame = Blame(before.suite.project, head.project)
    for members in groups.values():
        old, new = members[0]
        fixtures = tuple(each.symbol for each in suspects.changed_automatic(old, new))
        for cause in _probe(old, new, before, after, head)[:1]:
            is_by_module = cause.kind == "disabled" and before.module_guards(old.path) != after.module_guards(new.path)
            shared = before.form(old, probe=True).symbols & after.form(new, probe=True).symbols
            is_edit = not is_by_module and all(each in shared for each in fixtures)
            culprit = blame.find(old, new, shared, cause) if is_edit else None
            loss = replace(to_loss(old, new, cause, culprit), tests=tuple(test.id for test, _ in members))
            if not culprit:
                path, qualname = fixtures[0] if fixtures and not is_by_module else (loss.path, "")
                loss = replace(loss, path=path, qualname=qualname)
            loss = replace(loss, certain=loss.certain and not all(test.doubt for test, _ in members))
            yield loss if cause.kind in ("disabled", "rerun") else replace(loss, kind="harness", certain=False)


def _probe(old: Test, new: Test, before: NormalFormBuilder, after: NormalFormBuilder, head: Suite) -> list[Cause]:
    pool = CheckIndex(head.project)
    pool.add({new.id: after.form(new, probe=True)}, are_old=True)
    lost = [
        held
        for held in held_by(old.id, before.form(old, probe=True).runs)
        if counts(held.check) and not pool.claim(held)
    ]
    return diagnose(pool, lost, (), [new.id], ())
