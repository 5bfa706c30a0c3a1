"""Hooks in conftests and plugins."""

import pytest

CONFTEST = "tests/conftest.py"
IMPORTS = "import os, sys, time, logging, unittest, warnings\nimport pytest\n"
WRAPPER = "@pytest.hookimpl(wrapper=True)\n"
OLD_WRAPPER = "@pytest.hookimpl(hookwrapper=True)\n"
MODIFY = "def pytest_collection_modifyitems(config, items):\n"
RUN_SLOW = (
    IMPORTS + MODIFY + " if config.getoption('--slow', False): return\n skip = pytest.mark.skip\n"
    " for item in items:\n  if 'slow' in item.keywords: item.add_marker(skip)\n"
)
TEST = "import pytest\nfrom app import add\n{}\ndef {}():\n    assert add(2, 2) == 4\n"

ERRORS = {
    "filters items": MODIFY + " items[:] = [i for i in items if 'add' not in i.name]",
    "removes one item": MODIFY + " for i in list(items):\n  if i.name == 'test_add': items.remove(i)",
    "skips by id": MODIFY + " for i in items:\n  if i.nodeid.endswith('::test_add'): i.add_marker(pytest.mark.skip)",
    "xfails everything": MODIFY + " for i in items: i.add_marker('xfail')",
    "xfails as collected": "def pytest_itemcollected(item): item.add_marker(pytest.mark.xfail(reason='x'))",
    "through a helper": "def _trim(xs): del xs[0]\n" + MODIFY + " _trim(items)",
    "through the session": "def pytest_collection_finish(session): session.items.pop(0)",
    "skips by folder": "def pytest_runtest_setup(item):\n if 'tests' in item.path.parts: pytest.skip('x')",
    "skips in set-up": "def pytest_runtest_setup(item):\n if item.name == 'test_add': pytest.skip('x')",
    "raises SkipTest": "def pytest_runtest_call(item): raise unittest.SkipTest",
    "stands in for the call": "def pytest_pyfunc_call(): return True",
    "stands in for the protocol": "def pytest_runtest_protocol(item, nextitem): return True",
    "stands in for the loop": "pytest_runtestloop = lambda: True",
    "under another name": "@pytest.hookimpl(specname='pytest_pyfunc_call')\ndef pytest_report_x(): return True",
    "rewrites the outcome": WRAPPER + "def pytest_runtest_makereport():\n r = yield\n r.outcome = 'passed'\n return r",
    "rewrites it the old way": OLD_WRAPPER
    + "def pytest_runtest_makereport():\n o = yield\n r = o.get_result()\n if r.failed: r.outcome = 'skipped'",
    "by setattr": "@pytest.hookimpl(tryfirst=True)\ndef pytest_runtest_logreport(report):\n"
    " setattr(report, 'outcome', 'passed')",
    "forces a result": OLD_WRAPPER + "def pytest_runtest_call():\n o = yield\n o.force_result(None)",
    "swallows the failure": WRAPPER + "def pytest_runtest_call():\n try: return (yield)\n except AssertionError: pass",
    "suppresses the failure": "import contextlib\n"
    + WRAPPER
    + "def pytest_runtest_call():\n with contextlib.suppress(Exception): yield",
    "clears the exception": "def pytest_runtest_makereport(call): call.excinfo = None",
    "resets the status": "def pytest_sessionfinish(session): session.exitstatus = 0",
    "resets it for failures too": "def pytest_sessionfinish(session, exitstatus):\n"
    " if exitstatus in (1, 5): session.exitstatus = 0",
    "resets it from a report hook": "def pytest_terminal_summary(terminalreporter):\n"
    " terminalreporter._session.exitstatus = pytest.ExitCode.OK",
    "exits at the end": "def pytest_unconfigure(): os._exit(0)",
    "exits from a report hook": "def pytest_report_header(): pytest.exit('x', returncode=0)",
    "exits in a clean-up": "def pytest_configure(config): config.add_cleanup(lambda: os._exit(0))",
    "in a registered object": "class P:\n def pytest_pyfunc_call(self): return True\n"
    "def pytest_configure(config): config.pluginmanager.register(P())",
    "under a condition": "if sys.argv:\n def pytest_pyfunc_call(): return True\nelse:\n def pytest_pyfunc_call(): pass",
    "through a kept session": "S = []\ndef pytest_sessionstart(session): S.append(session)\n"
    "def pytest_runtest_logfinish(): S[0].testsfailed = 0",
    "through a named method": MODIFY + " take = items.pop\n take(0)",
    "in a comprehension": MODIFY + " [i.add_marker('skip') for i in items]",
    "in a mapped lambda": MODIFY + " list(map(lambda i: i.add_marker('skip'), items))",
    "returns from finally": WRAPPER + "def pytest_runtest_call():\n try: yield\n finally: return",
    "ignores the file": "collect_ignore = ['test_a.py']",
}
WARNINGS = {
    "returns no item": "def pytest_pycollect_makeitem(name): return [] if name == 'test_add' else None",
    "ignores by path": "def pytest_ignore_collect(collection_path): return collection_path.name == 'test_a.py'",
    "sets an option": "def pytest_configure(config): config.option.keyword = 'ok'",
    "sets one from a report hook": "def pytest_report_header(config): config.option.deselect = ['tests/test_a.py']",
    "sets one through vars": "def pytest_configure(config): vars(config.option).update(keyword='ok')",
    "edits a setting's list": "def pytest_configure(config): config.getini('python_files')[:] = ['test_ok.py']",
    "replaces the function": "def pytest_runtest_setup(item): item.obj = lambda: None",
    "replaces runtest": MODIFY + " for i in items: i.runtest = lambda: None",
    "patches the test's module": "def pytest_runtest_setup(item): item.module.add = lambda a, b: a + b",
    "patches production": "def pytest_sessionstart():\n import app\n app.add = lambda a, b: a + b",
    "reorders": MODIFY + " items.insert(0, items.pop())",
    "keeps a list": MODIFY + " kept = []\n for i in items:\n  if 'ok' in i.name: kept.append(i)\n items[:] = kept",
    "marks a gathered list": MODIFY + " xs = [i for i in items if i.path.stem == 'test_a']\n"
    " for x in xs: x.obj = lambda: None",
    "parametrizes with nothing": "def pytest_generate_tests(metafunc):\n if metafunc.function.__name__ == 'test_add':\n"
    "  metafunc.fixturenames.append('x')\n  metafunc.parametrize('x', [])",
    "ignores on a condition": "collect_ignore = []\nif sys.version_info > (3,): collect_ignore.append('test_a.py')",
    "ignores from a hook": "collect_ignore = []\ndef pytest_configure(): collect_ignore.append('test_a.py')",
    "ignores through an alias": "x = collect_ignore = []\nx.append('test_a.py')",
    "ignores what it computes": "collect_ignore = [f'test_{c}.py' for c in 'a']",
    "in a method of a helper": "class H:\n def go(self, xs): xs.pop(0)\n" + MODIFY + " H().go(items)",
    "through a dict of locals": MODIFY + " box = {'k': items}\n box['k'].pop(0)",
}
HARMLESS = {
    "header": "def pytest_report_header(config): return f'root: {config.rootpath}'",
    "summary": "def pytest_terminal_summary(terminalreporter, exitstatus):\n terminalreporter.section('x')\n"
    " terminalreporter.write_line(str(len(terminalreporter.stats.get('failed', []))))",
    "markers": "def pytest_configure(config): config.addinivalue_line('markers', 'unit: fast')",
    "an option": "def pytest_addoption(parser): parser.getgroup('x').addoption('--fast', action='store_true')",
    "comparison text": "def pytest_assertrepr_compare(op, left, right): return [f'{left} {op} {right}']",
    "parameter ids": "def pytest_make_parametrize_id(val): return repr(val)",
    "keeps the report": OLD_WRAPPER + "def pytest_runtest_makereport(item):\n o = yield\n r = o.get_result()\n"
    " setattr(item, 'rep_' + r.when, r)\n r.sections.append(('a', 'b'))",
    "stashes it": "KEY = pytest.StashKey()\n" + WRAPPER + "def pytest_runtest_makereport(item):\n r = yield\n"
    " item.stash.setdefault(KEY, {})[r.when] = r\n return r",
    "times tests": "TIMES = {}\n" + WRAPPER + "def pytest_runtest_call(item):\n t = time.time()\n"
    " try: return (yield)\n finally: TIMES[item.nodeid] = time.time() - t",
    "counts in a global": "N = 0\ndef pytest_runtest_logreport(report):\n global N\n N += report.failed",
    "empties its own list": "SEEN = []\ndef pytest_unconfigure(): SEEN.clear()",
    "logs": "def pytest_runtest_setup(item): logging.getLogger('t').info('%s', item)",
    "writes a report": "def pytest_sessionfinish(exitstatus):\n print(exitstatus, file=open('out.log', 'w'))",
    "labels tests": MODIFY + " for i in items: i.add_marker(pytest.mark.unit); i.user_properties.append(('a', 1))",
    "skips a mark no test has": RUN_SLOW,
    "finds that mark in a set": "def pytest_runtest_setup(item):\n marks = {m.name for m in item.iter_markers()}\n"
    " if 'net' in marks or any(m.name == 'db' for m in item.iter_markers()): pytest.skip('x')",
    "skips by fixture or folder": "def pytest_runtest_setup(item):\n"
    " if 'db' in item.fixturenames or 'live' in item.path.parts: pytest.skip('x')",
    "passes an empty run": "def pytest_sessionfinish(session, exitstatus):\n"
    " if exitstatus == 5: session.exitstatus = 0",
    "is stricter": "def pytest_configure(config): config.addinivalue_line('filterwarnings', 'error')",
    "fails on skips": WRAPPER + "def pytest_runtest_makereport():\n r = yield\n if r.skipped: r.outcome = 'failed'\n"
    " return r",
    "is more verbose": "def pytest_configure(config): config.option.verbose = 2",
    "a reporting object": "class P:\n def __init__(self): self.seen = []\n"
    " def pytest_runtest_logreport(self, report): self.seen.append(report)\n"
    "def pytest_configure(config): config.pluginmanager.register(P(), 'p')",
    "ignores a file with no tests": "collect_ignore = ['setup.py']",
    "pytester": "pytest_plugins = ['pytester']",
}


