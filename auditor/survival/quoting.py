"""A loss in the words of the source: what stood in its definition on the base, and what stands there at head."""

from collections.abc import Sequence, Set

from auditor.collect.suite import Suite
from auditor.project.symbol import Symbol
from auditor.survival.clipping import Quote, clipped, first_difference, words_of
from auditor.survival.model import Loss, Rewrite
from auditor.survival.trees import walk_with_bodies
from auditor.syntax.excerpts import DECORATOR_SIGN, DefinitionText, Excerpt
from auditor.syntax.nodes import Expr, Name, UnaryOp
from auditor.syntax.tree import Node, map_children
from auditor.syntax.words import words_in


def quote(loss: Loss, base: Suite, head: Suite) -> Quote:
    """Empty if the edit is not in the loss's own definition."""
    if loss.verbatim is not None:
        return loss.verbatim
    old, new = _text(base, loss.origin), _text(head, Symbol(loss.path, loss.qualname))
    if loss.retold:
        new = None  # It is another test.
    clues = words_of(loss.before or "") ^ words_of(loss.after or "")
    telling = [edit for edit in loss.edits if not _may_rename_locals(edit, clues)]
    for edit in telling:
        if found := _quote_edit(loss, edit, old, new):
            return found
    if old and new and loss.kind != "removed":
        found = first_difference(old.whole, new.whole, clues)
        renamings = (_quote_edit(loss, edit, old, new) for edit in loss.edits if edit not in telling)
        return found if found != Quote() else next(filter(None, renamings), found)
    if not old and loss.statement:
        return clipped(None, _statement_at_head(loss, head, new))
    if old and not new and old.header.text not in "\n".join(_lines(head, loss.path)):
        return clipped(old.header, None)
    return Quote()


def _quote_edit(loss: Loss, edit: Rewrite, old: DefinitionText | None, new: DefinitionText | None) -> Quote | None:
    """None unless both of its sides are in these definitions, and differ."""
    if not edit.old and (focus := _focus(loss)) and focus in edit.new:
        edit = Rewrite((), (focus,))  # Of several new statements, the one that matters.
    before = old.find(edit.old) if old and edit.old else None
    after = new.find(edit.new) if new and edit.new else None
    if bool(before) != bool(edit.old) or bool(after) != bool(edit.new):
        return None
    if edit.old and loss.kind != "removed" and _is_untouched(edit.old, old, new):
        if set(edit.old).isdisjoint(walk_with_bodies(edit.new)):
            return None
        before = None  # It only moved into a new block.
    found = clipped(before, after)
    if len(edit.new) > 1 and loss.part is None:
        found = found._replace(line=None)  # Among many statements, the loss knows better.
    return found if found != Quote() else None


def _may_rename_locals(edit: Rewrite, clues: Set[str]) -> bool:
    """Whether only names differ, and the check doesn't show them. Then the difference is in what they hold."""
    names = words_in(edit.old) ^ words_in(edit.new)
    return _without_names(edit.old) == _without_names(edit.new) and not names <= clues


def _without_names(nodes: Sequence[Node]) -> list[Node]:
    def blanked(node: Node) -> Node:
        return Name("") if type(node) is Name else map_children(node, blanked)

    return list(map(blanked, nodes))


def _statement_at_head(loss: Loss, head: Suite, definition: DefinitionText | None) -> Excerpt | None:
    if loss.statement and not loss.qualname:
        source = head.store.source_map(head.tree.files[loss.path])
        located = source.statement("", loss.statement)
        return DefinitionText(located, source.lines).whole if located else None
    focus = _focus(loss)
    return definition.find([focus]) if definition and focus else None


def _focus(loss: Loss) -> Node | None:
    """The decorator or statement that a loss points at."""
    return UnaryOp(DECORATOR_SIGN, loss.part) if isinstance(loss.part, Expr) else loss.statement


def _is_untouched(nodes: Sequence[Node], old: DefinitionText | None, new: DefinitionText | None) -> bool:
    return old is not None and new is not None and all(new.count(node) >= old.count(node) > 0 for node in nodes)


def _text(suite: Suite, symbol: Symbol | None) -> DefinitionText | None:
    if symbol is None or not symbol.qualname or not (lines := _lines(suite, symbol.path)):
        return None
    located = suite.store.source_map(suite.tree.files[symbol.path]).whole_definition(symbol.qualname)
    return DefinitionText(located, lines) if located else None


def _lines(suite: Suite, path: str) -> Sequence[str]:
    blob = suite.tree.files.get(path)
    return suite.store.source_map(blob).lines if blob and path.endswith(".py") else ()
