"""One step for replacing something, whether by mock, monkeypatch or `setattr`."""

from typing import TYPE_CHECKING

from auditor.source.nodes import Node
from auditor.suite.checks import names, storage
from auditor.suite.checks.terms import call, items, last_name, root
from auditor.suite.checks.values import Keywords, Value

if TYPE_CHECKING:
    from auditor.suite.checks.machine import Machine

_SPECS = frozenset({"spec", "spec_set", "autospec"})
PATCHERS = frozenset({"patch", "object", "setattr", "delattr"})


def set_spec_aside(machine: "Machine", options: dict[str, Node]) -> None:
    """A mock with a spec is only stricter. As a step that no check rests on, a spec may come, but not go."""
    for name in sorted(_SPECS.intersection(options)):
        machine.trace.step(call(("attr", ("var", "mock"), "spec"), options.pop(name)), for_effect=True)


def is_patcher(function: Node) -> bool:
    if function[0] == "ext":
        return function[1] in ("setattr", "delattr") or function[1].startswith("unittest.mock.patch")
    start = root(function)
    owner = last_name(start[1]) if start[0] == "call" else last_name(start)
    return owner in ("monkeypatch", "MonkeyPatch", "context") or owner.endswith("mocker")


def patch(machine: "Machine", name: str, args: list[Value], keywords: Keywords) -> Value | None:
    terms = [machine.freeze(each) for each in args]
    named = {key: machine.freeze(value) for key, value in keywords.items() if key != "raising"}
    set_spec_aside(machine, named)
    if terms and terms[0][0] == "str":
        target, rest = names.imported(machine, machine.caller.owner.path, terms[0][1]), terms[1:]
    elif len(terms) >= 2 and terms[1][0] == "str":
        machine.trace.replaced.add(terms[1][1])
        target, rest = names.attributes(machine, args[0], (terms[1][1],)), terms[2:]
    else:
        return None
    given = rest[0] if rest else named.pop("new", storage.DELETED if name == "delattr" else None)
    place = machine.freeze(target)
    kind = "patch" if named or not given or storage.is_global(place) else "store"
    patch = (kind, place, given or call("unittest.mock.MagicMock", **named))
    return machine.trace.step(patch, for_effect=True)


def set_item(machine: "Machine", name: str, args: list[Value], keywords: Keywords) -> Value | None:
    terms = [*([("ext", "os.environ")] if name.endswith("env") else []), *map(machine.freeze, args)]
    terms += [storage.DELETED] if name.startswith("del") else []
    if len(terms) != 3 or keywords.keys() - {"raising"} or not storage.is_global(terms[0]):
        return None
    return machine.trace.step(("patch", ("index", terms[0], terms[1]), terms[2]), for_effect=True)


def patch_dict(machine: "Machine", name: str, args: list[Value], keywords: Keywords) -> Value | None:
    terms = [machine.freeze(each) for each in args]
    if len(terms) != 2 or keywords or terms[1][0] != "dict" or not items(terms[1]):
        return None
    mapping = names.imported(machine, machine.caller.owner.path, terms[0][1]) if terms[0][0] == "str" else terms[0]
    return [set_item(machine, name, [mapping, key, value], {}) for _, key, value in terms[1][1]][-1]
