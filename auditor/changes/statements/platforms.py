"""Code that tests are taken not to run: it is for another platform, or for when its module is run as a script."""

from auditor.changes.model import Condition
from auditor.syntax.dead_code import evaluate
from auditor.syntax.nodes import Attribute, Call, Compare, Expr, Name
from auditor.syntax.queries import dotted
from auditor.syntax.tree import Str

PLATFORM = {"sys.platform": "linux", "os.name": "posix"}


def fails_under_test(condition: Condition) -> bool:
    return isinstance(condition.test, Expr) and evaluate(condition.test, _answer) == (not condition.holds)


def _answer(test: Expr) -> bool | None:
    match test:
        case Compare(op="==" | "!=", left=Name(id="__name__"), right=Str(value="__main__")):
            return test.op == "!="
        case Compare(op="==" | "!=", left=subject, right=Str(value=text)) if value := _value_of(subject):
            return (value == text) == (test.op == "==")
        case Call(function=Attribute(value=subject, name="startswith"), args=(Str(value=text),)):
            return value.startswith(text) if (value := _value_of(subject)) else None
    return None


def _value_of(subject: Expr) -> str | None:
    return PLATFORM.get(".".join(dotted(subject) or ()))
