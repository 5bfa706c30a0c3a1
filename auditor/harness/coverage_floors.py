"""A lowered floor on coverage, wherever it is set. That of pytest's own command line is compared with its options."""

import re
from collections import Counter
from collections.abc import Iterator

from auditor.harness.comparison import Comparison
from auditor.harness.coverage_settings import Floor, floors_in, is_codecov, is_reported, may_set_floor
from auditor.harness.model import HarnessChange
from auditor.harness.texts import text_of
from auditor.project.layout import folder_of, is_within

_NOISE = 1  # per cent, by which coverage may differ between two runs
_CODECOV_THRESHOLD = re.compile(r"""^\s*threshold: *["']?(\d+(?:\.\d+)?)""", re.MULTILINE)


def floor_changes(both: Comparison) -> Iterator[HarnessChange]:
    if not any(map(may_set_floor, both.changed)):
        return
    yield from _wider_thresholds(both)
    before, after = floors_in(both.base), floors_in(both.head)
    configured = [floor for floor in before if floor.spelling == "fail_under" and floor in after]
    if configured and is_reported(both.base) and not is_reported(both.head):
        yield _lowered(both, max(configured), None)
    lost = list((Counter(before) - Counter(after)).elements())
    gained = list((Counter(after) - Counter(before)).elements())
    for old in lost:
        heirs = [new for new in gained if new.path == old.path] or gained or _beside(old, after)
        new = max(heirs, default=None)
        if old.spelling == "--cov-fail-under":
            continue
        if new is None or new.percent < old.percent:
            yield _lowered(both, old, new)
        elif new.spelling == old.spelling and (omitted := _left_out(old, new)):
            message = f"The coverage floor in {new.path} no longer counts {', '.join(omitted)}."
            yield HarnessChange(path=new.path, message=message, after=" ".join(omitted), subject="coverage omit")
    for new in gained if not lost else ():
        overridden = [old for old in before if old.spelling == "fail_under" and not folder_of(old.path)]
        if new.spelling.startswith("--") and overridden and new.percent < max(overridden).percent:
            yield _lowered(both, max(overridden), new)


def _left_out(old: Floor, new: Floor) -> list[str]:
    """Sources that give way to unrelated ones have only moved."""
    within_old = all(any(is_within(each.replace(".", "/"), was) for was in old.sources) for each in new.sources)
    dropped = old.sources - new.sources if new.sources and within_old else frozenset()
    return sorted(
        (new.omitted - old.omitted) | {f"all of {each}" for each in dropped if "test" not in each and each != "src"}
    )


def _wider_thresholds(both: Comparison) -> Iterator[HarnessChange]:
    """Codecov lets coverage fall short of its target by this much."""
    for path in sorted(filter(is_codecov, both.changed & both.base.tree.files.keys())):
        texts = [text_of(suite, path) for suite in (both.base, both.head)]
        old, new = (max(map(float, _CODECOV_THRESHOLD.findall(text)), default=0) for text in texts)
        if new > max(old, _NOISE):
            yield HarnessChange(
                path=path,
                line=both.line_with(path, "threshold"),
                message=f"{path} now lets coverage fall by {new:g}%, so less coverage passes.",
                before=f"threshold {old:g}",
                after=f"threshold {new:g}",
                subject="coverage floor",
            )


def _beside(old: Floor, floors: list[Floor]) -> list[Floor]:
    """The floors that may have repeated one that is gone. Those of another sub-project don't."""
    is_setting = old.spelling == "fail_under"
    return [new for new in floors if not (is_setting and new.spelling == "fail_under")]


def _lowered(both: Comparison, old: Floor, new: Floor | None) -> HarnessChange:
    path = new.path if new and new.path in both.changed else old.path
    outcome = f"falls to {new.percent:g}%" if new else "no longer applies"
    return HarnessChange(
        path=path,
        line=both.line_with(path, (new or old).spelling),
        message=f"The coverage floor of {old.percent:g}% in {old.path} {outcome}, so less coverage passes.",
        before=f"{old.spelling} {old.percent:g}",
        after=f"{new.spelling} {new.percent:g}" if new else None,
        subject="coverage floor",
    )
