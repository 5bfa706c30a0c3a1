"""What `check` says of a path agrees with what Python does, on random programs."""

import pytest
from random_programs import Writer, really_run, source

FUNCTIONS = 12


def audit(repo, seed, is_opaque, before, after):
    """The row for each changed marker by its line, and the lines of those that the old tests run."""
    writer = Writer(seed, is_opaque)
    names = [f"f{number}" for number in range(FUNCTIONS)]
    lines = [line for name in names for line in writer.function(name)]
    tests, run = "import pytest\nimport app\n", set()
    for name in names:
        arguments = writer.random.randint(0, 3), writer.random.randint(0, 3)
        marked, raises = really_run(lines, name, arguments)
        run |= marked
        call = f"app.{name}{arguments}"
        check = f"with pytest.raises(KeyError): {call}" if raises else f"assert {call} != -1"
        tests += f"def test_{name}():\n    {check}\n"
    repo.commit({"app.py": source(lines, before), "test_app.py": tests})
    repo.patch({"app.py": source(lines, after)})
    return {row["line"]: row for row in repo.check().report["statements"]}, run


@pytest.mark.parametrize("seed", range(4))
def test_an_edited_statement_that_runs_is_never_ruled_out(repo, seed):
    rows, run = audit(repo, seed, is_opaque=True, before="m{0} = {0}", after="m{0} = -abs(-{0})")
    unguarded = {line for line, row in rows.items() if row["evidence"] != "guarded"}
    assert unguarded
    assert all("error path" in rows[line]["reason"] for line in unguarded & run)  # That has to be shown.


@pytest.mark.parametrize("seed", range(4))
def test_a_new_statement_is_guarded_just_if_it_runs_where_every_value_is_known(repo, seed):
    rows, run = audit(repo, seed, is_opaque=False, before="pass", after="m{0} = -abs(-{0})")
    assert {line for line, row in rows.items() if row["evidence"] == "guarded"} == run
