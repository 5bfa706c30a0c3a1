"""Searches of syntax for names, strings and statements. The packed bodies of functions are not opened."""

from auditor.syntax.nodes import Attribute, Call, Expr, ImportFrom, Name, Statement
from auditor.syntax.queries import final_name, walk
from auditor.syntax.tree import Node, Str, Tree


def last_word(node: Node) -> str:
    """The "c" of `c`, `a.b.c` or `"c"`. Empty for anything else."""
    return node.value if isinstance(node, Str) else final_name(node)


def identifiers_in(tree: Tree) -> set[str]:
    """Its variables and attributes."""
    return {final_name(node) for node in walk(tree) if type(node) is Name or type(node) is Attribute}


def strings_in(tree: Tree) -> list[str]:
    return [node.value for node in walk(tree) if type(node) is Str]


def imported_in(tree: Tree) -> set[str]:
    """The names that its `from` imports ask for, whatever they bind them to."""
    return {node.name for node in walk(tree) if type(node) is ImportFrom}


def mentions(tree: Tree, word: str) -> bool:
    """Whether it has the word as a variable, an attribute, a string or an imported name."""
    return any(last_word(node) == word or (type(node) is ImportFrom and node.name == word) for node in walk(tree))


def argument_values(call: Call) -> tuple[Expr, ...]:
    """Those given by position, then those given by name."""
    return (*call.args, *(given.value for given in call.keywords))


def statement_holding(part: Node, tree: Tree) -> Statement | None:
    """The innermost statement in a tree that is, or holds, this very node."""
    holder = None
    for node in walk(tree):  # Parents come first.
        if isinstance(node, Statement) and any(inner is part for inner in walk(node)):
            holder = node
    return holder
