"""Rows that tie on the gold's sort keys."""

import pytest

from tests.referee.harness import COUNT_UP

KILNS = """
CREATE TABLE kiln(name TEXT, town TEXT COLLATE NOCASE, pots INTEGER);
INSERT INTO kiln VALUES ('a', 'Rye', 30), ('b', 'rye', 30), ('c', 'Wem', 20), ('d', 'WEM', 20),
    ('e', 'York', 10);
"""


def listing(names):
    return "VALUES " + ", ".join(f"('{name}')" for name in names)


def accepted(bench, gold, answers, **options):
    return [
        names
        for names in answers.split()
        if bench.verdict(listing(names), gold, script=KILNS, **options) == "correct"
    ]


SAME_RANKING = [
    "SELECT name FROM kiln ORDER BY pots DESC",
    "SELECT name FROM kiln k ORDER BY -k.pots / 10 NULLS LAST",
    "SELECT name FROM kiln ORDER BY town",
    "SELECT name FROM kiln ORDER BY (town || '') COLLATE NOCASE, pots",
    "SELECT name FROM kiln GROUP BY name ORDER BY sum(pots) DESC",
    "SELECT DISTINCT name FROM kiln ORDER BY pots DESC",
    "SELECT name FROM kiln ORDER BY rank() OVER (ORDER BY pots DESC)",
    "WITH k AS (SELECT * FROM kiln ORDER BY name LIMIT 9) SELECT name FROM k ORDER BY town -- x\n",
]


@pytest.mark.parametrize("gold", SAME_RANKING)
def test_tied_rows_may_come_in_any_order(bench, gold):
    assert accepted(bench, f"{gold};", "abcde badce acbde abced") == ["abcde", "badce"]


@pytest.mark.parametrize("gold", SAME_RANKING)
def test_any_of_the_rows_tied_at_a_limit_will_do(bench, gold):
    assert accepted(bench, f"{gold} LIMIT 3", "abc bad abe acd aab ab abcd") == ["abc", "bad"]


@pytest.mark.parametrize(
    "gold",
    [
        "SELECT name, pots AS n FROM kiln ORDER BY n DESC",
        "SELECT name, pots AS town FROM kiln ORDER BY town DESC",
        "SELECT name, pots FROM kiln ORDER BY 2 DESC",
        "SELECT * FROM (SELECT name, pots FROM kiln) ORDER BY pots DESC",
        "SELECT name, pots FROM kiln UNION SELECT 'z', 0 ORDER BY pots DESC",
        "SELECT name, pots + 0 FROM kiln EXCEPT SELECT 'e', 10 ORDER BY pots + 0 DESC",
        "SELECT k.name, k.pots FROM kiln k UNION ALL SELECT 'z', 0 ORDER BY k.pots DESC",
    ],
)
def test_ties_are_found_however_the_sort_key_is_named(bench, gold):
    verdicts = [
        bench.verdict(answer, f"{gold} LIMIT 1", script=KILNS)
        for answer in ("SELECT 'a', 30", "SELECT 30, 'b'", "SELECT 'c', 20", "SELECT 'c', 30")
    ]
    assert verdicts == ["correct", "correct", "wrong", "wrong"]


@pytest.mark.parametrize("cut", ["LIMIT 2 OFFSET 1", "LIMIT 1, 2", "LIMIT 1 + 1 OFFSET (SELECT 1)"])
def test_an_offset_can_cut_a_tie_too(bench, cut):
    gold = f"SELECT name FROM kiln ORDER BY pots DESC {cut}"
    assert accepted(bench, gold, "ac bd ca ab cd be") == ["ac", "bd"]
    assert accepted(bench, gold, "ac db ab cd be", ordered=False) == ["ac", "db"]


def test_a_later_sort_key_breaks_a_tie(bench):
    gold = "SELECT name FROM kiln ORDER BY pots DESC, name DESC LIMIT 3"
    assert accepted(bench, gold, "bad abd bac") == ["bad"]


def test_rows_that_differ_only_in_case_are_told_apart(bench):
    gold = "SELECT town FROM kiln ORDER BY town LIMIT 1"
    verdicts = [bench.verdict(f"SELECT '{t}'", gold, script=KILNS) for t in ("Rye", "rye", "RYE")]
    assert verdicts == ["correct", "correct", "wrong"]


def test_a_limit_with_no_order_takes_any_rows(bench):
    assert accepted(bench, "SELECT name FROM kiln LIMIT 2", "ab ed aa az") == ["ab", "ed"]


def test_a_limit_on_a_sorted_subquery_takes_only_the_first_rows(bench):
    gold = "SELECT name FROM (SELECT name FROM kiln ORDER BY pots) LIMIT 1"
    assert accepted(bench, gold, "e a") == ["e"]


def test_a_long_tie_is_followed_to_its_end(bench):
    gold = f"{COUNT_UP} SELECT i FROM (SELECT i FROM n LIMIT 12000) ORDER BY i > 10000 LIMIT 1"
    assert bench.verdict("SELECT 5000", gold) == "correct"
    assert bench.verdict("SELECT 10001", gold) == "wrong"


TOP = "SELECT name FROM kiln ORDER BY pots DESC LIMIT"


@pytest.mark.parametrize(
    "gold",
    [
        f"SELECT name FROM kiln WHERE name = ({TOP} 1)",
        f"SELECT name FROM ({TOP} 1 -- the best\n)",
        f"WITH best AS ({TOP} 1) SELECT k.name FROM kiln k JOIN best USING (name)",
        "WITH k AS (SELECT * FROM kiln) SELECT (SELECT name FROM k ORDER BY pots DESC LIMIT 1)",
        "SELECT (SELECT name FROM kiln WHERE pots > o.pots ORDER BY -pots LIMIT 1) FROM kiln o"
        " WHERE name = 'e'",
    ],
)
def test_a_tie_at_a_limit_in_a_subquery_may_go_either_way(bench, gold):
    assert accepted(bench, gold, "a b c ab") == ["a", "b"]


def test_every_choice_from_a_tie_in_a_subquery_will_do_and_no_mixture(bench):
    middle = "SELECT name FROM kiln ORDER BY pots > 10 DESC LIMIT 2"
    gold = f"SELECT name FROM kiln WHERE name IN ({middle})"
    assert accepted(bench, gold, "ab bc ad cd ae aa abc") == ["ab", "bc", "ad", "cd"]


def test_ties_in_two_subqueries_are_broken_apart_from_each_other(bench):
    second = "SELECT name FROM kiln ORDER BY pots <> 20 LIMIT 1"
    gold = f"SELECT name FROM kiln WHERE name IN (({TOP} 1), ({second}))"
    assert accepted(bench, gold, "ac ad bc bd ab cd") == ["ac", "ad", "bc", "bd"]


FIRINGS = """
CREATE TABLE firing(kiln TEXT, heat INTEGER);
INSERT INTO firing VALUES ('a', 900), ('b', 700), ('c', 800), ('a', 600), ('c', 1000);
"""


def test_distinct_rows_may_stand_where_a_key_that_is_not_output_first_puts_them(bench):
    gold = "SELECT DISTINCT kiln FROM firing ORDER BY heat"
    orders = ["abc", "acb", "bac", "bca", "cab", "cba", "abca"]
    verdicts = {names: bench.verdict(listing(names), gold, script=FIRINGS) for names in orders}
    assert [names for names in orders if verdicts[names] == "correct"] == ["abc", "bca"]
