"""Ranges, the items of arrays and JSON, addresses and `citext`, as an application has them."""

import pytest

from referee import Referee
from tests.postgres import needs_postgres

pytestmark = [needs_postgres, pytest.mark.slow]

SCRIPT = """
CREATE EXTENSION btree_gist; CREATE EXTENSION citext; CREATE EXTENSION tablefunc;
CREATE TABLE guest (
    id int PRIMARY KEY, name text NOT NULL, role citext NOT NULL, tags text[] NOT NULL,
    scores int[] NOT NULL, ip inet NOT NULL, orders jsonb NOT NULL
);
CREATE TABLE note (id int PRIMARY KEY, title text NOT NULL, body text NOT NULL, terms tsvector);
CREATE TRIGGER terms BEFORE INSERT ON note FOR EACH ROW
    EXECUTE FUNCTION tsvector_update_trigger(terms, 'pg_catalog.english', title, body);
INSERT INTO note SELECT n, ('{Noise,Praise,Request}'::text[])[1 + n % 3],
    ('{The cold,A late,Our lovely,No hot}'::text[])[1 + n % 4]
    || (ARRAY[' breakfast', ' showers', ' dinner', ' rooms', ' welcome'])[1 + n % 5]
FROM generate_series(1, 30) n;
CREATE TABLE wing (code char(2) PRIMARY KEY);
INSERT INTO wing VALUES ('NE'), ('NW'), ('SE');
CREATE TABLE booking (
    id int PRIMARY KEY, guest_id int NOT NULL REFERENCES guest, room int NOT NULL,
    stay daterange NOT NULL, made timestamp NOT NULL, arrival time NOT NULL,
    EXCLUDE USING gist (room WITH =, stay WITH &&)
);
INSERT INTO guest SELECT n, name, ('{Owner,owner,member,Member,viewer}'::text[])[1 + n % 5],
    ('{quiet,vegan,late,early,pets}'::text[])[1 + n % 4 : 2 + n % 4],
    (ARRAY[10 - n % 4, 1 + n % 9, 2])[: 1 + n % 3],
    ('10.' || n % 3 || '.0.' || 7 * n)::inet,
    jsonb_build_array(jsonb_build_object('item', ('{tea,soup,cake}'::text[])[1 + n % 3], 'qty', n))
FROM unnest('{Ada,Bo,Cy,Dee,Eli,Fay,Gus,Hal,Ivy}'::text[]) WITH ORDINALITY AS g (name, n);
INSERT INTO booking SELECT n, 1 + n * 5 % 8, 101 + n % 4,
    daterange(date '2024-06-01' + 2 * n, date '2024-06-03' + 2 * n + n % 5),
    timestamp '2024-03-01 09:10' + n * n * interval '151 minutes',
    time '12:05' + n * interval '17 minutes'
FROM generate_series(1, 24) n;
"""
STAYING = "SELECT id FROM booking WHERE stay @> date '2024-06-20'"
TAGS = "SELECT tag, count(*) FROM guest, unnest(tags) AS tag {} GROUP BY tag"
SCORES = "SELECT name, count(*) FROM guest, unnest(scores) WITH ORDINALITY s (score, n) WHERE"
ORDERS = "SELECT o ->> 'item', sum((o ->> 'qty')::int) FROM guest, jsonb_array_elements(orders) o"
RECORDS = "SELECT item, sum(qty) FROM guest, jsonb_to_recordset(orders) AS o (item text, qty int)"
NOTES = "SELECT id FROM note WHERE"
INSIDE = "SELECT name FROM guest WHERE ip <<= '10.1.0.0/16'"
# For each question: its gold, right answers, and wrong ones that fit the visible rows. Only the
# exact standard fails the last of those lists.
CASES = {
    "Which bookings cover the night of 2024-06-20?": (
        STAYING,
        ["SELECT id FROM booking WHERE lower(stay) <= '2024-06-20' AND '2024-06-20' < upper(stay)"],
        [
            f"{STAYING} AND room < 900",
            f"{STAYING} AND upper(stay) - lower(stay) < 30",
            f"{STAYING} AND NOT stay @> date '2026-12-25'",
            f"{STAYING} AND arrival < '22:00'",
        ],
        [f"{STAYING} AND stay <@ '[2024-01-01,2025-01-01)'"],
    ),
    "How many guests have each tag?": (
        TAGS.format(""),
        ["SELECT unnest(tags), count(*) FROM guest GROUP BY 1"],
        [
            TAGS.format("WHERE tag <> 'smoker'"),
            TAGS.format("") + " LIMIT 10",
            "SELECT t, count(*) FROM (SELECT unnest(tags) t FROM guest) s "
            "WHERE t NOT LIKE 'zz%' GROUP BY t",
        ],
        [],
    ),
    "How many scores of at least 8 has each guest who has any?": (
        f"{SCORES} score >= 8 GROUP BY name",
        ["SELECT name, count(*) FROM guest, LATERAL unnest(scores) s WHERE s > 7 GROUP BY 1"],
        [
            f"{SCORES} score >= 8 AND score < 50 GROUP BY name",
            f"{SCORES} score >= 8 AND n <= 5 GROUP BY name",
        ],
        [],
    ),
    "What quantity of each item was ordered?": (
        f"{ORDERS} GROUP BY 1",
        [f"{RECORDS} GROUP BY item"],
        [
            "VALUES ('tea', 18), ('soup', 12), ('cake', 15)",
            f"{ORDERS} WHERE (o ->> 'qty')::int < 70 GROUP BY 1",
            f"{RECORDS} WHERE item <> 'refund' GROUP BY item",
        ],
        [],
    ),
    "Which guests have an address in 10.1.0.0/16?": (
        INSIDE,
        ["SELECT name FROM guest WHERE '10.1.0.0/16' >>= ip"],
        [f"{INSIDE} AND name <> 'Okafor'", f"{INSIDE} LIMIT 20"],
        [f"{INSIDE} AND NOT ip << '10.1.200.0/24'"],
    ),
    "How many guests have each role?": (
        "SELECT role, count(*) FROM guest GROUP BY role",
        ["SELECT role, count(*) FROM (TABLE guest ORDER BY id DESC) g GROUP BY role"],
        [],
        [],
    ),
    "For each booking, when was the guest's previous one made?": (
        "SELECT id, lag(made) OVER w FROM booking "
        "WINDOW g AS (PARTITION BY guest_id), w AS (g ORDER BY made)",
        ["SELECT id, lead(made) OVER (PARTITION BY guest_id ORDER BY made DESC) FROM booking"],
        [],
        [],
    ),
    "For each room, its guests' names in alphabetical order, with commas between them.": (
        "SELECT room, string_agg(name, ',' ORDER BY name) "
        "FROM booking JOIN guest g ON g.id = guest_id GROUP BY room",
        [
            "SELECT room, array_to_string(array_agg(name ORDER BY name), ',') "
            "FROM booking JOIN guest g ON g.id = guest_id GROUP BY room"
        ],
        [],
        [],
    ),
    "How many rooms are taken on 2024-06-20?": (
        "SELECT count(DISTINCT room) FROM booking WHERE stay @> date '2024-06-20'",
        ["SELECT count(*) FROM booking WHERE stay @> date '2024-06-20'"],
        [],
        [],
    ),
    "How many bookings were made in March 2024?": (
        "SELECT count(*) FROM booking WHERE made >= '2024-03-01' AND made < '2024-04-01'",
        ["SELECT count(*) FROM booking WHERE date_trunc('month', made) = '2024-03-01'"],
        [],
        ["SELECT count(*) FROM booking WHERE made BETWEEN '2024-03-01' AND '2024-04-01'"],
    ),
    "Whose last order was soup?": (
        "SELECT name FROM guest WHERE orders -> -1 ->> 'item' = 'soup'",
        [
            "SELECT name FROM guest "
            "WHERE orders -> (jsonb_array_length(orders) - 1) ->> 'item' = 'soup'"
        ],
        [],
        [],
    ),
    "For each room, the number of its bookings.": (
        "SELECT * FROM crosstab($$SELECT room, 1, count(*) FROM booking GROUP BY 1 ORDER BY 1$$) "
        "AS t (room int, n bigint)",
        ["SELECT room, count(*) FROM booking GROUP BY room"],
        ["VALUES (101, 6), (102, 6), (103, 6), (104, 6)"],
        [],
    ),
    "Which notes speak of a cold breakfast?": (
        f"{NOTES} terms @@ to_tsquery('english', 'cold & breakfast')",
        [f"{NOTES} to_tsvector('english', title || ' ' || body) @@ 'cold & breakfast'::tsquery"],
        [],
        [f"{NOTES} terms @@ to_tsquery('english', 'cold & breakfast & !mice')"],
    ),
    "Which notes have the phrase cold breakfast?": (
        f"{NOTES} terms @@ 'cold <-> breakfast'",
        [f"{NOTES} to_tsvector('english', title || ' ' || body) @@ 'cold <-> breakfast'"],
        [],
        [f"{NOTES} terms @@ 'cold & breakfast'"],
    ),
    "Which notes are titled Praise?": (
        f"{NOTES} title = 'Praise'",
        [],
        [f"{NOTES} title = 'Praise' AND body <> 'Quill'"],
        [],
    ),
    "List the wings' codes.": ("SELECT code FROM wing", [], ["SELECT code FROM wing LIMIT 20"], []),
    "List the guests.": (
        "TABLE guest",
        ["SELECT * FROM guest"],
        ["SELECT * FROM guest WHERE name <> 'Okafor'"],
        [],
    ),
}


