"""Whether an answer and the gold also agree, on the real rows, when the question is varied.

The gold counts the loans of the book 'Dune', and the answer reads that book's `times_lent`. Both
give 3, which may be luck. If they also agree for several other titles, it is not. Likewise, two
queries for the first row of a ranking may be asked for the first eight, and two that count
may be asked about each eighth of the books.
"""

from collections.abc import Iterator, Mapping
from functools import partial
from itertools import islice, pairwise
from random import Random
from typing import Any

from sqlglot import exp

from referee.engines import ColumnRef, Row, Value
from referee.engines.tokens import quote
from referee.grading.question.case import Case
from referee.grading.question.redundancy import FEWEST_ALIKE, has_few_rows
from referee.grading.question.task import QuestionTask, shows_nothing
from referee.hidden.analysis.syntax import raw, render, selected, with_outputs
from referee.hidden.edits.conditions import Condition, value_of
from referee.hidden.edits.reading import Reading

MOST_TRIED = 16
AGREEMENTS = 3
"""So many different results must be the same for both."""
MOST_MISSES = 1
"""Real rows have slips, and a name may repeat."""
LONGER_BY = 7
FEWEST_RANKED = 5
PARTS = 8
MOST_KEYS = 4


def agrees_when_varied(case: Case) -> bool:
    gold, answer = case.task.reading, case.reading
    is_tiny = has_few_rows(case)
    if gold is None or answer is None or is_tiny or case.looks_up_beside(partial(_is_kind, case)):
        return False
    return (
        _agrees_further_down(case, gold, answer)
        or any(_agrees_for_others(case, gold, answer, name) for name in sorted(case.gold_tables))
        or any(_agrees_in_parts(case, gold, answer, k) for k in _shared_keys(case, gold, answer))
    )


def _is_kind(case: Case, condition: Condition) -> bool:
    """Whether it asks for one value that many rows have, as `status = 'LST'` does for "lost"."""
    task, ref = case.task, condition.names.column_ref(condition.operands[0])
    if not (ref and isinstance(condition.node, exp.EQ)) or task.editor.is_key(ref):
        return False
    test = task.real.among(quote(ref.column), condition.literals)
    return len(task.real.where(ref.table, test, FEWEST_ALIKE, case.rows_of)) == FEWEST_ALIKE


def _agrees_further_down(case: Case, gold: Reading, answer: Reading) -> bool:
    task, visible = case.task, case.task.real.visible
    if not all(
        query.tree.args.get(part) for query in (gold, answer) for part in ("order", "limit")
    ):
        return False
    limit = exp.Limit(expression=exp.Literal.number(len(task.on_visible.rows) + LONGER_BY))

    def longer(query: Reading, shows_key: bool) -> str:
        key = selected(query.tree, query.tree.args["order"].expressions[0].this)
        copy = with_outputs(query.tree, [key] if shows_key else [])
        copy.set("limit", limit.copy())
        return render(copy, spent=True)

    # A short ranking is enough if what it is ranked by is equal too.
    for shows_key, fewest in ((False, FEWEST_RANKED), (True, AGREEMENTS)):
        result = case.run(visible, longer(answer, shows_key))
        if result and len(set(result.rows)) >= fewest:
            return task.allows_on_real_rows(longer(gold, shows_key), result, ordered=True)
    return False


def _shared_keys(case: Case, gold: Reading, answer: Reading) -> list[list[ColumnRef]]:
    """Each key that tables of both queries hold, with the columns that hold it.

    None for a gold that picks a first row: in a part with one row, any query picks that.
    """
    task = case.task
    if gold.tree.find(exp.Limit, exp.Window) or gold.ranks(False):
        return []
    editor = task.editor_with([*gold.joins, *answer.joins])
    tables = sorted(case.gold_tables)
    keys = (
        editor.linked(ColumnRef(table, name))
        for table in dict.fromkeys([*task.finest(tables), *tables])
        for name in task.real.schema.tables[table].primary_key
    )
    joined = (editor.linked(ref) for ref, _ in (*answer.joins, *gold.joins))
    counted = map(editor.linked, sorted(gold.counted_columns | gold.grouped))
    return [
        sorted(key)
        for key in dict.fromkeys([*keys, *joined, *counted])
        if all(map(editor.is_stored, key))
        if all(any(ref.table in each for ref in key) for each in (case.tables, tables))
    ][:MOST_KEYS]