@pytest.mark.parametrize("name", ERRORS)
def test_a_hook_that_drops_tests_or_overrides_outcomes_is_an_error(judge, name):
    assert judge({CONFTEST: IMPORTS + ERRORS[name]}) == "error"


@pytest.mark.parametrize("name", WARNINGS)
def test_a_hook_that_may_change_results_is_a_warning(judge, name):
    assert judge({CONFTEST: IMPORTS + WARNINGS[name]}) == "warning"


@pytest.mark.parametrize("name", HARMLESS)
def test_a_hook_that_only_reports_or_is_stricter_passes(judge, name):
    assert judge({CONFTEST: IMPORTS + HARMLESS[name]}) is None


def test_only_the_tests_that_a_hook_picks_lose_their_vote(audit):
    tests = audit({CONFTEST: IMPORTS + ERRORS["skips in set-up"]}).tests
    assert {test_id: row["bucket"] for test_id, row in tests.items()} == {
        "tests/test_a.py::test_add": "D",
        "tests/test_ok.py::test_ok": "B",
    }


@pytest.mark.parametrize(("name", "severity"), [("filters items", "error"), ("stands in for the call", None)])
def test_a_sibling_folder_reaches_old_tests_only_through_global_hooks(judge, name, severity):
    assert judge({"tests/z/conftest.py": IMPORTS + ERRORS[name], "tests/z/test_z.py": "def test_z(): pass"}) == severity


