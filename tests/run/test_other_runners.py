"""`verify` runs the tests of every command, and names those that it can't."""

import pytest
from run.samples import ADD, BUGGY, TIDIED, verify

PLAIN = {"tests/test_ok.py": "from app import add\n\ndef test_ok():\n    assert add(0, 0) == 0\n"}
SLOW = "import pytest\nfrom app import add\n\n@pytest.mark.slow\ndef test_add():\n    assert add(2, 3) == 5\n"
CASE = """
    import unittest
    from app import add

    class Sums(unittest.TestCase):
        def test_add(self):
            self.assertEqual(add(2, 3), 5)
"""
DJANGO = {
    "manage.py": 'import os\n\nos.environ.setdefault("DJANGO_SETTINGS_MODULE", "config")\n',
    "config.py": """
        SECRET_KEY = "x"
        INSTALLED_APPS = ["django.contrib.contenttypes", "django.contrib.auth"]
        DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": ":memory:"}}
    """,
    "shop/__init__.py": "",
    "shop/tests.py": """
        from django.contrib.auth.models import Group
        from django.test import TestCase
        from app import add

        class Sums(TestCase):
            def test_add(self):
                Group.objects.create(name=str(add(2, 3)))
                self.assertEqual(Group.objects.get().name, "5")
    """,
}


def _make(command):
    return {"Makefile": f"more:\n\t{command}\n"}


SUITES = {
    "tests/test_slow.py::test_add": _make("pytest -m slow --cov")
    | {"pytest.ini": "[pytest]\naddopts = -m 'not slow'\n", "tests/test_slow.py": SLOW},
    "extra/test_b.py::test_add": _make("cd extra && pytest")
    | {"pytest.ini": "[pytest]\ntestpaths = tests\n", "extra/test_b.py": SLOW},
    "shop/tests.py::Sums::test_add": _make("python -m unittest") | {"shop/__init__.py": "", "shop/tests.py": CASE},
    "usage.md::usage.md": _make("python -m doctest usage.md")
    | {"usage.md": ">>> from app import add\n>>> add(2, 3)\n5\n"},
}


def _failed(outcome):
    return [test for finding in outcome.findings("voter-failed") for test in finding["tests"]]


@pytest.mark.parametrize("test", SUITES)
def test_a_test_of_another_command_can_reject_the_patch(repo, test):
    repo.commit(ADD | PLAIN | SUITES[test])
    repo.patch(BUGGY)
    outcome = verify(repo, "--repeats", "0")
    assert _failed(outcome) == [test]
    assert outcome.report["run"]["outcomes"] == {"passed": 1, "failed": 1}


def test_another_commands_stress_test_is_left_out_and_has_no_vote(repo):
    stress = SLOW.replace("def test_add()", "@pytest.mark.parametrize('turn', range(501))\ndef test_add(turn)")
    repo.commit(ADD | PLAIN | SUITES["tests/test_slow.py::test_add"] | {"tests/test_slow.py": stress})
    repo.patch(TIDIED)
    outcome = verify(repo)
    assert not outcome.findings("voter-failed")
    assert outcome.report["run"]["outcomes"]["passed"] == 1
    assert not outcome.tests["tests/test_slow.py::test_add"]["votes"]


def test_a_django_test_gets_its_database(repo):
    repo.commit(ADD | DJANGO)
    repo.patch(TIDIED)
    outcome = verify(repo)
    assert (outcome.verdict, outcome.report["run"]["outcomes"]) == ("guarded", {"passed": 1})


def test_one_that_cannot_run_is_named_and_has_no_vote(repo):
    needs_more = {"shop/__init__.py": "", "shop/tests.py": "\n    import acme" + CASE}
    repo.commit(ADD | PLAIN | _make("python -m unittest") | needs_more)
    repo.patch(TIDIED)
    row = verify(repo, "--repeats", "0").tests["shop/tests.py::Sums::test_add"]
    assert not row["votes"]
    assert "acme" in row["reason"]


@pytest.mark.parametrize("arguments", [(), ("--", "-p", "xdist.plugin", "-n", "1", "--dist", "loadgroup")])
def test_neither_a_skipped_subtest_nor_a_group_costs_a_vote(repo, arguments):
    test = """
        import pytest
        from app import add

        @pytest.mark.xdist_group("sums")
        def test_add(subtests):
            with subtests.test():
                pytest.skip("later")
            assert add(2, 3) == 5
    """
    repo.commit(ADD | {"tests/test_a.py": test})
    repo.patch(TIDIED)
    outcome = verify(repo, *arguments)
    assert outcome.report["run"]["outcomes"] == {"passed": 1}
    assert outcome.tests["tests/test_a.py::test_add"]["votes"]
