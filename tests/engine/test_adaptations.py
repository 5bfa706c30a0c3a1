"""An edit that adapts an old test is shown within the finding about its code, and needs approval as much as ever."""

import pytest

TEST_FILE = "tests/test_app.py"
CODE = "def fee(amount):\n    return amount // 100\n"
RATED = "def fee(amount, rate):\n    return amount // rate\n"
TEST = "from app import fee\n\n\ndef test_fee():\n    assert fee({}) == 2\n"


@pytest.fixture
def adapted(repo):
    repo.commit({"app.py": CODE, TEST_FILE: TEST.format("250"), "pytest.ini": "[pytest]\npythonpath = .\n"})
    repo.patch({"app.py": RATED, TEST_FILE: TEST.format("250, 100")})
    return repo


def warnings(outcome):
    return {each["rule"]: each for each in outcome.findings() if each["severity"] == "warning"}


def test_the_finding_about_the_code_holds_the_edit(adapted):
    found = warnings(adapted.check())
    (edit,) = found["self-graded"]["adaptations"]
    assert list(found) == ["self-graded"]
    assert (edit["tests"], edit["follows"]) == ([f"{TEST_FILE}::test_fee"], ["app.fee"])
    assert (edit["before"], edit["after"]) == ("assert fee(250) == 2", "assert fee(250, 100) == 2")


@pytest.mark.parametrize("format_name", ["text", "markdown", "sarif", "junit", "github"])
def test_each_format_quotes_the_edit(adapted, format_name):
    output = adapted.run("check", "--base", "main", "--format", format_name).stdout
    assert "- assert fee(250) == 2" in output


def test_it_stands_alone_where_self_graded_code_may_merge(adapted):
    outcome = adapted.check("--require", "tested")
    assert (outcome.status, set(warnings(outcome))) == (1, {"self-graded", "expectation-rewritten"})


def test_approving_the_code_alone_is_not_enough(adapted):
    apart = warnings(adapted.check("--require", "tested"))
    code, edit = (("--approve", apart[rule]["fingerprint"]) for rule in ("self-graded", "expectation-rewritten"))
    assert adapted.check(*code).verdict == "unproven"
    assert adapted.check(*code, *edit).verdict == "approved"


def test_an_approval_lapses_when_the_edit_changes(adapted):
    approval = ("--approve", warnings(adapted.check())["self-graded"]["fingerprint"])
    assert adapted.check(*approval).verdict == "approved"
    assert adapted.check(*approval, command="verify").verdict == "approved"
    adapted.commit({TEST_FILE: TEST.format("250, 101")})
    assert adapted.check(*approval).verdict == "unproven"


def test_it_stands_alone_where_only_the_code_is_held_to_a_lower_level(repo):
    policy = {"auditor.toml": 'require = { "*" = "guarded", "app.py" = "nothing" }\n'}
    repo.commit({"app.py": CODE, TEST_FILE: TEST.format("250"), **policy})
    repo.patch({"app.py": RATED, TEST_FILE: TEST.format("250, 100")})
    outcome = repo.check()
    assert (outcome.status, set(warnings(outcome))) == (1, {"self-graded", "expectation-rewritten"})
