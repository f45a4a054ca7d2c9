"""Properties of several hundred proposals, which are cheap since none is built."""

import re
import sqlite3
from contextlib import closing

import pytest

from referee.engines.tokens import words
from referee.spec import Difficulty
from referee.synthesis.proposals import propose


@pytest.fixture(scope="module")
def path(sandbox, shop):
    return sandbox.store.path(shop.sha256)


@pytest.fixture(scope="module")
def proposals(path):
    return propose(path, {}, "seed", "read", range(500))


def having(pattern, proposals):
    found = [task for task in proposals if re.search(pattern, task.gold)]
    assert found
    return found


def test_the_grammar_covers_what_benchmarks_ask(proposals):
    assert {task.difficulty for task in proposals} == set(Difficulty)
    assert {tag for task in proposals for tag in task.tags} >= {
        *("filter", "join", "group", "having", "top-k", "subquery", "absence", "set-operation"),
        *("date", "ratio", "case", "window", "cte", "date-arithmetic", "outer-join"),
    }


def test_a_proposal_does_not_depend_on_its_batch(path, proposals):
    assert propose(path, {}, "seed", "read", range(5)) + propose(
        path, {}, "seed", "read", range(5, 9)
    ) == propose(path, {}, "seed", "read", range(9))
    assert propose(path, {}, "another", "read", range(9)) != proposals[:9]


def test_every_gold_gives_rows_in_pythons_own_sqlite(path, proposals):
    with closing(sqlite3.connect(f"{path.as_uri()}?immutable=1", uri=True)) as database:
        assert [t.gold for t in proposals if not database.execute(t.gold).fetchall()] == []


def test_no_id_phone_or_code_is_summed_or_averaged(proposals):
    golds = " ".join(task.gold for task in proposals)
    assert set(re.findall(r"SUM\(\w+\.(\w+)\)", golds)) == {"qty"}
    assert set(re.findall(r"AVG\(\w+\.(\w+)\)", golds)) == {"qty", "age", "unit_price"}


def test_a_question_holds_no_sql_and_no_raw_name(proposals):
    sql = r"\b(SELECT|FROM|WHERE|JOIN|GROUP|ORDER|NULL|COUNT|AVG|LIKE)\b|[_=<>*]"
    assert [task.question for task in proposals if re.search(sql, task.question)] == []


def test_a_question_gives_every_text_that_its_gold_compares_with(proposals):
    for task in proposals:
        for text in (word[1:-1] for word in words(task.gold) if word.startswith("'")):
            is_date_or_format = re.fullmatch(r"[-\d]+|%[Ym].*", text) and "strftime" in task.gold
            if not (is_date_or_format or re.fullmatch(r"[-\d]{10}|\+\d+ days", text)):
                assert f'"{text.strip("%")}"'.replace("''", "'") in task.question, task


def test_a_question_asks_only_for_what_is_shown_and_has_one_reading(proposals):
    for task in having(r"^WITH figures .* SELECT ROUND\(AVG\(figure", proposals):
        assert "Write a" not in task.question
    both = r"Ignore (\w+) .* of all \1"
    assert [task.question for task in proposals if re.search(both, task.question)] == []


@pytest.mark.parametrize(
    ("in_gold", "in_question"),
    [
        (r"ROUND\(", "Round to 2 decimal places"),
        (r"LIMIT (2|3|5|10)$", "only the first"),
        (r"julianday", "is 1 day"),
        (r"LEFT JOIN region", "Keep those with no region"),
        (r"LEFT JOIN .* GROUP BY", "give 0"),
        (r"DENSE_RANK", "as in 1, 1, 2"),
        (r"place = 1", "Where several tie"),
        (r" LIKE ", "in any letter case"),
        (r"BETWEEN", "inclusive"),
        (r"GROUP BY c\.tier", "tier is missing"),
        (r"GROUP BY r\.name", "is missing"),
        (r"INTERSECT|EXCEPT|UNION", "Give each once"),
    ],
)
def test_a_question_says_what_its_gold_relies_on(proposals, in_gold, in_question):
    assert [t.question for t in having(in_gold, proposals) if in_question not in t.question] == []
