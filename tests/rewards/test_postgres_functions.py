"""Golds that call the database's own functions, under the exact standard."""

import pytest

from referee import Referee
from tests.postgres import needs_postgres

pytestmark = [needs_postgres, pytest.mark.slow]

SCRIPT = """
CREATE TABLE boat (id int PRIMARY KEY, name text NOT NULL);
CREATE TABLE due (id int PRIMARY KEY, boat_id int NOT NULL REFERENCES boat, fee int NOT NULL);
INSERT INTO boat SELECT n, name
FROM unnest('{Wren,Tern,Skua,Gull,Eider}'::text[]) WITH ORDINALITY AS b (name, n);
INSERT INTO due SELECT n, 1 + n * n % 7 % 4, 7 * n FROM generate_series(1, 14) n;
CREATE FUNCTION paid(boat int) RETURNS bigint LANGUAGE sql
    AS $$ SELECT sum(fee) FROM due WHERE boat_id = boat $$;
CREATE FUNCTION owed(int) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE total bigint; -- of its fees
BEGIN
    SELECT sum(fee) INTO total FROM due WHERE boat_id = $1;
    RETURN coalesce(total, 0);
END $$;
CREATE FUNCTION dues(boat int) RETURNS bigint LANGUAGE sql
    BEGIN ATOMIC SELECT count(*) FROM due WHERE boat_id = boat; END;
CREATE FUNCTION taxed(fee int, more int DEFAULT 5) RETURNS int LANGUAGE sql RETURN fee + more;
"""


@pytest.fixture(scope="module")
def task(tmp_path_factory):
    (script := tmp_path_factory.mktemp("dumps") / "port.sql").write_text(SCRIPT)
    with Referee() as referee:
        yield lambda gold: referee.task(script, gold, dialect="postgres", exact_gold=True)


@pytest.mark.parametrize(
    ("query", "bound"),
    [
        ("SELECT name FROM boat WHERE paid(id)", 200),
        ("SELECT name FROM boat WHERE public.owed(id)", 200),
        ("SELECT name FROM boat WHERE dues(id)", 5),
        ("SELECT id FROM due WHERE paid(boat_id)", 200),
        ("SELECT id FROM due WHERE taxed(fee)", 60),
    ],
)
def test_a_bound_on_a_functions_result_is_tested(task, query, bound):
    found = task(f"{query} > {bound}")
    assert found.grade(f"{query} >= {bound + 1}").correct
    assert found.difference(f"{query} >= {bound}").index > 0