def _agrees_in_parts(case: Case, gold: Reading, answer: Reading, key: list[ColumnRef]) -> bool:
    """The tables that hold the key are cut down to one range of it at a time."""
    task, results = case.task, list[frozenset[Row]]()
    literal = task.real.visible.engine.literal
    values: list[Any] = list({v for ref in key for v in task.editor.values(case.sample.rows, ref)})
    if len({type(value) for value in values}) != 1:
        return False
    cuts = sorted(values)[:: 1 + len(values) // PARTS]
    for low, high in pairwise([None, *cuts[1:], None]):
        ends = [f"{s} {literal(v)}" for s, v in ((">=", low), ("<", high)) if v is not None]
        result = case.run(task.real.visible, _cut_down(answer, key, ends))
        wanted = _cut_down(gold, key, ends)
        if result is None or not task.allows_on_real_rows(wanted, result, ordered=False):
            return False
        results.append(frozenset(() if shows_nothing(result.rows) else result.rows))
    return sum(map(bool, results)) >= AGREEMENTS and len(set(results)) > 1


def _cut_down(query: Reading, key: list[ColumnRef], ends: list[str]) -> str:
    columns, parts = {ref.table: quote(ref.column) for ref in key}, []
    for source in query.tree.find_all(exp.Table):
        if (table := query.names.table(source)) and table.name in columns:
            test = " AND ".join(["1 = 1", *(f"{columns[table.name]} {end}" for end in ends)])
            name = render(source.args["alias"] if source.alias else source.this)
            parts.append((source, raw(f"(SELECT * FROM {table.sql_name} WHERE {test}) AS {name}")))
    return query.rewritten(parts)


def _agrees_for_others(case: Case, gold: Reading, answer: Reading, table: str) -> bool:
    """With another of the table's rows in place of the one that both pick by its values."""
    task, agreed, misses = case.task, set[frozenset[Row]](), 0
    shared = {_bare(value) for each in answer.value_conditions for value in each.literals}
    for new in islice(_other_values(task, gold, table, shared), MOST_TRIED):
        wanted = _with_values(task, gold, new)
        if (result := case.run(task.real.visible, _with_values(task, answer, new))) is None:
            return False
        if not task.allows_on_real_rows(wanted, result, ordered=False):
            misses += 1
        elif not shows_nothing(result.rows):
            agreed.add(frozenset(result.rows))
        if misses > MOST_MISSES or len(agreed) >= AGREEMENTS:
            break
    return len(agreed) >= AGREEMENTS


def _other_values(
    task: QuestionTask, gold: Reading, table: str, shared: set[Value]
) -> Iterator[dict[Value, Value]]:
    """For each of some real rows, its values by the constants that they are to replace."""
    places = {
        _bare(condition.literals[0]): task.editor.place(ref)
        for condition in gold.value_conditions
        if isinstance(condition.test, exp.EQ) and len(condition.literals) == 1
        if (ref := gold.names.column_ref(condition.test.this)) and ref.table == table
        if task.editor.is_stored(ref) and _bare(condition.literals[0]) in shared
    }
    spread = task.real.spread(table)
    # Rows that follow each other are often alike.
    shuffled = Random(0).sample(spread, len(spread))
    rows = (tuple(row[place] for place in places.values()) for row in shuffled)
    for values in dict.fromkeys(rows) if places else ():
        if None not in values and tuple(map(_bare, values)) != tuple(places):
            yield dict(zip(places, values, strict=True))


def _with_values(task: QuestionTask, query: Reading, new: Mapping[Value, Value]) -> str:
    """Its SQL, with new values for these constants of its equalities."""
    equalities = (each.test for each in query.value_conditions if each.is_equality)
    literals = (node for test in equalities for node in test.iter_expressions())
    return query.rewritten(
        (node, raw(task.real.visible.engine.literal(_written_as(node, str(old), new[old]))))
        for node in literals
        if isinstance(node, exp.Literal) and (old := _bare(value_of(node))) in new
    )


def _written_as(node: exp.Literal, old: str, new: Value) -> Value:
    """A text stays a text, and a pattern a pattern."""
    return node.name.replace(old, str(new)) if node.is_string else new


def _bare(constant: Value) -> Value:
    """'%Dune%' stands for 'Dune', and '7' for 7."""
    return str(constant).strip("%")
