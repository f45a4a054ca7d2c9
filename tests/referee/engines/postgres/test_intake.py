import pytest

from referee.engines import open_database
from referee.engines.urls import Url
from referee.errors import InputError
from referee.limits import Limits
from tests.postgres import needs_postgres
from tests.referee.engines.postgres.conftest import HARBOUR

DUMP = b"""\xef\xbb\xbf--
-- PostgreSQL database dump
--
\\restrict k3y
SET statement_timeout = 0;
SET transaction_timeout = 0;
SET client_encoding = 'LATIN1';
SELECT pg_catalog.set_config('search_path', '', false);
DROP TABLE sales.note;
CREATE DATABASE shop;
\\connect shop
CREATE SCHEMA public;
CREATE SCHEMA sales AUTHORIZATION ann;
ALTER SCHEMA sales OWNER TO ann;
CREATE EXTENSION pg_stat_statements;
CREATE EXTENSION citext WITH SCHEMA public;
COMMENT ON EXTENSION citext IS 'text';
CREATE EXTENSION postgres_fdw;
CREATE SERVER far FOREIGN DATA WRAPPER postgres_fdw;
CREATE FOREIGN TABLE public.stock (n int) SERVER far;
CREATE VIEW public.stocked AS SELECT n FROM public.stock;
CREATE FUNCTION public.tenant() RETURNS int LANGUAGE sql SET "app.tenant" TO '1' AS 'SELECT 1';
CREATE UNLOGGED TABLE sales.note (id int, body public.citext, "owner to" text);
ALTER TABLE sales.note OWNER TO "Ann Lee";
CREATE TABLE public.note (made timestamp DEFAULT now(), due date, token uuid);
CREATE FUNCTION public.today() RETURNS date LANGUAGE sql AS $f$ SELECT CURRENT_DATE; $f$;
CREATE FUNCTION public.one() RETURNS int BEGIN ATOMIC SELECT CASE WHEN true THEN 1 END; END;
COPY sales.note (id, body, "owner to") FROM stdin;
1\tCaf\xe9; it's \\\\. -- CURRENT_DATE\t\\N
\\.
INSERT INTO public.note (due, token) VALUES ('tomorrow', gen_random_uuid());
CREATE TRIGGER stamp BEFORE UPDATE ON public.note FOR EACH ROW EXECUTE FUNCTION moddatetime(made);
ALTER TABLE sales.note ENABLE ROW LEVEL SECURITY;
CREATE POLICY own ON sales.note TO ann USING (false);
GRANT ALL ON sales.note TO ann;
"""


@needs_postgres
def test_a_dump_loads_without_its_owners_grants_and_settings(databases):
    shop = databases.open(DUMP)
    body = "Café; it's \\. -- CURRENT_DATE"
    assert shop.run("SELECT * FROM sales.note WHERE body LIKE 'CAF%'").rows == [(1, body, None)]
    assert set(shop.schema.tables) == {"note", "sales.note"}
    found = shop.run("SELECT made, due, today(), one() FROM note", clock="2030-05-06T00:00:00Z")
    assert found.rows == [("2025-01-01 00:00:00", "2025-01-02", "2030-05-06", 1)]


@needs_postgres
def test_the_same_script_gives_the_same_file_and_so_does_that_file(databases):
    stored = databases.stored(DUMP)
    assert databases.stored(DUMP + b"\n") == stored
    assert databases.stored(stored.read_bytes()) == stored


@needs_postgres
def test_the_ddl_has_types_constraints_and_remarks(databases):
    databases.stored(HARBOUR + " ")
    assert "CREATE TYPE public.rig AS ENUM ( 'sloop', 'ketch', 'yawl' );" in databases.ddl
    assert "  town text NOT NULL, -- as on the chart\n" in databases.ddl
    assert "  name varchar(20),\n" in databases.ddl
    assert "CREATE TABLE tax.due (" in databases.ddl
    assert "FOREIGN KEY (port_id) REFERENCES port(id)" in databases.ddl


@needs_postgres
def test_a_script_with_no_table_fills_an_empty_copy(databases):
    stored = databases.stored("INSERT INTO port (town) VALUES ('Ayr')", databases.stored(HARBOUR))
    hidden = open_database(stored, Limits())
    assert hidden.run("SELECT id, town, (SELECT count(*) FROM boat) FROM port").rows == [
        (1, "Ayr", 0)
    ]


@needs_postgres
@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("CREATE TABLE t (a int);\n\nINSERT INTO t VALUES ('x');", "line 3: invalid input syntax"),
        ("CREATE TABLE t (a int);\nCOPY t FROM stdin;\n1\n", "line 2: .* cut short"),
        ("CREATE TABLE t (a text);\nCOPY t FROM 'PG_VERSION';", "line 2: .* may not reach files"),
        ("CREATE TABLE t (a text);\nCOPY t FROM PROGRAM 'true';", "line 2: .* may not reach"),
        ("CREATE FUNCTION f() RETURNS int AS 'x' LANGUAGE c;", "may not reach"),
        ("DO $$ BEGIN ALTER ROLE reader SET timezone = 'Japan'; END $$;", "may not reach"),
        ("SELECT pg_sleep(100);", "may not reach"),
        ("\\! true\n", "line 1: a script may not reach"),
        ("CREATE EXTENSION nowhere; CREATE TABLE t (a shape);", 'extension "nowhere"'),
        ("CREATE TABLE t (a int); CREATE VIEW v AS SELECT a FROM u;", '"u" does not exist'),
        ("SELECT 1", "it has no table"),
        ("PGDMP\1", "pg_restore"),
    ],
)
def test_a_bad_script_is_refused_with_its_line(databases, script, message):
    with pytest.raises(InputError, match=message):
        databases.stored(script)


@needs_postgres
def test_a_script_that_never_ends_is_stopped(databases):
    endless = "SET statement_timeout = 0; DO $$ BEGIN LOOP END LOOP; END $$"
    with pytest.raises(InputError, match="time limit"):
        databases.stored(endless, None, Limits(cpu_s=0.1))


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("postgresql://ann:s3cret@db:5433/shop", "postgresql://ann@db:5433/shop"),
        ("postgres://ann:s3@cr/e?t@db/shop", "postgres://ann@db/shop"),
        ("postgres://db/shop?password=s3cret&user=a@b", "postgres://db/shop?user=a@b"),
        ("postgresql:///shop", "postgresql:///shop"),
    ],
)
def test_a_url_is_shown_without_its_password(url, shown):
    found = Url.of(url)
    assert (str(found), found.name) == (shown, "shop")
    assert "s3" not in repr(found)


def test_a_dump_of_rows_may_switch_the_triggers_off(databases):
    visible = databases.open(
        """
        CREATE TABLE port (id int PRIMARY KEY);
        CREATE TABLE boat (port_id int REFERENCES port);
        CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END';
        CREATE TRIGGER refuse BEFORE INSERT ON port FOR EACH ROW EXECUTE FUNCTION refuse();
        ALTER TABLE public.port DISABLE TRIGGER ALL;
        INSERT INTO port VALUES (7);
        ALTER TABLE public.port ENABLE TRIGGER ALL;
        INSERT INTO port VALUES (8);
        """
    )
    assert visible.run("TABLE port").rows == [(7,)]
