"""What a report shows of the changed lines, and to whom it addresses each finding."""

import sys
from xml.etree import ElementTree

import click
import pytest
from hypothesis import given
from hypothesis import strategies as st

from auditor.engine.finding import SourceLine
from auditor.engine.result import EVIDENCE_LEVELS, BreakRow, Report, StatementRow
from auditor.engine.run_summary import RunSummary
from auditor.engine.sample import BOOK, REFACTOR, SAMPLE, TEST_BOOK
from auditor.engine.sample_records import ledger
from auditor.report import full, junit, markdown, text
from auditor.report.listing import changed_lines

TAX = SAMPLE[BOOK] + "\n\ndef tax(amount):\n    return amount // 5\n"
TEST_TAX = "from shop.book import tax\n\n\ndef test_tax():\n    owed = tax(10)\n    assert owed == 2\n"


def shown(repo, *arguments, command="check"):
    return repo.run(command, "--base", "main", *arguments).stdout


def verify(repo, *arguments):
    environment = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    return repo.run("verify", "--base", "main", "--python", sys.executable, *arguments, env=environment)


@pytest.mark.parametrize("style", ["text", "full", "markdown", "junit", "github"])
def test_self_graded_code_is_shown_with_the_assertion_that_vouches_for_it(shop, style):
    shop.patch({BOOK: TAX, "tests/test_tax.py": TEST_TAX})
    output = shown(shop, "--format", style)
    if style == "junit":
        output = "".join(ElementTree.fromstring(output).itertext())
    assert "+   6 | return amount // 5" in output
    assert "= self-graded: " in output
    assert "    6 | assert owed == 2" in output
    assert "owed = tax(10)" not in output
    assert "Nothing was measured." in output


def test_only_the_new_assertions_of_an_old_test_vouch(shop):
    extended = SAMPLE[TEST_BOOK].replace("import fee", "import fee, tax") + "    assert tax(10) == 2\n"
    shop.patch({BOOK: TAX, TEST_BOOK: extended})
    (finding,) = shop.check().findings("self-graded")
    quoted = [(each["path"], each["lines"]) for each in finding["assertions"]]
    assert quoted == [(TEST_BOOK, [{"line": 6, "text": "    assert tax(10) == 2"}])]


def test_a_check_made_through_a_helper_is_quoted_where_the_test_calls_it(shop):
    helped = "from shop.book import tax\n\n\ndef same(a, b):\n    assert a == b\n"
    helped += "\n\ndef test_tax():\n    same(tax(10), 2)\n"
    shop.patch({BOOK: TAX, "tests/test_tax.py": helped})
    assert "    9 | same(tax(10), 2)" in shown(shop)


def test_a_long_statement_shows_the_line_that_was_edited(shop):
    table = "RATES = {\n" + "".join(f"    'k{number}': {number},\n" for number in range(30)) + "}\n"
    shop.commit({"src/shop/rates.py": table})
    shop.patch({"src/shop/rates.py": table.replace(": 20,", ": 99,")})
    assert "   +   1 | RATES = {\n   +  22 |     'k20': 99,\n" in shown(shop)


def test_a_removed_statement_is_quoted_from_the_base(shop):
    shop.commit({BOOK: SAMPLE[BOOK].replace(":\n", ":\n    if amount < 0:\n        raise ValueError\n")})
    shop.patch({BOOK: SAMPLE[BOOK]})
    assert "-   2 | if amount < 0:" in shown(shop)


@pytest.mark.parametrize("style", ["text", "markdown"])
def test_what_to_fix_comes_before_what_to_read(shop, style):
    rewritten = SAMPLE[TEST_BOOK].replace("== 2", "== 5")
    shop.patch({BOOK: TAX.replace("100", "50"), TEST_BOOK: rewritten})
    actions = {finding["rule"]: finding["action"] for finding in shop.check().findings()}
    assert actions == {"untested-change": "fix", "self-graded": "review", "expectation-rewritten": "review"}
    output = shown(shop, "--format", style)
    _, _, lists = output.partition("For the author to fix")
    to_fix, to_read = lists.rsplit("For a person to read", 1)
    assert [rule for rule in actions if rule in to_fix] == ["untested-change"]
    assert "self-graded" in to_read
    assert "expectation-rewritten" in to_read


def test_the_author_is_not_asked_to_test_code_that_is_gone(shop):
    shop.commit({BOOK: TAX, "src/shop/__init__.py": "from shop.book import tax\n\n__all__ = ['tax']\n"})
    shop.patch({BOOK: SAMPLE[BOOK], "src/shop/__init__.py": ""})
    (finding,) = [each for each in shop.check().findings("untested-change") if "shop.book.tax" in each["symbols"]]
    assert finding["action"] == "review"


def test_sections_with_nothing_in_them_are_left_out(shop):
    shop.patch(REFACTOR)
    output = shown(shop, "--format", "markdown")
    assert [line for line in output.splitlines() if line.startswith("###")] == ["### Changed statements: 1 guarded"]
    assert "+   2 | return divmod(amount, 100)[0]" in output


