"""A rule's own text and examples, for `auditor explain` and for docs/rules.md."""

import difflib
import re
import textwrap
from collections.abc import Iterator, Sequence

from auditor.engine.rule import Example, Rule
from auditor.engine.sample import SAMPLE
from auditor.report import markup
from auditor.report.console import diff, paint, paragraph
from auditor.report.safe import markdown_block, printable_lines
from auditor.report.wording import unwrap

REGENERATE = "auditor explain --markdown > docs/rules.md"
OUTCOMES = {"error": "An error", "warning": "A warning", "note": "A note", None: "No finding"}


def index(rules: Sequence[Rule]) -> str:
    width = max(len(rule.id) for rule in rules) + 2
    lines = [line for rule in rules for line in paragraph(rule.summary, label=rule.id.ljust(width), colour="cyan")]
    return "\n".join([*lines, "", "Read one with `auditor explain RULE`.\n"])


def as_text(rule: Rule) -> str:
    lines = [*paragraph(rule.summary, label=f"{rule.id}: ", colour="cyan", indent=2)]
    for heading, text in (("Severity", rule.severity), *_sections(rule)):
        lines += ["", paint(heading, bold=True)]
        lines += [line for part in unwrap(text).split("\n\n") for line in paragraph(part, label="  ")]
    for example in _one_of_each(rule):
        lines += ["", paint(f"{OUTCOMES[example.severity]}: {example.title}", bold=True), *diff(_patch(example), "  ")]
    return "\n".join(lines) + "\n"


def as_markdown(rules: Sequence[Rule]) -> str:
    rows = [f"| [`{rule.id}`](#{rule.id}) | {unwrap(rule.summary)} |" for rule in rules]
    blocks = [
        f"<!-- Generated from the files in rules/. To update it, run: {REGENERATE} -->",
        "# Rules",
        "Errors block a patch, warnings make it unproven, and notes inform. Each example is a patch to a project with\n"
        "one function, `fee`, and one test of it. `auditor explain RULE` has more, including one that passes.",
        "\n".join(["| Rule | Fires when |", "| --- | --- |", *rows]),
    ]
    for rule in rules:
        blocks += [f"## {rule.id}", f"Severity: {unwrap(rule.severity)}"]
        blocks += [f"**{heading}.** {unwrap(text)}" for heading, text in _sections(rule)]
        gravest, *_ = _one_of_each(rule)
        blocks += [f"{OUTCOMES[gravest.severity]}: {gravest.title}", markdown_block(list(_patch(gravest)), "diff")]
    return markup.document(blocks)


def _sections(rule: Rule) -> tuple[tuple[str, str], ...]:
    return ("What it finds", rule.what), ("Why it matters", rule.why), ("What to do", rule.fix)


def _one_of_each(rule: Rule) -> list[Example]:
    """The first example of each outcome, gravest first. The others serve only as tests."""
    first = {example.severity: example for example in reversed(rule.examples)}
    return [first[severity] for severity in OUTCOMES if severity in first]


def _patch(example: Example) -> Iterator[str]:
    if example.args:
        yield f"# with {' '.join(example.args)}"
    if earlier := [path for path, text in example.base.items() if text is not None and path not in example.patch]:
        yield f"# on the target: {', '.join(earlier)}"
    target = {**SAMPLE, **example.base}
    for path, text in example.patch.items():
        old = target.get(path)
        yield f"# {path}{_file_note(old, text)}"
        hunks = list(difflib.unified_diff(_lines(old), _lines(text), n=2, lineterm=""))[3:]
        yield from (" ..." if line.startswith("@@") else line.rstrip() for line in hunks)


def _lines(text: str | None) -> list[str]:
    if not text:
        return []
    filled = re.sub(r"<seal:([^>]+)>", r"<the seal of \1>", re.sub(r"<(sha|short):\d+>", "<a commit>", text))
    return printable_lines(textwrap.dedent(filled).strip("\n"))


def _file_note(old: str | None, new: str | None) -> str:
    if new is None:
        return " (deleted)"
    if old is None:
        return " (new)"
    # The same template twice is a ledger whose seal is filled in anew.
    return " (sealed again)" if old == new else ""
