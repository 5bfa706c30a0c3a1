"""A cause as a loss that people can read: in the test's own words where they show it, else as terms."""

from auditor.source.nodes import Node, digest
from auditor.source.show import show
from auditor.suite.checks.terms import display, shorten
from auditor.suite.collect import Test
from auditor.suite.survival import contrast
from auditor.suite.survival.diagnosis import FEWER_INPUTS, Cause
from auditor.suite.survival.held import Held
from auditor.suite.survival.model import Loss


def to_loss(old: Test, new: Test, cause: Cause, subject_gone: bool = False) -> Loss:
    before, after = _before_and_after(old, new, cause)
    return Loss(
        kind=cause.kind,
        tests=(old.id,),
        path=new.function.path if new.function else new.path,
        qualname=new.function.qualname if new.function else "",
        detail=cause.detail,
        before=before,
        after=after,
        certain=cause.certain,
        subject_gone=subject_gone,
        content=digest((cause.kind, cause.old, cause.new, sorted({digest(each.check.claim) for each in cause.checks}))),
    )


def _before_and_after(old: Test, new: Test, cause: Cause) -> tuple[str | None, str | None]:
    written = [_statement(each) for each in (cause.checks[0] if cause.checks else None, cause.match)]
    is_about_claim = bool(cause.checks) and cause.old == cause.checks[0].check.claim
    if cause.old and cause.new:
        if is_about_claim and written[0] and written[1] and written[0] != written[1]:
            return contrast.excerpts(written[0], written[1])
        return contrast.before_and_after(cause.old, cause.new)
    if not is_about_claim:
        return cause.old and display(cause.old), cause.new and display(cause.new)  # type: ignore[return-value]
    is_one_row = cause.detail == FEWER_INPUTS
    before = written[0] if written[0] and not is_one_row else display(cause.checks[0].check.claim)
    gained = _gained_lines(old, new) if cause.match or cause.kind in ("disabled", "rerun") else ""
    return shorten(before), shorten(gained) or ("(no longer counts)" if cause.kind == "disabled" else None)


def _statement(held: Held | None) -> str | None:
    statement: Node | None = held.check.site.statement if held else None
    return show(statement) if statement else None


def _gained_lines(old: Test, new: Test) -> str:
    if old.definition is None or new.definition is None:
        return ""
    known = {line.strip() for line in show(old.definition.node).splitlines()}
    return "\n".join([line.strip() for line in show(new.definition.node).splitlines() if line.strip() not in known][:4])
