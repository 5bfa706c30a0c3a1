"""Running statements."""

from collections.abc import Callable
from functools import partial

from auditor.changes.model import Condition
from auditor.inference import calls, expressions, operators
from auditor.inference.branches import fork
from auditor.inference.handlers import run_try, run_with
from auditor.inference.loops import run_loop
from auditor.inference.machine import Jump, Machine
from auditor.inference.patterns import run_cases
from auditor.inference.targets import assign
from auditor.inference.values import (
    ANY_ARGUMENTS,
    UNKNOWN,
    Arguments,
    BuiltinMethod,
    Frame,
    Items,
    Table,
    Value,
    forget,
)
from auditor.project.symbol import Symbol
from auditor.syntax import nodes
from auditor.syntax.import_targets import import_loaded, import_target
from auditor.syntax.nodes import Block, Expr, Statement
from auditor.syntax.tree import NONE


class Interpreter(Machine):
    def evaluate(self, node: Expr, frame: Frame) -> Value:
        return expressions.evaluate(self, node, frame)

    def call(self, function: Value, arguments: Arguments) -> Value:
        return calls.call(self, function, arguments)

    def run(self, block: Block, frame: Frame) -> None:
        is_watched = frame.symbol in self.program.changed
        for statement in block:
            self.budget -= 1
            if is_watched:
                self.record.get_to(frame.symbol, statement)
            self._run_statement(statement, frame)

    def finish(self, may_be_called: Callable[[nodes.FunctionDef], bool]) -> None:
        """Follow each nested function that code out of sight may call, with any arguments."""
        while self.closures:
            closure = self.closures.pop()
            if not closure.is_followed and may_be_called(closure.node):
                with self.uncertainly():
                    self.call(closure, ANY_ARGUMENTS)

    def _run_statement(self, node: Statement, frame: Frame) -> None:
        match node:
            case nodes.Assign():
                value = self.evaluate(node.value, frame)
                for target in node.targets:
                    assign(self, target, value, frame)
            case nodes.Return():
                frame.results.append(self.evaluate(node.value or NONE, frame))
                raise Jump("return")
            case nodes.If():
                self._run_if(node, frame)
            case nodes.ExprStatement():
                self.evaluate(node.value, frame)
            case nodes.AugAssign():
                self._run_in_place(node, frame)
            case nodes.For() | nodes.While():
                run_loop(self, node, frame)
            case nodes.Raise(exception=exception):
                error = calls.as_raised(self, expressions.look_at(self, exception, frame)) if exception else None
                raise self.throw(error or frame.handling)
            case nodes.Try():
                run_try(self, node, frame)
            case nodes.With():
                run_with(self, node, frame)
            case nodes.Match():
                run_cases(self, self.evaluate(node.subject, frame), node.cases, frame)
            case nodes.Break():
                raise Jump("break")
            case nodes.Continue():
                raise Jump("continue")
            case nodes.Assert():
                self.doubts += not expressions.decide(self, node.test, frame)
            case nodes.Delete():
                for target in node.targets:
                    if isinstance(target, (nodes.Attribute, nodes.Subscript)):
                        self.unfollowed(Arguments.of(self.evaluate(target.value, frame)))
                        assign(self, target, UNKNOWN, frame)
            case _:
                self._declare(node, frame)

    def _declare(self, node: Statement, frame: Frame) -> None:
        match node:
            case nodes.Import() | nodes.ImportFrom():
                frame.imports[node.bound_name] = import_target(node)
                loaded = self.project.loaded_by(frame.symbol.path, import_loaded(node))
                self.record.named.update(Symbol(path, "") for path in loaded)
                self.doubts += 1
            case nodes.Global() | nodes.Nonlocal():
                frame.shared.update(name.id for name in node.names)
            case nodes.FunctionDef():
                value: Value = expressions.closure(self, node, frame)
                for decorator in reversed(node.decorators):
                    value = self.call(self.evaluate(decorator, frame), Arguments.of(value))
                frame.names[node.name] = value
            case nodes.ClassDef():
                self.record.loose.add(frame.symbol)
                frame.names[node.name] = self.unfollowed(Arguments.of(*frame.names.values()))

    def _run_if(self, node: nodes.If, frame: Frame) -> None:
        answer = expressions.decide(self, node.test, frame)
        arms = {True: node.body, False: node.otherwise}
        if answer is None:
            fork(
                self,
                frame,
                [(Condition(node.test, holds), partial(self.run, arm, frame)) for holds, arm in arms.items()],
            )
        else:
            self.take(frame, Condition(node.test, answer))
            self.run(arms[answer], frame)

    def _run_in_place(self, node: nodes.AugAssign, frame: Frame) -> None:
        old, operand = self.evaluate(node.target, frame), self.evaluate(node.value, frame)
        if isinstance(old, Items) and old.kind == "list" and node.op == "+":
            self.call(BuiltinMethod(old, "extend"), Arguments.of(operand))
            return
        if isinstance(old, (Items, Table)):
            forget(old)
        assign(self, node.target, operators.binary(self, node.op, old, operand), frame)
