"""The comparison against a brute-force one, and on results that are hard to search."""

from itertools import combinations, permutations, product
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from referee.compare import Comparison, Expected, Tie, matches, shared_rows
from referee.engines import Column, Result

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=250)

# At one decimal, each of these floats is near its neighbours and no further.
CHAINED = [0, 0.04, 0.08, 0.12, 0.16]
LARGE = [10**10, 10**10 + 1, 1e10, 1e10 + 8, 1e10 + 16]
MIXED = [None, "1", b"1", 1, 1.0, 0.3, 0.1 + 0.2, float("inf")]


def result(rows, width=None):
    return Result([Column("c", None, None)] * (width or len(rows[0])), rows)


def is_match(gold, answer, ordered=False, **rules):
    return matches(Expected(len(gold[0]), gold, ordered), result(answer), Comparison(**rules))


def shuffled(rows, random):
    order = random.sample(range(len(rows[0])), len(rows[0]))
    return [tuple(row[column] for column in order) for row in random.sample(rows, len(rows))]


def same_value(a, b):
    if {type(a), type(b)} in ({float}, {int, float}) and float("inf") not in (a, b):
        return abs(a - b) <= max(0.05, 1e-9 * max(a, b))
    return a == b


def same_row(a, b):
    return all(map(same_value, a, b))


def gold_results(expected):
    """Every result that the gold could have returned."""
    choices = [
        permutations(expected.rows[tie.start : tie.stop] + tie.spare, tie.stop - tie.start)
        for tie in expected.ties
    ]
    for picks in product(*choices):
        rows = list(expected.rows)
        for tie, pick in zip(expected.ties, picks, strict=True):
            rows[tie.start : tie.stop] = pick
        yield rows


def brute_force(expected, rows):
    answers = [
        [tuple(row[column] for column in order) for row in arrangement]
        for order in permutations(range(expected.width))
        for arrangement in ([rows] if expected.ordered else permutations(rows))
    ]
    return any(all(map(same_row, g, a)) for g in gold_results(expected) for a in answers)


@st.composite
def cases(draw):
    """A gold with ties, and an answer that is often right or nearly so."""
    values = st.sampled_from(draw(st.sampled_from([CHAINED, LARGE, MIXED, [0, 1]])))
    width = draw(st.integers(1, 3))
    row = st.tuples(*[values] * width)
    rows = draw(st.lists(row, min_size=1, max_size=4))
    split = draw(st.integers(0, len(rows)))
    ties = tuple(
        Tie(start, stop, draw(st.lists(row, max_size=2)))
        for start, stop in ((0, split), (split, len(rows)))
        if start < stop and draw(st.booleans())
    )
    expected = Expected(width, rows, draw(st.booleans()), ties)
    answer = draw(st.sampled_from(list(gold_results(expected))))
    if draw(st.booleans()):
        answer = draw(st.permutations(answer))
    order = draw(st.permutations(range(width)))
    answer = [[cells[column] for column in order] for cells in answer]
    for _ in range(draw(st.integers(0, 3))):
        draw(st.sampled_from(answer))[draw(st.integers(0, width - 1))] = draw(values)
    return expected, list(map(tuple, answer))


@seeded
@given(cases())
def test_the_verdict_is_that_of_trying_every_arrangement(case):
    expected, rows = case
    assert matches(expected, result(rows), Comparison(decimals=1)) == brute_force(expected, rows)


@seeded
@given(cases(), st.integers(1, 4))
def test_shared_rows_are_the_most_that_any_pairing_gives(case, count):
    expected, rows = case[0], case[1][:count]
    most = max(
        sum(map(same_row, rows, arrangement))
        for gold in gold_results(expected)
        for arrangement in permutations(gold)
    )
    rules = Comparison(column_order=True, decimals=1)
    assert shared_rows(expected, result(rows), rules) == most


anything = st.none() | st.integers() | st.floats(allow_nan=False) | st.text() | st.binary()
tables = st.integers(1, 6).flatmap(lambda n: st.lists(st.tuples(*[anything] * n), min_size=1))


@settings(seeded, max_examples=30)
@given(tables, st.randoms(use_true_random=False))
def test_shuffling_keeps_a_match_and_changing_a_cell_breaks_it(rows, random):
    answer = shuffled(rows, random)
    assert is_match(rows, answer)
    assert not is_match(rows, [(object(), *answer[0][1:]), *answer[1:]])


def test_floats_are_paired_where_sorting_and_rounding_would_mislead():
    gold = [(1.000, 5.0), (1.004, 5.008)]
    assert is_match(gold, [(1.004, 4.996), (1.000, 5.004)], decimals=2, column_order=True)
    assert not is_match([(1.0,), (1.0,), (1.008,)], [(1.004,), (1.008,), (1.008,)], decimals=2)


def ring(sizes):
    """One row for each edge of some cycles, and one column for each vertex."""
    rows, first = [], 0
    for size in sizes:
        for step in range(size):
            ends = first + step, first + (step + 1) % size
            rows.append(tuple(int(column in ends) for column in range(sum(sizes))))
        first += size
    return rows


def wide_results():
    random = Random(1)
    pairs = list(combinations(range(50), 2))
    return {
        "identical columns": [(row,) * 50 for row in range(300)],
        "flags": [tuple(random.getrandbits(1) for _ in range(50)) for _ in range(300)],
        "rotations": [tuple((row + column) % 50 for column in range(50)) for row in range(50)],
        "diagonal": [tuple(int(row == column) for column in range(50)) for row in range(50)],
        "ring": ring([50]),
        "rings": ring([20, 15, 15]),
        "graph": [tuple(int(c in pair) for c in range(50)) for pair in random.sample(pairs, 100)],
    }


@pytest.mark.parametrize("shape", wide_results())
@pytest.mark.slow
def test_fifty_columns_that_look_alike_are_mapped(shape):
    rows = wide_results()[shape]
    answer = shuffled(rows, Random(2))
    assert is_match(rows, answer)
    assert is_match(rows, [tuple(cell + 1e-12 for cell in row) for row in answer])
    assert not is_match(rows, [answer[1], *answer[1:]])


def test_a_search_that_cannot_succeed_ends():
    assert not is_match(ring([3] * 14 + [8]), shuffled(ring([3] * 14 + [4, 4]), Random(3)))


@pytest.mark.parametrize(("height", "width"), [(8000, 2), (200, 50)])
def test_dense_unrounded_floats_match_their_rounded_gold(height, width):
    random = Random(4)
    rows = [tuple(random.randrange(1000) / 1000 for _ in range(width)) for _ in range(height)]
    gold = [tuple(round(cell + 1e-7, 2) for cell in row) for row in rows]
    assert is_match(gold, shuffled(rows, random), decimals=2)


def test_partial_credit_finds_swapped_columns():
    gold = Expected(2, [("a", 1), ("b", 2), ("c", 3)])
    assert shared_rows(gold, result([(1, "a"), (2, "b"), (9, "c"), (1, "a")]), Comparison()) == 2
