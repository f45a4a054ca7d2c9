"""Repeats that would decide a verdict although the question says nothing of them."""

from collections.abc import Iterator

from sqlglot import exp

from referee.engines import ColumnRef
from referee.engines.tokens import quote
from referee.facts.profile.values import Kind
from referee.facts.profile.visible import Visible
from referee.hidden.analysis.names import Names
from referee.hidden.analysis.syntax import (
    Node,
    aggregates,
    branches,
    group_keys,
    is_scalar,
    raw,
    sources,
    standalone,
    with_outputs,
)

SHARE_OF_OWN_VALUES = 0.8
ALL_ROWS = 2**31


def repeats_by_joining(gold: Node, names: Names) -> Iterator[str]:
    """A query for each time that a join repeats a row of the one table that the gold lists.

    Whoever asks for "airlines that fly from Oban" does not want one line a flight, so an answer
    that uses IN or DISTINCT must not fail because of it.
    """
    if not isinstance(gold, exp.Select) or len(sources(gold)) < 2 or gold.args.get("distinct"):
        return
    columns = [column for output in gold.expressions for column in output.find_all(exp.Column)]
    listed = {source.alias_or_name: source for c in columns if (source := names.source(c))}
    if len(listed) == 1 and not (aggregates(gold) or group_keys(gold) or gold.args.get("limit")):
        [(alias, source)] = listed.items()
        if table := names.table(source):
            own = table.primary_key or (("rowid",) if table.has_rowid else table.stored)
            key = ", ".join(f"{quote(alias)}.{quote(column)}" for column in own)
            nth = raw(f"row_number() OVER (PARTITION BY {key}) AS nth_of_its_row")
            rows = standalone(gold, with_outputs(gold, [nth], without=("order",)))
            yield f"SELECT 1 FROM ({rows}) AS listed WHERE nth_of_its_row > 1"


def surplus_rows(gold: Node) -> Iterator[str]:
    """A query for the rows after the first of each subquery that stands for one value."""
    for select in gold.find_all(exp.Select):
        if is_scalar(select) and not (aggregates(select) or select.args.get("limit")):
            yield rows_beyond(select, 1)


def rows_beyond(gold: Node, count: int) -> str:
    """A query for the gold's rows after the first `count`.

    Whoever asks to "name any five" is answered by five rows and by all of them.
    """
    return f"SELECT 1 FROM ({standalone(gold)}) AS listed LIMIT {ALL_ROWS} OFFSET {count}"


def names_as_ids(gold: Node, names: Names, visible: Visible) -> Iterator[list[ColumnRef]]:
    """The names by which the gold merges joined rows, taking namesakes for one.

    Whoever asks for "pupils with a cat and a dog" does not mean one Ann's cat and another's dog.
    """
    for query in gold.find_all(exp.Select, exp.SetOperation):
        selects = branches(query)
        if all(len(sources(select)) < 2 for select in selects):
            continue
        lists = [group_keys(query)] if isinstance(query, exp.Select) else []
        if query.args.get("distinct"):
            lists += [[output.unalias() for output in select.expressions] for select in selects]
        for merged in lists:
            refs = [ref for node in merged if (ref := names.column_ref(node))]
            if len(refs) == len(merged) and any(_is_name(ref, visible) for ref in refs):
                yield list(dict.fromkeys(refs))


def _is_name(ref: ColumnRef, visible: Visible) -> bool:
    """Or a text that so seldom repeats that it stands for its row, as an airport's city does."""
    table, column = visible.tables[ref.table], visible.column(ref)
    is_varied = len(column.sample_rows) >= SHARE_OF_OWN_VALUES * len(table.rows)
    seldom_repeats = column.format.kind is Kind.TEXT and is_varied
    return seldom_repeats or table.is_called_a_name(ref.column)
