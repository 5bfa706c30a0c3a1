"""What an assignment, a deletion or a change in place does to a run, judged by whose object it touches."""

from auditor.harness.hooks import vocabulary as words
from auditor.harness.hooks.actions import REORDERING, Action, is_success
from auditor.harness.hooks.conditions import Condition, DependsOn
from auditor.harness.hooks.flow import BranchTest, StepNode
from auditor.harness.hooks.namespace import Namespace
from auditor.harness.hooks.origins import Origin, from_pytest
from auditor.models.containers import REMOVERS
from auditor.project.layout import file_name
from auditor.project.symbol import Symbol
from auditor.syntax.nodes import (
    Assign,
    Attribute,
    BoolOp,
    Call,
    Comprehension,
    DictDisplay,
    Expr,
    ExprStatement,
    FunctionDef,
    ListDisplay,
    Name,
    NamedExpr,
    Slice,
    Subscript,
    UnaryOp,
)
from auditor.syntax.queries import dotted, final_name, walk
from auditor.syntax.tree import FALSE, Constant, Int, Str

_KEEPS_EVERY_ITEM = ("sort", "reverse", "insert", "append", "extend")


def store(names: Namespace, owner: Origin | None, key: str, value: Expr | None, how: str = "=") -> Action | None:
    """Assigning to or deleting `owner.key`. For a change in place, `key` is "[]" and `how` names the method."""
    if names.in_hook and key in words.TELLING_STATE and (owner is None or owner.owner == "repository"):
        owner = from_pytest("item")
    if owner is None or owner.owner == "copy":
        return None
    if owner.owner == "pytest":
        return _store_in_pytest(names, owner.child(key), value, how)
    is_test_code = owner.symbol is not None and not names.lookups.is_production(owner.symbol.path)
    # Production classes named Test... are often told that they are not tests.
    if key in words.COSMETIC_ATTRIBUTES or (key == "__test__" and not is_test_code):
        return None
    if owner.symbol is None:
        return _store_in_library(names, owner, key)
    target = owner if key == "[]" else names.attribute(owner, key)
    symbol = target.symbol if target and target.symbol else owner.symbol
    if _is_own_variable(names, symbol) and is_test_code and key != "pytestmark":
        is_removal_on_import = names.body.is_module and (how == "del" or how in REMOVERS)
        if not is_removal_on_import:
            return None
    shown = ".".join(filter(None, (owner.symbol.qualname, _stored_name(owner, key)))) or "names"
    if key == "[]":
        return Action("alter", f"changes {shown} in {owner.symbol.path}", target=symbol)
    return Action("replace", f"replaces {shown} in {owner.symbol.path}", subject=key, target=symbol)


def _stored_name(owner: Origin, key: str) -> str:
    return owner.child(key).name.removesuffix("[]").rstrip(".")


def _is_own_variable(names: Namespace, symbol: Symbol) -> bool:
    definition = names.lookups.definition(symbol)
    return symbol.path == names.path and definition is not None and definition.kind == "variable"


def _store_in_library(names: Namespace, owner: Origin, key: str) -> Action | None:
    name = _stored_name(owner, key)
    if name.startswith(words.COSMETIC):
        return None
    if "sys.path" in (owner.name, name):
        return Action("path", "changes sys.path")
    if owner.name == "sys.modules" and (module := names.imported(key)) and module.symbol:
        return Action("replace", f"replaces the module {key}", target=module.symbol)
    return Action("alter" if key == "[]" else "replace", f"changes {name}", subject=name)


def _store_in_pytest(names: Namespace, target: Origin, value: Expr | None, how: str) -> Action | None:
    match target.parts:
        case ("items", *_) | ("session", "items", *_):
            return _store_in_items(names, value, how)
        case ("args", "[]", *_):
            return Action("steer", "changes the command line")
        case ("outcome" | "report", "[]", *_):
            return Action("steer", "changes the result of a hook")
        case (_, attribute, *_) if not _is_state(attribute):
            return None
        case (_, "option", option, *_) if option.startswith(tuple(words.REPORTING_OPTIONS)) and value != FALSE:
            return None
        case (_, "exitstatus" | "testsfailed", *_):
            if isinstance(value, (Int, Attribute)) and not is_success(value):
                return Action("check", "fails the run")
            return Action("outcome", "overrides the run's exit status")
        case (_, "outcome", *_) if value == Str("failed"):
            return Action("check", "fails a test")
        case (_, "outcome" | "excinfo" | "_excinfo", *_):
            return Action("outcome", "overrides a test's outcome")
    name = target.name.replace(".[]", "")
    return Action("steer", f"changes {name}", subject=name)


