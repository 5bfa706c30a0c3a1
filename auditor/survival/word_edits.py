"""The words that an edit takes out and puts in. Edits that agree in those have one cause, wherever they are."""

import re
from collections import Counter
from typing import NamedTuple

_WORD = re.compile(r"[^\W\d_]+|\d+(?:\.\d+)*")


class WordEdit(NamedTuple):
    gone: frozenset[str]
    added: frozenset[str]


def word_edit(before: str, after: str) -> WordEdit | None:
    """None if it is so slight that two edits could agree by chance."""
    old, new = Counter(_WORD.findall(before)), Counter(_WORD.findall(after))
    gone, added = frozenset(old - new), frozenset(new - old)
    if any(map(str.isalpha, gone | added)):  # A new field is one cause, whatever number it holds in each place.
        gone, added = frozenset(filter(str.isalpha, gone)), frozenset(filter(str.isalpha, added))
    return WordEdit(gone, added) if any(len(word) > 1 for word in gone | added) else None