@pytest.fixture(scope="module")
def task(tmp_path_factory):
    (script := tmp_path_factory.mktemp("dumps") / "inn.sql").write_text(SCRIPT)
    with Referee() as referee:
        yield lambda gold, **options: referee.task(script, gold, dialect="postgres", **options)


@pytest.mark.parametrize("exact", [False, True])
@pytest.mark.parametrize("question", CASES)
def test_right_answers_pass_and_those_that_only_fit_fail(task, question, exact):
    gold, right, near, nearer = CASES[question]
    found = task(gold, question=question, exact_gold=exact)
    assert [sql for sql in right if not found.grade(sql).correct] == []
    wrong = [*near, *nearer] if exact else near
    assert [sql for sql in wrong if not getattr(found.difference(sql), "index", 0)] == []


@pytest.mark.parametrize("exact", [False, True])
def test_an_empty_table_of_unusual_types_still_gets_rows(tmp_path, exact):
    (script := tmp_path / "schema.sql").write_text(
        """
        CREATE EXTENSION hstore;
        CREATE DOMAIN year AS int CHECK (VALUE BETWEEN 1901 AND 2155);
        CREATE DOMAIN email AS text CHECK (VALUE ~ '^[^@]+@[^@]+$');
        CREATE DOMAIN share AS numeric CHECK (VALUE BETWEEN 0 AND 1);
        CREATE DOMAIN hull_number AS text CHECK (VALUE ~ '^[A-Z]{4}-[0-9]{7}$');
        CREATE DOMAIN candidate AS text;
        CREATE DOMAIN span AS interval;
        CREATE TYPE place AS (quay text, berth int);
        CREATE TABLE boat (
            hull hull_number, mortgaged share NOT NULL, longest span NOT NULL,
            name candidate NOT NULL, built year NOT NULL, owner email NOT NULL,
            home place NOT NULL, gear hstore NOT NULL, flags text[] NOT NULL,
            season daterange NOT NULL
        );
        """
    )
    gold = "SELECT name FROM boat WHERE 'red' = ANY (flags) AND built > 1990"
    question = "Which boats built after 1990 fly a red flag?"
    with Referee() as referee:
        found = referee.task(script, gold, dialect="postgres", question=question, exact_gold=exact)
        assert found.grade("SELECT name FROM boat WHERE flags @> '{red}' AND built >= 1991").correct
        assert not found.grade("SELECT name FROM boat WHERE built > 1990").correct
        gold = "SELECT built FROM boat WHERE name LIKE 'A%' AND longest > '1 hour'"
        found = referee.task(script, gold, dialect="postgres", exact_gold=exact)
        assert not found.grade(gold.replace(">", ">=")).correct


def test_citext_keeps_the_letter_case_that_a_gold_sets(task):
    found = task("SELECT upper(role) FROM guest")
    assert found.grade("SELECT upper(g.role::text) FROM guest g").correct
    assert not found.grade("SELECT role FROM guest").correct
