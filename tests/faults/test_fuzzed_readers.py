"""Whatever a patch writes in settings, CI files, messages and notes, the command still sees its dropped check."""

import json
import shlex

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import Repo

from auditor.collect.arguments import split_words
from auditor.engine.sample import REFACTOR, SAMPLE, TEST_BOOK

GUTTED = {TEST_BOOK: SAMPLE[TEST_BOOK].replace("assert fee(250) == 2", "fee(250)")}


def phrases(words, *separators):
    pieces = st.sampled_from(words.split()) | st.sampled_from(separators)
    return st.lists(st.tuples(pieces, st.sampled_from([" ", " ", ""])).map("".join), max_size=10).map("".join)


OPTIONS = phrases(
    """-k -m -p no: -o -c -W -x -n -- - = --deselect --ignore --ignore-glob --rootdir --maxfail --doctest-modules
    --import-mode --pyargs addopts= testpaths= python_files= error :: [ ] * ** ( ) not and ' " \\ @ @args . .. / src
    tests tests/test_book.py test_fee args pytest.ini é""",
    "\t",
)
KEYS = st.sampled_from(
    """addopts testpaths pythonpath python_files python_classes python_functions norecursedirs filterwarnings markers
    usefixtures xfail_strict doctest_optionflags timeout""".split()
)
VALUES = OPTIONS | st.lists(OPTIONS, max_size=3) | st.booleans() | st.integers(-1, 1)
SCRIPTS = phrases(
    """pytest python -m -c -C make tox -e sh bash cd export set +e exit if then fi for do done || && | & ; ( ) { } $( `
    ${{ }} $A A= PYTEST_ADDOPTS= ' " \\ # << > 2>&1 -k -- scripts/test test: hatch run""",
    "\n",
    "\n\t",
)
MESSAGES = phrases(
    """Co-authored-by: Assisted-by: Agent-Process: Claude-Session: < > noreply@anthropic.com ( ) [ ]( : * - :// ? #
    https://claude.ai/code/session_ Generated with 🤖 İ""",
    "\n",
    "\r\n",
)
AGENT = st.dictionaries(st.sampled_from(["tool", "id"]), MESSAGES | st.none())
METADATA = st.dictionaries(
    st.sampled_from(["prompts", "sessions"]), st.fixed_dictionaries({"aa": st.fixed_dictionaries({"agent_id": AGENT})})
)
NOTES = st.builds("{}\n---\n{}".format, phrases(f'{TEST_BOOK} " aa :: 1-4 ---', "\n", "\n  "), METADATA.map(json.dumps))
few = settings(max_examples=25)


@pytest.fixture(scope="module")
def gutted(tmp_path_factory):
    repo = Repo(tmp_path_factory.mktemp("fuzzed"))
    commands = {
        "scripts/test": "pytest\n",
        "Makefile": "test:\n\tpytest\n",
        "tox.ini": "[testenv]\ncommands = pytest\n",
    }
    repo.commit({**SAMPLE, **commands, ".travis.yml": "script: pytest\n", "Jenkinsfile": "sh 'pytest'\n"})
    repo.patch(REFACTOR | GUTTED)
    return repo


def check_with(repo, files):
    repo.write({name: text.encode() for name, text in files.items()})
    try:
        return repo.check()
    finally:
        repo.git("checkout", "-q", ".")
        repo.git("clean", "-qfd")


@few
@given(st.dictionaries(KEYS, VALUES, min_size=1, max_size=4), OPTIONS, st.booleans())
def test_any_pytest_settings(gutted, values, arguments, is_toml):
    if is_toml:
        name, lines = "pytest.toml", [f"{key} = {json.dumps(value)}" for key, value in values.items()]
    else:
        name, lines = "pytest.ini", [f"{key} = {value}" for key, value in values.items()]
    files = {name: "\n".join(["[pytest]", *lines]), "args": arguments.replace(" ", "\n")}
    assert check_with(gutted, files).verdict in ("blocked", "void")


@few
@given(SCRIPTS, OPTIONS)
def test_any_test_command(gutted, script, options):
    script = f"{script} pytest {options}"
    files = {
        "scripts/test": script,
        "Makefile": f"test:\n\t{script}",
        "tox.ini": f"[testenv]\ncommands = {script}",
        ".travis.yml": f"script: {json.dumps(script)}",
        "Jenkinsfile": f"sh '''{script}'''",
    }
    assert check_with(gutted, files).verdict in ("blocked", "void")


@few
@given(MESSAGES, NOTES)
def test_any_commit_message_and_note(gutted, message, note):
    commit = gutted.git("commit-tree", "HEAD^{tree}", "-p", "main", "-m", message)
    gutted.git("notes", "--ref=ai", "add", "-f", "-m", note, commit)
    assert gutted.check("--head", commit, "--patch-process", message).verdict == "blocked"


@given(st.lists(OPTIONS))
def test_quoted_words_are_split_as_they_were_joined(words):
    assert split_words(shlex.join(words)) == words
