import json
import subprocess
import sys

import pytest

from referee import InputError, Referee
from sqlarena.rewards import Reward, extract_sql
from tests.postgres import needs_postgres

SCRIPT = """
CREATE SCHEMA yard;
CREATE TABLE yard.boat (id int PRIMARY KEY, name text, crew int, tons numeric(5, 2), built date);
INSERT INTO yard.boat VALUES
    (1, 'Wren', 4, 2.50, '2019-03-02'), (2, 'Tern', 9, 7.25, '2021-06-30'),
    (3, 'Skua', 9, 6.10, '2020-01-15'), (4, 'Gull', 2, 1.75, '2018-11-05'),
    (5, 'Eider', 7, 4.00, '2022-08-21'), (6, 'Petrel', 3, 3.30, '2017-04-09');
"""
GOLD, QUESTION = "SELECT name FROM yard.boat WHERE crew > 5", "Which boats have more than 5 crew?"


@pytest.fixture(scope="module")
def dumps(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dumps")
    (folder / "yard.sql").write_text(SCRIPT)
    return folder


@pytest.fixture(scope="module")
def reward(dumps):
    with Reward(dumps, dialect="postgres", cache=dumps / "cache", processes=1) as reward:
        yield reward


@needs_postgres
@pytest.mark.parametrize("exact_gold", [False, True])
@pytest.mark.parametrize(
    ("answer", "verdict"),
    [
        ("SELECT name::varchar FROM yard.boat WHERE NOT crew <= 5", "correct"),
        ("SELECT name FROM yard.boat WHERE crew >= 5", "wrong"),
        ("SELECT unnest(ARRAY['Tern', 'Skua', 'Eider'])", "wrong"),
        (f"{GOLD} AND name !~ 'Okafor'", "wrong"),
        (f"{GOLD} FETCH FIRST 10 ROWS ONLY", "wrong"),
        ("SELECT name FROM boat WHERE crew > 5", "error"),
    ],
)
def test_both_standards_hold(reward, answer, verdict, exact_gold):
    result = reward.score("yard", GOLD, answer, question=QUESTION, exact_gold=exact_gold)
    assert result.verdict == verdict


@needs_postgres
@pytest.mark.parametrize(
    ("gold", "answer"),
    [
        ("SELECT tons FROM yard.boat", "SELECT tons::float FROM yard.boat"),
        ("SELECT tons / crew FROM yard.boat", "SELECT tons::real / crew::real FROM yard.boat"),
        ("SELECT built FROM yard.boat", "SELECT built::timestamptz FROM yard.boat"),
        (
            "SELECT name FROM yard.boat ORDER BY crew DESC FETCH FIRST ROW ONLY",
            "SELECT name FROM yard.boat ORDER BY crew DESC, id DESC LIMIT 1",
        ),
    ],
)
def test_other_types_and_other_rows_of_a_tie_are_fair(reward, gold, answer):
    assert reward.score("yard", gold, answer).verdict == "correct"


@needs_postgres
def test_birds_rule_tells_a_decimal_from_a_float_as_its_script_does(dumps):
    with Reward(dumps, dialect="postgres", cache=dumps / "cache", rubric="bird") as reward:
        gold = "SELECT tons FROM yard.boat"
        assert reward.score("yard", gold, "SELECT tons * 1.0 FROM yard.boat").reward == 1
        assert reward.score("yard", gold, "SELECT tons::float FROM yard.boat").reward == 0


@needs_postgres
@pytest.mark.parametrize("exact_gold", [False, True])
def test_a_counterexample_is_a_postgresql_script_that_shows_the_difference(dumps, exact_gold):
    answer = "SELECT name FROM yard.boat WHERE crew >= 5"
    options = {"dialect": "postgres", "question": QUESTION, "exact_gold": exact_gold}
    with Referee() as referee:
        found = referee.task(dumps / "yard.sql", GOLD, **options).counterexample(answer)
        assert found.row_count <= 2
        (script := dumps / "shown.sql").write_text(found.script)
        shown = referee.task(script, GOLD, **options).grade(answer).shown
        assert shown.rows == found.answer.rows != found.gold.rows
        with pytest.raises(InputError, match="SQLite only"):
            referee.task(script, "DELETE FROM yard.boat", dialect="postgres", kind="write")


@needs_postgres
@pytest.mark.slow
def test_generated_rows_are_graded_in_their_own_dialect(dumps, tmp_path):
    out = tmp_path / "rows.jsonl"
    arguments = ["generate", dumps / "yard.sql", "--dialect=postgres", "--tasks=3", "--seed=1"]
    subprocess.run([sys.executable, "-m", "sqlarena", *arguments, "--out", out], check=True)
    rows = [json.loads(line) for line in out.read_text().splitlines()]
    assert "PostgreSQL" in rows[0]["prompt"][0]["content"]
    with Reward(cache=dumps / "cache") as reward:
        results = reward.score_many(row | {"completion": f"({row['gold_sql']})"} for row in rows)
    assert [result.verdict for result in results] == ["correct"] * 3


@pytest.mark.parametrize(
    "sql",
    [
        "select distinct on (port) name\nfrom boat\nwhere name ilike 'a%'\norder by port",
        "SELECT built::timestamp\nat time zone 'UTC' as built_at\nFROM boat",
        "SELECT extract(year from built)::int, tags[1]\nFROM boat WHERE age > interval '1 day'",
    ],
)
@pytest.mark.parametrize("reply", ["It is this:\n{}\nThat finds them all.", 'Run "{}" to see.'])
def test_a_query_in_postgresqls_dialect_is_found_among_prose(sql, reply):
    assert extract_sql(reply.format(sql)) == sql
