"""The answer has repeats where the question asks for distinct values, or drops them from a sum.

One of the gold's rows is copied, with a new key and the same values.
"""

from collections.abc import Iterator
from itertools import chain

from sqlglot import exp

from referee.engines import Result
from referee.engines.tokens import quote
from referee.grading.question.case import Case, Rejection
from referee.grading.question.redundancy import FEWEST_ROWS, are_names
from referee.grading.question.task import QuestionTask, Variant
from referee.hidden.edits.reading import Reading
from referee.hidden.edits.rows import Rows
from referee.types import Ground

MANY_COPIES = 100


def unwanted(case: Case, gold: Reading, base: Variant) -> Iterator[Rejection]:
    task = case.task
    if "distinct" in task.gold_words and task.statement.asks_for_distinct and case.agrees(base):
        yield from _repeats(case, gold, base)
    if "distinct" in case.words and {"sum", "avg", "total"} & {*case.words} and case.reading:
        yield from _dropped_repeats(case, gold, case.reading, base)


def _repeats(case: Case, gold: Reading, base: Variant) -> Iterator[Rejection]:
    task, names = case.task, [ref.column for ref in gold.outputs]
    for table, copied in _with_a_copy(case, gold, base):
        wanted, before, after = task.result(copied), case.result(base), case.result(copied)
        if not (wanted and before and after) or not task.allows(copied, task.result(base)):
            continue
        counts_repeats = _counts_distinct(gold) and not task.are_same(before, after)
        lists_repeats = _has_repeats(after) and not _has_repeats(wanted)
        if not (counts_repeats or (lists_repeats and not task.on_visible.ignores_duplicates)):
            continue
        grown = [name for name, rows in copied.rows.items() if rows is not base.rows.get(name)]
        is_another = any(task.statement.asks_for_distinct_rows(name, names) for name in grown)
        if not (is_another or _never_repeats(task, gold, table)):
            reason = "It has repeats, and the question asks for distinct values."
            yield Rejection(Ground.REPEATS, reason, copied.rows)


def _dropped_repeats(
    case: Case, gold: Reading, answer: Reading, base: Variant
) -> Iterator[Rejection]:
    sums = [node for node in answer.tree.find_all(exp.Distinct) if _is_summed(answer, node)]
    if not sums or (case.task.statement.asks_for_distinct and case.task.statement.is_read):
        return
    plain = answer.rewritten((node, next(iter(node.expressions), None)) for node in sums)
    # Where the sum only ranks, one copy may change nothing: any group must be able to lead.
    members = dict.fromkeys(member for each in case.joined(base, gold) for member in each)
    finest = case.task.finest(table for table, _ in members)
    many = (case.task.grown(base.rows, [m], set(), MANY_COPIES) for m in members if m[0] in finest)
    for copied in chain((v for _, v in _with_a_copy(case, gold, base)), map(Variant, many)):
        if case.differs(copied) and case.agrees(copied, plain):
            reason = "It adds DISTINCT to a sum or an average, and so drops equal values."
            yield Rejection(Ground.ADDITION, reason, copied.rows)


def _with_a_copy(case: Case, gold: Reading, base: Variant) -> list[tuple[str, Variant]]:
    """Of one table's row at a time, and of a parent's with its children."""
    task, editor = case.task, case.task.editor

    def made() -> Iterator[tuple[str, Rows]]:
        shown = {
            each
            for ref in (*gold.outputs, *gold.counted_columns, *gold.tested)
            for each in editor.linked(ref)
        }
        for number in range(len(gold.selects)):
            for joined in case.joined(base, gold, number)[:1]:
                for table, row in joined:
                    # A row of nothing but keys says the same thing twice if it is repeated.
                    if len(editor.keys_of([table])) < len(row) or len(row) > 2:
                        yield table, task.grown(base.rows, [(table, row)], set(), 1)
                    if fresh := editor.keys_of([table]) - shown:
                        yield table, task.grown(base.rows, joined, fresh, 1)

    def adds_a_namesake(table: str, rows: Rows) -> bool:
        """Of a row that the gold names, or of a parent that it picks by a condition."""
        equalities = (each for each in gold.value_conditions if each.is_equality)
        named = {each.columns[0].table for each in equalities if are_names(task, each.columns[:1])}
        picked = named | ({ref.table for ref in gold.tested} - {table})
        return any(len(rows[name]) > len(base.rows[name]) for name in picked)

    return base.remembered(
        "copies", lambda: [(t, Variant(rows)) for t, rows in made() if not adds_a_namesake(t, rows)]
    )


def _never_repeats(task: QuestionTask, gold: Reading, table: str) -> bool:
    """Whether many real rows all differ in what the gold shows of them or joins them by."""
    used = {*gold.outputs, *gold.counted_columns, *(ref for pair in gold.joins for ref in pair)}
    refs = [ref for ref in used if ref.table == table and task.editor.is_stored(ref)]
    own = [ref for ref in refs if (ref.column,) not in task.real.schema.tables[table].keys]
    if not own or len(task.real.spread(table)) < FEWEST_ROWS:
        return False
    listed, source = (
        ", ".join(sorted(quote(ref.column) for ref in own)),
        task.real.schema.tables[table].sql_name,
    )
    sql = f"SELECT 1 FROM {source} GROUP BY {listed} HAVING count(*) > 1 LIMIT 1"
    return task.rows_of(task.real.visible, sql) == []


def _counts_distinct(gold: Reading) -> bool:
    return any(isinstance(count.this, exp.Distinct) for count in gold.tree.find_all(exp.Count))


def _has_repeats(result: Result) -> bool:
    return len(set(result.rows)) < len(result.rows)


def _is_summed(answer: Reading, distinct: exp.Distinct) -> bool:
    """In a sum's argument, or in a subquery of one column that is summed outside it."""
    holder = distinct.parent
    if distinct.args.get("on"):
        return False
    if isinstance(holder, exp.Select) and len(holder.expressions) == 1:
        output, sums = holder.expressions[0].unalias(), answer.tree.find_all(exp.Sum, exp.Avg)
        columns = (each.this for each in sums if isinstance(each.this, exp.Column))
        sources = ((answer.names.source(column), column.name) for column in columns)
        return any(
            found is output
            for source, name in sources
            for found in (answer.names.supplied(source, name) if source else ())
        )
    is_total = isinstance(holder, exp.Anonymous) and holder.name.lower() == "total"
    return is_total or isinstance(holder, exp.Sum | exp.Avg)
