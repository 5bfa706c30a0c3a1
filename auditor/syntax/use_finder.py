"""What a piece of code refers to, worked out once so that the graph never opens a function's body.

A chain is the names in `a.b.c`, starting at a module-level name. It may also start at ":" and a module path,
for a name imported inside the function. Later parts may be CALL, or a prefix and "*" for a computed name.
"""

import re
from collections.abc import Iterable
from typing import Any, NamedTuple

from auditor.syntax.dead_code import always_jumps, fixed_truth
from auditor.syntax.import_targets import IMPORTERS, import_loaded, import_target, text_pattern
from auditor.syntax.nodes import Node, bound_names, dotted
from auditor.syntax.use_scopes import CALL, Chain, Notes

DERIVES = "<subclass>"  # listed among attributes by code that makes a subclass as it runs

_NAME_LIKE = re.compile(r"[\w.*/-][\w.*/:-]{0,119}").fullmatch
_LEAVES = frozenset({"bytes", "int", "float", "const", "break", "continue", "nonlocal"})
GROWING = frozenset({"append", "add", "extend", "insert", "update", "setdefault"})
_TYPE_TESTS = {"isinstance": 1, "issubclass": 1, "raises": 0, "assertRaises": 0, "assertIsInstance": 1, "cast": 0}
_PATCHERS = frozenset({"patch", "setattr", "delattr", "object"})
_SHELLS = frozenset({"invoke", "run", "split", "call", "check_call", "check_output", "system", "Popen"})
_SYNTAX = {"for": "for", "clause": "for", "star": "for", "yieldfrom": "for", "item": "with", "index": "[]"}


class Uses(NamedTuple):
    names: tuple[Chain, ...]
    types: tuple[Chain, ...]  # only tested against, as by `isinstance` or `except`
    stores: tuple[Chain, ...]  # module-level containers that it adds to
    attributes: tuple[str, ...]  # of objects whose class is unknown; operators count too
    own: tuple[str, ...]  # attributes of the first parameter
    inherited: tuple[str, ...]  # attributes of `super()`
    imports: tuple[str, ...]
    strings: tuple[str, ...]  # those that could name code, a command or a file


def uses_of(function: Node) -> tuple[Any, ...]:
    """The fields of `Uses` for a "def" node's body and defaults, as a plain tuple that marshal can store."""
    reader = _Reader()
    reader.function(function[2], function[4], outermost=True)
    return reader.fields()


def uses_in(nodes: Iterable[Node]) -> Uses:
    """What some module-level expressions or simple statements use."""
    reader = _Reader()
    for node in nodes:
        reader.visit(node)
    return Uses(*reader.fields())


def operator_name(sign: str) -> str:
    """How an operator is listed among attributes, where "*" stands for a computed name."""
    return sign.replace("*", "<star>")


