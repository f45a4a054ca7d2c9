"""What the real rows say twice: a column that copies another, or a condition that others imply."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import product

from referee.engines import ColumnRef, ForeignKey, Row
from referee.engines.tokens import quote
from referee.grading.question.case import Case
from referee.grading.question.task import QuestionTask
from referee.hidden.analysis.syntax import render
from referee.hidden.edits.conditions import Condition
from referee.hidden.edits.reading import Reading
from referee.hidden.edits.sample import joined_rows

FEWEST_ROWS = 20
"""In a smaller table, two columns may go together by chance."""
FEWEST_ALIKE = 5
"""A value that fewer rows hold only names those rows."""
NAMES_SHARE = 0.8
"""A column of names has at least this many different values to a row."""
ROWS_COMPARED = 2_000
MOST_SLIPS = 0.05
"""Of the differences that two unrelated columns would have, a copy may have this share."""
BY_CHANCE = 0.001


def has_few_rows(case: Case) -> bool:
    """Whether each of the gold's tables is too small to show anything."""
    return all(len(case.task.real.spread(name)) < FEWEST_ROWS for name in case.gold_tables)


def are_names(task: QuestionTask, columns: Sequence[ColumnRef]) -> bool:
    """Whether these columns of one table hardly ever repeat together, and are no mere numbers."""
    if not columns or not all(map(task.editor.is_stored, columns)):
        return False
    places, spread = list(map(task.editor.place, columns)), task.real.spread(columns[0].table)
    different = {tuple(row[place] for place in places) for row in spread}
    has_text = any(isinstance(cell, str) for name in different for cell in name)
    is_varied = len(different) >= NAMES_SHARE * len(spread)
    return is_varied and (has_text or (len(columns) == 1 and task.editor.is_key(columns[0])))


def copies_read(case: Case, ref: ColumnRef) -> Iterator[ColumnRef]:
    """The answer's own columns that repeat this one, in its row or in a joined row."""
    task, linked = case.task, case.task.editor.linked(ref)

    def is_copy(own: ColumnRef, other: ColumnRef) -> bool:
        queries = (f"{sql} LIMIT {ROWS_COMPARED}" for sql in _side_by_side(task, own, other))
        return any(_are_alike(task.rows_of(task.real.visible, sql) or []) for sql in queries)

    for pair in product(sorted(linked), sorted(case.reads - task.gold_reads - linked)):
        if task.whole.remembered(("copy", pair), partial(is_copy, *pair)):
            yield pair[1]


def counts_rows_of(task: QuestionTask, ref: ColumnRef, table: str) -> bool:
    """Whether the column holds the number of its row's children in that table."""

    def is_count(fk: ForeignKey) -> bool:
        parent, child = (task.real.schema.tables[name].sql_name for name in (ref.table, table))
        own, key = (quote(each.column) for each in fk.pairs[0])
        sql = (
            f"SELECT a.{quote(ref.column)}, coalesce(b.n, 0) FROM {parent} AS a LEFT JOIN"
            f" (SELECT {own} AS k, count(*) AS n FROM {child} GROUP BY 1) AS b ON b.k = a.{key}"
        )
        return _are_alike(task.rows_of(task.real.visible, f"{sql} LIMIT {ROWS_COMPARED}") or [])

    keys = (fk for fk in task.real.foreign_keys if (fk.parent, fk.child) == (ref.table, table))
    return any(
        task.whole.remembered(("count", ref, fk.pairs), partial(is_count, fk)) for fk in keys
    )


def _side_by_side(task: QuestionTask, one: ColumnRef, other: ColumnRef) -> Iterator[str]:
    """A query for both columns: of one table, along a foreign key, or under a common parent."""
    first, second = (task.real.schema.tables[ref.table].sql_name for ref in (one, other))
    names = {one.table: "a", other.table: "b"}

    def named(ref: ColumnRef) -> str:
        return f"{names[ref.table]}.{quote(ref.column)}"

    start = f"SELECT {named(one)}, {named(other)} FROM {second} AS b"
    if one.table == other.table:
        yield start
        return
    keys = [fk for fk in task.real.foreign_keys if fk.child in names]
    links = [list(fk.pairs) for fk in keys if {fk.child, fk.parent} == {*names}]
    for a, b in product(keys, repeat=2):
        if (a.child, b.child, a.parent, a.keys) == (one.table, other.table, b.parent, b.keys):
            links.append([(x, y) for (x, _), (y, _) in zip(a.pairs, b.pairs, strict=True)])
    for pairs in links:
        on = " AND ".join(f"{named(own)} = {named(key)}" for own, key in pairs)
        yield f"{start} JOIN {first} AS a ON {on}"


