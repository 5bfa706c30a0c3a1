"""`auditor explain`: read a rule."""

import click

from auditor.cli.printing import show
from auditor.engine.rule import Rule
from auditor.errors import AuditError
from auditor.records.spelling import suggesting


def _rules() -> dict[str, Rule]:
    from auditor.engine.registry import all_rules

    return dict(sorted(all_rules().items()))


def _complete(_context: click.Context, _argument: click.Parameter, typed: str) -> list[str]:
    return [name for name in _rules() if name.startswith(typed)]


@click.command()
@click.argument("name", metavar="[RULE]", required=False, shell_complete=_complete)
@click.option("--markdown", is_flag=True, help="Print Markdown. With no RULE, this is the page of all rules.")
def command(name: str | None, markdown: bool) -> None:
    """Say what a rule finds, why it matters and what to do, with examples. With no RULE, list them all.

    \b
    Examples:
      auditor explain
      auditor explain check-weakened
    """
    from auditor.report.rules import as_markdown, as_text, index

    rules = [_find(name)] if name else list(_rules().values())
    if markdown:
        show(as_markdown(rules))
    elif name:
        show(as_text(_find(name)))
    else:
        show(index(rules))


def _find(name: str) -> Rule:
    rules, wanted = _rules(), name.strip().lower().replace("_", "-")
    if wanted in rules:
        return rules[wanted]
    raise AuditError(f"There is no rule called `{name}`.", suggesting(wanted, rules, "`auditor explain` lists them."))