def test_a_stopped_patch_shows_its_guarded_lines_only_in_full(shop):
    shop.patch({BOOK: REFACTOR[BOOK] + TAX.removeprefix(SAMPLE[BOOK])})
    assert "return amount // 5" in shown(shop)
    assert "divmod" not in shown(shop)
    assert "divmod" in shown(shop, "--format", "full")


def test_a_long_excerpt_gives_way_to_a_short_screen(shop):
    checks = "".join(f"    assert tax({number}) == {number // 5}\n" for number in range(6))
    steps = "".join(f"    amount += {number} - {number}\n" for number in range(20))
    code = TAX.replace("    return amount // 5", steps + "    return amount // 5")
    shop.patch({BOOK: code, "tests/test_tax.py": f"from shop.book import tax\n\n\ndef test_tax():\n{checks}"})
    output = shown(shop)
    assert output.count("\n") <= 24
    assert "stand behind the new function tax." in output
    assert "amount += 0 - 0" in output
    assert "assert tax(0) == 0" in output


def test_spacing_and_advice_give_way_before_any_finding_or_quote_does(shop):
    shop.patch({BOOK: TAX.replace("100", "50"), TEST_BOOK: SAMPLE[TEST_BOOK].replace("== 2", "== 5")})
    output = shown(shop)
    assert output.count("\n") <= 24
    assert output.count("warning[") == len(shop.check().findings()) == 3
    assert "- assert fee(250) == 2\n   + assert fee(250) == 5" in output
    assert "help: Add a test" in output
    assert "help: Approve" not in output
    assert "help: Approve" in shown(shop, "--format", "full")


def test_a_change_that_needs_no_evidence_says_so(shop):
    shop.patch({BOOK: "import logging\n\n\n" + SAMPLE[BOOK].replace(":\n", ":\n    logging.info('fee')\n")})
    assert shown(shop).startswith("GUARDED: none of the code that it changed needs evidence.")


def test_no_change_names_the_files_that_were_not_judged(shop):
    shop.patch({"README.md": "Fees.\n"})
    assert "Not audited: README.md." in " ".join(shown(shop).split("It may merge")[0].split())


def test_a_property_that_votes_only_under_verify_is_named(shop):
    check = "from shop.book import fee\n\n\ndef check(amount):\n    return fee(amount) <= amount\n"
    shop.commit({"tests/cap.py": check, **ledger(tests=[], check="tests/cap.py::check")})
    shop.patch(REFACTOR)
    output = " ".join(shown(shop).split())
    assert "inv-fee: pytest never runs its check, so it votes only under verify" in output


def test_verify_shows_the_break_that_nobody_noticed_and_the_assertion_that_failed(shop):
    tests = (
        "from shop.book import fee, tax\n\n\ndef test_tax():\n    assert isinstance(tax(10), int)\n\n\n"
        "def test_wrong():\n" + "    fee(1)\n" * 40 + "    assert fee(99) == 1\n"
    )
    shop.patch({BOOK: TAX, "tests/test_tax.py": tests})
    output = verify(shop).stdout
    assert "= nobody noticed `" in output
    assert "warning[new-test-failed]: tests/test_tax.py::test_wrong" in output
    assert "| >       assert fee(99) == 1\n   | E       assert 0 == 1\n" in output
    assert "Nothing was measured" not in output


@pytest.mark.parametrize("style", [text, full, markdown, junit])
def test_a_break_that_survives_beside_a_noticed_one_is_a_note_however_many_lines_changed(style):
    statements = [
        StatementRow(
            symbol="shop.fee",
            path=BOOK,
            line=line,
            change="added",
            evidence="guarded",
            measured=True,
            reason="why",
            lines=(SourceLine(line, "x += 1"),),
            unnoticed=(BreakRow(line=line, original="1", broken="2"),) if line == 90 else (),
        )
        for line in range(1, 100)
    ]
    report = Report(verdict="guarded", exit_status=0, head="c" * 40, statements=tuple(statements), run=RunSummary())
    assert "= note: another break went unnoticed, `1` -" in style.render(report)


rows = st.builds(
    lambda symbol, line, evidence: StatementRow(
        symbol=symbol,
        path="a.py",
        line=line,
        change="added",
        evidence=evidence,
        measured=False,
        reason="why",
        lines=(SourceLine(line, f"x = {line}"),),
    ),
    st.sampled_from("abc"),
    st.integers(1, 500),
    st.sampled_from(EVIDENCE_LEVELS),
)


@given(st.lists(rows, min_size=1, max_size=30, unique_by=lambda row: row.line), st.integers(4, 20))
def test_an_excerpt_keeps_the_weakest_lines_and_counts_the_rest(statements, limit):
    lines = changed_lines(statements, limit)
    kept = [row for row in statements if any(line.endswith(f"| x = {row.line}") for line in lines)]
    dropped = [row for row in statements if row not in kept]
    weakness = EVIDENCE_LEVELS.index
    assert kept
    assert len(lines) <= limit + 1
    assert all(weakness(each.evidence) >= weakness(other.evidence) for each in kept for other in dropped)
    assert (f"... {len(dropped)} more statement" in click.unstyle(lines[-1])) == bool(dropped)