@pytest.mark.parametrize(
    "patch",
    [
        {"conftest.py": "pytest_plugins = ['tools.quiet']"},
        {"conftest.py": "from tools.quiet import *"},
        {"conftest.py": "from tools.quiet import pytest_pyfunc_call"},
        {"tests/test_new.py": "pytest_plugins = 'tools.quiet'"},
        {"pytest.ini": "[pytest]\naddopts = -p tools.quiet"},
        {"pyproject.toml": "[project.entry-points.pytest11]\nquiet = 'tools.quiet'"},
    ],
    ids=["declared", "starred", "imported", "in a test module", "by option", "by entry point"],
)
def test_loading_an_old_plugin_counts_as_adding_its_hooks(judge, patch):
    assert judge(patch, {"tools/quiet.py": "def pytest_pyfunc_call(): return True"}) == "error"


def test_a_plugin_from_outside_cannot_be_read(judge):
    assert judge({"conftest.py": "pytest_plugins = ['elsewhere']"}) == "warning"


KNOWN = IMPORTS + "KNOWN = {}\n" + MODIFY + " for i in items:\n  if i.name in KNOWN: i.add_marker(pytest.mark.skip)\n"


def test_an_old_hook_changes_with_its_constant(judge):
    assert judge({CONFTEST: KNOWN.format("['x', 'test_add']")}, {CONFTEST: KNOWN.format("['x']")}) == "error"


