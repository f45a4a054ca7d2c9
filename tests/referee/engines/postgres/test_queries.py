import pytest

from referee.engines import ForeignKey, Kind, QueryFailed
from referee.engines.tokens import words
from referee.limits import Limits
from testbed.services import Postgres
from tests.postgres import needs_postgres

pytestmark = needs_postgres


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("2.50", 2.5),
        ("sum(3::bigint)", 3),
        ("12345678901234567890123::numeric", "12345678901234567890123"),
        ("12345678901234567890123.00", "12345678901234567890123"),
        ("'NaN'::float8", "NaN"),
        ("1 < 2", 1),
        ("1200.5::money", 1200.5),
        ("'ab'::char(5)", "ab"),
        ("'\\x00ff'::bytea", b"\0\xff"),
        ("date_trunc('month', date '2024-02-10')", "2024-02-01 00:00:00"),
        ("timestamptz '2024-02-10 09:30:00+02'", "2024-02-10 07:30:00"),
        ("interval '49 hours'", "2 days 01:00:00"),
        ("interval '24 hours'", "1 day"),
        ("interval '1 year 2 days -30 minutes'", "1 year 1 day 23:30:00"),
        ("interval '-90.5 seconds'", "-00:01:30.5"),
        ("interval '10 seconds'", "00:00:10"),
        ("""'{"b":2.50,"a":1.0}'::json""", '{"a": 1, "b": 2.5}'),
        ("ARRAY[2.50, 10.0, 100]", "{2.5,10,100}"),
        ("ARRAY[timestamp '2024-02-10']", "{2024-02-10}"),
        ("'A0EEBC999C0B4EF8BB6D6BB9BD380A11'::uuid", "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"),
        ("upper('é')", "É"),
    ],
)
def test_values_that_a_person_calls_equal_have_one_form(harbour, expression, value):
    assert harbour.run(f"SELECT {expression}").rows == [(value,)]


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("CURRENT_DATE", "2020-02-29"),
        ("current_timestamp", "2020-02-29 10:20:30.75"),
        ("LOCALTIMESTAMP(0)", "2020-02-29 10:20:31"),
        ("localtime", "10:20:30.75"),
        ("pg_catalog.now()::date", "2020-02-29"),
        ("clock_timestamp()::date", "2020-02-29"),
        ("age(date '2000-02-29')", "20 years"),
        ("'now'::date", "2020-02-29"),
        ("DATE 'Tomorrow'", "2020-03-01"),
        ("CAST('yesterday 10:00' AS timestamp)", "2020-02-28 10:00:00"),
        ("date '2020-02-29' = 'today'", 1),
        ("lower('TODAY') || ' current_date'", "today current_date"),
        ("1 AS current_date /* /* */ current_date */", 1),
    ],
)
def test_the_clock_is_the_tasks(harbour, expression, value):
    result = harbour.run(f"SELECT {expression}", clock="2020-02-29T11:20:30.75+01:00")
    assert result.rows == [(value,)]


def test_a_keyword_of_the_clock_keeps_its_columns_name(harbour):
    assert harbour.run("SELECT CURRENT_DATE").columns[0].name == "current_date"


def test_random_numbers_repeat(harbour):
    sql = "SELECT random(), random(), gen_random_uuid()"
    [first] = harbour.run(sql).rows
    assert harbour.run(sql).rows == [first]
    assert first[0] != first[1]


@pytest.mark.parametrize(
    ("sql", "message", "parses"),
    [
        ("SELECT nam FROM boat", 'Perhaps you meant to reference the column "boat.name"', True),
        ("SELECT name, count(*) FROM boat", "must appear in the GROUP BY", True),
        ("SELECT 1 / 0", "division by zero", True),
        ("SELECT * FROM due", 'relation "due" does not exist', True),
        ("SELECT $1::int", "parameters are not supported", True),
        ("SELECT FROM boat", "no result columns", True),
        ("SELEC 1", "syntax error", False),
        ("SELECT 1; SELECT 2", "one statement at a time", False),
        (" -- nothing\n;", "no statement", False),
        ("SELECT '\0'", "NUL", False),
    ],
)
def test_an_error_is_postgresqls_own(harbour, sql, message, parses):
    with pytest.raises(QueryFailed, match=message) as caught:
        harbour.run(sql)
    assert (caught.value.verdict, caught.value.parses) == ("error", parses)
    assert harbour.run("SELECT 1;").rows == [(1,)]


def test_what_a_query_reads_is_known_without_running_it(harbour):
    assert harbour.compiles("SELECT boats / 0, (SELECT count(*) FROM tax.due) FROM fleet")
    assert {("boat", "port_id"), ("port", "town"), ("due", "")} <= set(harbour.reads)
    assert ("boat", "tons") not in harbour.reads
    assert not harbour.saw_catalogue
    assert harbour.tables_read("WITH boat AS (SELECT 1) SELECT * FROM boat, port") == {"port"}
    assert not harbour.compiles("DELETE FROM boat")
    sql = "SELECT table_name FROM information_schema.columns WHERE column_name = 'amount'"
    assert harbour.run(sql).rows == [("due",)]
    assert harbour.saw_catalogue
    assert not harbour.reads_a_table(sql)


def test_a_result_column_names_its_source(harbour):
    columns = harbour.run("SELECT town AS t, id + 1 FROM port").columns
    assert [(c.table, c.origin) for c in columns] == [("port", "town"), (None, None)]


