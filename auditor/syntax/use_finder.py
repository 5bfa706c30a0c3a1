"""Work out what a piece of code uses. Code that can't run uses nothing."""

import re
from collections.abc import Callable, Iterable, Sequence

from auditor.models.containers import GROWING
from auditor.models.imports import IMPORTERS
from auditor.models.patching import PATCHERS
from auditor.syntax.dead_code import always_jumps, fixed_truth
from auditor.syntax.import_targets import import_loaded, import_target, text_pattern
from auditor.syntax.nodes import (
    Assign,
    Attribute,
    AugAssign,
    BinaryOp,
    BoolOp,
    Break,
    Call,
    Capture,
    ClassDef,
    Compare,
    Comprehension,
    Continue,
    Delete,
    Expr,
    ExprStatement,
    For,
    ForClause,
    FormattedValue,
    FString,
    FunctionDef,
    Global,
    Handler,
    If,
    IfExp,
    Import,
    ImportFrom,
    Lambda,
    ListDisplay,
    Name,
    NamedExpr,
    Nonlocal,
    Parameter,
    Starred,
    Subscript,
    TupleDisplay,
    UnaryOp,
    While,
    WithItem,
    YieldFrom,
)
from auditor.syntax.queries import body_of, bound_names, dotted, final_name
from auditor.syntax.tree import Bytes, Float, Imaginary, Int, Node, Singleton, Str, fields
from auditor.syntax.use_scopes import ChainField, UseRecorder
from auditor.syntax.uses import CALL, DERIVES, Chain, Uses, operator_name

_NAME_LIKE = re.compile(r"[\w.*/-][\w.*/:-]{0,119}").fullmatch
_MAX_COMMAND_WORDS = 8
_SUPER = Name("super")
_USE_NOTHING = frozenset({Bytes, Int, Float, Imaginary, Singleton, Break, Continue, Nonlocal})
# The position of the argument that is only a type to test against.
_TYPE_TESTS = {"isinstance": 1, "issubclass": 1, "raises": 0, "assertRaises": 0, "assertIsInstance": 1, "cast": 0}
_SHELLS = frozenset({"invoke", "run", "split", "call", "check_call", "check_output", "system", "Popen"})
# Syntax that calls a special method, and how that is listed among the attributes.
_PROTOCOLS: dict[type, str] = {
    For: "for", ForClause: "for", Starred: "for", YieldFrom: "for", WithItem: "with", Subscript: "[]",
    FormattedValue: "format",
}  # fmt: skip


def uses_of(function: FunctionDef) -> Uses:
    """What a function's body and defaults use."""
    finder = _UseFinder()
    receiver = function.parameters[0].name if function.parameters else None
    finder.function(function.parameters, body_of(function), receiver)
    return finder.uses()


def uses_in(nodes: Iterable[Node]) -> Uses:
    """What some module-level expressions or simple statements use."""
    finder = _UseFinder()
    for node in nodes:
        finder.visit(node)
    return finder.uses()