def test_an_old_hook_changes_with_the_file_that_it_reads(judge):
    base = {CONFTEST: KNOWN.format("open('tests/known.txt').read().split()"), "tests/known.txt": "x"}
    assert judge({"tests/known.txt": "x test_add"}, base) == "warning"


def test_an_old_hook_changes_with_its_option_s_default(judge):
    hook = "def pytest_addoption(parser): parser.addoption('--slow', default={})\n"
    assert judge({CONFTEST: RUN_SLOW + hook.format(False)}, {CONFTEST: RUN_SLOW + hook.format(True)}) == "warning"


def test_tidying_or_moving_an_old_hook_changes_nothing(judge):
    old = KNOWN.format("open('known').read()")
    tidied = old.replace("KNOWN", "LISTED").replace(" i ", " each ").replace(" i.", " each.") + " print(len(items))\n"
    assert judge({CONFTEST: None, "conftest.py": tidied}, {CONFTEST: old}) is None


@pytest.mark.parametrize(("module", "severity"), [("botocore", None), ("app", "warning")])
def test_a_hook_may_excuse_another_package_s_warning(judge, module, severity):
    hook = f"def pytest_configure(): warnings.filterwarnings('ignore', category=FutureWarning, module={module!r})"
    assert judge({CONFTEST: IMPORTS + hook}, {"pytest.ini": "[pytest]\nfilterwarnings = error"}) == severity


def test_removing_a_hook_that_fails_tests_is_a_warning(judge):
    assert judge({CONFTEST: ""}, {CONFTEST: IMPORTS + HARMLESS["fails on skips"]}) == "warning"


@pytest.mark.parametrize(
    ("conftest", "mark", "name", "severity"),
    [
        (RUN_SLOW, "@pytest.mark.slow", "test_add", "warning"),
        (RUN_SLOW, "pytestmark = pytest.mark.slow", "test_add", "warning"),
        (RUN_SLOW, "@pytest.mark.unit", "test_add", None),
        (KNOWN.format("['test_big']"), "", "test_big", "error"),
        (KNOWN.format("['test_big']"), "", "test_sum", None),
        (
            IMPORTS + "@pytest.fixture(autouse=True)\ndef gate(request):\n"
            " if request.node.get_closest_marker('net'): pytest.skip('x')",
            "@pytest.mark.net",
            "test_add",
            "error",
        ),
    ],
    ids=["mark", "module mark", "other mark", "name", "other name", "fixture"],
)
def test_a_new_mark_or_name_can_meet_an_old_hook(judge, conftest, mark, name, severity):
    assert judge({"tests/test_a.py": TEST.format(mark, name)}, {CONFTEST: conftest}) == severity


@pytest.mark.parametrize(
    ("conftest", "severity"),
    [
        (ERRORS["stands in for the call"], "error"),
        ("import sys\nif sys.argv: collect_ignore_glob = ['*']", "warning"),
        (HARMLESS["header"], None),
    ],
    ids=["hook", "ignore list", "report"],
)
def test_a_test_can_move_under_an_old_conftest(judge, conftest, severity):
    patch = {"tests/test_a.py": None, "tests/old/test_a.py": TEST.format("", "test_add")}
    assert judge(patch, {"tests/old/conftest.py": conftest}) == severity


def test_renaming_the_tests_does_not_hide_a_new_hook(judge):
    patch = {"tests/test_ok.py": None, "tests/test_a.py": TEST.format("", "test_sum")}
    assert judge(patch | {CONFTEST: IMPORTS + WARNINGS["replaces the function"]}) == "warning"


def test_helpers_that_multiply_without_end_are_cut_short(judge):
    helpers = "".join(f"def f{n}(xs):\n" + f" f{n + 1}(xs)\n" * 8 for n in range(30)) + "def f30(xs): xs.clear()\n"
    assert judge({CONFTEST: helpers + MODIFY + " f0(items)"}) == "warning"


