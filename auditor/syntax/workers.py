"""Parse many chunks on every core, and survive one that crashes the native parser."""

import contextlib
import os
import re
import sys
from collections.abc import Iterator, Sequence

from auditor.syntax.chunks import ParsedChunk
from auditor.syntax.encoding import encode
from auditor.syntax.parse import TOO_DEEP, parse_chunk

# Below this much text, starting processes costs more than it saves.
_PARALLEL_FROM = 100_000
# Thousands of nested brackets or chained operators overflow the native parser's stack, which ends the process.
_SAFE_LINKS = 1_500
_LINK = re.compile(r"[-+*/%&|^~@<>.(\[{]|\b(?:not|and|or|if|elif|lambda|await)\b")
_BATCH = 40_000


def parse_all(chunks: Sequence[str]) -> list[bytes]:
    """Each chunk as an encoded `ParsedChunk`."""
    if sum(map(len, chunks)) < _PARALLEL_FROM and all(map(_is_safe, chunks)):
        return _parse_batch(chunks)
    return _parse_apart(chunks)


def _is_safe(chunk: str) -> bool:
    return len(chunk) < _SAFE_LINKS or len(_LINK.findall(chunk)) < _SAFE_LINKS


def _parse_apart(chunks: Sequence[str]) -> list[bytes]:
    # Importing these takes longer than parsing a small patch.
    import multiprocessing  # noqa: PLC0415
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor  # noqa: PLC0415

    batches = _batches(chunks)
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    parsed: list[bytes] = []
    with _safe_path(), ProcessPoolExecutor(min(len(batches), os.cpu_count() or 1, 8), context) as pool:
        try:
            for batch in pool.map(_parse_batch, batches):
                parsed += batch
            return parsed
        except BrokenProcessPool:
            rest = chunks[len(parsed) :]
        finally:
            pool.shutdown(cancel_futures=True)
    if len(chunks) == 1:
        return [encode(ParsedChunk(error=TOO_DEEP))]
    middle = len(rest) // 2
    return parsed + parse_all(rest[:middle]) + parse_all(rest[middle:])


@contextlib.contextmanager
def _safe_path() -> Iterator[None]:
    """A spawned Python would look for modules in the current folder first, and that is the audited tree."""
    is_ours = not os.environ.get("PYTHONSAFEPATH")
    os.environ["PYTHONSAFEPATH"] = "1"
    try:
        yield
    finally:
        if is_ours:
            del os.environ["PYTHONSAFEPATH"]


def _batches(chunks: Sequence[str]) -> list[list[str]]:
    batches: list[list[str]] = [[]]
    size = 0
    for chunk in chunks:
        if size > _BATCH:
            batches.append([])
            size = 0
        batches[-1].append(chunk)
        size += len(chunk)
    return batches


def _parse_batch(chunks: Sequence[str]) -> list[bytes]:
    return [encode(parse_chunk(chunk)) for chunk in chunks]
