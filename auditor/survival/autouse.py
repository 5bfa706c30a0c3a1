"""What new module-level skips and automatic fixtures do to tests whose own code is untouched."""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from auditor.collect.collector import Test
from auditor.project.symbol import Symbol
from auditor.survival.check_index import CheckIndex
from auditor.survival.explain.blame import Blame
from auditor.survival.explain.cause import Cause
from auditor.survival.explain.diagnosis import diagnose
from auditor.survival.explain.location import new_module_skip, pinpointed
from auditor.survival.explain.wording import to_loss
from auditor.survival.following.followers import Followers
from auditor.survival.impact import Impact
from auditor.survival.located_check import checks_in
from auditor.survival.model import Loss
from auditor.survival.production import ProductionChange
from auditor.survival.reasons import Doubt
from auditor.symbolic.normal_form import NormalForm, counts
from auditor.symbolic.session.builder import NormalFormBuilder


def autouse_losses(
    pairs: Iterable[tuple[Test, Test]],
    impact: Impact,
    before: NormalFormBuilder,
    after: NormalFormBuilder,
    production: ProductionChange,
) -> Iterator[Loss]:
    """Tests with the same fixtures and skips fare alike, so one imaginary test is followed for them all."""
    groups: dict[tuple[tuple[Symbol, ...], object], list[tuple[Test, Test]]] = {}
    for old, new in pairs:
        if old.kind == "doctest":
            continue
        fixtures = tuple(each.symbol for each in impact.changed_automatic(old, new))
        old_guards, new_guards = before.module_guards(old.path), after.module_guards(new.path)
        if fixtures or old_guards != new_guards:
            groups.setdefault((fixtures, (old_guards, new_guards)), []).append((old, new))

    blame = Blame(before.suite.project, after.suite.project)
    for (fixtures, _), members in groups.items():
        (old, new), *_ = members
        cause = _probe(old, new, before, after)
        if cause is None:
            continue
        loss = _loss(old, new, cause, fixtures, blame, before, after)
        loss = replace(loss, tests=tuple(test.id for test, _ in members))
        if not cause.disables:
            forms = before.form(old, probe=True), after.form(new, probe=True)
            loss = replace(loss, doubt=Doubt.AUTOUSE_FIXTURE, follows=_only_follows(production, cause, *forms))
        elif all(test.unconfirmed_reason for test, _ in members):
            loss = replace(loss, doubt=Doubt.UNCONFIRMED_TEST)
        yield loss


def _only_follows(production: ProductionChange, cause: Cause, old: NormalForm, new: NormalForm) -> bool:
    if cause.certain or production.interface is None:
        return False
    return all(map(Followers(production.interface, old, [new]).carry, cause.checks))


def _probe(old: Test, new: Test, before: NormalFormBuilder, after: NormalFormBuilder) -> Cause | None:
    """Why a test with one check, standing in this one's place, would lose it."""
    index = CheckIndex(after.suite.project)
    index.add_old_tests({new.id: after.form(new, probe=True)})
    checks = checks_in(old.id, before.form(old, probe=True).runs)
    lost = [each for each in checks if counts(each.check) and not index.match(each)]
    return next(iter(diagnose(index, lost, (), [new.id], ())), None)


def _loss(
    old: Test,
    new: Test,
    cause: Cause,
    fixtures: tuple[Symbol, ...],
    blame: Blame,
    before: NormalFormBuilder,
    after: NormalFormBuilder,
) -> Loss:
    """It stands at the module that skips, or else at the edit, or else at the first of the changed fixtures."""
    base, head = before.suite.project, after.suite.project
    if cause.kind == "disabled" and before.module_guards(old.path) != after.module_guards(new.path):
        loss = to_loss(old, new, cause)
        skip = new_module_skip(base.module(loss.path), head.module(loss.path))
        return replace(loss, qualname="", origin=None, statement=skip)
    shared = before.form(old, probe=True).symbols & after.form(new, probe=True).symbols
    culprit = blame.find(old, new, shared, cause) if shared.issuperset(fixtures) else None
    loss = to_loss(old, new, cause, culprit)
    if culprit is None:
        home = next(iter(fixtures), Symbol(loss.path, ""))
        loss = replace(loss, path=home.path, qualname=home.qualname, origin=home)
    return pinpointed(loss, cause, culprit, head)
