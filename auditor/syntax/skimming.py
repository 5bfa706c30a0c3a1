"""A module read definition by definition: each function and class is parsed only when something looks inside it.

Names come from the lines at which `chunks.cut` cut the file. A function that turns out not to parse is taken to be
empty, so that no answer depends on whether anything looked. `Module.error` still speaks for the whole file.
"""

import re
from collections.abc import Callable, Iterator, Sequence, Set
from functools import cache, cached_property

from msgspec.structs import replace

from auditor.lazy_set import LazySet
from auditor.syntax.chunks import CLASS_CLOSING, CLASS_OPENING, STRING_OR_COMMENT, ParsedChunk
from auditor.syntax.module import Conditions, Definition, Module, Scope
from auditor.syntax.nodes import Block, ClassDef, Expr, FunctionDef, Statement
from auditor.syntax.words import UNSPELLED, words_in

Parse = Callable[[Sequence[str]], list[ParsedChunk]]

_DEFINITION = re.compile(r"^(?: {4})?(?P<keyword>def|async def|class) (?P<name>[A-Za-z_][A-Za-z0-9_]*)[(:\[]", re.M)
# A line that may start a statement beside the definition, rather than in it.
_BESIDE_TOP_LEVEL = re.compile(r"\n[^\s#)\]]")
_BESIDE_METHOD = re.compile(r"\n {0,4}[^\s#)\]]")
_STRINGS = re.compile(STRING_OR_COMMENT)
_DOCSTRING = re.compile(r':\n\s*r?"""[^"\\]*(?:(?:\\.|"(?!""))[^"\\]*)*"""\n', re.S)
_WORD_PART = re.compile(r"\w")
_LONGEST_ESCAPE = len(r"\U0001f600")
_ATTRIBUTE = re.compile(r"\.\s*(\w+)")


class _Deferred(Definition):
    """A function or class that has a chunk to itself. It works out `node` and `members` on first use."""

    def __init__(self, prefix: str, text: str, naming: re.Match[str], parse: Parse) -> None:
        self.name = naming["name"]
        self.qualname = prefix + self.name
        self.kind = "class" if naming["keyword"] == "class" else "function"
        self._digest = ""
        self.conditions = ()
        self.text = text
        self._naming = naming
        self._parse = parse
        self.later_members: list[_Part] = []  # of a class, from the chunks after its own

    @cached_property
    def heading(self) -> Statement:
        (parsed,) = self._parse([self.text])
        match parsed.body:
            case (ClassDef(body=(statement,)),) if self.text.startswith(CLASS_OPENING):
                return statement
            case (statement,):
                return statement
        if self.kind == "class":
            return ClassDef(self.name, (), (), (), (), None)
        return FunctionDef(self.name, (), (), (), False, (), None)

    @cached_property
    def members(self) -> Scope | None:  # type: ignore[override]
        if self.kind != "class" or not isinstance(self.heading, ClassDef):
            return None
        return _SkimmedScope([*self.heading.body, *self.later_members], self.qualname + ".", self._parse)

    @cached_property
    def node(self) -> Statement:  # type: ignore[override]
        if self.members is None or not isinstance(self.heading, ClassDef):
            return self.heading
        return replace(self.heading, body=self.members.body)

    @cached_property
    def decorators(self) -> tuple[Expr, ...]:
        """Parsed above an empty function, so that the many alike, such as `@property`, are parsed once."""
        lines = self._naming.string[: self._naming.start()]
        if not lines:
            return ()
        opening, indent = (CLASS_OPENING, "    ") if self.text.startswith(CLASS_OPENING) else ("", "")
        (parsed,) = self._parse([f"{opening}{lines}{indent}def decorated(): ...\n"])
        match parsed.body:
            case (ClassDef(body=(FunctionDef() as function,)),) | (FunctionDef() as function,):
                return function.decorators
        return ()

    @property
    def asked_of_self(self) -> Sequence[str]:
        if "getattr" in self.text:  # The name may be in a string, or computed.
            return super().asked_of_self
        return _ATTRIBUTE.findall(self._code)

    def may_spell(self, word: str) -> bool:
        if not self.later_members:
            return word in self.text and _may_hold_word(self._code, word)
        return self._all_code is None or _may_hold_word(self._all_code, word)

    @cached_property
    def _code(self) -> str:
        """Its text without its docstring, whose examples often mention much that the code doesn't."""
        code = self._naming.string
        docstring = _DOCSTRING.match(code, code.find(":\n", self._naming.start()))
        return code[: docstring.start()] + "\n" + code[docstring.end() :] if docstring else code

    @cached_property
    def _all_code(self) -> str | None:
        """None for a class with members that had to be parsed at once."""
        members = [part for part in self.later_members if isinstance(part, _Deferred)]
        return "".join(part._code for part in (self, *members)) if len(members) == len(self.later_members) else None

    def texts(self) -> Iterator[str]:
        yield self.text
        yield from (part.text for part in self.later_members if isinstance(part, _Deferred))


