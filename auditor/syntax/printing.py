"""Facts as Python text, for the before and after of a finding."""

from collections.abc import Callable, Iterable

from auditor.syntax.nodes import LITERALS, Node, body_of

_LOOSE = frozenset({"binary", "bool", "compare", "ifexp", "lambda", "unary", "await", "walrus", "yield"})
_BRACKETS = {"list": "[]", "set": "{}", "dict": "{}", "tuple": "()", "generator": "()"}


def show(node: Node) -> str:
    if node[0] in LITERALS:
        return "..." if node[1] is ... else hex(node[1]) if _is_huge(node) else repr(node[1])
    return _BY_TAG[node[0]](*node[1:])


def _is_huge(node: Node) -> bool:
    return isinstance(node[1], int) and node[1].bit_length() > 4096


def _operand(node: Node) -> str:
    return f"({show(node)})" if node[0] in _LOOSE else show(node)


def _side(node: Node) -> str:
    return show(node) if node[0] in ("binary", "await") else _operand(node)


def _listed(nodes: Iterable[Node]) -> str:
    return ", ".join(map(show, nodes))


def _maybe(lead: str, node: Node | None) -> str:
    return "" if node is None else lead + show(node)


def _bracketed(kind: str, inner: str) -> str:
    return _BRACKETS[kind][0] + inner + _BRACKETS[kind][1]


def _block(header: str, body: Iterable[Node]) -> str:
    lines = "\n".join(map(show, body)) or "pass"
    return f"{header}:\n    " + lines.replace("\n", "\n    ")


def _trailer(word: str, body: tuple[Node, ...]) -> str:
    return "\n" + _block(word, body) if body else ""


def _decorated(decorators: Iterable[Node], header: str, body: Iterable[Node]) -> str:
    return "".join(f"@{show(decorator)}\n" for decorator in decorators) + _block(header, body)


def _function(*fields: Node) -> str:
    name, params, decorators, _, is_async = fields[:5]
    return _decorated(
        decorators, f"{'async ' if is_async else ''}def {name}({_listed(params)})", body_of(("def", *fields))
    )


def _fstring(parts: Iterable[Node]) -> str:
    return "f" + repr("".join(part[1] if part[0] == "str" else show(part) for part in parts))


_BY_TAG: dict[str, Callable[..., str]] = {
    "name": str,
    "attr": lambda value, name: f"{_operand(value)}.{name}",
    "index": lambda value, index: f"{_operand(value)}[{show(index)}]",
    "slice": lambda low, high, step: f"{_maybe('', low)}:{_maybe('', high)}{_maybe(':', step)}",
    "fstring": _fstring,
    "format": lambda value, conversion, spec: "{" + show(value) + (f"!{conversion}" if conversion else "") + "}",
    "list": lambda items: f"[{_listed(items)}]",
    "tuple": lambda items: f"({_listed(items)}{',' if len(items) == 1 else ''})",
    "set": lambda items: _bracketed("set", _listed(items)),
    "dict": lambda pairs: _bracketed("dict", _listed(pairs)),
    "pair": lambda key, value: f"**{show(value)}" if key is None else f"{show(key)}: {show(value)}",
    "call": lambda function, args, keywords: f"{_operand(function)}({_listed(args + keywords)})",
    "star": lambda value: f"*{_operand(value)}",
    "kw": lambda name, value: f"**{show(value)}" if name is None else f"{name}={show(value)}",
    "binary": lambda op, left, right: f"{_operand(left)} {op} {_operand(right)}",
    "compare": lambda op, left, right: f"{_side(left)} {op} {_side(right)}",
    "unary": lambda op, value: f"{op}{' ' if op == 'not' else ''}{_operand(value)}",
    "bool": lambda op, values: f" {op} ".join(show(v) if v[0] == "compare" else _operand(v) for v in values),
    "ifexp": lambda test, then, otherwise: f"{_operand(then)} if {show(test)} else {_operand(otherwise)}",
    "lambda": lambda params, value: f"lambda {_listed(params)}".rstrip() + f": {show(value)}",
    "param": lambda name, kind, default: (kind if "*" in kind else "") + name + _maybe("=", default),
    "walrus": lambda target, value: f"{show(target)} := {show(value)}",
    "comp": lambda kind, element, clauses: _bracketed(kind, " ".join(map(show, (element, *clauses)))),
    "clause": lambda target, source, tests: (
        f"for {show(target)} in {show(source)}" + "".join(_maybe(" if ", t) for t in tests)
    ),
    "await": lambda value: f"await {_operand(value)}",
    "yield": lambda value: "yield" + _maybe(" ", value),
    "yieldfrom": lambda value: f"yield from {show(value)}",
    "expr": show,
    "assign": lambda targets, value: " = ".join(map(show, (*targets, value))),
    "augassign": lambda op, target, value: f"{show(target)} {op}= {show(value)}",
    "field": lambda target, annotation, value: f"{show(target)}: {show(annotation)}{_maybe(' = ', value)}",
    "typealias": lambda target, value: f"type {show(target)} = {show(value)}",
    "del": lambda targets: f"del {_listed(targets)}",
    "assert": lambda test, message: f"assert {show(test)}",
    "return": lambda value: "return" + _maybe(" ", value),
    "raise": lambda exception, cause: "raise" + _maybe(" ", exception) + _maybe(" from ", cause),
    "break": lambda: "break",
    "continue": lambda: "continue",
    "import": lambda bound, module, loaded: f"import {loaded}" + (f" as {bound}" if bound != module else ""),
    "from": lambda bound, module, name: f"from {module} import {name}" + (f" as {bound}" if bound != name else ""),
    "global": lambda names: f"global {_listed(names)}",
    "nonlocal": lambda names: f"nonlocal {_listed(names)}",
    "if": lambda test, body, otherwise: _block(f"if {show(test)}", body) + _trailer("else", otherwise),
    "while": lambda test, body, otherwise: _block(f"while {show(test)}", body) + _trailer("else", otherwise),
    "for": lambda target, source, body, otherwise: (
        _block(f"for {show(target)} in {show(source)}", body) + _trailer("else", otherwise)
    ),
    "try": lambda body, handlers, otherwise, final: (
        "\n".join((_block("try", body), *map(show, handlers)))
        + _trailer("else", otherwise)
        + _trailer("finally", final)
    ),
    "except": lambda kind, name, body: _block("except" + _maybe(" ", kind) + (f" as {name}" if name else ""), body),
    "with": lambda items, body: _block(f"with {_listed(items)}", body),
    "item": lambda manager, target: show(manager) + _maybe(" as ", target),
    "match": lambda subject, cases: _block(f"match {show(subject)}", cases),
    "case": lambda pattern, guard, body: _block(f"case {show(pattern)}{_maybe(' if ', guard)}", body),
    "pattern": lambda kind, parts: _listed(parts) if len(parts) == 1 else f"({_listed(parts)})",
    "capture": str,
    "def": _function,
    "class": lambda name, bases, keywords, decorators, body, _: _decorated(
        decorators, f"class {name}({_listed(bases + keywords)})".removesuffix("()"), body
    ),
}
