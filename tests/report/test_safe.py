"""Whatever a repository holds, each medium shows it and none obeys it."""

import csv
import io
import json
from xml.etree import ElementTree

import click
import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from auditor.engine.finding import Assertion, Finding, SourceLine
from auditor.engine.obstacle import Obstacle
from auditor.engine.result import BreakRow, FreezeRow, PropertyRow, Report, StatementRow, SymbolRow
from auditor.engine.result import TestRow as Row
from auditor.report import github, gitlab, junit, markdown, sarif, text
from auditor.report import json as json_format
from auditor.report.history import csv as history_csv
from auditor.report.history import markdown as history_markdown
from auditor.report.history import text as history_text

TRICKS = ["\n", "\r", "\x1b[2J", "\x9b", "\0", "\u202e", "\u2028", "\udcff", "\uffff", "::error::", "##[group]", "%0A"]
TRICKS += ["`", "```", "|", "\\", "<img src=x>", "</details>", "[a](b)", "![a](b)", "**", "# ", "~~", "&lt;", " ", "a"]
TRICKS += ["=", "+", "-", "@", "\t", '"', ",", "(", ")", "www.a.b", "http://a.b"]
nasty = st.lists(st.sampled_from(TRICKS), min_size=1, max_size=6).map("".join)
quick = settings(max_examples=150)
MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def report_saying(words):
    finding = Finding(
        rule="test-disabled",
        severity="error",
        **dict.fromkeys(("message", "remedy", "path", "field", "before", "after"), words),
        tests=(words,),
        symbols=(words,),
        assertions=(Assertion(test=words, path=words, lines=(SourceLine(1, words),)),),
        evidence=(words,),
        fingerprint="0" * 24,
    )
    quoted = dict.fromkeys(("symbol", "path", "reason"), words) | {
        "lines": (SourceLine(1, words),),
        "unnoticed": (BreakRow(line=1, original=words, broken=words),),
    }
    statements = tuple(
        StatementRow(line=1, change="added", evidence=evidence, measured=True, **quoted)
        for evidence in ("untested", "guarded")
    )
    return Report(
        statements=statements,
        verdict="blocked",
        exit_status=1,
        base="b" * 40,
        head="c" * 40,
        target=words,
        processes=(words,),
        obstacles=(Obstacle(problem=words, remedy=words, path=words),),
        findings=(finding,),
        tests=(Row(id=words, bucket="C", votes=False, reason=words),),
        symbols=(SymbolRow(id=words, path=words, evidence="untested", chain=(words,)),),
        properties=(PropertyRow(id=words, votes=True, path=words, author=words, reason=words, seal="stale"),),
        freezes=(FreezeRow(test=words, path=words, state="active", until=words),),
        not_audited=(words,),
    )


def assert_inert(output):
    for line in output.split("\n"):
        assert line.isprintable()
        assert "##[" not in line
        assert not line.lstrip().startswith("::")


def markup_of(document):
    """Every element but text and code spans."""
    blocks = MARKDOWN.parse(document)
    inline = [token for block in blocks for token in block.children or ()]
    tokens = [token for token in blocks + inline if token.type not in ("text", "code_inline")]
    return sorted(token.content if token.type.startswith("html") else token.type for token in tokens)


@quick
@given(nasty)
def test_no_format_moves_a_cursor_or_commands_a_runner(words):
    for module in (text, json_format, markdown, gitlab, junit, sarif):
        output = module.render(report_saying(words))
        assert "\x1b[2J" not in output
        assert_inert(click.unstyle(output))


@quick
@given(nasty)
def test_json_and_xml_parse_strictly_and_json_loses_nothing(words):
    report = report_saying(words)
    assert msgspec.json.decode(json_format.render(report))["target"] == words.replace("\udcff", "\\xff")
    assert ElementTree.fromstring(junit.render(report)).get("failures") == "2"


@quick
@given(nasty)
def test_each_annotation_is_one_command_with_its_own_properties(words):
    lines = github.render(report_saying(words)).splitlines()
    properties = [[pair.partition("=")[0] for pair in line.split("::")[1].split(",")] for line in lines]
    assert properties == [["error title"], *[["error title", "file"]] * 2, ["error title", "file", "line"]]


@quick
@given(nasty.map("a{}a".format))
def test_markdown_has_the_same_structure_whatever_it_quotes(make_history, words):
    assert markup_of(markdown.render(report_saying(words))) == markup_of(markdown.render(report_saying("a")))
    quoting, plain = (history_markdown.render(make_history(2, subject)) for subject in (words, "a"))
    assert markup_of(quoting) == markup_of(plain)


@pytest.mark.parametrize("word", ["@everyone", "#12", "https://example.com/a", "www.example.com", ":tada:"])
def test_what_a_code_host_would_link_or_notify_is_set_as_code(word):
    assert f"Ask `{word}`." in markdown.render(report_saying(f"Ask {word}."))


@quick
@given(nasty)
def test_no_history_cell_is_a_formula(make_history, words):
    history = make_history(2, words)
    header, *rows = csv.reader(io.StringIO(history_csv.render(history)))
    assert [len(row) for row in rows] == [len(header)] * 2
    assert not [cell for row in rows for cell in row if cell.lstrip().startswith(("=", "+", "-", "@"))]
    assert_inert(click.unstyle(history_text.render(history)))


def test_sarif_has_no_placeholder_or_link(hostile):
    message = json.loads(sarif.render(report_saying(hostile)))["runs"][0]["results"][0]["message"]["text"]
    assert "{{0}}" in message
    assert "[a](b)" not in message
