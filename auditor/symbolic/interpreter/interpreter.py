"""Follows test code on symbols. It opens every helper, and leaves production and library calls as terms."""

from copy import copy

from auditor.symbolic.interpreter import calls, functions, summaries
from auditor.symbolic.interpreter.base import BaseInterpreter
from auditor.symbolic.interpreter.expressions import EVALUATORS
from auditor.symbolic.interpreter.statements import EXECUTORS
from auditor.symbolic.interpreter.values import Cell, Closure, Flow, Frame, Instance, Keywords, Pending, Value
from auditor.symbolic.terms import Term
from auditor.symbolic.trace import DEFERRED, Site
from auditor.syntax.nodes import Block, Expr, FunctionDef
from auditor.syntax.tree import Node


class Interpreter(BaseInterpreter):
    def value(self, node: Expr, frame: Frame) -> Value:
        return EVALUATORS[type(node)](self, node, frame)

    def run(self, body: Block, frame: Frame) -> Flow:
        route, _, origin = frame.site
        for statement in body:
            self.budget.spend()
            self.trace.move_to(Site((*route, id(statement)), statement, origin or statement))
            flow = EXECUTORS[type(statement)](self, statement, frame)
            if flow != "next":
                return flow
        return "next"

    def call(self, function: Value, args: list[Value], keywords: Keywords) -> Value:
        self.budget.spend()
        if type(function) is Closure and type(function.node) is FunctionDef:
            return functions.invoke(self, function, function.node, args, keywords)
        return calls.call_out(self, self.to_term(function), args, keywords)

    def to_term(self, value: Value) -> Term:
        if isinstance(value, Node):
            return value
        if isinstance(value, Cell):
            return value.term
        if isinstance(value, Pending):
            # Whatever is handed a coroutine may drop it, or its failure.
            guards = [DEFERRED] if value.kind == "coroutine" else []
            with self.trace.under(*guards):
                return self.to_term(value.finish())
        if isinstance(value, Instance):
            term: Term = copy(value.term)  # so that its id leads back to this instance alone
        else:
            term = summaries.summarise(self, value)
            self.heap.note_exposure(value)
        self._remember_origin(term, value)
        return term
