"""A result that was published as a CSV file, in place of a gold.

Such a file has lost its types and often rounds its numbers, and its question seldom says which
columns to return. So an answer is read as if it too had been saved as CSV, may have more columns,
and may be off by `TOLERANCE`. `aligned` turns both sides into results that compare as any other.
"""

import csv
import io
import math
import re
from bisect import bisect_left
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterable, Sequence
from itertools import islice, pairwise, repeat

from referee.compare.expected import Expected, Rows
from referee.engines.result import Column, Result, Value
from referee.errors import InputError
from referee.spec import ExpectedResult

TOLERANCE = 0.01

_Cell = float | str
_Row = tuple[_Cell, ...]
_Runs = Callable[[_Cell], _Cell]
Vector = list[_Cell]

_NUMBER = re.compile(r"\s*[+-]?((\d+\.?\d*|\.\d+)(e[+-]?\d+)?|inf)\s*", re.IGNORECASE | re.ASCII)
_INTEGER = re.compile(r"-?[0-9]{1,18}")
_BLANKS = frozenset({None, "", "NA", "N/A", "n/a", "#N/A", "<NA>", "NULL", "null", "None"})
_BLANKS |= {"NaN", "nan"}
_TRUTHS = {"true": 1.0, "false": 0.0}
_MOST_PARTNERS = 200


def read(written: ExpectedResult, ordered: bool) -> tuple[list[Column], Expected]:
    """The columns that count, and their rows. Raises `InputError` for a file that has none."""
    try:
        header, *rows = filter(None, csv.reader(io.StringIO(written.csv, newline="")))
    except csv.Error as error:
        raise InputError(f"an expected result cannot be read as CSV: {error}") from None
    except ValueError:
        raise InputError("an expected result must be CSV with a header row") from None
    if any(len(row) != len(header) for row in rows):
        raise InputError(f"each row of an expected result must have its {len(header)} columns")
    if beyond := [place for place in written.columns if place >= len(header)]:
        raise InputError(
            f"an expected result has no column {beyond[0]}: it has {len(header)}, counted from 0"
        )
    places = written.columns or range(len(header))
    kept: Rows = [tuple(row[place] for place in places) for row in rows]
    columns = [Column(header[place], None, None) for place in places]
    return columns, Expected(len(columns), kept, ordered, from_csv=True)


def vectors(rows: Rows, width: int) -> list[Vector]:
    """Each column as a CSV reader gives it back: numbers if it has only those. A blank is 0."""
    return [_vector([row[place] for row in rows]) for place in range(width)]


def with_numbers(rows: Rows) -> Rows:
    """For showing beside an answer, where '2.67' would look like a difference of type."""

    def typed(cell: Value) -> Value:
        if not isinstance(cell, str) or not _NUMBER.fullmatch(cell):
            return cell
        return int(cell) if _INTEGER.fullmatch(cell) else float(cell)

    return [tuple(map(typed, row)) for row in rows]


def are_close(wanted: Sequence[_Cell], offered: Sequence[_Cell], relative: float = 0.0) -> bool:
    return len(wanted) == len(offered) and all(map(_is_close, wanted, offered, repeat(relative)))


def aligned(expected: Expected, result: Result) -> tuple[Expected, Result]:
    """The answer's best column for each expected one, with each close row made equal.

    Against the row ('a', '3.14'), the answer (7, 3.14159, 'a') becomes ('a', 3.14).
    """
    wanted = vectors(expected.rows, expected.width)
    offered = vectors(result.rows, len(result.columns))
    in_order = [_sorted(column) for column in offered]
    choices: list[list[Vector]] = []
    for column in wanted:
        ranked = _sorted(column)
        close = [c for c, s in zip(offered, in_order, strict=True) if are_close(ranked, s)]
        choices.append(close or [_most_alike(column, offered)])
    runs = [_runs(column) for column in wanted]
    rows, given = (
        list(zip(*side, strict=True)) for side in (wanted, _chosen(wanted, choices, runs))
    )
    is_in_order = len(rows) == len(given) and all(map(are_close, rows, given))
    columns = [Column("", None, None)] * expected.width
    paired = rows if is_in_order else _paired(rows, given, runs)
    return Expected(expected.width, rows, expected.ordered), Result(columns, list(paired))


