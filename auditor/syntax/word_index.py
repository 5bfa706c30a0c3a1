"""Which files spell a word, going by their text alone. It decides which files are worth parsing."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Set
from functools import partial

from auditor.git.database import ObjectDatabase

MAX_FILE_BYTES = 4 << 20
_WORD = re.compile(r"[A-Za-z0-9_]+")
_TO_SPACES = bytes(byte if _WORD.match(chr(byte)) else ord(" ") for byte in range(256))
_SEARCHES_PER_SPLIT = 30  # Splitting a text into its words costs about as much as searching it this often.
_Question = str | re.Pattern[bytes]


class WordIndex:
    def __init__(self, repo: ObjectDatabase) -> None:
        self._repo = repo
        self._texts: dict[str, bytes] = {}  # by blob
        self._answers: dict[_Question, tuple[set[str], set[str]]] = {}  # the blobs searched, and those found
        self._searches: Counter[str] = Counter()  # how often each blob was searched for a word
        self._split: set[str] = set()  # the blobs that were searched so often that all their words are listed
        self._holders: defaultdict[str, list[str]] = defaultdict(list)  # those that hold each word

    def spelling(self, name: str, blobs: Set[str]) -> Set[str]:
        """The blobs that hold each word of a name such as `fee`, `shop.book` or `rates.json`, as a whole word."""
        for word in sorted(_WORD.findall(name), key=len, reverse=True):
            unsplit = blobs - self._split
            found = self._recall(word, unsplit, partial(self._search, word)) if unsplit else set()
            blobs = found.union(filter(blobs.__contains__, self._holders.get(word, ())))
        return blobs

    def matching(self, pattern: re.Pattern[bytes], blobs: Set[str]) -> Set[str]:
        def search(unsearched: Set[str]) -> Iterable[str]:
            return (blob for blob in unsearched if pattern.search(self._texts[blob]))

        return self._recall(pattern, blobs, search) if blobs else set()

    def text(self, blob: str) -> bytes:
        """Empty if the blob is too large to parse, or missing from this clone."""
        self.read([blob])
        return self._texts[blob]

    def read(self, blobs: Iterable[str]) -> None:
        """Reading many at once is quicker than asking for each."""
        if unread := [blob for blob in blobs if blob not in self._texts]:
            self._texts |= dict.fromkeys(unread, b"") | self._repo.read_many(unread, MAX_FILE_BYTES)

    def keep_only(self, blobs: Set[str]) -> None:
        self._texts = {blob: text for blob, text in self._texts.items() if blob in blobs}
        self._answers, self._searches = {}, Counter()
        if len(self._split) > 2 * len(self._texts):  # Most of what it lists is gone.
            self._split, self._holders = set(), defaultdict(list)

    def _recall(self, question: _Question, blobs: Set[str], search: Callable[[Set[str]], Iterable[str]]) -> set[str]:
        searched, found = self._answers.setdefault(question, (set(), set()))
        if unsearched := blobs - searched:
            self.read(unsearched)
            found.update(search(unsearched))
            searched.update(unsearched)
        return found.intersection(blobs)

    def _search(self, word: str, blobs: Set[str]) -> list[str]:
        self._searches.update(blobs)
        for blob in [blob for blob in blobs if self._searches[blob] >= _SEARCHES_PER_SPLIT]:
            self._split.add(blob)
            for each in set(self._texts[blob].translate(_TO_SPACES).decode().split()):
                self._holders[each].append(blob)
        encoded = word.encode()
        return [blob for blob in blobs if holds_word(self._texts[blob], encoded)]


def holds_word(text: bytes, word: bytes) -> bool:
    """Quicker than a regular expression, which would have to be compiled for each word."""
    start = text.find(word)
    while start >= 0:
        end = start + len(word)
        neighbours = text[max(start - 1, 0) : start] + text[end : end + 1]
        if not neighbours.translate(_TO_SPACES).strip():
            return True
        start = text.find(word, end)
    return False