def test_the_schema_has_kinds_keys_and_namespaces(harbour):
    schema = harbour.schema
    kinds = ["text", "integer", "text", "real", "boolean", "real", "other", "other"]
    assert [column.kind for column in schema.tables["boat"].columns] == list(map(Kind, kinds))
    assert schema.tables["boat"].column("rig").choices == ("sloop", "ketch", "yawl")
    assert "kilos" not in schema.tables["boat"].stored
    assert schema.tables["port"].keys == (("id",), ("town",))
    assert schema.tables["due"].sql_name == '"tax"."due"'
    assert ForeignKey("due", ("port_id",), "port", ("id",)) in schema.foreign_keys
    assert set(schema.views) == {"fleet", "heavy"}


def test_a_large_table_is_sampled_in_runs(databases):
    numbers = databases.open("CREATE TABLE n AS SELECT generate_series(1, 1000) AS i")
    assert [i for (i,) in numbers.sample("n", 50)] == [*range(1, 26), *range(501, 526)]
    assert len(numbers.sample("n", 1000)) == 1000


def test_a_scratch_takes_rows_back_and_keeps_types_keys_and_views(harbour):
    with harbour.scratch() as scratch:
        for table in harbour.schema.tables:
            scratch.fill(table, harbour.sample(table, 10))
        for sql in (
            "SELECT * FROM boat ORDER BY rig",
            "SELECT * FROM tax.due, heavy, fleet",
            "SELECT town, opened + 1 FROM public.port GROUP BY id ORDER BY id",
        ):
            assert scratch.run(sql).rows == harbour.run(sql).rows


def test_scratches_are_private_and_enforce_only_types_and_keys(harbour):
    one, other = harbour.scratch(), harbour.scratch()
    one.fill("port", [(7, None, "1700-01-01")])
    for rows in ([(8, "Oban", "soon")], [(8, "Oban", None), (9, "Oban", None)], [(8, "\0", None)]):
        with pytest.raises(QueryFailed):
            one.fill("port", rows)
    assert one.run("TABLE port").rows == [(7, None, "1700-01-01")]
    assert other.run("TABLE port").rows == []


def test_the_dump_of_a_scratch_builds_it_again(databases, harbour):
    scratch = harbour.scratch()
    scratch.fill("boat", [("O'\\\n", 99, "ketch", 6.5, 1, "{a}", '{"k": "\\""}')])
    again = databases.open(scratch.dump())
    assert (
        again.run("SELECT * FROM boat, heavy").rows == scratch.run("SELECT * FROM boat, heavy").rows
    )
    assert again.run("SELECT kilos, papers ->> 'k' FROM boat").rows == [(6500, '"')]


@pytest.mark.slow
def test_the_dump_of_a_scratch_loads_on_an_ordinary_server(databases):
    script = """CREATE SCHEMA extensions; CREATE EXTENSION citext SCHEMA extensions;
        CREATE DOMAIN word AS extensions.citext NOT NULL; CREATE DOMAIN town AS word;
        CREATE TABLE port (town town, sign extensions.citext);
        CREATE FUNCTION ports() RETURNS bigint LANGUAGE sql AS 'SELECT count(*) FROM port'"""
    scratch = databases.open(script).scratch()
    town = scratch.schema.tables["port"].column("town")
    assert (town.kind, town.not_null) == (Kind.TEXT, True)
    scratch.fill("port", [("Oban", "ob")])
    assert scratch.run("SELECT town FROM port WHERE sign = 'OB'").rows == [("Oban",)]
    with Postgres() as server, server.connect() as connection:
        connection.execute(scratch.dump())
        assert connection.execute("SELECT ports()").fetchall() == [(1,)]


def test_queries_that_differ_only_in_spelling_have_one_program(harbour):
    program = harbour.program("SELECT town FROM port WHERE id > 1")
    assert harbour.program("select (p.town) as t\nfrom public.port p where p.id>1") == program
    assert harbour.program("SELECT town FROM port WHERE id > 2") != program
    assert harbour.program('SELECT town AS "{ALIAS" FROM port WHERE id >= 1') != program


def test_comments_and_strings_cannot_hide_words(harbour):
    sql = "SELECT /* /* */ -- */ $x$it's$x$, E'\\x61\\''--\r, ARRAY ['A']"
    plain = harbour.engine.plain(sql)
    assert words(plain) == ["select", "'it''s'", ",", "'a'''", ",", "array", "[", "'A'", "]"]
    assert harbour.run(plain).rows == harbour.run(sql).rows


def test_a_query_that_takes_much_memory_may_be_the_first_of_its_session(harbour):
    sql = "SELECT town, (SELECT length(repeat(town, 15000000))) FROM port WHERE id = 1"
    assert [harbour.run(sql).rows for _ in range(2)] == [[("Oban", 60_000_000)]] * 2


def test_generated_rows_keep_exclusions_and_partial_unique_indexes(databases):
    visible = databases.open(
        """
        CREATE EXTENSION citext;
        CREATE TABLE berth (name citext UNIQUE, boat text, days int4range, is_open boolean,
            EXCLUDE USING gist (days WITH &&));
        CREATE UNIQUE INDEX ON berth (lower(boat)) WHERE is_open;
        """
    )
    rows = [
        ("a", "Tern", "[1,3)", True),
        ("b", "Skua", "[2,4)", True),
        ("c", "TERN", "[5,6)", True),
        ("A", "Auk", "[7,8)", True),
        ("d", "Tern", "[8,9)", False),
    ]
    records = [dict(zip(("name", "boat", "days", "is_open"), row, strict=True)) for row in rows]
    with visible.staging(Limits()) as staging:
        assert [row["name"] for row in staging.fill("berth", records)] == ["a", "d"]
        assert staging.run("SELECT name FROM berth").rows == [("a",), ("d",)]