class _Reader(Notes):
    def visit(self, node: Node) -> None:
        tag = node[0]
        if tag in _LEAVES:
            return
        if handler := _HANDLERS.get(tag):
            handler(self, node)
        else:
            self.children(node)

    def children(self, node: Node) -> None:
        if node[0] in _SYNTAX:
            self.attributes.add(_SYNTAX[node[0]])
        for part in node:
            if part and type(part) is tuple:
                if type(part[0]) is str:
                    self.visit(part)
                else:
                    self.block(part)

    def block(self, nodes: Iterable[Node | None]) -> None:
        for node in nodes:
            if type(node) is tuple and node:
                self.visit(node)
                if always_jumps(node):
                    return

    def function(self, params: tuple[Node, ...], body: tuple[Node, ...], outermost: bool = False) -> None:
        self.block(param[3] for param in params)
        outer = self.enter()
        for param in params:
            self.bind(param[1])
        self.block(body)
        while ready := self.scope.take_named_functions():
            for node in ready:
                self.function(node[2], node[4])
        self.leave(outer, params[0][1] if outermost and params else None)

    def reference(self, node: Node, after: Chain = (), field: str = "names") -> None:
        """Read `node`, on which the attributes `after` are then taken."""
        while node[0] == "attr":
            after = (node[2], *after)
            node = node[1]
        if node[0] == "name":
            self.scope.chains.add((field, (node[1], *after)))
        elif node[0] != "call" or not after:
            self.attributes.update(after)
            self.visit(node)
        elif node[1] == ("name", "super"):
            (self.attributes if self.depth else self.inherited).add(after[0])
            self.attributes.update(after[1:])
        else:
            self.call(node, (CALL, *after))

    def call(self, node: Node, after: Chain = ()) -> None:
        _, function, args, keywords = node
        name = function[-1] if function[0] in ("name", "attr") else ""
        self.reference(function, after)
        self.block(pair[2] for pair in keywords)
        if name == "globals":
            self.scope.chains.add(("names", ("*",)))
        elif name == "getattr" and len(args) > 1:
            self.reference(args[0], (text_pattern(args[1]),))
            args = args[1:]
        elif name == "new_class" or (name == "type" and len(args) > 1):
            self.attributes.add(DERIVES)
        elif name in _TYPE_TESTS and len(args) > _TYPE_TESTS[name]:
            self.type_test(args[_TYPE_TESTS[name]])
            args = args[: _TYPE_TESTS[name]] + args[_TYPE_TESTS[name] + 1 :]
        elif name in _PATCHERS:  # naming something in order to replace it doesn't run it
            args = [arg for arg in args[:2] if arg[0] != "str"] + list(args[2:])
        elif args and name in IMPORTERS:
            self.strings.add(":" + text_pattern(args[0]))
        elif name in _SHELLS:
            for arg in (*args, *function[1:2]):
                if arg[0] in ("str", "fstring"):
                    self.strings.update(filter(_NAME_LIKE, text_pattern(arg).split()[:8]))
        self.block(args)

    def type_test(self, node: Node) -> None:
        for item in node[1] if node[0] == "tuple" else (node,):
            self.reference(item, field="types")

    def string(self, node: Node) -> None:
        if _NAME_LIKE(node[1]):
            self.strings.add(node[1])

    def expression(self, node: Node) -> None:
        value = node[1]
        if value[0] == "call" and value[1][0] == "attr" and value[1][2] in GROWING:
            self.attributes.add(value[1][2])
            self.store(value[1][1])
            self.block(value[2] + value[3])
        else:
            self.visit(value)

    def store(self, container: Node) -> None:
        while container[0] == "index":
            self.visit(container[2])
            container = container[1]
        self.reference(container, field="stores")

    def target(self, node: Node, meaning: Chain | None = None) -> None:
        if node[0] == "name":
            self.bind(node[1], meaning)
        elif node[0] == "index":
            self.attributes.add("[]=")
            self.store(node)
        elif node[0] in ("tuple", "list"):
            self.attributes.add("for")
            for item in node[1]:
                self.target(item[1] if item[0] == "star" else item)
        else:
            self.visit(node)

    def assign(self, node: Node) -> None:
        value = node[2]
        maker = dotted(value[1]) if value[0] == "call" else None
        for target in node[1]:
            self.target(target, maker and (*maker, CALL))
        self.visit(value)

    def delete(self, node: Node) -> None:
        for target in node[1]:
            self.target(target)

    def binder(self, node: Node) -> None:
        """A loop, clause, `with` item or walrus: its target is local, and its other parts are read as usual."""
        target = node[2] if node[0] == "item" else node[1]
        for name in bound_names(target) if target else ():
            self.bind(name)
        if node[0] == "for" and fixed_truth(node[2]) is False:
            self.block(node[4])
        else:
            self.children(node)

    def comprehension(self, node: Node) -> None:
        self.visit(node[3][0][2])  # the first iterable belongs to the enclosing scope
        outer = self.enter()
        self.children(node)
        self.leave(outer)

    def branch(self, node: Node) -> None:
        truth = fixed_truth(node[1])
        self.condition(node[1])
        for part, dead in ((node[2], truth is False), (node[3], truth is True)):
            if not dead:
                self.block((part,) if node[0] == "ifexp" else part)

    def condition(self, test: Node) -> None:
        if test[0] in ("name", "attr"):
            self.attributes.add("if")
        self.visit(test)

    def boolean(self, node: Node) -> None:
        for value in node[2]:
            self.condition(value)
            if fixed_truth(value) is (node[1] == "or"):
                return

    def operator(self, node: Node) -> None:
        self.attributes.add(operator_name(node[1]))
        self.block(node[2:])

    def formatted(self, node: Node) -> None:
        self.attributes.add("format")
        self.children(node)

    def handler(self, node: Node) -> None:
        if node[1]:
            self.type_test(node[1])
        if node[2]:
            self.bind(node[2])
        self.block(node[3])

    def imported(self, node: Node) -> None:
        self.imports.add(import_loaded(node))
        self.bind(node[1], (":" + import_target(node),))

    def nested_function(self, node: Node) -> None:
        self.bind(node[1])
        self.block(node[3])
        if node[3] or self.depth:
            self.function(node[2], node[4])
        else:
            self.scope.waiting.append(node)

    def nested_class(self, node: Node) -> None:
        self.bind(node[1])
        self.block(node[2] + node[3] + node[4])
        self.attributes.update([DERIVES] if node[2] else ())
        outer = self.enter()
        self.depth += 1
        self.block(node[5])
        self.depth -= 1
        self.scope.bound.clear()  # methods can't see a class's names
        self.leave(outer)


_HANDLERS: dict[str, Any] = {
    **dict.fromkeys(("name", "attr"), _Reader.reference),
    **dict.fromkeys(("for", "clause", "item", "walrus"), _Reader.binder),
    **dict.fromkeys(("if", "while", "ifexp"), _Reader.branch),
    **dict.fromkeys(("binary", "unary", "compare", "augassign"), _Reader.operator),
    **dict.fromkeys(("import", "from"), _Reader.imported),
    "call": _Reader.call,
    "str": _Reader.string,
    "expr": _Reader.expression,
    "assign": _Reader.assign,
    "del": _Reader.delete,
    "comp": _Reader.comprehension,
    "bool": _Reader.boolean,
    "format": _Reader.formatted,
    "except": _Reader.handler,
    "def": _Reader.nested_function,
    "class": _Reader.nested_class,
    "lambda": lambda reader, node: reader.function(node[1], (node[2],)),
    "capture": lambda reader, node: reader.bind(node[1]),
    "global": lambda reader, node: reader.scope.shared.update(name for _, name in node[1]),
}
