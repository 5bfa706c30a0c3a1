"""Whether a command's failure fails its script, checked against bash itself."""

import subprocess

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from auditor.collect.commands.context import Context
from auditor.collect.commands.shell import simple_commands

FAILING = "pytest() { echo ran >&2; return 1; }\n"
OTHERS = st.sampled_from(
    ["echo a", "true", "rc=$?", "exit $rc", "exit 0", "exit 1", "exit", "[ $? -eq 1 ]", "[ $rc = 0 ]"]
)
AROUND = [
    *("{a} && {b}", "{a} || {b}", "{b} && {a}", "{a}\n{b}", "{b}; {a}", "{a} 2>&2 | cat", "{{ {a}; }}", "! {{ {a}; }}"),
    *("if {a}; then {b}; fi", "if ! {{ {a}; }}; then\n{b}\nelse echo; fi", "for i in 1; do {a}; done"),
]
SCRIPTS = st.recursive(
    st.just("pytest"),
    lambda inner: st.builds(lambda form, a, b: form.format(a=a, b=b), st.sampled_from(AROUND), inner, OTHERS),
)


def pytest_context(script):
    commands = simple_commands(script, Context(stops_on_error=False), lambda words: words[0] == "pytest")
    return next((context for words, context in commands if words[0] == "pytest"), None)


@given(st.sampled_from(["", "set -e", "set -eo pipefail", "set -e; set +e"]), SCRIPTS)
@example("set -e", "pytest && echo a\necho b")
def test_a_sure_answer_is_the_one_that_bash_gives(options, body):
    script = f"rc=0\n{options}\n{body}"
    context = pytest_context(script)
    done = subprocess.run(["bash", "-c", FAILING + script], capture_output=True, text=True, check=False)
    fails_first = done.returncode and "ran" not in done.stderr
    if context and not context.conditions and not fails_first:
        assert bool(context.excuse) == (done.returncode == 0)


@pytest.mark.parametrize(
    ("script", "excuse"),
    [
        ('set -e\nrun() {\n pytest "$@"\n}\nrun -q || true', "`|| true`"),
        ("set -e\nrun() { pytest || return 1; echo; }\nrun", ""),
        ("trap 'exit 0' EXIT\npytest", "`trap`"),
        ("pytest | tee log\nexit ${PIPESTATUS[0]}", ""),
        ("pytest &\nwait", "`&`"),
        ("pytest &\nwait $!", ""),
        ("cat <<END\nexit 0\nEND\npytest", ""),
        ("echo 'a\nexit 0' # || true\npytest -k 'a || b' > log 2>&1", ""),
        ("pytest || [ $? -eq 5 ]", ""),
        ("(cd a && pytest) || echo no", "`|| echo no`"),
    ],
)
def test_an_excuse_names_its_cause(script, excuse):
    context = pytest_context(script)
    assert (context.excuse, context.conditions) == (excuse, frozenset())


@pytest.mark.parametrize(
    ("script", "condition"),
    [
        ("pytest || pytest --lf", "its failure may not count after `|| pytest --lf`"),
        ("case $1 in\n all) pytest;;\n *) echo;;\nesac", "$1 is all"),
        ("if [ -f a ]; then exit 0; fi\npytest", "not ([ -f a ])"),
        ("git diff --quiet || pytest", "git diff --quiet"),
    ],
)
def test_what_cannot_be_worked_out_is_a_condition(script, condition):
    assert pytest_context(script).conditions == {condition}