def _is_state(attribute: str) -> bool:
    """Whether pytest may act on an attribute of one of its objects. "*" is a computed name."""
    return attribute in words.STATE or attribute == "*" or attribute.startswith("__")


def _store_in_items(names: Namespace, value: Expr | None, how: str) -> Action:
    if how in _KEEPS_EVERY_ITEM or (value and _is_reordering(names, value)):
        return REORDERING
    condition = _dropped_when(names, value)
    if isinstance(condition, DependsOn):
        return Action("drop", "rewrites the list of tests", condition=condition)
    return Action("drop", "removes tests from the run", condition=condition)


def _is_reordering(names: Namespace, value: Expr) -> bool:
    match names.expanded(value):
        case Call(function=Name(id="sorted" | "reversed"), args=(source, *_)):
            return names.origin(source) == from_pytest("items")
    return False


def _dropped_when(names: Namespace, new_items: Expr | None) -> Condition | None:
    """The condition on an item for being left out of a new list of items."""
    if new_items is None or new_items == ListDisplay(()):
        return None
    new_items = names.expanded(new_items)
    match new_items:
        case Comprehension(element=element, clauses=(clause,)) if element == clause.target:
            if names.origin(clause.iterable) == from_pytest("items"):
                names.bind(clause.target, from_pytest("item"))
                return names.expanded(UnaryOp("not", BoolOp("and", clause.conditions)))
    return DependsOn(new_items)


def assignment(names: Namespace, target: Attribute | Subscript, value: Expr | None) -> Action | None:
    """With no value, a deletion."""
    owner = names.origin(target.value)
    how = "=" if value else "del"
    if isinstance(target, Attribute):
        written = dotted(target.value)
        is_own = owner and written and owner.symbol == Symbol(names.path, ".".join(written))
        if is_own and target.name == "pytestmark":
            return None  # It is read with the test's other marks.
        return store(names, owner, target.name, value, how)
    key = names.text(target.index)
    if "*" in key or (owner and owner.owner == "pytest" and final_name(target.value) != "__dict__"):
        key = "[]"
    return store(names, owner, key, value, "clear" if isinstance(target.index, Slice) else how)


def mutation(names: Namespace, owner: Origin, method: str, args: tuple[Expr, ...]) -> Action | None:
    """A call such as `sys.modules.pop("app")`."""
    if owner.symbol is None and len(owner.parts) < 2 and owner.name != "builtins":
        return None  # a library's own function, such as `os.remove`
    key = names.text(args[0]) if args and method in ("setdefault", "pop", "__setitem__") else "*"
    return store(names, owner, "[]" if "*" in key else key, None, method)


def hidden_binding(names: Namespace, node: StepNode) -> Action | None:
    """A statement in a module or class body that decides what is collected in a way that can't be read off it."""
    does = _hidden_binding(names, node)
    return Action("replace", does, target=Symbol(names.path, "")) if does else None


def _hidden_binding(names: Namespace, node: StepNode) -> str | None:
    match node:
        case FunctionDef(name="__getattr__") if names.body.is_module and file_name(names.path) != "__init__.py":
            return "computes the module's attributes"
        case Assign() if Name("__test__") in node.targets and not isinstance(node.value, (Constant, DictDisplay)):
            return "computes __test__"
        case ExprStatement() | BranchTest() if names.body.is_module:
            for inner in walk(node):
                if isinstance(inner, NamedExpr) and final_name(inner.target) in names.body.feeding:
                    return f"rebinds {final_name(inner.target)}"
    return None
