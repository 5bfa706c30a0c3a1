"""How a function or a dataclass may be called, and whether old calls fit a new signature."""

from typing import NamedTuple

from auditor.project.decorators import decorator_chain
from auditor.project.project import Project
from auditor.project.symbol import Symbol, is_private
from auditor.syntax.nodes import TRUE, Node, walk
from auditor.syntax.printing import show

_BY_POSITION = ("positional", "either")
_BY_NAME = ("either", "keyword")


class Signature(NamedTuple):
    params: tuple[Node, ...]
    is_async: bool = False

    def text(self, name: str) -> str:
        words = []
        kinds = [param[2] for param in self.params]
        for index, param in enumerate(self.params):
            if param[2] == "keyword" and "*" not in kinds and kinds.index("keyword") == index:
                words.append("*")
            words.append(show(param))
            if param[2] == "positional" and "positional" not in kinds[index + 1 :]:
                words.append("/")
        return f"{'async ' if self.is_async else ''}{name}({', '.join(words)})"

    def names(self, *kinds: str) -> list[str]:
        return [name for _, name, kind, _ in self.params if kind in kinds]


def is_public(symbol: Symbol) -> bool:
    return bool(symbol.qualname) and not any(map(is_private, symbol.qualname.split(".")))


def signature_of(project: Project, symbol: Symbol) -> Signature | None:
    for definition in project.bindings(symbol):
        if definition.kind == "function":
            return Signature(definition.node[2], definition.node[5])
        if definition.members and any(decorator_chain(each)[-1] == "dataclass" for each in definition.decorators):
            fields = (found.node for found in definition.members.ordered if found.node[0] == "field")
            given = (node for node in fields if not any(part[-1] == "ClassVar" for part in walk(node[2])))
            kind = "keyword" if ("kw", "kw_only", TRUE) in walk(definition.decorators) else "either"
            return Signature(tuple(("param", node[1][-1], kind, node[3]) for node in given))
    return None


def breakage(old: Signature, new: Signature) -> str | None:
    """The first reason why a call that fitted the old signature may fail, or mean something else."""
    if old.is_async != new.is_async:
        return f"it is {'now' if new.is_async else 'no longer'} async"
    for kind in ("*", "**"):
        if old.names(kind) and not new.names(kind):
            return f"{kind}{old.names(kind)[0]} is gone"
    was, now = old.names(*_BY_POSITION), new.names(*_BY_POSITION)
    for name in old.names(*_BY_NAME):
        if name not in new.names(*_BY_NAME) and not new.names("**"):
            return f"{name} can no longer be passed by name" if name in now else f"{name} is gone"
    for index, name in enumerate(was):
        if (name in now and now.index(name) != index) or (index >= len(now) and not new.names("*")):
            return f"{name} has moved" if name in now else f"{name} can no longer be passed by position"
    defaults = {name: default for _, name, _, default in old.params}
    for index, (_, name, kind, default) in enumerate(new.params):
        earlier = was[index] if kind == "positional" and index < len(was) else name
        if default is None and "*" not in kind and defaults.get(earlier, True):
            return f"{name} is now required"
        if defaults.get(earlier) and defaults[earlier] != default:
            return f"the default of {name} is different"
    return None
