"""The syntax of any blob, with each distinct definition parsed at most once."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence, Set
from functools import partial
from importlib.util import decode_source
from itertools import chain

from auditor.cache import FACTS, Cache
from auditor.errors import AuditError
from auditor.git.repository import Repository
from auditor.syntax.chunks import Chunk, ParsedChunk, cut, join
from auditor.syntax.encoding import Decoder, encode
from auditor.syntax.module import Module
from auditor.syntax.skimming import skim
from auditor.syntax.source_map import SourceMap
from auditor.syntax.word_index import MAX_FILE_BYTES, WordIndex
from auditor.syntax.workers import parse_all

_SKIMMED_FROM = 6000  # bytes
_CHUNKS = FACTS + "-chunk"
_FILES = FACTS + "-file"
_DECODER = Decoder(ParsedChunk)


class SyntaxStore:
    def __init__(self, repo: Repository) -> None:
        self.repo = repo
        self.cache = Cache(repo.root)
        self.words = WordIndex(repo)
        self._modules: dict[str, Module] = {}
        self._chunk_keys: dict[str, list[str]] = {}  # by blob
        self._chunks: dict[str, ParsedChunk] = {}  # by key
        self._skimmed: dict[str, Module] = {}
        self._skimmed_keys: dict[str, set[str]] = {}  # of the chunks parsed so far, by blob
        self._unstored: set[str] = set()  # the keys of those that the cache lacks
        self._source_maps: dict[str, SourceMap] = {}

    @property
    def size(self) -> int:
        """How many distinct definitions it holds."""
        return len(self._chunks)

    def module(self, blob: str) -> Module:
        if blob not in self._modules:
            self.load([blob])
        if blob not in self._modules:
            self._modules[blob] = join(self._parsed(blob))
        return self._modules[blob]

    def skimmed(self, blob: str) -> Module:
        """The same, but in a large file that no run has read whole, each definition is parsed only when needed."""
        if blob not in self._skimmed:
            self._skimmed[blob] = self._skim(blob)
        return self._skimmed[blob]

    def source_map(self, blob: str) -> SourceMap:
        """The lines on which a blob's statements stand."""
        if blob not in self._source_maps:
            module = self.module(blob)
            text = None if module.error else self._read(blob)
            if text is None:
                return SourceMap(module, [])
            parsed = self._parsed(blob)
            chunks = cut(text) if len(parsed) > 1 else [Chunk(text, first_line=1)]
            self._source_maps[blob] = SourceMap(module, zip(chunks, parsed, strict=True), text)
        return self._source_maps[blob]

    def load(self, blobs: Iterable[str]) -> None:
        """Read many blobs at once, which lets them be parsed in parallel."""
        wanted = [blob for blob in dict.fromkeys(blobs) if blob not in self._chunk_keys and blob not in self._modules]
        if not wanted:
            return
        self._recall_files(wanted)
        self.words.read(blob for blob in wanted if blob not in self._chunk_keys)
        texts = {}
        for blob in wanted:
            if blob not in self._chunk_keys and (text := self._read(blob)) is not None:
                texts[blob] = text
        self._parse({blob: [chunk.text for chunk in cut(text)] for blob, text in texts.items()})
        self._parse({blob: [text] for blob, text in texts.items() if not self._parses(blob)})  # It was cut wrongly.
        listings = {blob: " ".join(self._chunk_keys[blob]).encode() for blob in texts if self._parses(blob)}
        self.cache.put(_FILES, listings)

    def cached(self, blobs: Iterable[str]) -> Set[str]:
        """Those of some blobs that an earlier run read whole."""
        return self.cache.get(_FILES, blobs).keys()

    def keep_only(self, blobs: Set[str]) -> None:
        """Let go of other blobs' syntax, so that a long walk through history stays small."""
        self._modules = {blob: module for blob, module in self._modules.items() if blob in blobs}
        self._chunk_keys = {blob: keys for blob, keys in self._chunk_keys.items() if blob in blobs}
        self._skimmed = {blob: module for blob, module in self._skimmed.items() if blob in blobs}
        self._skimmed_keys = {blob: keys for blob, keys in self._skimmed_keys.items() if blob in blobs}
        in_use = chain(*self._chunk_keys.values(), *self._skimmed_keys.values())
        self._chunks = {key: self._chunks[key] for key in in_use}
        self._unstored &= self._chunks.keys()
        self._source_maps = {}
        self.words.keep_only(blobs)

    def _skim(self, blob: str) -> Module:
        if blob not in self._chunk_keys:
            self._recall_files([blob])
        is_read = blob in self._chunk_keys and self._parses(blob)
        text = None if is_read or len(self.words.text(blob)) < _SKIMMED_FROM else self._read(blob)
        if text is None:
            return self.module(blob)
        return skim([chunk.text for chunk in cut(text)], partial(self._parse_some, blob), partial(self.module, blob))

    def _read(self, blob: str) -> str | None:
        try:
            if content := self.words.text(blob):
                return decode_source(content)
            if self.repo.size(blob) <= MAX_FILE_BYTES:
                return decode_source(self.repo.read(blob))
            problem = f"it is larger than the limit of {MAX_FILE_BYTES >> 20} MiB"
        except AuditError:
            problem = "its content is missing from this clone"
        except (SyntaxError, UnicodeError, LookupError):
            problem = "it is not valid text in its encoding, which is UTF-8 unless it declares another"
        self._modules[blob] = Module((), error=problem)
        return None

    def _parsed(self, blob: str) -> list[ParsedChunk]:
        return [self._chunks[key] for key in self._chunk_keys[blob]]

    def _parses(self, blob: str) -> bool:
        return not any(chunk.error for chunk in self._parsed(blob))

    def _recall_files(self, blobs: Iterable[str]) -> None:
        cached = {blob: listing.decode().split() for blob, listing in self.cache.get(_FILES, blobs).items()}
        self._recall_chunks(key for keys in cached.values() for key in keys)
        for blob, keys in cached.items():
            if all(key in self._chunks for key in keys):
                self._chunk_keys[blob] = keys

    def _recall_chunks(self, keys: Iterable[str]) -> None:
        for key, data in self.cache.get(_CHUNKS, {key for key in keys if key not in self._chunks}).items():
            self._chunks[key] = _DECODER.decode(data)

    def _parse_some(self, blob: str, texts: Sequence[str]) -> list[ParsedChunk]:
        """Storing these few in the cache would cost more than parsing them again."""
        keys = list(map(_key, texts))
        self._skimmed_keys.setdefault(blob, set()).update(keys)
        if missing := {key: text for key, text in zip(keys, texts, strict=True) if key not in self._chunks}:
            self._chunks.update(zip(missing, map(_DECODER.decode, parse_all(list(missing.values()))), strict=True))
            self._unstored.update(missing)
        return [self._chunks[key] for key in keys]

    def _parse(self, files: Mapping[str, list[str]]) -> None:
        """`files` has the texts of each blob's chunks."""
        texts: dict[str, str] = {}
        for blob, chunks in files.items():
            self._chunk_keys[blob] = [_key(chunk) for chunk in chunks]
            texts.update(zip(self._chunk_keys[blob], chunks, strict=True))
        self._recall_chunks(texts)
        missing = [key for key in texts if key not in self._chunks]
        encoded = dict(zip(missing, parse_all([texts[key] for key in missing]), strict=True))
        self._chunks |= {key: _DECODER.decode(data) for key, data in encoded.items()}
        encoded |= {key: encode(self._chunks[key]) for key in self._unstored.intersection(texts)}
        self._unstored.difference_update(encoded)
        # Failures aren't kept: a newer libcst may read them.
        self.cache.put(_CHUNKS, {key: data for key, data in encoded.items() if not self._chunks[key].error})


def _key(text: str) -> str:
    return hashlib.blake2b(text.encode(errors="surrogatepass"), digest_size=16).hexdigest()
