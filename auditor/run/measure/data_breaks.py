"""The ways to break a changed data file. A number or word is altered in place, so that the file still parses."""

import re
from collections.abc import Iterator

from auditor.run.process.events import Switch, Switchboard

SHARP, CRUDE = 0, 2
MAX_LINES = 3
MAX_TEXT = 200
_TOKEN = re.compile(rb"\d+|[A-Za-z_]\w*")
_COMMENT = re.compile(rb"\s*(#|--|//|;|<!--|\{#|/\*)").match
_OPPOSITES = {b"true": b"false", b"false": b"true", b"True": b"False", b"False": b"True", b"yes": b"no", b"no": b"yes"}


def data_switchboard(point: str, text: bytes, old_text: bytes | None) -> Switchboard:
    """The agent takes the break to be made once the file is opened."""

    def switch(data: bytes, line: int, original: str, broken: str, tier: int, undoes_edit: bool = False) -> Switch:
        return Switch(
            point=f"{point}.data",
            tier=tier,
            line=line,
            original=original,
            broken=broken,
            undoes_edit=undoes_edit,
            data=data,
        )

    lines = text.splitlines(keepends=True)
    switches = []
    for place, broken in _broken_lines(lines, old_text or b""):
        data = b"".join([*lines[:place], broken, *lines[place + 1 :]])
        switches.append(switch(data, place + 1, _shown(lines[place]), _shown(broken), SHARP))
        if len(switches) == MAX_LINES:
            break
    only_removes = old_text is not None and _is_text(text) and set(lines) < set(old_text.splitlines(keepends=True))
    if text and not only_removes:
        switches.append(switch(b"", 0, "the file's contents", "", CRUDE))
    if old_text is not None:
        switches.append(switch(old_text, 0, "the file", "its old version", SHARP, undoes_edit=True))
    return Switchboard(point=point, switches=switches)


def _broken_lines(lines: list[bytes], old_text: bytes) -> Iterator[tuple[int, bytes]]:
    """In each new line the last token that is new too, since values follow their keys."""
    if not _is_text(b"".join(lines)):
        return
    old_lines = set(old_text.splitlines(keepends=True))
    replaced = set(_TOKEN.findall(b" ".join(old_lines.difference(lines))))
    for place, line in enumerate(lines):
        tokens = [] if line in old_lines or _COMMENT(line) else list(_TOKEN.finditer(line))
        new_tokens = [token for token in tokens if token.group() not in replaced] or tokens
        for token in new_tokens[-1:]:
            yield place, line[: token.start()] + _wrong(token.group()) + line[token.end() :]


def _wrong(token: bytes) -> bytes:
    if not token.isdigit():
        return _OPPOSITES.get(token, token + b"X")
    last = int(token[-1:])
    return token[:-1] + b"%d" % (last - 1 if last == 9 else last + 1)


def _is_text(content: bytes) -> bool:
    return b"\0" not in content


def _shown(line: bytes) -> str:
    return line.strip()[:MAX_TEXT].decode(errors="replace")