def _are_alike(pairs: list[Row]) -> bool:
    left, right = Counter(a for a, _ in pairs), Counter(b for _, b in pairs)
    values = left.keys() - {None}
    # A few small numbers may be equal by chance, and a few words may not.
    is_evident = len(pairs) >= FEWEST_ROWS or all(isinstance(value, str) for value in values)
    if len(values) < 2 or not is_evident:
        return False
    unrelated = len(pairs) - sum(left[value] * right[value] for value in left) / len(pairs)
    return sum(a != b for a, b in pairs) <= MOST_SLIPS * unrelated


def is_implied(
    case: Case, query: Reading, condition: Condition, ref: ColumnRef, *, by_a_name: bool
) -> bool:
    """Whether the real rows that meet another of the query's conditions all meet this one.

    They must be too many for chance or, `by_a_name`, one that the other condition names.
    """
    task, test = case.task, condition.of_one_row(ref, {})
    if test is None:
        return False
    # A condition on a parent is also one on the foreign key of its children.
    tests, parent = {ref: render(test)}, task.real.schema.tables[ref.table].sql_name
    joined = {each for pair in query.joins if ref.table in (r.table for r in pair) for each in pair}
    for own, key in (fk.pairs[0] for fk in task.real.foreign_keys if len(fk.pairs) == 1):
        if key.table == ref.table != own.table and own in joined:
            keys = f"SELECT {quote(key.column)} FROM {parent} WHERE {tests[ref]}"
            tests[own] = f"{quote(own.column)} IN ({keys})"
    return any(
        _is_implied_within(case, query, condition, each, sql, by_a_name and each == ref)
        for each, sql in tests.items()
        if len(task.real.spread(each.table)) >= FEWEST_ROWS
    )


def _is_implied_within(
    case: Case, query: Reading, condition: Condition, ref: ColumnRef, test: str, by_a_name: bool
) -> bool:
    task = case.task
    source = task.real.schema.tables[ref.table].sql_name
    for other, premise in _premises(query, ref):
        if other.node.parent_select is not condition.node.parent_select:
            continue
        tests = ("1 = 1", test, premise, f"({test}) AND ({premise})")
        counts = ", ".join(f"count(CASE WHEN {each} THEN 1 END)" for each in tests)
        for row in case.rows_of(task.real.visible, f"SELECT {counts} FROM {source}") or ():
            total, own, others, both = (int(str(count)) for count in row)
            is_name = both == 1 and other.is_equality and are_names(task, other.columns)
            is_evident = both >= FEWEST_ALIKE and (own / total) ** both < BY_CHANCE
            if both == others and (is_evident or (by_a_name and is_name)):
                return True
    return False


def follows_from_the_joins(case: Case, gold: Reading, condition: Condition, ref: ColumnRef) -> bool:
    """Whether many real rows do not meet a condition, and the gold's joins leave them all out."""
    task, select, test = case.task, condition.node.parent_select, condition.of_one_row(ref, {})
    places = [n for n, each in enumerate(gold.selects) if each is select and each.args.get("joins")]
    if not (places and test and case.gold_tables <= case.tables) or condition.is_alternative:
        return False
    others = task.real.where(ref.table, f"NOT ({render(test)})", FEWEST_ROWS, task.rows_of)
    if len(others) < FEWEST_ROWS or not (joining := Reading.of(gold.loosened(), task.names)):
        return False
    select = joining.selects[places[0]]
    select.set("order", None)
    joined = partial(joined_rows, task.real.visible, joining, select, FEWEST_ROWS, task.rows_of)
    unmet = joined(f"({render(condition.node)}) IS NOT TRUE")
    return not unmet and len(joined(render(condition.node))) == FEWEST_ROWS


def _premises(query: Reading, ref: ColumnRef) -> Iterator[tuple[Condition, str]]:
    """The query's conditions on the table's other columns, each with what it says of a row."""
    for other in query.value_conditions:
        is_beside = ref not in other.columns and not other.is_alternative
        if is_beside and (test := other.of_one_row(ref, {})):
            yield other, render(test)
            if other.is_equality or other.bounds:
                yield other, f"{quote(other.columns[0].column)} IS NOT NULL"
