"""The statement at head that a loss should point at."""

from msgspec.structs import replace

from auditor.project.project import Project
from auditor.project.symbol import Symbol
from auditor.survival.explain.blame import Culprit, statements_at
from auditor.survival.explain.cause import Cause
from auditor.survival.explain.clues import DISABLING_WORDS, clues_in, clues_to
from auditor.survival.explain.edits import CodeEdit, place_of
from auditor.survival.model import Loss
from auditor.survival.trees import walk_with_bodies
from auditor.syntax.module import Module
from auditor.syntax.nodes import ClassDef, FunctionDef, Statement
from auditor.syntax.words import words_in


def pinpointed(loss: Loss, cause: Cause, culprit: Culprit | None, head: Project) -> Loss:
    """The loss, pointing at the restated assertion, or else at the edit, or else at what the interpreter met."""
    candidates = _met_at_head(cause)
    if candidates and loss.qualname:
        definitions = head.definitions(Symbol(loss.path, loss.qualname))
        inside = set(walk_with_bodies(tuple(each.node for each in definitions)))
        candidates = [statement for statement in candidates if statement in inside]
    else:
        candidates = []
    if culprit is not None and not (cause.is_restated and candidates):
        # One edit may bring many statements, of which the interpreter knows the one that matters.
        candidates = [statement for statement in candidates if statement in culprit.new_nodes]
        if not candidates:
            return _at_edit(loss, cause, culprit.edit)
    return replace(loss, statement=next(iter(candidates), None))


def new_module_skip(old: Module, new: Module) -> Statement | None:
    """The first new statement of a module that may skip it."""
    known = set(old.body)
    added = (each for each in new.body if not isinstance(each, (FunctionDef, ClassDef)) and each not in known)
    return next((each for each in added if not DISABLING_WORDS.isdisjoint(words_in(each))), None)


def _at_edit(loss: Loss, cause: Cause, edit: CodeEdit) -> Loss:
    statement, part = edit.statement, edit.part
    if len(edit.new) > 1:
        clues = clues_to(cause)
        likeliest = max(edit.new, key=lambda node: len(clues & clues_in(node)))
        statement, part = place_of(likeliest, statement)
    return replace(loss, statement=statement, part=part)


def _met_at_head(cause: Cause) -> list[Statement]:
    """Where the new condition or step arises, or else where the check now stands."""
    if cause.site is not None:
        return statements_at(cause.site)
    if cause.match is not None and not cause.disables:
        return statements_at(cause.match.check.site)
    return []
