"""Trees as bytes: a quick encoding for the cache, and a canonical one for digests."""

import hashlib
import marshal
from typing import Generic, TypeVar

import msgspec

from auditor.syntax.tree import canonical

# Later marshal versions record object identity, so equal values could get different bytes.
_STABLE_MARSHAL = 2
_MARSHALLED = b"\xc1"  # No MessagePack document starts with this byte.
_LITERAL_TYPES = (bytes, complex, type(...))
_encode_msgpack = msgspec.msgpack.Encoder().encode

Decoded = TypeVar("Decoded")


def encode(value: object) -> bytes:
    try:
        return _encode_msgpack(value)
    except (OverflowError, UnicodeEncodeError, TypeError):
        # MessagePack can't hold some of Python's literals: huge integers, lone surrogates, `1j` and `...`.
        plain = msgspec.to_builtins(value, builtin_types=_LITERAL_TYPES)
        return _MARSHALLED + marshal.dumps(plain, _STABLE_MARSHAL)


class Decoder(Generic[Decoded]):
    """Reads what `encode` wrote of a value of one type."""

    def __init__(self, kind: type[Decoded]) -> None:
        self._kind = kind
        self._msgpack = msgspec.msgpack.Decoder(kind)

    def decode(self, data: bytes) -> Decoded:
        if data.startswith(_MARSHALLED):
            plain = marshal.loads(data.removeprefix(_MARSHALLED))
            return msgspec.convert(plain, self._kind, builtin_types=(bytes,))
        return self._msgpack.decode(data)


def canonical_bytes(value: object) -> bytes:
    """The same for equal values in every release. `value` is made of nodes, plain tuples, lists and scalars."""
    return marshal.dumps(canonical(value), _STABLE_MARSHAL)  # type: ignore[arg-type]


def digest(value: object) -> str:
    """A digest that a fingerprint may rest on."""
    return hashlib.blake2b(canonical_bytes(value), digest_size=16).hexdigest()
