"""One piece of production code, with its names and strings read through imports and constants."""

from functools import cached_property

from auditor.collect.suite import Suite
from auditor.harness.searches import identifiers_in, statement_holding
from auditor.models.imports import IMPORTERS
from auditor.project.symbol import Symbol
from auditor.project.values import spelled
from auditor.syntax.import_targets import import_target
from auditor.syntax.nodes import (
    Assign,
    Attribute,
    BinaryOp,
    Call,
    Expr,
    FunctionDef,
    Import,
    ImportFrom,
    Name,
    Statement,
    Subscript,
    With,
)
from auditor.syntax.queries import body_of, final_name, walk
from auditor.syntax.tree import Node, Str, Tree

_MODULE_LOOKUP = {"sys", "modules", "get", "importlib", *IMPORTERS}


class CodeUnit:
    """A function, or a statement outside any."""

    def __init__(self, suite: Suite, symbol: Symbol, root: Statement, written: Statement) -> None:
        """`root` is the code to read. It is the statement as `written`, or only its header if that has blocks."""
        self.symbol = symbol
        self.root = root
        self._written = written
        self._suite = suite
        self._module = suite.project.module(symbol.path)
        self._code: Tree = root
        if isinstance(root, FunctionDef):
            self._code = (root.parameters, root.decorators, body_of(root))
        self.nodes = list(walk(self._code))
        self.assigned: dict[Expr, Expr] = {}  # by first target
        self._imports: dict[str, str] = {}
        for node in self.nodes:
            if type(node) is Assign:
                self.assigned[node.targets[0]] = node.value
            elif type(node) is Import or type(node) is ImportFrom:
                self._imports[node.bound_name] = import_target(node)

    @cached_property
    def words(self) -> set[str]:
        """What it mentions, under the names that imports gave as well."""
        variables = {node for node in self.nodes if type(node) is Name}
        attributes = {node.name for node in self.nodes if type(node) is Attribute}
        return attributes | {self.name(variable).rpartition(".")[2] for variable in variables}

    def statement_of(self, node: Node) -> Statement:
        """The statement, as written, that holds one of its nodes."""
        statement = statement_holding(node, self._code)
        return self._written if statement is None or statement is self.root else statement

    def is_within(self, manager: str) -> bool:
        """Whether a `with` may surround it: one in the same function, or one in the module around a statement."""
        if manager in self.words:
            return True
        blocks = (node for node in walk(self._module.body) if isinstance(node, With) and self.root in walk(node.body))
        return any(manager in identifiers_in(block.items) for block in blocks)

    def name(self, node: Node) -> str:
        """The dotted name of a chain, which may start at `__import__("os")` or `sys.modules["os"]`."""
        match node:
            case Name():
                return self._variable_name(node)
            case Attribute():
                owner = self.name(node.value)
                return f"{owner}.{node.name}" if owner else ""
            case Call(args=(module, *_)) if final_name(node.function) in IMPORTERS:
                return self.text(module)
            case Call(function=Name(id="getattr"), args=(value, attribute, *_)):
                return f"{self.name(value)}.{self.text(attribute)}"
            case Subscript(value=table, index=key) | Call(function=Attribute(value=table, name="get"), args=(key, *_)):
                return self.text(key) if final_name(table) == "modules" else ""
        return ""

    def _variable_name(self, variable: Name) -> str:
        value = self.assigned.get(variable)
        is_module = isinstance(value, (Call, Subscript)) and identifiers_in(value) <= _MODULE_LOOKUP
        if value and is_module and variable.id not in _MODULE_LOOKUP:
            return self.name(value)
        return self._imports.get(variable.id) or spelled(self._module, variable)

    def value(self, node: Expr) -> Expr:
        """What a variable was assigned. Any other expression is itself."""
        if not isinstance(node, Name):
            return node
        if node in self.assigned:
            return self.assigned[node]
        if node.id in self._module.bindings:
            return self._suite.lookups.value(self.symbol.path, node).node
        return node

    def text(self, node: Expr) -> str:
        """A string's value, through constants and concatenation. "" for anything else."""
        match self.value(node):
            case Str(value=text):
                return text
            case BinaryOp(op="+") as total if all(isinstance(each, (Str, BinaryOp)) for each in walk(total)):
                return self.text(total.left) + self.text(total.right)
        return ""

    def is_test_file(self, path: str) -> bool:
        return path in self._suite.tree.files and self._suite.project.role(path) == "test"

    def is_test_module(self, name: str) -> bool:
        """pytest imports a test module under its path, or under the end of it."""
        ending = f"/{name.replace('.', '/')}.py"
        return "test" in name and any(f"/{path}".endswith(ending) for path in self._suite.test_files)
