"""Whether a hook's condition holds for a given test, as far as its name and marks can tell."""

from functools import cached_property

from auditor.collect.collector import Test
from auditor.collect.fixtures import requested_names
from auditor.collect.selection import Labels, combine, negate
from auditor.collect.suite import Suite
from auditor.harness.hooks.effects import Effect
from auditor.harness.hooks.origins import ITEM
from auditor.syntax.nodes import LITERALS, Node, keyword

_OPPOSITES = {"not in": "in", "!=": "==", "is not": "is"}


def requested_by(suite: Suite, test: Test) -> set[str]:
    """The argument names of a test and of its fixtures."""
    definitions = [test.definition, *(each.definition for each in suite.fixtures_of(test))]
    return {name for each in definitions if each for name in requested_names(each)}


class Item:
    """A test as a hook sees it. Each answer is True, False or None for unknown."""

    def __init__(self, suite: Suite, test: Test, added_marks: frozenset[str]) -> None:
        self._suite, self._test, self._added_marks = suite, test, added_marks

    @cached_property
    def labels(self) -> Labels:
        return self._suite.labels(self._test)

    @cached_property
    def _has_suffix(self) -> bool:
        """Whether pytest may add parameter ids to its name."""
        definition = self._test.definition
        return self.labels.parametrized or bool(definition and requested_names(definition))

    def meets(self, effect: Effect) -> bool | None:
        """Whether an effect would befall this test."""
        conditions = (*effect.conditions, effect.action.condition)
        return combine("and", [self._truth(condition) for condition in conditions if condition])

    def _truth(self, node: Node) -> bool | None:
        match node:
            case ("unary", "not", inner):
                return negate(self._truth(inner))
            case ("bool", operator, values):
                return combine(operator, [self._truth(value) for value in values])
            case ("compare", operator, left, right) if operator in _OPPOSITES:
                return negate(self._truth(("compare", _OPPOSITES[operator], left, right)))
            case ("compare", "is", ("call", ("attr", _, "get_closest_marker"), *_) as call, ("const", None)):
                return negate(self._truth(call))
            case ("compare", "in", ("str", word), ("attr", owner, "keywords")) if owner == ITEM:
                is_in_name = word in self._test.id.replace("::", "/").split("/")
                return is_in_name or (None if "[" in word else self._has_mark(word))
            case ("compare", "in", ("str", word), ("attr", owner, "fixturenames")) if owner == ITEM:
                is_own = any(fixture.name == word for fixture in self._suite.fixtures_of(self._test))
                return is_own or word in requested_by(self._suite, self._test) or (None if word == "request" else False)
            case ("compare", "in", ("str", word), ("attr", ("attr", owner, "path"), "parts")) if owner == ITEM:
                return word in self._test.path.split("/")
            case ("compare", "in", ("str", word), ("comp", _, ("attr", _, "name"), clauses)) if _over_marks(clauses):
                return self._has_mark(word)
            case ("comp", _, ("compare", "==", ("attr", _, "name"), ("str", word)), clauses) if _over_marks(clauses):
                return self._has_mark(word)
            case ("compare", "in", ("str", word), subject) if (text := self._text(subject)) is not None:
                return word in text or self._otherwise(subject)
            case ("compare", "==", subject, ("str", _) as other) | ("compare", "==", ("str", _) as other, subject):
                return self._is_among(subject, (other,))
            case ("compare", "in", subject, ("list" | "tuple" | "set", others)):
                return self._is_among(subject, others)
            case ("call", ("attr", subject, "startswith"), (("str", word),), _) if text := self._text(subject):
                return text.startswith(word) or (None if word.startswith(text + "[") else False)
            case ("call", ("attr", subject, "endswith"), (("str", word),), _) if text := self._text(subject):
                return None if self._otherwise(subject) is None else text.endswith(word)
            case ("call", ("attr", owner, "get_closest_marker" | "iter_markers"), *_) if owner == ITEM:
                name = keyword(node, "name", 0)
                return self._has_mark(name[1]) if name and name[0] == "str" else None
            case ("call", ("name", "list" | "any" | "bool"), (inner,), _) | ("walrus", _, inner):
                return self._truth(inner)
            case ("name", "items") | ("index", ("name", "items"), _):
                return True
        return bool(node[1]) if node[0] in LITERALS else None

    def _has_mark(self, name: str) -> bool | None:
        if name in self.labels.marks:
            return True
        return None if name in self.labels.row_marks or name in self._added_marks else False

    def _text(self, node: Node) -> str | None:
        match node:
            case ("attr", owner, "name" | "originalname") if owner == ITEM:
                return self._test.id.rpartition("::")[2]
            case ("attr", owner, "nodeid") if owner == ITEM:
                return self._test.id
        return None

    def _otherwise(self, subject: Node) -> bool | None:
        return None if self._has_suffix and subject[2] != "originalname" else False

    def _is_among(self, subject: Node, others: tuple[Node, ...]) -> bool | None:
        text = self._text(subject)
        if text is None or any(other[0] != "str" for other in others):
            return None
        if any(other[1] == text for other in others):
            return None if self.labels.parametrized and subject[2] != "originalname" else True
        return None if any(other[1].startswith(text + "[") for other in others) else False


def _over_marks(clauses: Node) -> bool:
    """Whether a comprehension goes through all of the test's marks."""
    match clauses:
        case (("clause", _, ("call", ("attr", owner, "iter_markers"), (), ()), ()),):
            return bool(owner == ITEM)
    return False
