"""The readers of scripts, task files and settings take any text without crashing."""

import contextlib

from hypothesis import given
from hypothesis import strategies as st

from auditor.collect.arguments import parse_arguments
from auditor.collect.commands.context import Context
from auditor.collect.commands.project_tasks import project_tasks
from auditor.collect.commands.recipes import recipes
from auditor.collect.commands.services import service_jobs
from auditor.collect.commands.shell import simple_commands
from auditor.collect.commands.tox import ToxFile

WORDS = """pytest || && | & ; ( ) { } ! if then else fi exit 0 set +e -e cd export A=b $A ${A:-x} $(A) ${{ }} ' " \\ # >
    2>&1 test: - @ = := -k -- -o --co
    for do done case in ;; esac f() << $? trap wait [ ] -eq { a,b}: matrix.a == contains("""
TOKENS = st.sampled_from([*WORDS.split(), "\n", "\n\t"])
TEXT = st.lists(TOKENS, max_size=25).map(" ".join)
KEYS = """on jobs run script env if extends << strategy matrix include shell paths push pull_request tool tox testenv
    commands setenv envlist env_run_base poe tasks hatch envs scripts cmd sequence default types branches
    steps uses with needs exclude product prefix start"""
DOCUMENTS = st.dictionaries(
    st.sampled_from(KEYS.split()),
    st.recursive(
        TEXT, lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(KEYS.split()), inner), max_leaves=8
    ),
    max_size=4,
)


@given(TEXT)
def test_a_script_yields_only_commands_that_have_words(text):
    assert all(words for words, _ in simple_commands(text, Context(), lambda words: "pytest" in words))


@given(TEXT, st.booleans())
def test_a_makefile_s_default_task_exists(text, is_make):
    tasks = recipes(text, is_make)
    assert not tasks or set(tasks[""].needs) <= tasks.keys()


@given(st.lists(TOKENS))
def test_no_path_is_invented(words):
    assert set(parse_arguments(words, lambda _: True).paths) <= set(words)


@given(DOCUMENTS)
def test_any_document_gives_scripts_or_a_refusal(document):
    tasks = ToxFile(document).tasks() | project_tasks(document)
    scripts = [each for task in tasks.values() for each in task.scripts]
    with contextlib.suppress(ValueError):
        scripts += [each for job in service_jobs(document, True, ("app.py",)).values() for each in job.scripts]
    assert all(isinstance(script, str) for script, _ in scripts)
