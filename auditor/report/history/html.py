"""A history as one HTML page that needs nothing else."""

import base64
import hashlib
from importlib import resources

from jinja2 import Environment, PackageLoader

from auditor import __version__
from auditor.history.result import History
from auditor.report import json
from auditor.report.history import summary
from auditor.report.history.page_data import page_data
from auditor.report.safe import printable

SCRIPTS = ("dom.js", "periods.js", "charts.js", "details.js", "lists.js", "table.js", "main.js")


def render(history: History) -> str:
    style, script = _asset("page.css"), "\n".join(map(_asset, SCRIPTS))
    environment = Environment(loader=PackageLoader(__package__, "page"), autoescape=True, keep_trailing_newline=True)
    page = environment.get_template("page.html").render(
        repository=printable(history.repository),
        headline=summary.headline(history),
        scope=printable(summary.scope(history)),
        answer=history.trends.direction.answer,
        direction=summary.direction(history),
        left_out=summary.left_out(history),
        own_word=summary.own_word(history),
        tests=summary.tests_today(history),
        still_open=summary.still_open(history),
        version=__version__,
        # Even if markup slipped through, the browser would run and load nothing but our own two blocks.
        policy=f"default-src 'none'; style-src '{_digest(style)}'; script-src '{_digest(script)}'",
        style=style,
        script=script,
        data=json.compact(page_data(history)).replace("<", "\\u003c"),
    )
    return page.encode("ascii", "xmlcharrefreplace").decode()


def _asset(name: str) -> str:
    return (resources.files(__package__) / "page" / name).read_text(encoding="ascii")


def _digest(text: str) -> str:
    return f"sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}"
