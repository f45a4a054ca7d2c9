"""What a query may and may not do."""

import json

import msgspec
import pytest

from referee.types import Intent, Query
from tests.referee.harness import BIG_CREWS, COUNT_UP


@pytest.mark.parametrize(
    "sql",
    [
        f"{BIG_CREWS};",
        f"{BIG_CREWS} ; ; -- done; really",
        f"-- one; two\n{BIG_CREWS}\n/* open comment",
        f"/* ; */ ;{BIG_CREWS}",
        f"\ufeff{BIG_CREWS}\r\n",
        f"{BIG_CREWS} AND name != '; DROP TABLE boat'",
        f"{BIG_CREWS} AND name != 'Å' ; -- é",
        'SELECT name FROM boat WHERE name IN ("Puffin", "Petrel")',
        "SELECT name AS value FROM big",
        "VALUES ('Puffin'), ('Petrel')",
        f"{COUNT_UP} SELECT name FROM (SELECT i FROM n LIMIT 9) JOIN boat ON crew = i AND i > 5",
        "SELECT name FROM (SELECT name, rank() OVER (ORDER BY -crew) r FROM boat) WHERE r < 3",
        "SELECT value FROM json_each((SELECT json_group_array(name) FROM big))",
        "SELECT name FROM boat WHERE sqrt(crew) > 2.3 AND date('2020-01-31', '+1 day') > '2020'",
    ],
)
def test_one_reading_statement_runs_as_it_was_sent(bench, sql):
    assert bench.verdict(sql) == "correct"


@pytest.mark.parametrize(
    "sql",
    [
        "",
        " ; -- nothing",
        f"{BIG_CREWS}; SELECT 1",
        f"{BIG_CREWS}; DROP TABLE boat",
        f"{BIG_CREWS}; nonsense",
        f"{BIG_CREWS} AND id > ?",
        f"{BIG_CREWS} AND id > :least",
        f"{BIG_CREWS} -- \0",
        f"{BIG_CREWS} -- \ud800",
        f"{BIG_CREWS} -- \udc80",
        "SELECT nmae FROM boat",
        "SELECT abs(-9223372036854775808)",
        "SELECT json_extract('{}', CAST(x'ff' AS TEXT))",
        "SELECT " + "(" * 5000 + "1" + ")" * 5000,
    ],
    ids=lambda sql: ascii(sql[-40:]),
)
def test_anything_but_one_sound_statement_is_an_error(bench, sql):
    graded = bench.grade(sql)
    assert graded.verdict == "error"
    assert graded.shown.error.encode()


@pytest.mark.parametrize(
    "sql",
    [
        "DELETE FROM boat",
        "INSERT INTO boat(name) VALUES ('x') RETURNING name",
        "WITH x AS (SELECT 1) UPDATE boat SET crew = 0",
        "WITH x AS (SELECT 1) DELETE FROM boat RETURNING name",
        "DELETE FROM sqlite_master",
        "DELETE FROM big",
        "DROP TABLE boat",
        "DROP TABLE IF EXISTS absent",
        "CREATE TEMP TABLE t(a)",
        "CREATE TEMP VIEW boat AS SELECT 1",
        "ALTER TABLE boat ADD COLUMN x",
        "BEGIN",
        "SAVEPOINT s",
        "ANALYZE",
        "REINDEX",
        "VACUUM",
        "ATTACH ':memory:' AS other",
        "PRAGMA query_only = OFF",
        "PRAGMA case_sensitive_like = ON",
        "PRAGMA hard_heap_limit = 1",
        "PRAGMA database_list",
        "SELECT file FROM pragma_database_list",
        "SELECT file FROM pragma_database_list NATURAL JOIN (SELECT 'main' AS name)",
        "SELECT * FROM dbstat",
        "SELECT name FROM main.DBSTAT NATURAL JOIN (SELECT 'boat' AS name)",
        "SELECT load_extension('absent')",
        "SELECT FTS3_TOKENIZER('simple')",
        f"EXPLAIN {BIG_CREWS}",
        f"/**/ explain query plan {BIG_CREWS}",
    ],
)
def test_all_but_reading_is_forbidden_and_changes_nothing(bench, sql):
    key = bench.key()
    after = "SELECT name FROM boat WHERE crew > 5 AND name LIKE 'p%'"
    refused, next_one = bench.sandbox.grade([Query.of(key, sql), Query.of(key, after)])
    assert (refused.verdict, next_one.verdict) == ("forbidden", "correct")


@pytest.mark.parametrize("sql", ["VACUUM INTO '{}'", "ATTACH '{}' AS other"])
def test_a_query_creates_no_file(bench, tmp_path, sql):
    assert bench.verdict(sql.format(tmp_path / "copy.db")) == "forbidden"
    assert not list(tmp_path.iterdir())


