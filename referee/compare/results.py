"""A whole answer against what the gold allows."""

from collections.abc import Sequence
from functools import cache
from itertools import chain, combinations
from operator import itemgetter

from msgspec.structs import replace

from referee.compare.cells import Tolerance, sorted_numbers
from referee.compare.column_guesses import order_if_partly_right, order_if_right
from referee.compare.columns import Mapping, MappingSearch
from referee.compare.csv_results import aligned
from referee.compare.effort import Effort
from referee.compare.expected import Comparison, Expected, Rows, Tie
from referee.compare.multisets import count_shared
from referee.compare.numbers import other_spellings
from referee.engines.result import Result

_tolerance = cache(Tolerance)


def matches(expected: Expected, result: Result, comparison: Comparison) -> bool:
    if expected.from_csv:
        if len(result.rows) != len(expected.rows):
            return False
        expected, result = aligned(expected, result)
    if _matches_any(expected, result, comparison):
        return True
    if not comparison.numbers_as_text or len(result.columns) != expected.width:
        return False
    others = other_spellings(expected, result, comparison)
    return any(_matches_any(*other) for other in others)


def _matches_any(expected: Expected, result: Result, comparison: Comparison) -> bool:
    for allowed in (expected, *expected.alternatives):
        # Counting comes first under either rule: a tie at a LIMIT may be filled with duplicates.
        if _matches(allowed, result, comparison) or (
            expected.ignores_duplicates
            and _matches(allowed.distinct(), _distinct(result), comparison)
        ):
            return True
    return False


def as_compared(expected: Expected, result: Result) -> tuple[Expected, Result]:
    """Both sides without their duplicates, if those are ignored, or aligned with a CSV file."""
    if expected.from_csv:
        return aligned(expected, result)
    if not expected.ignores_duplicates:
        return expected, result
    return expected.distinct(), _distinct(result)


def _distinct(result: Result) -> Result:
    return Result(result.columns, list(dict.fromkeys(result.rows)))


def _matches(expected: Expected, result: Result, comparison: Comparison) -> bool:
    rows = result.rows
    if len(result.columns) != expected.width or len(rows) != len(expected.rows):
        return False
    if rows == expected.rows:
        return True
    tolerance = (
        None if comparison.exact else _tolerance(comparison.decimals, comparison.single_precision)
    )
    cells = (len(rows) + sum(len(tie.spare) for tie in expected.ties)) * expected.width
    if comparison.column_order or expected.width == 1:
        return _fits(expected, rows, tolerance, Effort(cells))
    if not _has_the_values(
        expected, rows, _tolerance(comparison.decimals, comparison.single_precision)
    ):
        return False
    order = order_if_right(expected, rows)
    if order != sorted(order) and _fits(expected, _project(rows, order), tolerance, Effort(cells)):
        return True
    if _fits(expected, rows, tolerance, Effort(cells)):
        return True
    effort = Effort(cells)

    def fits(mapping: Mapping) -> bool:
        wanted = sorted(mapping)
        offered = _project(rows, [mapping[index] for index in wanted])
        return _fits(_narrow(expected, wanted), offered, tolerance, effort)

    return MappingSearch(expected, rows, tolerance, effort, fits).succeeds()


def shared_rows(expected: Expected, result: Result, comparison: Comparison) -> int:
    """How many of the answer's rows the gold has too, whatever their order."""
    rows = result.rows
    if len(result.columns) != expected.width or not rows or not expected.rows:
        return 0
    tolerance = _tolerance(comparison.decimals, comparison.single_precision)
    effort = Effort(len(expected.rows) * expected.width)
    shared = _overlap(expected, rows, tolerance, effort)
    most = min(len(rows), len(expected.rows))
    if shared == most or comparison.column_order or expected.width == 1:
        return shared
    if expected.ordered and _matches(replace(expected, ordered=False), result, comparison):
        return most
    if not effort.spend(4 * expected.width**2):
        return shared
    order = order_if_partly_right(expected, rows, tolerance)
    if order == sorted(order):
        return shared
    return max(shared, _overlap(expected, _project(rows, order), tolerance, effort))


def _has_the_values(expected: Expected, rows: Rows, tolerance: Tolerance) -> bool:
    """Whether the gold has all the answer's values, anywhere. Most wrong answers end here."""
    wanted = list(chain(*expected.rows, *(row for tie in expected.ties for row in tie.spare)))
    offered = list(chain(*rows))
    unknown = set(offered).difference(wanted)
    if not unknown:
        return True
    if not all(isinstance(value, int | float) for value in unknown):
        return False
    spare = len(wanted) - len(offered)
    return tolerance.lies_in(sorted_numbers(offered), sorted_numbers(wanted), spare)


def _fits(expected: Expected, rows: Rows, tolerance: Tolerance | None, effort: Effort) -> bool:
    if not expected.ordered:
        return _overlap(expected, rows, tolerance, effort) == len(rows)
    return rows == expected.rows or all(
        count_shared(rows[start:stop], pool, tolerance, effort) == stop - start
        for start, stop, pool in expected.runs()
    )


def _overlap(expected: Expected, rows: Rows, tolerance: Tolerance | None, effort: Effort) -> int:
    """The most rows shared with any one result that the gold could have returned.

    A tie that is cut (there are two at most) limits the answer either by its number of places
    or by the rows in it. The tightest choice of limits is the maximum (Ford and Fulkerson, 1956).
    """
    cut = [tie for tie in expected.ties if tie.spare]
    if not cut:
        return count_shared(rows, expected.rows, tolerance, effort)
    bounds = []
    for full in chain.from_iterable(combinations(cut, size) for size in range(len(cut) + 1)):
        pool = expected.rows.copy()
        for tie in reversed(full):
            del pool[tie.start : tie.stop]
        pool += [row for tie in cut if tie not in full for row in tie.spare]
        places = sum(tie.stop - tie.start for tie in full)
        bounds.append(places + count_shared(rows, pool, tolerance, effort))
    return min(bounds)


def _narrow(expected: Expected, columns: Sequence[int]) -> Expected:
    if len(columns) == expected.width:
        return expected
    ties = tuple(Tie(tie.start, tie.stop, _project(tie.spare, columns)) for tie in expected.ties)
    return Expected(len(columns), _project(expected.rows, columns), expected.ordered, ties)


def _project(rows: Rows, columns: Sequence[int]) -> Rows:
    return list(zip(*(map(itemgetter(column), rows) for column in columns), strict=True))
