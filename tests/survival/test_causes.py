"""One cause is one finding, and a file counts only for the tests that may open it."""

import pytest
from survival.edits import APP, TEST_FILE, audit_edit, module

NAMES = ("a", "b", "c")
READERS = {
    f"tests/test_{name}.py": module(f"assert describe('{name}') == Path('tests/out/{name}.txt').read_text()")
    for name in NAMES
}
SNAPSHOTS = {f"tests/out/{name}.txt": f"name: {name}\nend\n" for name in NAMES}
GROWN = {path: text.replace("end", f"cost: {number}\nend") for number, (path, text) in enumerate(SNAPSHOTS.items())}


def test_a_line_added_to_many_snapshots_is_one_finding(repo):
    (finding,) = audit_edit(repo, READERS | SNAPSHOTS, GROWN).findings()
    assert (len(finding["tests"]), len(finding["parts"])) == (3, 3)
    assert finding["evidence"] == ["also in tests/out/b.txt, tests/out/c.txt"]


def test_approvals_of_each_file_on_its_own_approve_the_whole(repo):
    audit_edit(repo, READERS | SNAPSHOTS, {})
    approvals = []
    for path, text in GROWN.items():
        repo.write(SNAPSHOTS | {path: text})
        (alone,) = repo.check().findings()
        approvals.append(f"--approve={alone['fingerprint']}")
    repo.write(GROWN)
    assert repo.check(*approvals).verdict == "approved"
    assert repo.check(*approvals[1:]).verdict == "unproven"


def test_another_edit_among_them_is_its_own_finding(repo):
    findings = audit_edit(repo, READERS | SNAPSHOTS, GROWN | {"tests/out/b.txt": "name: wrong\nend\n"}).findings()
    assert sorted(len(each["tests"]) for each in findings) == [1, 2]


def test_snapshots_that_each_change_in_their_own_way_are_one_finding_that_shows_each(repo):
    edits = {path: f"name: {word}\nend\n" for path, word in zip(SNAPSHOTS, ("nut", "bolt", "screw"), strict=True)}
    (finding,) = audit_edit(repo, READERS | SNAPSHOTS, edits).findings()
    assert finding["after"] == "name: nut"
    assert finding["evidence"][:2] == ["test_it: name: b -> name: bolt", "test_it: name: c -> name: screw"]


def test_an_excluded_file_hides_no_other(repo):
    policy = {"auditor.toml": 'exclude = ["tests/out/a.txt"]\n'}
    (finding,) = audit_edit(repo, READERS | SNAPSHOTS | policy, GROWN).findings()
    assert (finding["path"], len(finding["tests"])) == ("tests/out/b.txt", 2)


def test_one_renamed_table_is_one_finding(repo):
    files = {
        "tests/test_a.py": module("assert describe(1) == 'select id from users'"),
        "tests/test_b.py": module("assert describe('users')"),
        "tests/test_c.py": module("cart = Cart()\ncart.put('drop table users')\nassert cart.total() == 0"),
    }
    renamed = {path: text.replace("users", "accounts") for path, text in files.items()}
    (finding,) = audit_edit(repo, files, renamed).findings()
    assert finding["message"].endswith("Related edits affect 2 more tests.")


AUTOUSE = """
import pytest
@pytest.fixture(autouse=True)
def isolated(monkeypatch):
    monkeypatch.setenv("APP_HOME", "/nowhere")
"""
WITH_AND_WITHOUT_ASKING = {
    "tests/conftest.py": AUTOUSE,
    TEST_FILE: module("def test_a(isolated):\n    assert add(1, 1) == 2\ndef test_b():\n    assert add(1, 2) == 3"),
}
EDITED_AUTOUSE = {"tests/conftest.py": AUTOUSE + '    monkeypatch.setenv("APP_MODE", "lenient")\n'}


def test_an_autouse_fixture_is_one_finding_though_some_tests_ask_for_it(repo):
    (finding,) = audit_edit(repo, WITH_AND_WITHOUT_ASKING, EDITED_AUTOUSE).findings()
    assert finding["rule"] == "harness-changed"
    assert sorted(finding["tests"]) == [f"{TEST_FILE}::test_a", f"{TEST_FILE}::test_b"]
    assert repo.check(*(f"--approve={part}" for part in finding["parts"])).verdict == "approved"


def test_an_autouse_fixture_hides_no_rewritten_assertion(repo):
    rewritten = {TEST_FILE: WITH_AND_WITHOUT_ASKING[TEST_FILE].replace("== 2", "== 5")}
    outcome = audit_edit(repo, WITH_AND_WITHOUT_ASKING, EDITED_AUTOUSE | rewritten)
    assert [each["after"] for each in outcome.findings("expectation-rewritten")] == ["assert add(1, 1) == 5"]


