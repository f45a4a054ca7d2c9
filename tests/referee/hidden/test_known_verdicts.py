"""Faults that were found in this grader or reported of others, each as a small task."""

import pytest

BOATS = """
CREATE TABLE boat(id INTEGER PRIMARY KEY, name TEXT, port TEXT, crew INTEGER);
INSERT INTO boat VALUES (1, 'Wren', 'Oban', 4), (2, 'Tern', 'Hull', 9), (3, 'Skua', 'Oban', 6),
    (4, 'Auk', 'Cork', 2);
"""
COUNT_UP = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n)"
FERRIES = """
CREATE TABLE port(code TEXT PRIMARY KEY, town TEXT);
CREATE TABLE ferry(no INT PRIMARY KEY, origin TEXT REFERENCES port(code));
INSERT INTO port VALUES ('OBN', 'Oban '), ('ULL', 'Ullapool '), ('MLG', 'Mallaig '),
    ('UIG', 'Uig ');
INSERT INTO ferry VALUES (1, ' OBN'), (2, ' ULL'), (3, ' OBN'), (4, ' MLG'), (5, ' UIG'),
    (6, ' ULL');
"""
CAPITALS = FERRIES + "UPDATE port SET town = upper(trim(town))"
LEAVING = "SELECT no FROM ferry JOIN port ON {} WHERE {}"
CODE = "SELECT code FROM port WHERE "


def case(script, gold, answer, id, **options):
    return pytest.param(script, gold, answer, options, id=id)


RIGHT = [
    case(BOATS, "SELECT name, crew FROM boat", "SELECT crew, name FROM boat", "swapped columns"),
    case(
        "CREATE TABLE dose(a REAL, b REAL, c REAL); INSERT INTO dose VALUES (0.1, 0.2, 0.3)",
        "SELECT a + b + c FROM dose",
        "SELECT c + b + a FROM dose",
        "the order of a sum",
    ),
    case(
        BOATS,
        "SELECT round(sum(crew) / 9.0, 2) FROM boat",
        "SELECT sum(crew) / 9.0 FROM boat",
        "a rounded gold",
        decimals=2,
    ),
    case(
        BOATS + "UPDATE boat SET crew = 9 WHERE id = 3",
        "SELECT name FROM boat ORDER BY crew DESC LIMIT 1",
        "SELECT name FROM boat ORDER BY crew DESC, id DESC LIMIT 1",
        "a tie at a limit",
    ),
    case(
        BOATS,
        "SELECT port, count(*) FROM boat GROUP BY port",
        "SELECT port, count(id) FROM boat GROUP BY port ORDER BY port DESC",
        "an order that is not asked for",
    ),
    case(
        "CREATE TABLE coin(value INTEGER); INSERT INTO coin VALUES (5), (20)",
        "SELECT sum(value) FROM coin",
        "SELECT sum(c.value) FROM coin c",
        "a column called value",
    ),
    case(BOATS, "SELECT count(*) FROM boat", "-- all\nSELECT count(*)\nFROM boat;", "a comment"),
    case(
        "CREATE TABLE guest(id INTEGER, name TEXT);"
        "INSERT INTO guest VALUES (1, CAST(x'5a6feb' AS TEXT)), (2, 'Ida')",
        "SELECT name FROM guest",
        "SELECT g.name FROM guest g",
        "text that is not UTF-8",
    ),
    case(
        FERRIES,
        LEAVING.format("trim(origin) = code", "trim(town) = 'Oban'"),
        LEAVING.format("origin = ' ' || code", "town = 'Oban '"),
        "padded keys",
    ),
    case(FERRIES, CODE + "trim(town) = 'Oban'", CODE + "town = 'Oban '", "a padded constant"),
    case(FERRIES, CODE + "town = 'Oban '", CODE + "trim(town) = 'Oban'", "a trimmed column"),
    case(CAPITALS, CODE + "lower(town) = 'oban'", CODE + "town = 'OBAN'", "capitals for lower"),
    case(CAPITALS, CODE + "town LIKE 'oban'", CODE + "town = 'OBAN'", "capitals for LIKE"),
]
WRONG = [
    case(BOATS, "SELECT DISTINCT port FROM boat", "SELECT port FROM boat", "repeated rows"),
    case(
        BOATS,
        "SELECT name FROM boat ORDER BY crew DESC",
        "SELECT name FROM boat ORDER BY crew",
        "the wrong direction",
    ),
    case(
        "CREATE TABLE game(home INTEGER, away INTEGER); INSERT INTO game VALUES (3, 1), (0, 2)",
        "SELECT home, away FROM game",
        "SELECT max(home, away), min(home, away) FROM game",
        "cells swapped in some rows",
    ),
    case(BOATS, "SELECT name FROM boat WHERE crew > 9", "SELECT 1 WHERE 0", "an empty gold"),
    case(
        "CREATE TABLE loan(id INTEGER, day TEXT);"
        "INSERT INTO loan VALUES (1, '2019-03-02'), (2, '2019-03-20')",
        "SELECT id FROM loan WHERE day >= date('now', '-10 days')",
        "SELECT id FROM loan WHERE day >= date('now', '-40 days')",
        "the clock",
        clock="2019-03-25T00:00:00Z",
    ),
    case(BOATS, "SELECT count(*) FROM boat", f"{COUNT_UP} SELECT count(*) FROM n", "no end"),
    case(
        BOATS,
        "SELECT name FROM boat",
        f"{COUNT_UP} SELECT name, i FROM n CROSS JOIN boat ORDER BY i % 7",
        "an endless sort",
    ),
    case(
        FERRIES,
        LEAVING.format("origin = code", "town = 'Oban'"),
        LEAVING.format("origin = code", "town = 'Uig'"),
        "padding that leaves the gold empty",
    ),
]


@pytest.mark.parametrize(("script", "gold", "answer", "options"), RIGHT)
def test_a_right_answer_passes(lab, script, gold, answer, options):
    assert lab(gold, script, **options).accepts(answer)


@pytest.mark.parametrize(("script", "gold", "answer", "options"), WRONG)
def test_a_wrong_answer_fails(lab, script, gold, answer, options):
    trial = lab(gold, script, timeout_s=0.3, **options)
    assert trial.accepts(gold)
    assert not trial.accepts(answer)
