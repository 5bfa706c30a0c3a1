"""The skips that importing a module can raise."""

import re
from functools import lru_cache

from auditor.project.symbol import Symbol
from auditor.symbolic.interpreter.interpreter import Interpreter
from auditor.symbolic.interpreter.values import Frame
from auditor.symbolic.trace import Guard
from auditor.syntax.module import Module
from auditor.syntax.nodes import Call, ClassDef, FunctionDef, Import, ImportFrom, Name, Statement
from auditor.syntax.queries import walk
from auditor.syntax.words import words_in

_WAYS_TO_SKIP = re.compile("[sS]kip|xfail|exit|marker")
_RUN_NOTHING = frozenset({FunctionDef, ClassDef, Import, ImportFrom})


def module_level_guards(interpreter: Interpreter, path: str) -> frozenset[Guard]:
    module = interpreter.project.module(path)
    trace = interpreter.start_test()
    for statement in module.body:
        if type(statement) not in _RUN_NOTHING and _is_suspect(module, statement):
            interpreter.run((statement,), Frame(Symbol(path, "")))
    return frozenset(guard for guard in trace.guards if guard.kind in ("skip", "xfail", "tolerant"))


@lru_cache(maxsize=1024)
def may_skip(words: frozenset[str]) -> bool:
    """Whether code with these words so much as names a way to skip."""
    return _WAYS_TO_SKIP.search(" ".join(words)) is not None


def _is_suspect(module: Module, statement: Statement) -> bool:
    """Whether a statement names a way to skip, or calls a function of its module that does."""
    if may_skip(words_in(statement)):
        return True
    called = {node.function.id for node in walk(statement) if type(node) is Call and type(node.function) is Name}
    return any(may_skip(words_in(definition.node)) for name in called for definition in module.live(name))