def _chosen(wanted: list[Vector], choices: list[list[Vector]], runs: list[_Runs]) -> list[Vector]:
    """Of columns with the same values, the one that lines up best with those chosen so far."""
    chosen: dict[int, Vector] = {}
    theirs: list[Vector] = []
    ours: list[Vector] = []
    for place in sorted(range(len(wanted)), key=lambda place: len(choices[place])):
        theirs.append(list(map(runs[place], wanted[place])))
        options = [list(map(runs[place], column)) for column in choices[place]]
        fits = [
            (
                _shared(zip(*theirs, strict=True), zip(*ours, option, strict=True)),
                option == theirs[-1],
            )
            for option in (options if options[1:] else ())
        ]
        best = fits.index(max(fits)) if fits else 0
        chosen[place] = choices[place][best]
        ours.append(options[best])
    return [chosen[place] for place in sorted(chosen)]


def _paired(rows: list[_Row], given: list[_Row], runs: list[_Runs]) -> list[_Row]:
    """Each given row becomes an expected one that it is close to, if one is left."""

    def group(row: _Row) -> _Row:
        return tuple(run(cell) for run, cell in zip(runs, row, strict=True))

    def rank(row: _Row) -> list[tuple[bool, _Cell]]:
        return list(map(_rank, row))

    left: defaultdict[_Row, deque[_Row]] = defaultdict(deque)
    for row in sorted(rows, key=rank):
        left[group(row)].append(row)
    paired = list(given)
    for place in sorted(range(len(given)), key=lambda place: rank(given[place])):
        alike = left[group(given[place])]
        nearest = list(islice(alike, _MOST_PARTNERS))
        close = (row for row in nearest if are_close(row, given[place]))
        if partner := given[place] if given[place] in nearest else next(close, None):
            alike.remove(partner)
            paired[place] = partner
    return paired


def _vector(cells: Sequence[Value]) -> Vector:
    texts = [None if cell in _BLANKS else str(cell) for cell in cells]
    filled = [text for text in texts if text is not None]
    if all(map(_NUMBER.fullmatch, filled)):
        return [float(text or 0) for text in texts]
    if all(text.lower() in _TRUTHS for text in filled):
        return [_TRUTHS[(text or "false").lower()] for text in texts]
    return [0.0 if text is None else text for text in texts]


def _is_close(a: _Cell, b: _Cell, relative: float = 0.0) -> bool:
    if isinstance(a, str) or isinstance(b, str):
        return a == b
    return math.isclose(a, b, rel_tol=relative, abs_tol=TOLERANCE)


def _rank(cell: _Cell) -> tuple[bool, _Cell]:
    return isinstance(cell, str), cell


def _sorted(column: Vector) -> Vector:
    return sorted(column, key=_rank)


def _runs(column: Vector) -> _Runs:
    """Expected numbers that an answer may confuse form a run. This gives a number its run."""
    numbers = sorted(value for value in column if not isinstance(value, str))
    borders = [(a + b) / 2 for a, b in pairwise(numbers) if b - a > 2 * TOLERANCE]
    return lambda cell: cell if isinstance(cell, str) else bisect_left(borders, cell)


def _most_alike(column: Vector, offered: list[Vector]) -> Vector:
    """For partial credit, where no column of the answer is close as a whole."""
    numbers = sorted(value for value in column if not isinstance(value, str))

    def nearest(value: float | str) -> float | str:
        if isinstance(value, str) or not numbers:
            return value
        place = bisect_left(numbers, value)
        found = min(numbers[max(0, place - 1) : place + 1], key=lambda number: abs(number - value))
        return found if _is_close(found, value) else value

    rounded = (list(map(nearest, other)) for other in offered)
    return max(rounded, key=lambda other: _shared(column, other))


def _shared(wanted: Iterable[object], offered: Iterable[object]) -> int:
    return (Counter(wanted) & Counter(offered)).total()
