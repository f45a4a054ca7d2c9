"""The benchmarks' own rules, so that a score can stand beside the published ones."""

from collections.abc import Callable, Mapping

from referee.answer_key import GoldKey
from referee.compare import Comparison, Expected, csv_results, matches
from referee.compare.expected import Rows
from referee.engines import Result

_EXACTLY = Comparison(exact=True)


def spider(gold_sql: str, gold: Rows, result: Result) -> bool:
    """Execution match (Zhong, Yu and Klein, 2020), with no value plugging.

    It knows no ties and no tolerance, and ORDER BY anywhere in the gold makes order count.
    """
    if not gold and not result.rows:
        return True
    if len(gold) != len(result.rows):
        return False
    width = len(gold[0])
    if gold == result.rows and width == 1:
        return True
    ordered = "order by" in gold_sql.lower()
    wanted, offered = _without_stray_bytes(gold), _without_stray_bytes(result.rows)
    if not matches(Expected(width, wanted, ordered), Result(result.columns, offered), _EXACTLY):
        return False
    # Spider also compares rows with their cells sorted as text, where 1 and 1.0 can part ways.
    collect = list if ordered else set
    return collect(map(_sorted_as_text, wanted)) == collect(map(_sorted_as_text, offered))


def spider2(expected: Expected, result: Result) -> bool:
    """Spider 2.0 (Lei et al., 2025): each expected column is close to one of the answer's.

    Unless order counts, each column is sorted by itself, as text, so rows need not line up.
    """
    if len(expected.rows) != len(result.rows):
        return False
    wanted, offered = (
        [column if expected.ordered else sorted(column, key=str) for column in columns]
        for columns in (
            csv_results.vectors(expected.rows, expected.width),
            csv_results.vectors(result.rows, len(result.columns)),
        )
    )
    return all(any(csv_results.are_close(a, b, relative=1e-9) for b in offered) for a in wanted)


def bird(gold: Rows, result: Result, driver_digest: str = "") -> bool:
    """Execution accuracy (Li et al., 2023): the same set of rows, columns in the same order.

    `driver_digest` is the gold's, since the script compares a driver's values: see `Result`.
    """
    return set(gold) == set(result.rows) and driver_digest == result.driver_digest()


def bird_soft_f1(gold: Rows, result: Result) -> float:
    """The soft F1 of BIRD's mini-dev, which gives credit for each cell.

    Repeated rows are dropped, and the rest are paired by position. A cell counts as its share of
    the gold's width, and a row without a partner as 1. For the gold row ('Tern', 9) and the answer
    ('Tern',), half a row is found and half is missing: precision 1, recall 1/2, F1 2/3.
    """
    wanted, offered = list(dict.fromkeys(gold)), list(dict.fromkeys(result.rows))
    if not wanted and not offered:
        return 1.0
    found, mistakes = 0.0, float(abs(len(wanted) - len(offered)))
    for gold_row, row in zip(wanted, offered, strict=False):
        extra = sum(cell not in gold_row for cell in row)
        missing = sum(cell not in row for cell in gold_row)
        found += (len(row) - extra) / len(gold_row)
        mistakes += (extra + missing) / len(gold_row)
    return 2 * found / (2 * found + mistakes)


OFFICIAL_RULES: Mapping[str, Callable[[GoldKey, Result], bool]] = {
    "spider": lambda gold, result: spider(gold.sql, gold.expected[0].rows, result),
    "bird": lambda gold, result: bird(gold.expected[0].rows, result, gold.driver_digest),
    "spider2": lambda gold, result: any(
        spider2(expected, result) for expected in gold.published or gold.expected[:1]
    ),
}
"""As recorded with each step: on the answer as written, so Spider's keeps DISTINCT."""


def _without_stray_bytes(rows: Rows) -> Rows:
    return [tuple(map(_decoded, row)) for row in rows]


def _decoded(value: object) -> object:
    if isinstance(value, str) and not value.isascii():
        return value.encode("utf-8", "ignore").decode()
    return value


def _sorted_as_text(row: tuple[object, ...]) -> tuple[object, ...]:
    return tuple(sorted(row, key=lambda value: f"{value}{type(value)}"))
