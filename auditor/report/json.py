"""Any result as JSON."""

import json
import re

import msgspec

from auditor.report.safe import printable

_NOT_UTF8 = re.compile("[\ud800-\udfff]+")
_NOT_ASCII = re.compile("[^\x00-\x7e]+")


def render(value: object) -> str:
    return msgspec.json.format(compact(value), indent=2) + "\n"


def compact(value: object) -> str:
    """Pure ASCII that a strict parser accepts, whatever the terminal and whatever the file names."""
    text = json.dumps(msgspec.to_builtins(value), ensure_ascii=False, separators=(",", ":"))
    text = _NOT_UTF8.sub(lambda found: _escape(printable(found[0])), text)
    text = _NOT_ASCII.sub(lambda found: _escape(found[0]), text)
    # A CI runner obeys these anywhere in its log. The escaped forms decode to the same strings.
    return text.replace("##[", "##\\u005b").replace("##vso[", "##vso\\u005b")


def _escape(text: str) -> str:
    return json.dumps(text)[1:-1]
