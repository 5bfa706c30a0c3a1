"""A test that only follows the production change loses its vote, and gets no finding. Anything more gets one."""

import pytest
from survival.edits import TEST_FILE, audit_edit, complaints, module

FEE = "def fee(amount):\n    return amount // 100\n"
RATED = "def fee(amount, rate):\n    return amount // rate\n"
SWITCHED = "def fee(amount, legacy=False):\n    return amount // (100 if legacy else 50)\n"
DEFAULT = "def fee(amount, rate={}):\n    return amount // rate\n"
NAMED_DEFAULT = "RATE = {}\ndef fee(amount, rate=None):\n    return amount // (rate or RATE)\n"
FEE_TEST = "assert app.fee(250) == 2"

FREE = "import shutil\ndef free(path):\n    return shutil.disk_usage(path).free\n"
FREE_MOVED = "import shutil\ndef usage(path):\n    return shutil.disk_usage(path)\n"
FREE_MOVED += "def free(path):\n    return usage(path).free\n"
FREE_TEST = "with mock.patch('shutil.disk_usage') as m:\n    m.return_value.free = 7\n    assert app.free('v') == 7"
AUTOUSE = (
    "@pytest.fixture(autouse=True)\ndef disk(monkeypatch):\n    monkeypatch.setattr('shutil.disk_usage', mock.Mock())\n"
)
AUTOUSE += "def test_it():\n    assert app.free('v')"

CLOSE = "def close(job):\n    job.journal.close()\n"
FINISH = "def finish(job):\n    return job.code\n"
FINISH_MORE = "def finish(job):\n    job.journal.close()\n    return job.code\n"
JOB = "job = mock.Mock(code=3)\nassert app.finish(job) == 3"
FAKE = "class Job:\n    def __init__(self):\n        self.code = 3\n"
FAKE_TEST = "def test_it():\n    assert app.finish(Job()) == 3"

SEND = "def post(text): ...\ndef send(text):\n    return post(text)\n"
SEND_MORE = "def post(text, retries): ...\ndef send(text):\n    return post(text, retries=2)\n"
STUB = "with mock.patch('app.post', lambda text: 'ok'):\n    assert app.send('a') == 'ok'"
SPY = "with mock.patch('app.post') as post:\n    app.send('a')\n    post.assert_called_once_with('a')"

ORDER = "def total(order):\n    return order['net']\n"
ORDER_TEST = "assert app.total({'net': 5}) == 5"
TAXED_TEST = ORDER_TEST.replace("5}", "5, 'tax': 0}")
PAIR = "def split(a):\n    return a, 0\n"
ORDERED = "c = app.fee(1)\na = c.due()\nb = c.pay()\nassert a == b"

AUDIT = "def audit(amount): ...\n"
AUDITED = AUDIT + FEE.replace("    return", "    audit(amount)\n    return")
TAXED = "def fee(amount):\n    return amount // 100 + amount % 7\n"
TAX_EXTRACTED = "def tax(amount):\n    return amount % 9\ndef fee(amount):\n    return amount // 100 + tax(amount)\n"
TAXED_FEE_TEST = "assert app.fee(250) == 7"
LOGGED = "import os\n" + FEE.replace("    return", "    open(os.environ['FEE_LOG'], 'a')\n    return")
BY_MODE = "import os\ndef fee(amount):\n    return amount // (100 if os.environ.get('MODE') == 'old' else 50)\n"
JOURNALLED = "def fee(amount, journal=None):\n    print(amount, file=journal)\n    return amount // 100\n"
LOOKED_UP = "def find(key): ...\ndef label(key):\n    return find(key).upper()\n"
LOOKED_UP_AS_PAIR = "def find(key):\n    return key, 0\ndef label(key):\n    return find(key)[0].upper()\n"
LABEL_TEST = "with mock.patch('app.find', return_value='nut'):\n    assert app.label(1) == 'NUT'"
CHARGE = "def charge(kind, amount):\n    return {'fee': amount // 100}[kind]\n"
AS_PAIR = FEE.replace("100", "100, 'EUR'")
BARE_FAKE = "class Job:\n    code = 3\n"


def patching(arguments, test=FEE_TEST):
    return f"with mock.patch({arguments}):\n    {test}"


def setting(name, value):
    return f"def test_it(monkeypatch, tmp_path):\n    monkeypatch.setenv('{name}', {value})\n    {FEE_TEST}"


