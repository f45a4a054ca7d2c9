import pytest

from referee.compare import Comparison, csv_results, matches
from referee.engines import Column, Result
from referee.spec import ExpectedResult

DENSE = [(f"k{n}", n / 100) for n in range(20)]
ONE_HOT = [(f"k{n}", *(int(n == place) for place in range(5))) for n in range(5)]


@pytest.mark.parametrize(
    ("rows", "answer", "is_right"),
    [
        (DENSE, [(key, value + 0.004) for key, value in DENSE[::-1]], True),
        (DENSE, [(key, 0.19 - value) for key, value in DENSE], False),
        (ONE_HOT, [row[::-1] for row in ONE_HOT[::-1]], True),
        ([(1234567890123,)], [(1234567890999,)], False),
    ],
)
def test_rows_must_line_up_within_the_tolerance(rows, answer, is_right):
    text = "".join(f"{','.join(map(str, row))}\n" for row in [rows[0], *rows])
    _, expected = csv_results.read(ExpectedResult(text), ordered=False)
    result = Result([Column("", None, None)] * len(answer[0]), answer)
    assert matches(expected, result, Comparison(column_order=True, exact=True)) == is_right
