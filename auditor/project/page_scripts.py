"""The JavaScript that is written inside an HTML page or template."""

import re

_PAGES = (".html", ".htm", ".xhtml", ".jinja", ".jinja2", ".j2", ".njk", ".mako", ".tpl")
_SCRIPT = re.compile(r"<script\b(?P<attributes>[^<>]*)>(?P<code>.*?)(?:</script|\Z)", re.IGNORECASE | re.DOTALL)
_TYPE = re.compile(r"""\stype\s*=\s*["']?([^\s"']+)""", re.IGNORECASE)
_RUNS = re.compile(r"module|(java|ecma)script|babel", re.IGNORECASE).search
_TAG = re.compile(r"<\w[^<>]*")
_HANDLER = re.compile(r"""\son[a-z]{3,}\s*=\s*(?P<quote>["'])(?P<code>.*?)(?P=quote)""", re.DOTALL)


def is_page(path: str) -> bool:
    return path.lower().endswith(_PAGES)


def scripts_in(page: str) -> set[str]:
    """Its script elements and event handlers, without their layout or the lines that are only a comment."""
    scripts = [each["code"] for each in _SCRIPT.finditer(page) if all(map(_RUNS, _TYPE.findall(each["attributes"])))]
    handlers = [each["code"] for tag in _TAG.findall(page) for each in _HANDLER.finditer(tag)]
    return set(map(_without_layout, scripts + handlers)) - {""}


def _without_layout(code: str) -> str:
    lines = (line for line in code.splitlines() if not line.lstrip().startswith("//"))
    return " ".join(word for line in lines for word in line.split())