_Part = Statement | _Deferred


class _SkimmedScope(Scope):
    def __init__(self, parts: list[_Part], prefix: str, parse: Parse) -> None:
        self.prefix = prefix
        self._parts = parts
        self._parse = parse

    @cached_property
    def body(self) -> Block:  # type: ignore[override]
        self._parse(self._deferred_texts())  # Together is quicker.
        return tuple(part.node if isinstance(part, _Deferred) else part for part in self._parts)

    @cached_property
    def ordered(self) -> list[Definition]:
        found: list[Definition] = []
        for part in self._parts:
            found += [part] if isinstance(part, _Deferred) else Scope((part,), self.prefix).ordered
        return found

    @cached_property
    def words(self) -> Set[str]:
        """Asking about one name parses only the definitions that may spell it."""
        return LazySet(cache(self._holds_word), lambda: words_in(self.body))

    def _holds_word(self, word: str) -> bool:
        if word in UNSPELLED or not word.isidentifier():
            return word in words_in(self.body)
        return any(_holds_word(part, word) for part in self._parts)

    def other_statements(self) -> Iterator[tuple[Statement, Conditions]]:
        return Scope(tuple(part for part in self._parts if not isinstance(part, _Deferred))).other_statements()

    def _deferred_texts(self) -> list[str]:
        return [text for part in self._parts if isinstance(part, _Deferred) for text in part.texts()]


class _SkimmedModule(_SkimmedScope, Module):
    def __init__(self, parts: list[_Part], doctest: str | None, parse: Parse, whole: Callable[[], Module]) -> None:
        super().__init__(parts, "", parse)
        self.doctest = doctest
        self._whole = whole

    @cached_property
    def error(self) -> str | None:  # type: ignore[override]
        return self._whole().error


def skim(chunks: Sequence[str], parse: Parse, whole: Callable[[], Module]) -> Module:
    """`whole` reads the file in one go. It answers if the chunks that can't wait don't parse."""
    named = {text: found for text in chunks if (found := _lone_definition(text))}
    plain = [text for text in chunks if text not in named]
    parsed = dict(zip(plain, parse(plain), strict=True))
    if any(chunk.error for chunk in parsed.values()):
        return whole()
    parts: list[_Part] = []
    for text in chunks:
        holder, prefix = parts, ""
        if text.startswith(CLASS_OPENING):
            cls = parts[-1]
            if not isinstance(cls, _Deferred):
                return whole()
            holder, prefix = cls.later_members, cls.name + "."
        if found := named.get(text):
            holder.append(_Deferred(prefix, text, found, parse))
        else:
            statements = list(parsed[text].body)
            if prefix and isinstance(wrapper := statements.pop(0), ClassDef):
                holder += wrapper.body
            parts += statements
    return _SkimmedModule(parts, parsed[chunks[0]].doctest if chunks[0] in parsed else None, parse, whole)


def _lone_definition(text: str) -> re.Match[str] | None:
    """The line that names a chunk's function or class, if the chunk plainly holds nothing else."""
    is_member = text.startswith(CLASS_OPENING)
    code = text.removeprefix(CLASS_OPENING).removesuffix(CLASS_CLOSING)
    found = _DEFINITION.search(code) if code.lstrip(" ").startswith("@") else _DEFINITION.match(code)
    if found is None:
        return None
    beside = _BESIDE_METHOD if is_member else _BESIDE_TOP_LEVEL
    # Such a line is most often in a string, but those are slower to pass over.
    if beside.search(code, found.end()) and beside.search(_STRINGS.sub('""', code[found.end() :])):
        return None
    return found


def _holds_word(part: _Part, word: str) -> bool:
    if not isinstance(part, _Deferred):
        return word in words_in(part)
    if not part.may_spell(word):
        return False
    return word in words_in(part.heading) or any(_holds_word(member, word) for member in part.later_members)


def _may_hold_word(code: str, word: str) -> bool:
    """False if it is only ever part of a longer word. An escape such as `\\n` may stand right before it."""
    start = code.find(word)
    while start >= 0:
        end = start + len(word)
        before, after = code[max(start - _LONGEST_ESCAPE, 0) : start], code[end : end + 1]
        if not _WORD_PART.match(after) and (not _WORD_PART.match(before[-1:]) or "\\" in before):
            return True
        start = code.find(word, start + 1)
    return False
