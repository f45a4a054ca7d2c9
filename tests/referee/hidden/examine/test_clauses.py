"""Reading an answer from its tokens."""

from random import Random

import pytest

from referee.engines.tokens import words
from referee.hidden.examine.clauses import read_clauses


def read(sql):
    return read_clauses(words(sql), {"name", "crew", "offset"})


def test_a_query_is_split_into_its_outputs_conditions_and_limits():
    clauses = read(
        'SELECT b.name AS n, count(*) FROM boat b WHERE (crew BETWEEN 1 AND 2.5 OR name = "Auk")'
        " AND offset IN (SELECT max(crew, 7) FROM boat) LIMIT 0x10"
    )
    assert [
        (c.section, c.depth, c.columns, c.constants, c.operations)
        for c in clauses
        if c.section != "from"
    ] == [
        ("select", 0, ["name"], [], []),
        ("select", 0, [], [], ["count"]),
        ("where", 0, ["crew"], [1, 2.5], []),
        ("where", 0, ["name"], ["Auk"], []),
        ("select", 1, ["crew"], [7], ["max"]),
        ("where", 0, ["offset"], [], []),
        ("limit", 0, [], [16], []),
    ]


@pytest.mark.parametrize("seed", range(3))
def test_any_run_of_tokens_is_read_and_no_constant_is_lost(seed):
    rng = Random(seed)
    parts = ["(", ")", "(select", "case", "end", "and", ",", "between", "name", "f(", "where", "1e"]
    for _ in range(200):
        tokens = [*rng.choices(parts, k=15), "= 'x' =", *rng.choices(parts, k=15)]
        assert [constant for c in read(" ".join(tokens)) for constant in c.constants] == ["x"]
