"""Setting an answer's result beside a gold's, with the rows that differ marked."""

from collections import Counter
from collections.abc import Sequence
from itertools import islice

from msgspec.structs import replace

from referee.compare import Comparison, Expected, as_compared, csv_results
from referee.compare.cells import Tolerance
from referee.compare.column_guesses import order_if_partly_right
from referee.compare.display.paired_changes import counts, paired
from referee.compare.display.shown import show, show_failure
from referee.engines import Column, QueryFailed, Result, Row
from referee.engines.result import printable
from referee.limits import Limits
from referee.types import Contrast, Shown


def contrast(
    columns: list[Column],
    expected: Expected,
    outcome: Result | QueryFailed,
    comparison: Comparison,
    limits: Limits,
) -> Contrast:
    """For an outcome that does not match `expected`. `columns` are the gold's."""
    rows = csv_results.with_numbers(expected.rows) if expected.from_csv else expected.rows
    if isinstance(outcome, QueryFailed):
        gold = show(Result(columns, rows), limits)
        return Contrast(
            gold=gold,
            answer=show_failure(outcome),
            gold_total=len(expected.rows),
            summary="The answer fails on this database.",
        )
    totals = ""
    if outcome.keys is not None:
        rows = paired(expected.rows, outcome.keys)
        expected = replace(expected, rows=rows)
        outcome = Result(outcome.columns, paired(outcome.rows, outcome.keys))
        totals = f" Gold: {_changes(expected.rows)}. Answer: {_changes(outcome.rows)}."
    missing, extra, summary = _differing(expected, outcome, comparison)
    gold, gold_marks = _excerpt(Result(columns, rows), missing, limits)
    answer, answer_marks = _excerpt(outcome, extra, limits)
    return Contrast(
        gold=gold,
        answer=answer,
        gold_total=len(expected.rows),
        answer_total=len(outcome.rows),
        gold_marks=gold_marks,
        answer_marks=answer_marks,
        summary=summary + totals,
    )


def _changes(rows: Sequence[Row]) -> str:
    totals = (f"{counted!s} in {table!s}" for table, _, counted in counts(rows))
    return printable("; ".join(totals)) or "no row changed"


def _differing(
    expected: Expected, result: Result, comparison: Comparison
) -> tuple[Sequence[int], Sequence[int], str]:
    """The positions of the rows that differ, in the gold's result and in the answer's."""
    if expected.from_csv:
        expected, result = as_compared(expected, result)
    if (width := len(result.columns)) != expected.width:
        summary = f"The answer has {_some(width, 'column')}, and the gold has {expected.width}."
        return range(len(expected.rows)), range(len(result.rows)), summary
    tolerance, order = (
        Tolerance(comparison.decimals, comparison.single_precision),
        list(range(width)),
    )
    if expected.rows and result.rows and not comparison.column_order:
        order = order_if_partly_right(expected, result.rows, tolerance)
    wanted = [tolerance.rounded(row) for row in expected.rows]
    offered = [tolerance.rounded([row[column] for column in order]) for row in result.rows]
    spare = [tolerance.rounded(row) for tie in expected.ties for row in tie.spare]
    missing = _unmatched(wanted, offered, expected.ignores_duplicates)
    extra = _unmatched(offered, wanted + spare, expected.ignores_duplicates)
    # Each spare row that the answer took stands in for one of the gold's tied rows.
    taken = len(_unmatched(offered, wanted, expected.ignores_duplicates)) - len(extra)
    tied = (n for n in missing for tie in expected.ties if tie.spare and tie.start <= n < tie.stop)
    replaced = set(islice(tied, taken))
    missing = [position for position in missing if position not in replaced]
    if missing or extra:
        return missing, extra, _counts(len(missing), len(extra))
    moved = [n for n, (a, b) in enumerate(zip(wanted, offered, strict=False)) if a != b]
    return moved, moved, "The answer has the gold's rows, in another order."


def _unmatched(rows: list[Row], others: list[Row], ignores_duplicates: bool) -> list[int]:
    left, positions = Counter(others), []
    for position, row in enumerate(rows):
        if not left[row]:
            positions.append(position)
        elif not ignores_duplicates:
            left[row] -= 1
    return positions


def _counts(missing: int, extra: int) -> str:
    lacks = f"lacks {_some(missing, 'row')} of the gold's"
    adds = f"has {_some(extra, 'row')} that the gold does not"
    return f"The answer {' and '.join([lacks] * bool(missing) + [adds] * bool(extra))}."


def _some(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _excerpt(result: Result, marks: Sequence[int], limits: Limits) -> tuple[Shown, tuple[int, ...]]:
    """The marked rows, and after them as many others as fit."""
    marked = marks[: limits.shown_rows]
    others = (position for position in range(len(result.rows)) if position not in marked)
    kept = [*marked, *islice(others, limits.shown_rows - len(marked))]
    shown = show(Result(result.columns, [result.rows[position] for position in kept]), limits)
    is_cut = shown.truncated or len(kept) < len(result.rows)
    return Shown(shown.columns, shown.rows, is_cut), tuple(range(min(len(marked), len(shown.rows))))
