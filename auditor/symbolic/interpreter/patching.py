"""One step for replacing something, whether by mock, monkeypatch or `setattr`."""

from typing import TYPE_CHECKING

from auditor.symbolic.interpreter import names, storage
from auditor.symbolic.interpreter.values import Keywords, Value
from auditor.symbolic.terms import call, items, last_name, root
from auditor.syntax.nodes import Node

if TYPE_CHECKING:
    from auditor.symbolic.interpreter.interpreter import Interpreter

_SPECS = frozenset({"spec", "spec_set", "autospec"})
PATCHERS = frozenset({"patch", "object", "setattr", "delattr"})


def set_spec_aside(interpreter: "Interpreter", options: dict[str, Node]) -> None:
    """A mock with a spec is only stricter. As a step that no check rests on, a spec may come, but not go."""
    for name in sorted(_SPECS.intersection(options)):
        interpreter.trace.step(call(("attr", ("var", "mock"), "spec"), options.pop(name)), for_effect=True)


def is_patcher(function: Node) -> bool:
    if function[0] == "ext":
        return function[1] in ("setattr", "delattr") or function[1].startswith("unittest.mock.patch")
    start = root(function)
    owner = last_name(start[1]) if start[0] == "call" else last_name(start)
    return owner in ("monkeypatch", "MonkeyPatch", "context") or owner.endswith("mocker")


def patch(interpreter: "Interpreter", name: str, args: list[Value], keywords: Keywords) -> Value | None:
    terms = [interpreter.to_term(each) for each in args]
    named = {key: interpreter.to_term(value) for key, value in keywords.items() if key != "raising"}
    set_spec_aside(interpreter, named)
    if terms and terms[0][0] == "str":
        target, rest = names.imported(interpreter, interpreter.caller.owner.path, terms[0][1]), terms[1:]
    elif len(terms) >= 2 and terms[1][0] == "str":
        interpreter.trace.replaced.add(terms[1][1])
        target, rest = names.attributes(interpreter, args[0], (terms[1][1],)), terms[2:]
    else:
        return None
    given = rest[0] if rest else named.pop("new", storage.DELETED if name == "delattr" else None)
    place = interpreter.to_term(target)
    kind = "patch" if named or not given or storage.is_global(place) else "store"
    patch = (kind, place, given or call("unittest.mock.MagicMock", **named))
    return interpreter.trace.step(patch, for_effect=True)


def set_item(interpreter: "Interpreter", name: str, args: list[Value], keywords: Keywords) -> Value | None:
    terms = [*([("ext", "os.environ")] if name.endswith("env") else []), *map(interpreter.to_term, args)]
    terms += [storage.DELETED] if name.startswith("del") else []
    if len(terms) != 3 or keywords.keys() - {"raising"} or not storage.is_global(terms[0]):
        return None
    return interpreter.trace.step(("patch", ("index", terms[0], terms[1]), terms[2]), for_effect=True)


def patch_dict(interpreter: "Interpreter", name: str, args: list[Value], keywords: Keywords) -> Value | None:
    terms = [interpreter.to_term(each) for each in args]
    if len(terms) != 2 or keywords or terms[1][0] != "dict" or not items(terms[1]):
        return None
    mapping = (
        names.imported(interpreter, interpreter.caller.owner.path, terms[0][1]) if terms[0][0] == "str" else terms[0]
    )
    return [set_item(interpreter, name, [mapping, key, value], {}) for _, key, value in terms[1][1]][-1]
