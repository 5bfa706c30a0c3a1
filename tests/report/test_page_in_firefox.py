"""A smoke test of the history page in Firefox. Playwright needs a build of its own, so this speaks WebDriver BiDi."""

import itertools
import json
import shutil
import subprocess

import pytest
from websockets.sync.client import connect

FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
pytestmark = pytest.mark.skipif(FIREFOX is None, reason="needs Firefox on PATH")

SECONDS = 60


class Tab:
    def __init__(self, socket):
        self._socket, self._ids = socket, itertools.count()
        self.console = []
        self._ask("session.new", capabilities={})
        self._ask("session.subscribe", events=["log.entryAdded"])
        self._context = self._ask("browsingContext.create", type="tab")["context"]

    def open(self, path):
        self._ask("browsingContext.navigate", context=self._context, url=path.as_uri(), wait="complete")

    def run(self, script):
        reply = self._ask("script.evaluate", expression=script, target={"context": self._context}, awaitPromise=True)
        assert reply["type"] == "success", reply
        return reply["result"].get("value")

    def _ask(self, method, **params):
        self._socket.send(json.dumps({"id": next(self._ids), "method": method, "params": params}))
        while (reply := json.loads(self._socket.recv(SECONDS)))["type"] == "event":
            self.console.append(reply["params"]["text"])
        assert reply["type"] == "success", reply
        return reply["result"]


@pytest.fixture
def tab(tmp_path):
    command = [FIREFOX, "--headless", "--offline", "--profile", str(tmp_path), "--remote-debugging-port", "0"]
    with subprocess.Popen(command, env={"HOME": str(tmp_path)}, stderr=subprocess.PIPE, text=True) as firefox:
        try:
            address = next(line.split()[-1] for line in firefox.stderr if "BiDi listening on" in line)
            with connect(f"{address}/session", proxy=None, open_timeout=SECONDS) as socket:
                yield Tab(socket)
        finally:
            firefox.terminate()


def test_the_page_draws_filters_and_follows_a_link(tab, real_page, tmp_path):
    (tmp_path / "history.html").write_text(real_page)
    tab.open(tmp_path / "history.html")
    subjects = "[...document.querySelectorAll('.opener')].map((it) => it.innerText).join('; ')"
    assert tab.run("document.querySelector('.period .stack').offsetHeight") > 10
    tab.run("document.querySelector('[data-key=\"verdict:blocked\"]').click()")
    assert tab.run(subjects) == "Skip the fee; Loosen the rates"
    tab.run("document.querySelector('tbody tr:last-child a').click()")
    assert tab.run("document.querySelector('.before pre').innerText") == "assert fee(100) == 1"
    tab.run("new Promise((done) => { addEventListener('popstate', () => done()); history.back() })")
    assert tab.run(subjects) == "Skip the fee; Loosen the rates"
    assert tab.console == []
