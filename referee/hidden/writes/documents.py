"""The JSON that a gold edits in place, and what candidates need for it.

`SET prefs = json_set(prefs, '$.theme', 'dark')` keeps the other members. If the visible documents
have none, or all have the same, an answer that stores a constant would leave the same state.
"""

from collections.abc import Iterator, Sequence

from sqlglot import exp

from referee.engines import ColumnRef, Value
from referee.engines.tokens import words
from referee.facts.profile.documents import with_value
from referee.facts.profile.visible import Visible
from referee.hidden.analysis.syntax import Node, render

_EDITS = frozenset({"json_set", "json_insert", "json_replace", "json_remove", "json_patch"})
_MOST_DOCUMENTS = 12
_FEWEST_DOCUMENTS = 4


def with_another_member(
    statements: Sequence[Node], visible: Visible
) -> dict[ColumnRef, list[Value]]:
    """For each edited column of objects, examples that differ in a member that no gold names."""
    found: dict[ColumnRef, list[Value]] = {}
    for ref in _edited_columns(statements, visible):
        form = visible.column(ref).format
        objects = [str(text) for text in form.examples[:_MOST_DOCUMENTS] if str(text)[:1] == "{"]
        if form.is_json and objects:
            models = objects * (_FEWEST_DOCUMENTS // len(objects) or 1)
            revised = (with_value(text, ("revision",), n) for n, text in enumerate(models, 1))
            found[ref] = [*revised, *(text for text in form.examples if text not in objects)]
    return found


def _edited_columns(statements: Sequence[Node], visible: Visible) -> Iterator[ColumnRef]:
    for update in (statement for statement in statements if isinstance(statement, exp.Update)):
        table = visible.schema.table(update.this.name)
        for assignment in update.expressions if table else ():
            column = table.column(assignment.this.name) if table else None
            if table and column and not _EDITS.isdisjoint(words(render(assignment.expression))):
                yield ColumnRef(table.name, column.name)
