import json
import subprocess
import sys

import pytest

from referee import InputError, Referee
from referee.formats import read_suite
from referee.tasks.grader import Grader
from sqlarena.rewards import Reward, extract_sql
from testbed.services import Postgres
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
@pytest.mark.parametrize("exact_gold", [False, True])
@pytest.mark.slow
def test_an_answer_that_never_ends_on_other_rows_is_wrong(dumps, exact_gold):
    endless = "WITH RECURSIVE n AS (SELECT 1 AS i UNION ALL SELECT i FROM n) SELECT count(*) FROM n"
    answer = f"{GOLD} AND CASE WHEN name <> 'Okafor' THEN true ELSE ({endless}) > 0 END"
    options = {"question": QUESTION, "exact_gold": exact_gold, "timeout_s": 0.5}
    with Referee() as referee:
        task = referee.task(dumps / "yard.sql", GOLD, dialect="postgres", **options)
        assert task.grade(answer).verdict == "wrong"


@needs_postgres
def test_an_expected_result_is_read_as_psql_writes_it(dumps):
    right = """SELECT name, crew > 8, built + interval '1 hour', (crew * 10) * interval '1 hour',
        jsonb_build_object('tons', tons, 'id', id, 'built', 1), ARRAY[tons], 't'
        FROM yard.boat WHERE id < 3"""
    rows = [
        'Wren,f,2019-03-02 03:00:00+02,40:00:00,"{""id"": 1, ""tons"": 2.50, ""built"": 1}",{2.50}',
        'Tern,t,2021-06-30 01:00:00+00,90:00:00,"{""id"": 2, ""tons"": 7.25, ""built"": 1}",{7.25}',
    ]
    results = {
        right: "\n".join(["a,b,c,d,e,f", *rows]),
        "SELECT lower(left(name, 1)) FROM yard.boat WHERE id = 2": "letter\nt",
        "SELECT name FROM yard.boat WHERE id = 1": "name\nWren",
    }
    tasks = [
        {"id": str(n), "question": "Which?", "database": "yard", "expected_results": [text]}
        for n, text in enumerate(results.values())
    ]
    yard = {"file": "yard.sql", "dialect": "postgres"}
    (suite := dumps / "suite.yaml").write_text(
        json.dumps({"databases": {"yard": yard}, "tasks": tasks})
    )
    listed = "SELECT $$Wren$$ /* /* */ ' */ FROM yard.boat WHERE id = 1"
    with Grader(processes=1) as grader:
        with grader.pool.borrow() as sandbox:
            specs = read_suite(suite, sandbox).tasks
        grades = grader.grade([(t, [sql, listed]) for t, sql in zip(specs, results, strict=True)])
    verdicts = [[graded.verdict for graded in each.values()] for each in grades]
    assert verdicts == [["correct", "wrong"]] * 3


@needs_postgres
def test_birds_rule_tells_a_decimal_from_a_float_as_its_script_does(dumps):
    with Reward(dumps, dialect="postgres", cache=dumps / "cache", rubric="bird") as reward:
        gold = "SELECT tons FROM yard.boat"
        assert reward.score("yard", gold, "SELECT tons * 1.0 FROM yard.boat").reward == 1
        assert reward.score("yard", gold, "SELECT tons::float FROM yard.boat").reward == 0


@needs_postgres
@pytest.mark.parametrize("exact_gold", [False, True])
@pytest.mark.slow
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
def test_a_url_needs_only_a_role_that_reads_and_its_password(tmp_path):
    with Postgres() as source, source.connect() as connection:
        connection.execute(f"{SCRIPT} CREATE TABLE boat AS SELECT 'Auk' AS name")
        connection.execute("CREATE ROLE ann LOGIN PASSWORD 's3/cret' IN ROLE pg_read_all_data")
        rules = source.folder / "data/pg_hba.conf"
        rules.write_text(f"host all ann 127.0.0.1/32 scram-sha-256\n{rules.read_text()}")
        source.kill()
        source.start()
        url = source.url.replace("postgres@", "ann:s3%2Fcret@")
        with Referee() as referee, pytest.raises(InputError, match="password") as refused:
            referee.task(url.replace("cret", "cond"), GOLD)
        assert "cond" not in str(refused.value)
        with Reward(cache=tmp_path, processes=1) as reward:
            gold = f"{GOLD} UNION ALL TABLE boat"
            assert reward.score(url, gold, f"SELECT name FROM boat UNION ALL {GOLD}").correct
    files = [path for path in tmp_path.rglob("*") if path.is_file()]
    assert files
    assert not any(b"s3/cret" in (kept := f.read_bytes()) or b"s3%2F" in kept for f in files)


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
        "SELECT built AS week\nFROM boat WHERE extract(dow FROM built) IN (0, 6)\nGROUP BY\n  week",
        "SELECT name FROM boat WHERE built > now() - INTERVAL '70' DAY\nORDER BY\n  name",
        """SELECT DISTINCT ON ("Port") "Name", papers['flag']\nFROM boat\nORDER BY\n  port""",
        "SELECT make_interval(days => 2) WHERE EXISTS (SELECT FROM boat)\nORDER BY\n  week",
    ],
)
@pytest.mark.parametrize("reply", ["It is this:\n{}\nThat finds them all.", 'Run "{}" to see.'])
def test_a_query_in_postgresqls_dialect_is_found_among_prose(sql, reply):
    assert extract_sql(reply.format(sql)) == sql


@needs_postgres
def test_distinct_on_a_key_drops_no_equal_values(reward):
    pairs = "FROM yard.boat a JOIN yard.boat b ON b.id <= a.id WHERE b.crew = 2"
    answer = f"SELECT sum(crew) FROM (SELECT DISTINCT ON (a.id) a.crew {pairs}) AS t"
    question = "How many crew have the boats from one with a crew of 2 onwards?"
    result = reward.score("yard", f"SELECT sum(a.crew) {pairs}", answer, question=question)
    assert result.verdict == "correct"
