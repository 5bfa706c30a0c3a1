"""Whether a hook's condition holds for a given test, as far as its name and marks can tell."""

from functools import cached_property

from msgspec.structs import replace

from auditor.collect.collector import Test
from auditor.collect.fixtures import requested_names
from auditor.collect.selection import Labels
from auditor.collect.suite import Suite
from auditor.harness.hooks.conditions import Condition, Opaque
from auditor.harness.hooks.effects import Effect
from auditor.harness.hooks.namespace import ITEM
from auditor.syntax.dead_code import evaluate
from auditor.syntax.nodes import (
    Attribute,
    Call,
    Compare,
    Comprehension,
    Display,
    Expr,
    Name,
    NamedExpr,
    Subscript,
    UnaryOp,
)
from auditor.syntax.queries import keyword
from auditor.syntax.three_valued import all_true
from auditor.syntax.tree import NONE, AnyConstant, Str

_OPPOSITES = {"not in": "in", "!=": "==", "is not": "is"}

_KEYWORDS = Attribute(ITEM, "keywords")
_FIXTURE_NAMES = Attribute(ITEM, "fixturenames")
_PATH_PARTS = Attribute(Attribute(ITEM, "path"), "parts")
_EVERY_MARK = Call(Attribute(ITEM, "iter_markers"), (), ())
_NODE_ID = Attribute(ITEM, "nodeid")
_NAME = Attribute(ITEM, "name")
_ORIGINAL_NAME = Attribute(ITEM, "originalname")  # the only one of the three without parameter ids


def requested_by(suite: Suite, test: Test) -> set[str]:
    """The argument names of a test and of its fixtures."""
    definitions = [test.definition, *(each.definition for each in suite.fixtures_of(test))]
    return {name for each in definitions if each for name in requested_names(each)}


class PytestItem:
    """A test as a hook sees it. Each answer is True, False or None for unknown."""

    def __init__(self, suite: Suite, test: Test, added_marks: frozenset[str]) -> None:
        self._suite = suite
        self._test = test
        self._added_marks = added_marks

    @cached_property
    def labels(self) -> Labels:
        return self._suite.labels(self._test)

    def meets(self, effect: Effect) -> bool | None:
        """Whether an effect would apply to this test."""
        conditions = (*effect.conditions, effect.action.condition)
        return all_true([self._truth(condition) for condition in conditions if condition])

    def _truth(self, condition: Condition) -> bool | None:
        return None if isinstance(condition, Opaque) else evaluate(condition, self._leaf)

    def _leaf(self, node: Expr) -> bool | None:
        match node:
            case Compare():
                return self._comparison(node)
            case Call():
                return self._call(node)
            case Comprehension(element=Compare(op="==", left=Attribute(name="name"), right=Str(value=mark))):
                return self._has_mark(mark) if _is_over_marks(node) else None
            case NamedExpr():
                return self._truth(node.value)
            case Name(id="items") | Subscript(value=Name(id="items")):
                return True  # The list holds this test, at least.
        return bool(node.value) if isinstance(node, AnyConstant) else None

    def _comparison(self, node: Compare) -> bool | None:
        if node.op in _OPPOSITES:
            return self._truth(UnaryOp("not", replace(node, op=_OPPOSITES[node.op])))
        match node:
            case Compare(op="is", left=Call(function=Attribute(name="get_closest_marker"))) if node.right == NONE:
                return self._truth(UnaryOp("not", node.left))
            case Compare(op="in", left=Str(value=word)):
                return self._is_in(word, node.right)
            case Compare(op="in", right=Display(items=options)):
                return self._is_among(node.left, options)
            case Compare(op="==", right=Str()):
                return self._is_among(node.left, (node.right,))
            case Compare(op="==", left=Str()):
                return self._is_among(node.right, (node.left,))
        return None

    def _call(self, call: Call) -> bool | None:
        match call:
            case Call(function=Attribute(value=subject, name="startswith"), args=(Str(value=start),)):
                if text := self._text(subject):
                    return text.startswith(start) or (None if start.startswith(text + "[") else False)
            case Call(function=Attribute(value=subject, name="endswith"), args=(Str(value=end),)):
                if (text := self._text(subject)) and not self._may_have_ids(subject):
                    return text.endswith(end)
            case Call(function=Attribute(value=owner, name="get_closest_marker" | "iter_markers")) if owner == ITEM:
                if isinstance(name := keyword(call, "name", 0), Str):
                    return self._has_mark(name.value)
            case Call(function=Name(id="list" | "any" | "bool"), args=(inner,)):
                return self._truth(inner)
        return None

    def _is_in(self, word: str, container: Expr) -> bool | None:
        if container == _KEYWORDS:
            if word in self._test.id.replace("::", "/").split("/"):
                return True
            return None if "[" in word else self._has_mark(word)
        if container == _FIXTURE_NAMES:
            return self._uses_fixture(word)
        if container == _PATH_PARTS:
            return word in self._test.path.split("/")
        match container:
            case Comprehension(element=Attribute(name="name")) if _is_over_marks(container):
                return self._has_mark(word)
        text = self._text(container)
        if text is None:
            return None
        if word in text:
            return True
        return None if self._may_have_ids(container) else False

    def _is_among(self, subject: Expr, options: tuple[Expr, ...]) -> bool | None:
        text = self._text(subject)
        texts = [option.value for option in options if isinstance(option, Str)]
        if text is None or len(texts) < len(options):
            return None
        if text in texts:
            return None if self.labels.parametrized and subject != _ORIGINAL_NAME else True
        return None if any(each.startswith(text + "[") for each in texts) else False

    def _has_mark(self, name: str) -> bool | None:
        if name in self.labels.marks:
            return True
        return None if name in self.labels.row_marks or name in self._added_marks else False

    def _uses_fixture(self, name: str) -> bool | None:
        if any(fixture.name == name for fixture in self._suite.fixtures_of(self._test)):
            return True
        if name in requested_by(self._suite, self._test):
            return True
        return None if name == "request" else False

    def _text(self, subject: Expr) -> str | None:
        """The value of one of the item's names, without any parameter ids."""
        if subject in (_NAME, _ORIGINAL_NAME):
            _, _, name = self._test.id.rpartition("::")
            return name
        return self._test.id if subject == _NODE_ID else None

    def _may_have_ids(self, subject: Expr) -> bool:
        """Whether pytest may add parameter ids to one of the item's names."""
        if subject == _ORIGINAL_NAME:
            return False
        definition = self._test.definition
        return self.labels.parametrized or bool(definition and requested_names(definition))


def _is_over_marks(comprehension: Comprehension) -> bool:
    """Whether it goes through all of the test's marks."""
    first, *others = comprehension.clauses
    return not others and first.iterable == _EVERY_MARK and not first.conditions
