"""Checks that are written for a runner or plugin that isn't followed, in the form of tests that can be compared."""

from collections.abc import Iterator

from auditor.collect.collector import Test
from auditor.collect.lookups import body_words, callee
from auditor.models.frameworks import TEST_DECORATORS
from auditor.project.bindings import is_main
from auditor.project.project import Project
from auditor.project.symbol import Symbol
from auditor.syntax.module import Definition, Scope
from auditor.syntax.nodes import Assert, Block, Call, ClassDef, FunctionDef, If, Import, ImportFrom, Name, Statement
from auditor.syntax.printing import show
from auditor.syntax.queries import dotted, walk


def decorated_checks(project: Project, path: str) -> Iterator[Test]:
    """Such as the steps of a Gherkin scenario. They often share one name, so the decorator tells them apart."""
    for definition in project.module(path).ordered:
        for decorator in definition.decorators if definition.function else ():
            chain = dotted(callee(decorator))
            if chain and (project.resolve(path, chain).external or "").startswith(TEST_DECORATORS):
                yield _as_test(path, show(decorator), definition.name, definition)
                break


def described_checks(project: Project, path: str) -> Iterator[Test]:
    """The functions that are nested in the `describe_` blocks of pytest-describe."""

    def within(scope: Scope, names: tuple[str, ...]) -> Iterator[Test]:
        for definition in (each for each in scope.ordered if each.function):
            if definition.name.startswith("describe_"):
                yield from within(Scope(definition.body), (*names, definition.name))
            elif names and not body_words(definition).isdisjoint(("assert", "raises")):
                outermost, *_ = names
                yield _as_test(path, "::".join((*names, definition.name)), outermost, definition)

    return within(project.module(path), ())


def script_checks(project: Project, path: str) -> Iterator[Test]:
    """A module that asserts as it runs, by itself or in a function that it calls, as one test."""
    module = project.module(path)
    if "assert" not in module.words:
        return
    body = tuple(_as_program(module.body))
    nodes = list(walk(body))
    called = {node.function.id for node in nodes if type(node) is Call and type(node.function) is Name}
    runs_own_code = any(each.function for name in called for each in module.live(name))
    is_program = runs_own_code and "__main__" in module.words
    if is_program or any(type(node) is Assert for node in nodes):
        script = FunctionDef("<module>", (), (), body, is_async=False, annotations=(), doctest=None)
        yield _as_test(path, script.name, script.name, Definition("", script.name, "function", script, ()))


def _as_program(body: Block) -> Iterator[Statement]:
    """What a module does, apart from defining things, when it is run as the main one."""
    for statement in body:
        if isinstance(statement, If) and is_main((statement.test,)):
            yield from statement.body
        elif not isinstance(statement, (FunctionDef, ClassDef, Import, ImportFrom)):
            yield statement


def _as_test(path: str, name: str, home: str, definition: Definition) -> Test:
    return Test(f"{path}::{name}", path, "function", Symbol(path, home), definition)