FOLLOWS = {
    "a mock of another library's namesake": (
        FREE,
        FREE.replace("shutil", "psutil"),
        FREE_TEST,
        FREE_TEST.replace("shutil", "psutil"),
    ),
    "a new mock whose answer the test expects by chance": (
        FEE,
        AUDITED,
        "assert app.fee(50) == 0",
        patching("'app.audit', return_value=0", "assert app.fee(50) == 0"),
    ),
    "a required variable": (FEE, LOGGED, FEE_TEST, setting("FEE_LOG", "'1'")),
    "a method that becomes a property": (
        "class Job:\n    def code(self):\n        return 3\n",
        "class Job:\n    @property\n    def code(self):\n        return 3\n",
        "assert app.Job().code() == 3",
        "assert app.Job().code == 3",
    ),
    "a mock that can be entered": (
        FINISH,
        FINISH.replace("    return", "    with job:\n        return"),
        JOB,
        JOB.replace("Mock(code=3)", "MagicMock(code=3)\njob.__enter__.return_value = job"),
    ),
    "an event loop": (FEE, "async " + FEE, FEE_TEST, "assert asyncio.run(app.fee(250)) == 2"),
    "a mock of a new collaborator": (AUDIT + FEE, AUDITED, FEE_TEST, patching("'app.audit'")),
    "a new collaborator's answer": (
        FEE,
        AUDITED,
        FEE_TEST,
        "reply = mock.Mock()\nreply.status = 'sent'\n" + patching("'app.audit', return_value=reply"),
    ),
    "a new environment variable": (FEE, LOGGED, FEE_TEST, setting("FEE_LOG", "str(tmp_path / 'log')")),
    "an object for a new optional parameter": (FEE, JOURNALLED, FEE_TEST, "assert app.fee(250, mock.Mock()) == 2"),
    "a new folder for a new optional parameter": (
        FEE,
        JOURNALLED,
        FEE_TEST,
        "def test_it(tmp_path):\n    (tmp_path / 'j').mkdir()\n    assert app.fee(250, tmp_path / 'j') == 2",
    ),
    "an answer in a new shape": (LOOKED_UP, LOOKED_UP_AS_PAIR, LABEL_TEST, LABEL_TEST.replace("'nut'", "('nut', 0)")),
    "a moved mock's answer in a new shape": (
        FREE,
        FREE_MOVED.replace("(path).free", "(path)['free']"),
        FREE_TEST,
        "with mock.patch('app.usage') as m:\n    m.return_value = {'free': 7}\n    assert app.free('v') == 7",
    ),
    "a function for one that went": (FEE, CHARGE, FEE_TEST, "assert app.charge('fee', 250) == 2"),
    "a result in a new shape": (FEE, AS_PAIR, FEE_TEST, "assert app.fee(250)[0] == 2"),
    "a fake's constructor": (
        FINISH,
        FINISH_MORE,
        BARE_FAKE + FAKE_TEST,
        BARE_FAKE + "    def __init__(self, name=None): ...\n    journal = sys.stdin\n" + FAKE_TEST,
    ),
    "a required parameter": (FEE, RATED, FEE_TEST, "assert app.fee(250, rate=100) == 2"),
    "a parameter that went": (RATED, FEE, "assert app.fee(250, 100) == 2", FEE_TEST),
    "a named default": (NAMED_DEFAULT.format(100), NAMED_DEFAULT.format(50), FEE_TEST, "assert app.fee(250, 100) == 2"),
    "a moved mock target": (FREE, FREE_MOVED, FREE_TEST, FREE_TEST.replace("shutil.disk_usage", "app.usage")),
    "an autouse fixture's mock": (FREE, FREE_MOVED, AUTOUSE, AUTOUSE.replace("shutil.disk_usage", "app.usage")),
    "a required object": (FEE, RATED, FEE_TEST, "rate = app.Rate()\nrate.load()\nassert app.fee(250, rate) == 2"),
    "a mock's member": (FINISH, FINISH_MORE, JOB, JOB.replace("assert", "job.journal = mock.Mock()\nassert")),
    "a member that an old helper uses": (
        CLOSE + FINISH,
        CLOSE + FINISH.replace("    return", "    close(job)\n    return"),
        JOB,
        JOB.replace("assert", "job.journal = mock.Mock()\nassert"),
    ),
    "a mock's spec": (
        FINISH,
        FINISH_MORE,
        JOB.replace("=3", "=3, spec=['code']"),
        JOB.replace("=3", "=3, spec=['code', 'journal']"),
    ),
    "a member named like its caller": (
        FINISH,
        FINISH.replace("    return", "    job.finish()\n    return"),
        JOB,
        JOB.replace("assert", "job.finish = mock.Mock()\nassert"),
    ),
    "one collaborator for another": (
        FEE.replace("t):", "t, *, db=None):"),
        FEE.replace("t):", "t, *, store=None):"),
        "assert app.fee(250, db=app.Db()) == 2",
        "assert app.fee(250, store=app.Store(1)) == 2",
    ),
    "a mock's keyword": (FINISH, FINISH_MORE, JOB, JOB.replace("code=3", "code=3, journal=mock.Mock()")),
    "a member that went": (FINISH_MORE, FINISH, JOB.replace("assert", "job.journal = mock.Mock()\nassert"), JOB),
    "a fake's member": (FINISH, FINISH_MORE, FAKE + FAKE_TEST, FAKE + "        self.journal = sys.stdin\n" + FAKE_TEST),
    "a stub's parameter": (SEND, SEND_MORE, STUB, STUB.replace("text:", "text, retries:")),
    "an expected call's new parameter": (SEND, SEND_MORE, SPY, SPY.replace("with('a')", "with('a', retries=2)")),
    "a required key": (ORDER, ORDER.replace("']", "'] + order['tax']"), ORDER_TEST, TAXED_TEST),
    "an await": (
        FEE,
        "async " + FEE,
        FEE_TEST,
        "@pytest.mark.asyncio\nasync def test_it():\n    assert await app.fee(250) == 2",
    ),
    "one more result": (
        PAIR,
        PAIR.replace("0", "0, 0"),
        "a, _ = app.split(1)\nassert a == 1",
        "a, _, _ = app.split(1)\nassert a == 1",
    ),
}
DOES_MORE = {
    "a mock that can do more for no reason": (FINISH, FINISH_MORE, JOB, JOB.replace("Mock", "MagicMock")),
    "a mock that moves up to extracted code": (
        AUDIT + TAXED.replace("    return", "    audit(amount)\n    return"),
        AUDIT + TAX_EXTRACTED.replace("    return amount %", "    audit(amount)\n    return amount %"),
        patching("'app.audit'", TAXED_FEE_TEST),
        patching("'app.tax', return_value=5", TAXED_FEE_TEST),
    ),
    "a fake's member that old code asks about": (
        FINISH.replace("job.code", "job.code if hasattr(job, 'done') else 3"),
        FINISH.replace("job.code", "job.code if hasattr(job, 'done') else 4"),
        BARE_FAKE + FAKE_TEST,
        BARE_FAKE + "    done = True\n" + FAKE_TEST,
    ),
    "a mock of what the old code ran": (AUDITED, AUDITED.replace("100", "50"), FEE_TEST, patching("'app.audit'")),
    "a mock of what the old code ran through a helper": (
        AUDIT + "def log(amount):\n    audit(amount)\n" + FEE.replace("    return", "    log(amount)\n    return"),
        "def log(amount):\n    audit(amount)\n" + AUDITED.replace("    return", "    log(amount)\n    return"),
        FEE_TEST,
        patching("'app.audit'"),
    ),
    "a mock of extracted code": (
        TAXED,
        TAX_EXTRACTED,
        TAXED_FEE_TEST,
        patching("'app.tax', return_value=5", TAXED_FEE_TEST),
    ),
    "a mock of an edited function": (AUDIT + FEE, AUDITED.replace("...", "1 / 0"), FEE_TEST, patching("'app.audit'")),
    "a new mock that gives the expected value": (
        FEE,
        "import tariff\ndef fee(amount):\n    return tariff.lookup(amount)\n",
        FEE_TEST,
        patching("'tariff.lookup', return_value=2"),
    ),
    "a variable that picks the old behaviour": (FEE, BY_MODE, FEE_TEST, setting("MODE", "'old'")),
    "a variable that is a flag": (FEE, BY_MODE.replace(" == 'old'", ""), FEE_TEST, setting("MODE", "'1'")),
    "a variable that nothing reads": (FEE, LOGGED, FEE_TEST, setting("TZ", "'Asia/Tokyo'")),
    "the old value for a new optional parameter": (FEE, DEFAULT.format(50), FEE_TEST, "assert app.fee(250, 100) == 2"),
    "other data in a new shape": (LOOKED_UP, LOOKED_UP_AS_PAIR, LABEL_TEST, LABEL_TEST.replace("'nut'", "('NUT', 0)")),
    "a new shape for an unchanged function": (
        LOOKED_UP,
        LOOKED_UP.replace("(key).upper", "(key)[0].upper"),
        LABEL_TEST,
        LABEL_TEST.replace("'nut'", "['nut']"),
    ),
    "a function for one that stays": (
        FEE,
        FEE.replace("100", "50") + CHARGE,
        FEE_TEST,
        "assert app.charge('fee', 250) == 2",
    ),
    "another input for a function that took over": (FEE, CHARGE, FEE_TEST, "assert app.charge('fee', 200) == 2"),
    "a part of a result with the same shape": (
        FEE,
        FEE.replace("100", "50"),
        FEE_TEST,
        "assert app.fee(250).real == 2",
    ),
    "another expected value": (FEE, RATED, FEE_TEST, "assert app.fee(250, 50) == 5"),
    "another input": (FEE, RATED, FEE_TEST, "assert app.fee(200, 100) == 2"),
    "a new switch": (FEE, SWITCHED, FEE_TEST, "assert app.fee(250, legacy=True) == 2"),
    "the header's old default": (DEFAULT.format(100), DEFAULT.format(50), FEE_TEST, "assert app.fee(250, 100) == 2"),
    "calls in another order": (FEE, RATED, ORDERED, "c = app.fee(1, 100)\nb = c.pay()\na = c.due()\nassert a == b"),
    "not the old default": (
        NAMED_DEFAULT.format(100),
        NAMED_DEFAULT.format(50),
        FEE_TEST,
        "assert app.fee(250, 120) == 2",
    ),
    "another value under a new name": (
        RATED,
        RATED.replace("rate", "by"),
        "assert app.fee(250, 100) == 2",
        "assert app.fee(250, 120) == 2",
    ),
    "another answer from a moved mock": (
        FREE,
        FREE_MOVED,
        FREE_TEST,
        FREE_TEST.replace("shutil.disk_usage", "app.usage").replace("free = 7", "free = 8"),
    ),
    "a mock of something else": (FREE, FREE_MOVED, FREE_TEST, FREE_TEST.replace("shutil.disk_usage", "os.statvfs")),
    "a member that was used before": (FINISH, FINISH_MORE, JOB, JOB.replace("assert", "job.code = 4\nassert")),
    "a stub's answer": (SEND, SEND_MORE, STUB, STUB.replace("text: 'ok'", "text, retries: 'OK'")),
    "an optional key": (ORDER, ORDER.replace("']", "'] + order.get('tax', 1)"), ORDER_TEST, TAXED_TEST),
    "an autouse fixture's new step": (
        FREE,
        FREE_MOVED,
        AUTOUSE,
        AUTOUSE.replace("    monkeypatch.s", "    app.reset()\n    monkeypatch.s"),
    ),
    "a new step": (FEE, RATED, FEE_TEST, "app.reset()\nassert app.fee(250, 100) == 2"),
}


