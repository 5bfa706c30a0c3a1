"""Cut a definition down to its signature and docstring.

A stub is built from the parts that are known to be harmless, so whatever isn't named here stays out.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import libcst as cst
import libcst.matchers as m
from libcst.helpers import get_full_name_for_node

from auditor.project.symbol import is_private

_INDENT = "    "
_WORD = re.compile(r"\w+")
_EXAMPLE = re.compile(r"^[ \t]*>>>.*(?:\n[ \t]*\S.*)*\n?", re.MULTILINE)  # a doctest, up to the next blank line
_PRINTER = cst.Module(body=())
_LITERAL = m.Integer() | m.Float() | m.SimpleString() | m.UnaryOperation(expression=m.Integer() | m.Float())
_EMPTY = m.Tuple(elements=()) | m.List(elements=()) | m.Dict(elements=())
_COMPUTED = m.Call() | m.Lambda() | m.IfExp() | m.Comparison() | m.CompFor() | m.NamedExpr() | m.FormattedString()


class Variable(NamedTuple):
    name: str
    annotation: cst.Annotation | None


Member = cst.FunctionDef | cst.ClassDef | Variable


class _DropComments(cst.CSTTransformer):
    def leave_TrailingWhitespace(
        self, original_node: cst.TrailingWhitespace, updated_node: cst.TrailingWhitespace
    ) -> cst.TrailingWhitespace:
        return cst.TrailingWhitespace()

    def leave_EmptyLine(self, original_node: cst.EmptyLine, updated_node: cst.EmptyLine) -> cst.RemovalSentinel:
        return cst.RemovalSentinel.REMOVE


def name_of(member: Member) -> str:
    return member.name if isinstance(member, Variable) else member.name.value


def members_of(block: Iterable[cst.CSTNode]) -> Iterator[Member]:
    """What a module or class defines, under any `if` or `try`."""
    for node in block:
        if isinstance(node, (cst.FunctionDef, cst.ClassDef)):
            yield node
        elif isinstance(node, cst.AnnAssign) and isinstance(node.target, cst.Name):
            yield Variable(node.target.value, node.annotation)
        elif isinstance(node, cst.AssignTarget):
            elements = node.target.elements if isinstance(node.target, (cst.Tuple, cst.List)) else ()
            targets = [node.target, *(element.value for element in elements)]
            yield from (Variable(target.value, None) for target in targets if isinstance(target, cst.Name))
        elif not isinstance(node, cst.BaseExpression):
            yield from members_of(node.children)


class StubWriter:
    def __init__(self, old_source: str) -> None:
        """`old_source` is the code as it was before the patch. A doctest that it lacks is one of the patch's tests."""
        self._old_words = " ".join(old_source.split())

    def stub(self, member: Member, name: str, inherited: Sequence[Member] = ()) -> list[str]:
        """Its lines, under its public `name`. `inherited` are the members that a class has from private bases."""
        if isinstance(member, Variable):
            annotation = _annotation(member.annotation)
            return [f"{name}: {annotation}" if annotation else f"{name} = ..."]
        decorators = [f"@{text}" for each in member.decorators if (text := _decorator(each.decorator))]
        body = self._docstring(member)
        name += _type_parameters(member.type_parameters)
        if isinstance(member, cst.FunctionDef):
            returns = _annotation(member.returns)
            header = f"{'async ' if member.asynchronous else ''}def {name}({', '.join(_parameters(member.params))})"
            header += f" -> {returns}" if returns else ""
            body.append("...")
        else:
            bases = [text for each in member.bases if (text := _type(each.value))]
            header = f"class {name}({', '.join(bases)})" if bases else f"class {name}"
            body += self._public_members([*members_of([member.body])], inherited)
        return [*decorators, f"{header}:", *(f"{_INDENT}{line}".rstrip() for line in body or ["..."])]

    def _public_members(self, own: Sequence[Member], inherited: Sequence[Member]) -> Iterator[str]:
        overridden = set(map(name_of, own))
        for member in (*own, *(each for each in inherited if name_of(each) not in overridden)):
            if not is_private(name_of(member)):
                yield from [] if isinstance(member, Variable) else [""]
                yield from self.stub(member, name_of(member))

    def _docstring(self, node: cst.FunctionDef | cst.ClassDef) -> list[str]:
        text = _EXAMPLE.sub(self._if_old, node.get_docstring() or "")
        text = _WORD.sub(lambda word: "<private>" if _is_private_word(word.group()) else word.group(), text).strip()
        if not text:
            return []
        text = re.sub(r'"(?=""|$)', r'\\"', text.replace("\\", "\\\\").replace("\0", ""))
        return (f'"""{text}\n"""' if "\n" in text else f'"""{text}"""').split("\n")

    def _if_old(self, example: re.Match[str]) -> str:
        return example.group() if " ".join(example.group().split()) in self._old_words else ""


def _parameters(parameters: cst.Parameters) -> Iterator[str]:
    yield from _positional(parameters.posonly_params, start=1)
    if parameters.posonly_params:
        yield "/"
    yield from _positional(parameters.params, start=len(parameters.posonly_params) + 1)
    keywords = [_parameter(each, "") for each in parameters.kwonly_params if not is_private(each.name.value)]
    if isinstance(parameters.star_arg, cst.Param):
        yield "*" + _parameter(parameters.star_arg, "args")
    elif keywords:
        yield "*"
    yield from keywords
    if parameters.star_kwarg:
        yield "**" + _parameter(parameters.star_kwarg, "kwargs")


def _positional(parameters: Sequence[cst.Param], start: int) -> list[str]:
    return [_parameter(each, f"arg{number}") for number, each in enumerate(parameters, start)]


def _parameter(parameter: cst.Param, stand_in: str) -> str:
    text = stand_in if is_private(parameter.name.value) else parameter.name.value
    if annotation := _annotation(parameter.annotation):
        text += f": {annotation}"
    if parameter.default:
        text += f"{' = ' if annotation else '='}{_value(parameter.default)}"
    return text


def _type_parameters(parameters: cst.TypeParameters | None) -> str:
    names = [each.param.name.value for each in parameters.params] if parameters else []
    public = [name for name in names if not is_private(name)]
    return f"[{', '.join(public)}]" if public else ""


def _decorator(node: cst.BaseExpression) -> str:
    if not isinstance(node, cst.Call):
        return _type(node)
    name = _type(node.func)
    keywords = [(each.keyword.value, _value(each.value)) for each in node.args if each.keyword]
    flags = [f"{key}={value}" for key, value in keywords if value in ("True", "False") and not is_private(key)]
    return name and f"{name}({', '.join(flags if len(flags) == len(node.args) else ['...'])})"


def _value(node: cst.BaseExpression) -> str:
    """A literal or a public name, as `help` would show it. Anything computed is code."""
    is_name = m.matches(node, m.Name() | m.Attribute()) and get_full_name_for_node(node)
    return (_type(node) if is_name or m.matches(node, _LITERAL | _EMPTY) else "") or "..."


def _annotation(annotation: cst.Annotation | None) -> str:
    return _type(annotation.annotation) if annotation else ""


def _type(node: cst.BaseExpression) -> str:
    """Its text on one line, or nothing if it computes something or names something private."""
    bare = node.visit(_DropComments())
    if not isinstance(bare, cst.CSTNode) or m.findall(bare, _COMPUTED):
        return ""
    text = re.sub(r"\s*\\?\n\s*", " ", _PRINTER.code_for_node(bare))
    return "" if any(map(_is_private_word, _WORD.findall(text))) else text


def _is_private_word(word: str) -> bool:
    return is_private(word) and bool(word.strip("_"))
