"""Keep terms small. Objects are built from objects, so a term that held each part whole would grow exponentially."""

import hashlib
import marshal
from typing import NamedTuple

import msgspec

from auditor.symbolic.terms import (
    AttributeTerm,
    External,
    Large,
    PluginFixture,
    Ref,
    StarredTerm,
    Term,
    TermDigest,
    Variable,
)
from auditor.syntax.encoding import canonical_bytes
from auditor.syntax.tree import Float, Imaginary, Int, Singleton

_ALWAYS_SMALL = frozenset({Ref, External, PluginFixture, Variable, Int, Float, Imaginary, Singleton, Large})
_LARGE_FROM_BYTES = 1500  # of canonical encoding; fingerprints depend on it
_MAYBE_LARGE_FROM_BYTES = 1400  # by `size_of`
_USUAL_RATIO, _LARGEST_RATIO = 2, 5  # of a canonical encoding's size to MessagePack's
_MAX_REMEMBERED = 2000
_PLAIN_TYPES = (bytes, complex, type(...), TermDigest)


class _Measure(NamedTuple):
    """Of a term's canonical encoding."""

    digest: bytes
    size: int


# The canonical encoding is slow, and rows build equal terms again and again. These go by a digest of a quicker one.
_MEASURES: dict[bytes, _Measure] = {}
# Recent large terms by their ids. Each entry keeps its term alive, so its id is not reused.
_RECENT: dict[int, Large] = {}


def size_of(term: Term) -> int:
    """About how many bytes a term's canonical encoding takes. Raises ValueError if it is nested too deeply."""
    if id(term) in _RECENT:
        return _RECENT[id(term)].digest.size
    encoded = _message_pack(term)
    return len(encoded) * _USUAL_RATIO if _is_small(encoded) else len(_quick_encoding(term))


def condense(term: Term) -> Term:
    """A term in the form to put inside another."""
    if type(term) in _ALWAYS_SMALL:
        return term
    if id(term) in _RECENT:
        return _RECENT[id(term)]
    encoded = _message_pack(term)
    if _is_small(encoded):
        return term
    if len(encoded) < _LARGE_FROM_BYTES:  # No canonical encoding is shorter than MessagePack's.
        encoded = _quick_encoding(term)
        if len(encoded) < _MAYBE_LARGE_FROM_BYTES:
            return term
    measure = _measure(term, encoded)
    if measure.size < _LARGE_FROM_BYTES:
        return term
    if isinstance(term, AttributeTerm):
        return AttributeTerm(condense(term.value), term.name)
    if isinstance(term, StarredTerm):
        return StarredTerm(condense(term.value))
    digest = TermDigest(measure.digest)
    digest.term, digest.size = term, measure.size
    if len(_RECENT) >= _MAX_REMEMBERED:
        _RECENT.clear()
    _RECENT[id(term)] = Large(digest)
    return _RECENT[id(term)]


def expand(term: Term) -> Term:
    """Undo `condense` at the top of a term."""
    return term.digest.term if type(term) is Large else term


def _message_pack(term: Term) -> bytes:
    """Several times quicker than any other encoding. Empty if the term has a literal that it can't hold."""
    try:
        return _encode_msgpack(term)
    except (OverflowError, UnicodeEncodeError, TypeError, RecursionError):
        return b""


def _is_small(message_pack: bytes) -> bool:
    return 0 < len(message_pack) * _LARGEST_RATIO < _LARGE_FROM_BYTES


def _digest_as_bytes(value: object) -> bytes:
    if isinstance(value, TermDigest):
        return bytes(value)
    raise TypeError(type(value))


_encode_msgpack = msgspec.msgpack.Encoder(enc_hook=_digest_as_bytes).encode


def _quick_encoding(term: Term) -> bytes:
    return marshal.dumps(msgspec.to_builtins(term, builtin_types=_PLAIN_TYPES), 2)


def _measure(term: Term, encoded: bytes) -> _Measure:
    key = hashlib.sha256(encoded).digest()
    if key not in _MEASURES:
        if len(_MEASURES) >= _MAX_REMEMBERED:
            _MEASURES.clear()
        data = canonical_bytes(term)
        _MEASURES[key] = _Measure(hashlib.blake2b(data, digest_size=16).digest(), len(data))
    return _MEASURES[key]