def test_full_text_and_spatial_tables_can_be_read(bench):
    script = """
        CREATE VIRTUAL TABLE log USING fts5(entry); INSERT INTO log VALUES ('calm sea'), ('gale');
        CREATE VIRTUAL TABLE area USING rtree(id, west, east); INSERT INTO area VALUES (7, 0, 2);
    """
    sql = "SELECT entry, id FROM log, area WHERE log MATCH 'sea' AND west < 1"
    graded = bench.grade(sql, "VALUES ('calm sea', 7)", script=script)
    assert (graded.verdict, graded.fit.reads_table) == ("correct", True)


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT sql FROM sqlite_master",
        "SELECT count(*) FROM SQLITE_SCHEMA;",
        "PRAGMA table_info(boat)",
        "pragma FOREIGN_KEY_LIST('boat')",
        "WITH boat AS (SELECT name FROM sqlite_master) SELECT count(*) FROM boat",
        "SELECT c.name FROM sqlite_master m, pragma_table_info(m.name) c",
    ],
)
def test_a_step_that_reads_only_the_catalogue_explores(bench, sql):
    graded = bench.grade(sql, intent=Intent.STEP)
    assert (graded.verdict, graded.shown.error) == (None, None)
    assert bench.verdict(sql, intent=Intent.ANSWER) == "wrong"


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT 1",
        "SELECT boat.name FROM boat, sqlite_master",
        "SELECT name FROM sqlite_master JOIN boat USING (name)",
        "SELECT name FROM sqlite_master NATURAL JOIN big",
    ],
)
def test_any_other_step_is_graded(bench, sql):
    assert bench.verdict(sql, intent=Intent.STEP) == "wrong"


def test_a_question_about_the_catalogue_can_be_answered(bench):
    gold = "SELECT name FROM sqlite_master WHERE type = 'view'"
    assert bench.verdict(gold, gold, intent=Intent.STEP) == "correct"


@pytest.mark.parametrize("sql", [BIG_CREWS, "SELECT nmae FROM boat"])
def test_exploring_gives_no_hint_of_a_verdict(bench, sql):
    graded = bench.grade(sql, intent=Intent.EXPLORE, official="spider")
    assert (graded.verdict, graded.official, graded.fit) == (None, None, None)


def test_the_clock_is_the_tasks(bench):
    sql = "SELECT datetime('now'), current_date, time('now', 'localtime')"
    assert bench.grade(sql).shown.rows == (("2025-01-01 00:00:00", "2025-01-01", "00:00:00"),)
    later = bench.grade(sql, clock="2019-03-25T12:30:00+02:00")
    assert later.shown.rows == (("2019-03-25 10:30:00", "2019-03-25", "10:30:00"),)


def test_random_numbers_vary_within_a_query_and_repeat_between_queries(bench):
    query = Query.of(bench.key(), "SELECT random(), randomblob(4) FROM boat")
    first, second = bench.sandbox.grade([query, query])
    assert first.shown == second.shown
    assert len(set(first.shown.rows)) == 4


def test_awkward_values_are_shown_as_plain_json(bench):
    sql = "SELECT CAST(x'5a6feb' AS TEXT), x'00ff', 'a' || char(0) || 'b', 1e999, -1e999, 'é', NULL"
    rows = bench.grade(sql).shown.rows
    assert rows == (("Zo\\xeb", "x'00ff'", "a\\x00b", "Infinity", "-Infinity", "é", None),)
    assert json.dumps(rows, allow_nan=False, ensure_ascii=False).encode()


def test_an_observation_shows_fifty_rows_and_says_when_it_cut(bench):
    whole, cut = (bench.grade(f"{COUNT_UP} SELECT i FROM n LIMIT {n}").shown for n in (50, 51))
    assert (len(whole.rows), whole.truncated) == (50, False)
    assert (len(cut.rows), cut.truncated) == (50, True)


@pytest.mark.parametrize(
    "select",
    [
        "printf('%.*c', 900000, 'a')",
        "printf('%.*c', 9000, 'é')",
        "printf('%.*c', 30000, char(1)), zeroblob(500000)",
        ", ".join(["printf('%.*c', 99, 'a')"] * 1500),
    ],
    ids=["long", "wide characters", "escapes", "many columns"],
)
def test_an_observation_is_at_most_64_kb(bench, select):
    shown = bench.grade(f"SELECT {select} FROM boat").shown
    assert shown.truncated
    assert shown.rows
    assert len(msgspec.json.encode([shown.columns, shown.rows])) <= 64_100
