"""Whether an answer and the gold also agree, on the real rows, when the question is varied.

The gold counts the loans of the book 'Dune', and the answer reads that book's `times_lent`. Both
give 3, which may be luck. If they also agree for several other titles, it is not. Likewise, two
queries for the first row of a ranking may be asked for the first eight.
"""

from collections.abc import Iterator, Mapping
from itertools import islice
from random import Random

from sqlglot import exp

from referee.engines import Row, Value
from referee.grading.question.case import Case
from referee.grading.question.redundancy import FEWEST_ROWS
from referee.grading.question.task import QuestionTask, shows_nothing
from referee.hidden.analysis.syntax import raw
from referee.hidden.edits.conditions import value_of
from referee.hidden.edits.reading import Reading

MOST_TRIED = 16
AGREEMENTS = 3
"""So many different results must be the same for both."""
MOST_MISSES = 1
"""Real rows have slips, and a name may repeat."""
LONGER_BY = 7
FEWEST_RANKED = 5


def agrees_when_varied(case: Case) -> bool:
    task, gold, answer = case.task, case.task.reading, case.reading
    is_tiny = all(len(task.real.spread(name)) < FEWEST_ROWS for name in case.gold_tables)
    if gold is None or answer is None or is_tiny or case.looks_up:
        return False
    return _agrees_further_down(case, gold, answer) or any(
        _agrees_for_others(case, gold, answer, table) for table in sorted(case.gold_tables)
    )


def _agrees_further_down(case: Case, gold: Reading, answer: Reading) -> bool:
    task, visible = case.task, case.task.real.visible
    if not all(
        query.tree.args.get(part) for query in (gold, answer) for part in ("order", "limit")
    ):
        return False
    limit = exp.Limit(expression=exp.Literal.number(len(task.on_visible.rows) + LONGER_BY))
    wanted, own = (query.rewritten([(query.tree.args["limit"], limit)]) for query in (gold, answer))
    result = case.run(visible, own)
    if result is None or len(set(result.rows)) < FEWEST_RANKED:
        return False
    return task.allows_on_real_rows(wanted, result, ordered=True)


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
        (node, raw(task.real.visible.engine.literal(new[old])))
        for node in literals
        if isinstance(node, exp.Literal) and (old := _bare(value_of(node))) in new
    )


def _bare(constant: Value) -> Value:
    """'%Dune%' stands for 'Dune', and '7' for 7."""
    return str(constant).strip("%")