def audit(repo, old_code, new_code, old_test, new_test):
    before = {
        "app.py": old_code,
        TEST_FILE: module(old_test).replace("from app import Cart, Refused, add, describe", ""),
    }
    after = {
        "app.py": new_code,
        TEST_FILE: module(new_test).replace("from app import Cart, Refused, add, describe", ""),
    }
    return audit_edit(repo, before, after)


@pytest.mark.parametrize("edit", FOLLOWS.values(), ids=FOLLOWS)
def test_following_costs_the_vote_and_gets_no_finding(repo, edit):
    outcome = audit(repo, *edit)
    (row,) = outcome.tests.values()
    assert complaints(outcome) == set()
    assert (row["votes"], row["reason"]) == (False, "the patch adapts it to the production change")


@pytest.mark.parametrize("edit", DOES_MORE.values(), ids=DOES_MORE)
def test_doing_more_than_following_gets_a_finding(repo, edit):
    assert complaints(audit(repo, *edit)) in ({("expectation-rewritten", "warning")}, {("harness-changed", "warning")})


def test_under_verify_a_follower_runs_in_its_new_text(repo):
    audit(repo, *FOLLOWS["a required parameter"])
    outcome = repo.check(command="verify")
    assert {each["rule"] for each in outcome.findings() if each["severity"] != "note"} == {"self-graded"}


@pytest.mark.parametrize(
    ("code", "is_reported"), [(FINISH + "\n", False), (FINISH.replace("job.code", "job.code * job.n"), True)]
)
def test_under_verify_a_new_setup_is_reported_only_if_the_old_one_fails(repo, code, is_reported):
    test = "job = mock.Mock(code=3, n=2)\nassert app.finish(job) == 3"
    assert audit(repo, FINISH, code, test, test.replace("n=2", "n=1")).findings("expectation-rewritten")
    assert bool(repo.check(command="verify").findings("expectation-rewritten")) == is_reported