class _UseFinder(UseRecorder):
    def visit(self, node: Node) -> None:
        kind = type(node)
        if kind not in _USE_NOTHING:
            _HANDLERS.get(kind, _UseFinder.children)(self, node)

    def children(self, node: Node) -> None:
        if type(node) in _PROTOCOLS:
            self.attributes.add(_PROTOCOLS[type(node)])
        for part in fields(node):
            if type(part) is tuple:
                self.block(part)
            elif isinstance(part, Node):
                self.visit(part)

    def each(self, nodes: Iterable[Node]) -> None:
        for node in nodes:
            self.visit(node)

    def block(self, nodes: Iterable[Node]) -> None:
        for node in nodes:
            self.visit(node)
            if always_jumps(node):
                return

    # Scopes

    def function(self, parameters: Sequence[Parameter], body: Iterable[Node], receiver: str | None = None) -> None:
        self.each([parameter.default for parameter in parameters if parameter.default])
        outer = self.enter()
        for parameter in parameters:
            self.bind(parameter.name)
        self.block(body)
        while ready := self.scope.take_named_functions():
            for nested in ready:
                self.function(nested.parameters, body_of(nested))
        self.leave(outer, receiver)

    def nested_function(self, node: FunctionDef) -> None:
        self.bind(node.name)
        self.each(node.decorators)
        if node.decorators or self.class_depth:
            self.function(node.parameters, body_of(node))
        else:
            self.scope.waiting.append(node)

    def nested_class(self, node: ClassDef) -> None:
        self.bind(node.name)
        self.each((*node.bases, *node.keywords, *node.decorators))
        if node.bases:
            self.attributes.add(DERIVES)
        outer = self.enter()
        self.class_depth += 1
        self.block(node.body)
        self.class_depth -= 1
        self.scope.bound.clear()  # Methods can't see a class's names.
        self.leave(outer)

    def comprehension(self, node: Comprehension) -> None:
        self.visit(node.clauses[0].iterable)  # The first iterable belongs to the enclosing scope.
        outer = self.enter()
        self.children(node)
        self.leave(outer)

    # Names and calls

    def reference(self, node: Expr, after: Chain = (), field: ChainField = "names") -> None:
        """Read `node`, on which the attributes `after` are then taken."""
        while type(node) is Attribute:
            after = (node.name, *after)
            node = node.value
        if type(node) is Name:
            self.scope.chains.add((field, (node.id, *after)))
        elif type(node) is not Call or not after:
            self.attributes.update(after)
            self.visit(node)
        elif node.function == _SUPER:
            member, *attributes = after
            (self.attributes if self.class_depth else self.inherited).add(member)
            self.attributes.update(attributes)
        else:
            self.call(node, (CALL, *after))

    def call(self, node: Call, after: Chain = ()) -> None:
        name, args = final_name(node.function), node.args
        self.reference(node.function, after)
        for given in node.keywords:
            self.visit(given.value)
        if name == "globals":
            self.scope.chains.add(("names", ("*",)))
        elif name == "getattr" and len(args) > 1:
            owner, attribute, *default = args
            self.reference(owner, (text_pattern(attribute),))
            args = (attribute, *default)
        elif name == "new_class" or (name == "type" and len(args) > 1):
            self.attributes.add(DERIVES)
        elif name in _TYPE_TESTS and len(args) > (position := _TYPE_TESTS[name]):
            self.type_test(args[position])
            args = args[:position] + args[position + 1 :]
        elif name in PATCHERS:  # Naming something in order to replace it doesn't run it.
            args = (*(arg for arg in args[:2] if not isinstance(arg, Str)), *args[2:])
        elif args and name in IMPORTERS:
            self.strings.add(":" + text_pattern(args[0]))
        elif name in _SHELLS:
            self.command_words(node)
        self.each(args)

    def command_words(self, node: Call) -> None:
        """The words of a command line, as in `run("tool list")` or `"tool list".split()`."""
        owner = [node.function.value] if isinstance(node.function, Attribute) else []
        for text in (*node.args, *owner):
            if isinstance(text, (Str, FString)):
                self.strings.update(filter(_NAME_LIKE, text_pattern(text).split()[:_MAX_COMMAND_WORDS]))

    def type_test(self, node: Expr) -> None:
        for item in node.items if isinstance(node, TupleDisplay) else (node,):
            self.reference(item, field="types")

    def string(self, node: Str) -> None:
        if _NAME_LIKE(node.value):
            self.strings.add(node.value)

    def operator(self, node: BinaryOp | UnaryOp | Compare | AugAssign) -> None:
        self.attributes.add(operator_name(node.op))
        self.children(node)

    # Binding and storing

    def expression(self, node: ExprStatement) -> None:
        call = node.value
        if type(call) is Call and type(call.function) is Attribute and call.function.name in GROWING:
            self.attributes.add(call.function.name)
            self.store(call.function.value)
            self.each((*call.args, *call.keywords))
        else:
            self.visit(node.value)

    def store(self, container: Expr) -> None:
        while isinstance(container, Subscript):
            self.visit(container.index)
            container = container.value
        self.reference(container, field="stores")

    def target(self, node: Expr, meaning: Chain | None = None) -> None:
        if type(node) is Name:
            self.bind(node.id, meaning)
        elif type(node) is Subscript:
            self.attributes.add("[]=")
            self.store(node)
        elif isinstance(node, (TupleDisplay, ListDisplay)):
            self.attributes.add("for")
            for item in node.items:
                self.target(item.value if isinstance(item, Starred) else item)
        else:
            self.visit(node)

    def assign(self, node: Assign) -> None:
        maker = dotted(node.value.function) if type(node.value) is Call else None
        for target in node.targets:
            self.target(target, maker and (*maker, CALL))
        self.visit(node.value)

    def delete(self, node: Delete) -> None:
        for target in node.targets:
            self.target(target)

    def binder(self, node: For | ForClause | WithItem | NamedExpr) -> None:
        """Its target is local, and its other parts are read as usual."""
        for name in bound_names(node.target) if node.target else ():
            self.bind(name)
        if isinstance(node, For) and fixed_truth(node.iterable) is False:
            self.block(node.otherwise)
        else:
            self.children(node)

    def handler(self, node: Handler) -> None:
        if node.types:
            self.type_test(node.types)
        if node.name:
            self.bind(node.name)
        self.block(node.body)

    def imported(self, node: Import | ImportFrom) -> None:
        self.imports.add(import_loaded(node))
        self.bind(node.bound_name, (":" + import_target(node),))

    def declared(self, node: Global) -> None:
        self.scope.declared_global.update(name.id for name in node.names)

    # Conditions

    def branch(self, node: If | While) -> None:
        self.arms(node.test, node.body, node.otherwise)

    def arms(self, test: Expr, then: Iterable[Node], otherwise: Iterable[Node]) -> None:
        truth = fixed_truth(test)
        self.condition(test)
        if truth is not False:
            self.block(then)
        if truth is not True:
            self.block(otherwise)

    def condition(self, test: Expr) -> None:
        if type(test) is Name or type(test) is Attribute:
            self.attributes.add("if")
        self.visit(test)

    def boolean(self, node: BoolOp) -> None:
        for value in node.values:
            self.condition(value)
            if fixed_truth(value) is (node.op == "or"):
                return


_HANDLERS: dict[type, Callable[..., None]] = {
    **dict.fromkeys((Name, Attribute), _UseFinder.reference),
    **dict.fromkeys((For, ForClause, WithItem, NamedExpr), _UseFinder.binder),
    **dict.fromkeys((If, While), _UseFinder.branch),
    **dict.fromkeys((BinaryOp, UnaryOp, Compare, AugAssign), _UseFinder.operator),
    **dict.fromkeys((Import, ImportFrom), _UseFinder.imported),
    Call: _UseFinder.call,
    Str: _UseFinder.string,
    ExprStatement: _UseFinder.expression,
    Assign: _UseFinder.assign,
    Delete: _UseFinder.delete,
    Comprehension: _UseFinder.comprehension,
    BoolOp: _UseFinder.boolean,
    Handler: _UseFinder.handler,
    FunctionDef: _UseFinder.nested_function,
    ClassDef: _UseFinder.nested_class,
    Global: _UseFinder.declared,
    IfExp: lambda finder, node: finder.arms(node.test, [node.then], [node.otherwise]),
    Lambda: lambda finder, node: finder.function(node.parameters, [node.value]),
    Capture: lambda finder, node: finder.bind(node.name),
}