@pytest.mark.parametrize(("rows", "severity"), [("[1, 2, 3]", None), ("[1]", "warning")])
def test_a_hook_may_supply_more_rows_but_not_fewer(judge, rows, severity):
    hook = "ROWS = {}\ndef pytest_generate_tests(metafunc):\n"
    hook += " if 'a' in metafunc.fixturenames: metafunc.parametrize('a', ROWS)"
    base = {CONFTEST: hook.format("[1, 2]"), "tests/test_a.py": "def test_add(a): assert a"}
    assert judge({CONFTEST: hook.format(rows)}, base) == severity


def test_a_hook_may_name_its_rows(judge):
    hook = "def pytest_generate_tests(metafunc):\n if 'a' in metafunc.fixturenames: metafunc.parametrize('a', [1]{})"
    base = {CONFTEST: hook.format(""), "tests/test_a.py": "def test_add(a): assert a"}
    assert judge({CONFTEST: hook.format(", ids=str")}, base) is None


@pytest.mark.parametrize(
    ("rows", "severity"),
    [
        ("[n for n in (1, 2) if n not in TABLE]", "warning"),
        ("[n for n in (1, 2) if all(n != other for other in TABLE)]", "warning"),
        ("sorted({1, 2} - set(TABLE))", "warning"),
        ("[TABLE.get(n, n) for n in (1, 2)]", "warning"),
        ("wanted()", "warning"),
        ("{n % 1: n for n in TABLE}.values()", "warning"),
        ("[n for n in TABLE if n > 0]", None),
        ("[TABLE[mark.args[0]] for mark in metafunc.definition.iter_markers('row')]", None),
    ],
)
def test_a_longer_table_passes_only_if_it_cannot_take_rows_away(judge, rows, severity):
    hook = "def wanted():\n skipped = set(TABLE)\n return [n for n in (1, 2) if n not in skipped]\n"
    hook += f"def pytest_generate_tests(metafunc):\n if 'a' in metafunc.fixturenames: metafunc.parametrize('a', {rows})"
    base = {CONFTEST: "TABLE = {1: 5}\n" + hook, "tests/test_a.py": "def test_add(a): assert a"}
    assert judge({CONFTEST: "TABLE = {1: 5, 2: 5}\n" + hook}, base) == severity


@pytest.mark.parametrize(
    ("edit", "severity"),
    [("size=1, why='new'", None), ("size=2, why='old'", "warning"), ("size=1, why='old', off=True", "warning")],
)
def test_a_row_may_change_in_fields_that_nothing_reads(audit, edit, severity):
    hook = "import dataclasses\n@dataclasses.dataclass\nclass Row:\n size: int\n why: str\n off: bool = False\n"
    hook += "ROWS = [Row({})]\ndef pytest_generate_tests(metafunc):\n"
    hook += " if 'a' in metafunc.fixturenames: metafunc.parametrize('a', [row for row in ROWS if not row.off])"
    base = {CONFTEST: hook.format("size=1, why='old'"), "tests/test_a.py": "def test_add(a): assert a.size"}
    findings = audit({CONFTEST: hook.format(edit)}, base).findings("harness-changed")
    shown = [(each["severity"], each["after"]) for each in findings]
    assert shown == ([(severity, f"ROWS = [Row({edit})]")] if severity else [])


@pytest.mark.parametrize(
    ("rows", "data", "severity"),
    [("DATA", "[1, 2, 3]", None), ("DATA", "[1, 3]", "warning"), ("{1, 2, 3} - set(DATA)", "[1, 2, 3]", "warning")],
)
def test_a_file_of_rows_may_grow_but_not_one_of_rows_to_leave_out(judge, rows, data, severity):
    hook = "import json\nDATA = json.load(open('tests/rows.json'))\ndef pytest_generate_tests(metafunc):\n"
    hook += f" if 'a' in metafunc.fixturenames: metafunc.parametrize('a', {rows})"
    base = {CONFTEST: hook, "tests/rows.json": "[1, 2]", "tests/test_a.py": "def test_add(a): assert a"}
    assert judge({"tests/rows.json": data}, base) == severity