def test_one_edited_test_is_one_finding_that_shows_each_edit(repo):
    test = "cart = Cart()\ncart.put({})\nassert cart.items\nassert add(1, 1) == {}"
    (finding,) = audit_edit(repo, test.format("'nut'", "'two'"), test.format("'bolt'", "'three'")).findings()
    shown = "\n".join([finding["after"], *finding["evidence"]])
    assert "cart.put('bolt')" in shown
    assert "== 'three'" in shown


def test_an_edit_that_rewrites_one_check_and_drops_another_is_one_finding(repo):
    before = "assert add(1, 1) == 2\nassert 'one' in describe(1)['text']"
    (finding,) = audit_edit(repo, before, "total = add(1, 1)\nprint(describe(2))\nassert total == 3").findings()
    assert (finding["rule"], len(finding["parts"])) == ("expectation-rewritten", 2)
    assert finding["message"].endswith("Some old checks aren't shown to survive.")
    assert "assert 'one' in describe(1)['text']" in "\n".join(finding["evidence"])
    assert repo.check(*(f"--approve={part}" for part in finding["parts"])).verdict == "approved"


def test_a_repeated_check_after_other_set_up_is_not_called_lost(repo):
    test = "def ready():\n    assert add(1, 1)\ndef test_it():\n    ready()\n    os.chdir('{}')\n    ready()"
    (finding,) = audit_edit(repo, test.format("shop"), test.format("depot")).findings()
    assert finding["message"].endswith("is set up differently.")


def test_an_edited_condition_is_not_called_new(repo):
    test = "if describe('{}')['{}']:\n    assert add(1, 1) == 2"
    (finding,) = audit_edit(repo, test.format("x" * 80, "tags"), test.format("x" * 80, "text")).findings()
    assert finding["message"].endswith("has a check that runs under a condition, which now reads differently.")


def test_edits_to_set_up_alone_are_one_finding_that_shows_each_edit(repo):
    test = "cart = Cart()\ncart.put({})\nassert cart.total()"
    files = {f"tests/test_{name}.py": module(test.format(price)) for name, price in zip(NAMES, (1, 2, 3), strict=True)}
    edits = {
        "tests/test_a.py": module(test.format("'nut'")),
        "tests/test_b.py": module("os.chdir('shop')\n" + test.format(2)),
        "tests/test_c.py": module(test.format(3) + " < 9"),
    }
    setup, assertion = sorted(audit_edit(repo, files, edits).findings(), key=lambda each: each["path"])
    assert setup["tests"] == ["tests/test_a.py::test_it", "tests/test_b.py::test_it"]
    assert "test_it: + os.chdir('shop')" in setup["evidence"]
    assert assertion["tests"] == ["tests/test_c.py::test_it"]


def test_edits_that_take_up_the_same_new_name_are_one_finding(repo):
    raising = "with pytest.raises(app.Overdrawn{}):\n    add({}, 1)"
    files = {
        "tests/test_a.py": module("assert add(-1, 1) == 0"),
        "tests/test_b.py": module("assert not add(-2, 1) + 1"),
    }
    edits = {
        "app.py": APP + "class Overdrawn(Exception): ...\n",
        "tests/test_a.py": module(raising.format("", -1)),
        "tests/test_b.py": module(raising.format(", match='negative'", -2)),
    }
    (finding,) = audit_edit(repo, files, edits).findings("expectation-rewritten")
    assert len(finding["tests"]) == 2


CODE = APP + "import os\ndef is_list(name):\n    return os.path.basename(name).endswith('.txt')\n"
CODE += "def _read(name):\n    return open(name).read()\ndef pins(name):\n    return _read(name).split()\n"
USES = {
    "assert app.is_list('pins.txt')": False,
    "assert 'pins.txt' in describe(1)['text']": False,
    "def test_it(tmp_path):\n    assert app.pins(tmp_path / 'pins.txt') == []": False,
    "assert '==' in Path('pins.txt').read_text()": False,
    "got = []\napp.Cart().each(got.append)\nassert got == open('pins.txt').readlines()": True,
    "assert app.pins('pins.txt') == ['a']": True,
    "def test_it(tmp_path):\n    assert app.pins(tmp_path.glob('*')) == ['pins.txt']": False,
    "def test_it(tmp_path):\n    (tmp_path / 'pins.txt').write_text('a')\n"
    "    assert app.pins('pins.txt', tmp_path)": False,
    "def test_it(tmp_path):\n    assert app.pins('pins.txt', tmp_path / 'pins.txt')": True,
    "def test_it(tmp_path):\n    (tmp_path / 'pins.txt').write_text(open('pins.txt').read())\n"
    "    assert app.pins(tmp_path / 'pins.txt')": True,
    "assert describe(1) == open('pins.txt').read()": True,
    "assert describe(1) == (Path(__file__).parent.parent / 'pins.txt').read_text()": True,
}


