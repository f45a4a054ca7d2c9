"""Other ways to write a value in a result: a number as text or rounded, a date with a time."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache, partial
from itertools import chain
from typing import Any

from msgspec.structs import replace

from referee.compare.expected import Comparison, Expected, Rows, Tie
from referee.compare.lists import with_sorted_items
from referee.engines.result import Column, Result
from referee.engines.tokens import words

FEWEST_DECIMALS = 2
_PLAIN_NUMBER = re.compile(r"-?(0|[1-9]\d{0,17})(\.\d{1,17})?", re.ASCII)
_ROUNDING = ("round", "printf", "format", "numeric", "decimal")
_SINGLE = re.compile(r"(::|\bas\s)\s*(real|float4)\b", re.IGNORECASE)
_DECIMALS = re.compile(r", (\d) \)|%\.(\d)f")


def with_rounding(comparison: Comparison, sql: str, gold_sql: str) -> Comparison:
    """The comparison for one answer: with the decimals that it or the gold may round to."""
    if not comparison.may_round or not (texts := list(filter(_may_round, (sql, gold_sql)))):
        return comparison
    found = {int(a or b) for text in texts for a, b in _DECIMALS.findall(" ".join(words(text)))}
    decimals = tuple(sorted(number for number in found if number >= FEWEST_DECIMALS))
    return replace(comparison, rounded=decimals) if decimals else comparison


@lru_cache(maxsize=2)
def _may_round(sql: str) -> bool:
    """A task's answers follow each other, so its gold is looked at once."""
    lowered = sql.lower()
    return any(word in lowered for word in _ROUNDING)


def uses_single_precision(columns: Iterable[Column], sql: Iterable[str]) -> bool:
    """PostgreSQL's `real` has six digits, and so has what is computed from one."""
    is_cast = any(_SINGLE.search(text) for text in sql)
    return is_cast or any(column.single_precision for column in columns)


def loses_a_value(gold: Rows, answer: Rows) -> bool:
    """Whether the answer has a 0 where the gold has something, as 0.00 is for 0.004."""
    zeros = [sum(_as_number(cell) == 0 for cell in chain(*rows)) for rows in (gold, answer)]
    return zeros[1] > zeros[0]


def other_spellings(
    expected: Expected, result: Result, comparison: Comparison
) -> Iterator[tuple[Expected, Result, Comparison]]:
    """Both sides with numbers as numbers and dates as dates, then at each side's precision."""
    if len(result.rows) != len(expected.rows) and not expected.ignores_duplicates:
        return
    caseless = {str(row[place]).lower() for place in result.caseless for row in result.rows}
    if comparison.separators:
        in_order = partial(with_sorted_items, comparison.separators)
        expected = _converted(expected, in_order)
        result = Result(result.columns, _cells(result.rows, in_order))
        yield expected, result, comparison
    if caseless:
        # A group shows whichever of its spellings came first.
        folded = partial(_in_lower_case, caseless)
        expected = _converted(expected, folded)
        result = Result(result.columns, _cells(result.rows, folded))
        yield expected, result, comparison
    kinds = [set(map(type, chain(*rows))) for rows in (expected.rows, result.rows)]
    if any(str in one and {int, float} & other for one, other in (kinds, kinds[::-1])):
        expected = _converted(expected, _as_number)
        result = Result(result.columns, _cells(result.rows, _as_number))
        yield expected, result, comparison
    if comparison.midnight_is_date and any(map(_is_midnight, chain(*expected.rows, *result.rows))):
        expected = _converted(expected, _as_date)
        result = Result(result.columns, _cells(result.rows, _as_date))
        yield expected, result, comparison
    for decimals in comparison.rounded:
        wanted, offered = (set(chain(*rows)) for rows in (expected.rows, result.rows))
        if _are_rounded(offered - wanted, decimals) or _are_rounded(wanted - offered, decimals):
            yield expected, result, replace(comparison, decimals=decimals)


def _are_rounded(values: set[Any], decimals: int) -> bool:
    return all(round(value, decimals) == value for value in values if type(value) is float)


def _as_number(cell: Any) -> Any:
    """'3' is 3, and '03' is not."""
    if type(cell) is not str or not (found := _PLAIN_NUMBER.fullmatch(cell)):
        return cell
    return float(cell) if found[2] else int(cell)


def _in_lower_case(texts: set[str], cell: Any) -> Any:
    return cell.lower() if type(cell) is str and cell.lower() in texts else cell


def _is_midnight(cell: Any) -> bool:
    return type(cell) is str and cell[10:] == " 00:00:00"


def _as_date(cell: Any) -> Any:
    return cell[:10] if _is_midnight(cell) else cell


def _converted(expected: Expected, convert: Callable[[Any], Any]) -> Expected:
    return replace(
        expected,
        rows=_cells(expected.rows, convert),
        ties=tuple(Tie(tie.start, tie.stop, _cells(tie.spare, convert)) for tie in expected.ties),
        alternatives=tuple(_converted(other, convert) for other in expected.alternatives),
    )


def _cells(rows: Rows, convert: Callable[[Any], Any]) -> Rows:
    return [tuple(map(convert, row)) for row in rows]
