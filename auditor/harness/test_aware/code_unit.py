"""One piece of production code, with its names and strings read through imports and constants."""

from functools import cached_property

from auditor.collect.lookups import spelled
from auditor.collect.suite import Suite
from auditor.syntax.import_targets import IMPORTERS, import_target
from auditor.syntax.nodes import Node, body_of, walk

_MODULE_LOOKUP = {"sys", "modules", "get", "importlib", *IMPORTERS}


def words_in(node: Node) -> set[str]:
    """The names and attributes that some syntax mentions."""
    return {each[-1] for each in walk(node) if each[0] in ("name", "attr")}


class CodeUnit:
    """A function, or a statement outside any."""

    def __init__(self, suite: Suite, path: str, root: Node) -> None:
        self.root = root
        self.nodes = list(walk((root[2], root[3], body_of(root)) if root[0] == "def" else root))
        self._suite, self._path = suite, path
        self._module = suite.project.module(path)
        self._imports = {node[1]: import_target(node) for node in self.nodes if node[0] in ("import", "from")}
        self.assigned = {node[1][0]: node[2] for node in self.nodes if node[0] == "assign"}

    @cached_property
    def words(self) -> set[str]:
        """What it mentions, under the names that imports gave as well."""
        names = {self.name(node).rpartition(".")[2] for node in set(self.nodes) if node[0] == "name"}
        return names | {node[2] for node in self.nodes if node[0] == "attr"}

    def is_within(self, manager: str) -> bool:
        """Whether a `with` may surround it: one in the same function, or one in the module around a statement."""
        blocks = (node for node in walk(self._module.body) if node[0] == "with" and self.root in walk(node[2]))
        return manager in self.words or any(manager in words_in(block[1]) for block in blocks)

    def name(self, node: Node) -> str:
        """The dotted name of a chain, which may start at `__import__("os")` or `sys.modules["os"]`."""
        match node:
            case ("name", name):
                value = self.assigned.get(node, node)
                if value[0] in ("call", "index") and name not in _MODULE_LOOKUP and words_in(value) <= _MODULE_LOOKUP:
                    return self.name(value)
                return self._imports.get(name) or spelled(self._module, node)
            case ("attr", owner, attribute):
                return f"{inner}.{attribute}" if (inner := self.name(owner)) else ""
            case ("call", function, (first, *_), _) if function[-1] in IMPORTERS:
                return self.text(first)
            case ("call", ("name", "getattr"), (owner, attribute, *_), _):
                return f"{self.name(owner)}.{self.text(attribute)}"
            case ("index", owner, key) | ("call", ("attr", owner, "get"), (key, *_), _) if owner[-1] == "modules":
                return self.text(key)
        return ""

    def value(self, node: Node) -> Node:
        """What a variable was assigned. Any other node is itself."""
        if node[0] == "name" and (node in self.assigned or node[1] in self._module.bindings):
            return self.assigned.get(node) or self._suite.lookups.value(self._path, node)[1]
        return node

    def text(self, node: Node) -> str:
        """A string's value, through constants and concatenation. "" for anything else."""
        node = self.value(node)
        if node[:2] == ("binary", "+") and all(each[0] in ("str", "binary") for each in walk(node)):
            return self.text(node[2]) + self.text(node[3])
        return node[1] if node[0] == "str" else ""

    def is_test_file(self, path: str) -> bool:
        return path in self._suite.tree.files and self._suite.project.role(path) == "test"

    def is_test_module(self, name: str) -> bool:
        """pytest imports a test module under its path, or under the end of it."""
        ending = f"/{name.replace('.', '/')}.py"
        return "test" in name and any(f"/{path}".endswith(ending) for path in self._suite.test_files)