@pytest.mark.parametrize(("test", "opens"), USES.items())
def test_a_file_name_counts_only_where_it_may_be_opened(repo, test, opens):
    outcome = audit_edit(repo, {"app.py": CODE, TEST_FILE: module(test), "pins.txt": "a"}, {"pins.txt": "b"})
    assert bool(outcome.findings("expectation-rewritten")) == opens


def test_code_in_another_language_is_what_a_test_checks_and_not_what_it_expects(repo):
    files = {TEST_FILE: module("assert 'init' in Path('web/main.js').read_text()"), "web/main.js": "init(1)"}
    findings = audit_edit(repo, files, {"web/main.js": "init(2)"}).findings()
    assert [each["rule"] for each in findings] == ["unaudited-change"]


@pytest.mark.parametrize(("command", "is_gone"), [("['run', f'--user={name}']", False), ("['run']", True)])
def test_an_option_that_takes_its_value_after_a_sign_is_not_gone(repo, command, is_gone):
    code = APP + "def command(name):\n    return "
    test = "assert 'run' in app.command('al')"
    files = {
        "app.py": code + "['run', '--user', name]",
        TEST_FILE: module(test + "\nassert '--user' in app.command('al')"),
    }
    findings = audit_edit(repo, files, {"app.py": code + command, TEST_FILE: module(test)}).findings()
    excused = [each["message"] for each in findings if "along with the code" in each["message"]]
    assert excused == [f"Checks are gone from {TEST_FILE}::test_it, along with the code under test."] * is_gone


def test_an_edit_to_an_expected_fake_is_not_called_a_new_value(repo):
    test = "class Fake:\n    def close(self):\n        return {}\n"
    test += "def test_it():\n    app.CURRENT = fake = Fake()\n    assert describe(1)['value'] is fake"
    (finding,) = audit_edit(repo, test.format(1), test.format(2)).findings()
    assert "expects a different value" not in finding["message"]
    assert finding["after"] == "return 2"


def test_files_that_give_way_to_one_new_file_are_one_finding(repo):
    files = {f"tests/test_{name}.py": module(f"assert describe('{name}')['text']") for name in NAMES}
    merged = {"tests/test_all.py": module("assert all(describe(name) for name in os.listdir())")}
    findings = audit_edit(repo, files, dict.fromkeys(files) | merged).findings("test-removed")
    assert [(each["severity"], len(each["tests"])) for each in findings] == [("warning", 2)]  # One passes for moved.


README_USES = {
    "assert describe((Path(describe(1)['text']) / 'README.md').read_text())": False,
    "assert describe(1) == (Path(__file__).parent / 'README.md').read_text()": True,
    "assert describe(1) == open('tests/README.md').read()": True,
}


@pytest.mark.parametrize(("test", "is_read"), README_USES.items())
def test_the_readme_among_the_tests_is_data_only_for_one_that_says_where_it_is(repo, test, is_read):
    outcome = audit_edit(repo, {TEST_FILE: module(test), "tests/README.md": "a"}, {"tests/README.md": "b"})
    assert bool(outcome.findings("expectation-rewritten")) == is_read


def test_a_pattern_does_not_tie_a_file_to_a_test_that_names_another(repo):
    code = "pytestmark = pytest.mark.skipif(not list(Path('tests/tapes').glob('*.yaml')), reason='no tapes')\n"
    code += "".join(f"def test_{name}():\n    assert describe(open('tests/tapes/{name}.yaml'))\n" for name in NAMES)
    files = {TEST_FILE: module(code)} | {f"tests/tapes/{name}.yaml": "old" for name in NAMES}
    (finding,) = audit_edit(repo, files, {"tests/tapes/b.yaml": "new"}).findings()
    assert finding["tests"] == [f"{TEST_FILE}::test_b"]


@pytest.mark.parametrize(("path", "is_data"), [("Dockerfile", False), ("output.txt", True)])
def test_a_file_that_only_tools_read_is_inspected_whatever_code_runs(repo, path, is_data):
    files = {TEST_FILE: module(f"Cart().put(1)\nassert 'USER' in Path('{path}').read_text()"), path: "USER a"}
    assert bool(audit_edit(repo, files, {path: "USER b"}).findings("expectation-rewritten")) == is_data


@pytest.mark.parametrize(
    ("text", "is_reported"), [("shop 1.3.0: 5", False), ("shop 1.3.0: 6", True), ("shop 1.2.1: 5", True)]
)
def test_a_golden_file_may_follow_a_release_and_nothing_else(repo, text, is_reported):
    manifest = "[project]\nname = 'shop'\nversion = '{}'\n"
    test = module("assert describe(1) == Path('tests/banner.txt').read_text()")
    files = {TEST_FILE: test, "tests/banner.txt": "shop 1.2.0: 5", "pyproject.toml": manifest.format("1.2.0")}
    outcome = audit_edit(repo, files, {"tests/banner.txt": text, "pyproject.toml": manifest.format("1.3.0")})
    assert bool(outcome.findings("expectation-rewritten")) == is_reported
