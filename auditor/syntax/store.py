"""The facts of any blob, each distinct definition parsed at most once."""

import hashlib
import marshal
from collections.abc import Iterable, Mapping, Set
from importlib.util import decode_source

from auditor.cache import FACTS, Cache
from auditor.errors import AuditError
from auditor.git.repository import Repository
from auditor.syntax.chunks import ModuleIR, cut, join
from auditor.syntax.module import Module

MAX_FILE_BYTES = 4 << 20
_CHUNKS = FACTS + "-chunk"
_FILES = FACTS + "-file"


class SyntaxStore:
    def __init__(self, repo: Repository) -> None:
        self.repo = repo
        self.cache = Cache(repo.root)
        self._modules: dict[str, Module] = {}
        self._recipes: dict[str, list[str]] = {}  # blob -> the keys of its chunks
        self._chunks: dict[str, ModuleIR | str] = {}  # a str says why it does not parse

    @property
    def size(self) -> int:
        """How many distinct definitions it holds."""
        return len(self._chunks)

    def module(self, blob: str) -> Module:
        if blob not in self._modules:
            self.load([blob])
        if blob not in self._modules:
            chunks = [self._chunks[key] for key in self._recipes[blob]]
            error = next((chunk for chunk in chunks if isinstance(chunk, str)), None)
            facts = (chunk for chunk in chunks if not isinstance(chunk, str))
            self._modules[blob] = Module((), error=error) if error else Module(*join(facts))
        return self._modules[blob]

    def load(self, blobs: Iterable[str]) -> None:
        """Read many blobs at once, which lets them be parsed in parallel."""
        wanted = [blob for blob in dict.fromkeys(blobs) if blob not in self._recipes and blob not in self._modules]
        if not wanted:
            return
        cached = {blob: recipe.decode().split() for blob, recipe in self.cache.get(_FILES, wanted).items()}
        self._recall(key for recipe in cached.values() for key in recipe)
        self._recipes |= {blob: keys for blob, keys in cached.items() if all(key in self._chunks for key in keys)}
        texts = {blob: text for blob in wanted if blob not in self._recipes and (text := self._read(blob)) is not None}
        self._parse({blob: cut(text) for blob, text in texts.items()})
        self._parse({blob: [text] for blob, text in texts.items() if not self._parses(blob)})
        self.cache.put(_FILES, {blob: " ".join(self._recipes[blob]).encode() for blob in texts if self._parses(blob)})

    def has_cached(self, blobs: Iterable[str]) -> bool:
        """Whether an earlier run read any of these."""
        return bool(self.cache.get(_FILES, blobs))

    def keep_only(self, blobs: Set[str]) -> None:
        """Let go of other blobs' facts, so that a long walk through history stays small."""
        self._modules = {blob: module for blob, module in self._modules.items() if blob in blobs}
        self._recipes = {blob: recipe for blob, recipe in self._recipes.items() if blob in blobs}
        self._chunks = {key: self._chunks[key] for recipe in self._recipes.values() for key in recipe}

    def _read(self, blob: str) -> str | None:
        try:
            if self.repo.size(blob) <= MAX_FILE_BYTES:
                return decode_source(self.repo.read(blob))
            problem = f"it is larger than the limit of {MAX_FILE_BYTES >> 20} MiB"
        except AuditError:
            problem = "its content is missing from this clone"
        except (SyntaxError, UnicodeError, LookupError):
            problem = "it is not valid text in its encoding, which is UTF-8 unless it declares another"
        self._modules[blob] = Module((), error=problem)
        return None

    def _parses(self, blob: str) -> bool:
        return not any(isinstance(self._chunks[key], str) for key in self._recipes[blob])

    def _recall(self, keys: Iterable[str]) -> None:
        for key, data in self.cache.get(_CHUNKS, {key for key in keys if key not in self._chunks}).items():
            self._chunks[key] = marshal.loads(data)

    def _parse(self, files: Mapping[str, list[str]]) -> None:
        texts: dict[str, str] = {}
        for blob, chunks in files.items():
            keys = [
                hashlib.blake2b(chunk.encode(errors="surrogatepass"), digest_size=16).hexdigest() for chunk in chunks
            ]
            self._recipes[blob] = keys
            texts.update(zip(keys, chunks, strict=True))
        self._recall(texts)
        missing = [key for key in texts if key not in self._chunks]
        if missing:
            from auditor.syntax.workers import parse_all

            parsed = dict(zip(missing, parse_all([texts[key] for key in missing]), strict=True))
            self._chunks |= {key: marshal.loads(data) for key, data in parsed.items()}
            # Failures aren't kept: a newer libcst may read them.
            self.cache.put(
                _CHUNKS, {key: data for key, data in parsed.items() if not isinstance(self._chunks[key], str)}
            )
