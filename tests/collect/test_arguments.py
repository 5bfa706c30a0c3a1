"""pytest's command line."""

import pytest

from auditor.collect.arguments import Arguments, parse_arguments


@pytest.mark.parametrize(
    ("line", "options", "paths"),
    [
        ("-xkslow tests", {"-x": ("",), "-k": ("slow",)}, ("tests",)),
        ("-k=a -k b -k", {"-k": ("a", "b", "")}, ()),
        ("--lf tests::test_a", {"--last-failed": ("",)}, ("tests::test_a",)),
        ("--unknown 3 --flag -q", {"--unknown": ("3",), "--flag": ("",), "-q": ("",)}, ()),
        ("--ignore tests", {"--ignore": ("tests",)}, ()),
        ("-o a=b -- -x tests", {"--override-ini": ("a=b",)}, ("-x", "tests")),
    ],
)
def test_options_are_told_from_paths(line, options, paths):
    assert parse_arguments(line.split(), lambda word: word == "tests") == Arguments(options, paths)
