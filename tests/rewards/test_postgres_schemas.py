"""What real dumps have: partitions, views over other schemas, JSON, `real` and functions."""

import pytest

from referee import Referee
from tests.postgres import needs_postgres

pytestmark = [needs_postgres, pytest.mark.slow, pytest.mark.parametrize("exact", [False, True])]

SCRIPT = """
CREATE SCHEMA core;
CREATE TABLE core.boat (
    id int PRIMARY KEY, name text, afloat boolean, tons real, papers jsonb, plan json, "order" int
);
INSERT INTO core.boat SELECT n, name, n % 3 > 0, 1.1 * n,
    jsonb_build_object('insured', n % 2 = 0, 'berth', n % 4),
    json_build_object('masts', n % 3), n / 4
FROM unnest('{Wren,Tern,Skua,Gull,Eider,Petrel,Auk}'::text[]) WITH ORDINALITY AS b (name, n);
CREATE VIEW boat AS SELECT id, name FROM core.boat WHERE afloat;
CREATE TABLE trip (boat_id int REFERENCES core.boat, day date, miles int) PARTITION BY RANGE (day);
CREATE TABLE trip_2023 PARTITION OF trip FOR VALUES FROM (MINVALUE) TO ('2024-01-01');
CREATE TABLE trip_2024 PARTITION OF trip FOR VALUES FROM ('2024-01-01') TO (MAXVALUE);
INSERT INTO trip SELECT 1 + n % 6, date '2023-09-01' + 17 * n, 7 * n FROM generate_series(1, 15) n;
CREATE MATERIALIZED VIEW sailed AS SELECT boat_id, sum(miles) AS total FROM trip GROUP BY 1;
CREATE FUNCTION longest() RETURNS int LANGUAGE sql AS $$ SELECT max(miles) FROM public.trip $$;
CREATE TABLE hand (id serial, name text);
CREATE TABLE skipper (years int) INHERITS (hand);
INSERT INTO hand (name) VALUES ('Ada'), ('Bo');
INSERT INTO skipper (name, years) VALUES ('Cy', 3), ('Dee', 9), ('Eli', 12);
CREATE TABLE fine (id uuid PRIMARY KEY, boat_id int REFERENCES core.boat, codes int[], form jsonb);
"""
CASES = {
    "a partition": (
        "SELECT sum(miles) FROM trip WHERE day >= '2024-01-01'",
        "SELECT sum(miles) FROM trip_2024",
        "SELECT sum(miles) FROM trip_2024 WHERE miles < 900",
    ),
    "a view with a table's name": (
        "SELECT name FROM core.boat WHERE NOT afloat",
        "SELECT name FROM core.boat WHERE id <> ALL (SELECT id FROM boat)",
        "VALUES ('Skua'), ('Petrel')",
    ),
    "a materialized view": (
        "SELECT max(total) FROM sailed",
        "SELECT sum(miles) FROM trip GROUP BY boat_id ORDER BY 1 DESC LIMIT 1",
        "SELECT 189",
    ),
    "a function": ("SELECT longest()", "SELECT max(miles) FROM trip", "SELECT 105"),
    "inheritance": (
        "SELECT name FROM skipper WHERE years > 5",
        "SELECT h.name FROM hand h JOIN skipper s USING (id) WHERE years >= 6",
        "VALUES ('Dee'), ('Eli')",
    ),
    "ONLY": (
        "SELECT name FROM ONLY public.hand",
        "SELECT name FROM hand WHERE id NOT IN (SELECT id FROM skipper)",
        "SELECT name FROM hand WHERE id < 3",
    ),
    "a flag in JSON": (
        "SELECT name FROM core.boat WHERE papers ->> 'insured' = 'true'",
        """SELECT name FROM core.boat WHERE papers @> '{"insured": true}'""",
        "VALUES ('Tern'), ('Gull'), ('Petrel')",
    ),
    "a list as an array": (
        "SELECT id FROM core.boat WHERE name = ANY ('{Tern,Auk}')",
        "SELECT id FROM core.boat WHERE name = 'Tern' OR name = 'Auk'",
        "SELECT id FROM core.boat WHERE name <> ALL ('{Wren,Skua,Gull,Eider,Petrel}')",
    ),
    "an exclusion as an array": (
        "SELECT id FROM core.boat WHERE name NOT IN ('Tern', 'Auk')",
        """SELECT id FROM core.boat WHERE name <> ALL ('{"Auk", Tern}')""",
        "SELECT id FROM core.boat WHERE name <> ALL ('{Tern,Auk,Fulmar}')",
    ),
    "a tie among values with no order": (
        'SELECT plan FROM core.boat ORDER BY "order" LIMIT 1',
        'SELECT plan FROM core.boat ORDER BY "order", id DESC LIMIT 1',
        """SELECT '{"masts": 1}'::json""",
    ),
    "a tie in a subquery": (
        'SELECT (SELECT name FROM core.boat ORDER BY "order" FETCH FIRST ROW ONLY)',
        'SELECT name FROM core.boat ORDER BY "order", id DESC LIMIT 1',
        "SELECT 'Wren'",
    ),
    "ties that are kept": (
        'SELECT id FROM core.boat ORDER BY "order" FETCH FIRST ROW WITH TIES',
        'SELECT id FROM core.boat WHERE "order" = (SELECT min("order") FROM core.boat)',
        "SELECT generate_series(1, 3)",
    ),
    "a keyword as a name": (
        "SELECT b.id FROM core.boat b WHERE b.order = 1",
        'SELECT id FROM core.boat WHERE "order" = 1 ORDER BY id DESC',
        "SELECT generate_series(4, 7)",
    ),
    "a list in no order": (
        "SELECT array_agg(name), string_agg(name, '; ') FROM boat",
        "SELECT array_agg(name ORDER BY name), string_agg(name, '; ' ORDER BY id DESC) FROM boat",
        "SELECT array_agg(name), string_agg(name, '; ') FROM boat WHERE id < 500",
    ),
    "an average of reals": (
        "SELECT avg(tons) FROM core.boat",
        "SELECT avg(tons::numeric) FROM core.boat",
        "SELECT 4.4",
    ),
    "a series": (
        "SELECT n, count(miles) FROM generate_series(1, 2) n"
        " LEFT JOIN trip ON boat_id = n GROUP BY 1",
        "SELECT n, (SELECT count(miles) FROM trip WHERE boat_id = n) FROM generate_series(1, 2) n",
        "VALUES (1, 2), (2, 3)",
    ),
    "an empty table": (
        "SELECT id FROM core.boat b WHERE NOT EXISTS (SELECT FROM fine WHERE boat_id = b.id)",
        "SELECT id FROM core.boat EXCEPT SELECT boat_id FROM fine",
        "SELECT generate_series(1, 7)",
    ),
}


@pytest.fixture(scope="module")
def task(tmp_path_factory):
    (script := tmp_path_factory.mktemp("dumps") / "yard.sql").write_text(SCRIPT)
    with Referee() as referee:
        yield lambda gold, exact: referee.task(script, gold, dialect="postgres", exact_gold=exact)


@pytest.mark.parametrize("case", CASES)
def test_another_right_answer_passes_and_one_that_only_fits_fails(task, case, exact):
    gold, right, near = CASES[case]
    found = task(gold, exact)
    assert found.grade(right).verdict == "correct"
    assert found.difference(near).index > 0


def test_a_list_that_the_gold_sorts_must_be_in_that_order(task, exact):
    found = task("SELECT array_agg(name ORDER BY name) FROM boat", exact)
    assert found.grade("SELECT array_agg(name ORDER BY id) FROM boat").verdict == "wrong"
