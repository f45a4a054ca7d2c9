"""What counts as the same state."""

import sqlite3
from contextlib import closing

import msgspec
import pytest

from referee.engines.sqlite import Database
from referee.engines.write_rule import WriteRule
from referee.limits import Limits
from referee.spec import TaskSpec
from referee.tasks.building import build_task
from referee.types import Query

SCRIPT = """
CREATE TABLE boat(id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, crew INT);
CREATE TABLE "Équipe"(name TEXT);
CREATE VIEW big AS SELECT name FROM boat WHERE crew > 3;
CREATE TABLE berth(boat_id INT, side TEXT, token TEXT DEFAULT (hex(randomblob(4))));
CREATE TABLE log(id INTEGER PRIMARY KEY, purse INT REFERENCES purse ON DELETE CASCADE);
CREATE TABLE purse(id INTEGER PRIMARY KEY AUTOINCREMENT, cash REAL, dust REAL, notes TEXT);
CREATE TABLE stock(port TEXT, item TEXT, n INT, PRIMARY KEY(port, item));
CREATE VIRTUAL TABLE box USING rtree(id, low, high);
INSERT INTO purse VALUES (1, 100.1, 1e-15, '{"a":1,"b":"x"}'), (2, 0.3, 3e-15, '{"a":2,"b":"y"}');
INSERT INTO stock VALUES ('Oban', 'rope', 1), ('Oban', 'tar', 2), ('Wick', 'rope', 3);
INSERT INTO box VALUES (1, 2, 3);
INSERT INTO boat VALUES (1, 'Wren', 4), (2, 'Tern', 8);
INSERT INTO "Équipe" VALUES ('a');
"""
SET = "UPDATE boat SET crew = 5 WHERE name = 'Wren'"
REBUILD = "DROP VIEW big; CREATE TABLE b AS SELECT * FROM boat; DROP TABLE boat"
VIEW = "CREATE VIEW big AS SELECT name FROM boat WHERE crew>3"
RENAME = "ALTER TABLE boat RENAME TO ship"
WREN = "INTO boat(name, crew) VALUES ('Wren', 9)"
INDEX = "CREATE INDEX i ON boat(lower(name)) WHERE crew > 3"
FEE = "CREATE TABLE fee(paid INT DEFAULT 0, note TEXT UNIQUE DEFAULT 'a')"
RATING = (
    "CREATE TABLE rating(stars INT CHECK(stars BETWEEN 1 AND 5),"
    " kind TEXT CHECK(kind IN ('a', 'b')),"
    " opened DATE, closed DATE, twice INT AS (stars * 2), boat TEXT REFERENCES boat(name),"
    " CHECK(opened < closed), PRIMARY KEY(kind, stars)) WITHOUT ROWID"
)
TONS = "ALTER TABLE boat ADD tons REAL CHECK(tons > 0)"
MOOR = (
    "INSERT INTO boat(name) VALUES ('{}');"
    "INSERT INTO berth(boat_id, side) VALUES (last_insert_rowid(), '{}');"
)
FILL, SPEND = "INSERT INTO purse(cash) VALUES (7)", "DELETE FROM purse WHERE cash > 5"
RESET = "DELETE FROM purse; DELETE FROM sqlite_sequence WHERE name = 'purse'"
STAMP = "CREATE TABLE s(made TEXT DEFAULT CURRENT_TIMESTAMP, n TEXT UNIQUE)"
LENIENT = "CREATE TABLE s(n TEXT UNIQUE ON CONFLICT IGNORE) STRICT"
ROPE = "INSERT INTO stock VALUES ('Oban', 'rope', 5)"
CASES = {
    FILL: [
        (f"{FILL}; DELETE FROM berth", "wrong"),
        (f"{FILL}; DELETE FROM log", "wrong"),
        (f"{FILL}; UPDATE sqlite_sequence SET seq = 900", "wrong"),
        (f"{FILL}; UPDATE sqlite_sequence SET seq = seq", "correct"),
    ],
    SPEND: [
        (f"DELETE FROM log WHERE purse IN (SELECT id FROM purse WHERE cash>5); {SPEND}", "correct"),
        (f"DELETE FROM log; {SPEND}", "wrong"),
        (f"DELETE FROM berth; {SPEND}", "wrong"),
    ],
    RESET: [
        ("DELETE FROM purse; UPDATE sqlite_sequence SET seq = 0 WHERE name = 'purse'", "correct"),
        ("DELETE FROM purse", "wrong"),
    ],
    "UPDATE purse SET cash = cash - 0.1 - 0.2": [
        ("UPDATE purse SET cash = cash - 0.3", "correct"),
        ("UPDATE purse SET cash = cash - 0.300001", "wrong"),
    ],
    "UPDATE purse SET dust = dust * 2": [("UPDATE purse SET dust = dust * 3", "wrong")],
    "UPDATE purse SET notes = json_set(notes, '$.a', 7) WHERE id = 1": [
        ("""UPDATE purse SET notes = json_patch(notes, '{"a":7}') WHERE id = 1""", "correct"),
        ("""UPDATE purse SET notes = '{"a":7,"b":"x"}' WHERE id = 1""", "wrong"),
    ],
    f"{ROPE} ON CONFLICT(port, item) DO UPDATE SET n = n + excluded.n": [
        (f"{ROPE} ON CONFLICT DO UPDATE SET n = n + 5", "correct"),
        (f"{ROPE} ON CONFLICT DO UPDATE SET n = 6", "wrong"),
        ("UPDATE stock SET n = n + 5 WHERE port = 'Oban' AND item = 'rope'", "wrong"),
    ],
    "REPLACE INTO stock VALUES ('Wick', 'tar', 5)": [
        ("INSERT INTO stock VALUES ('Wick', 'tar', 5)", "wrong")
    ],
    "UPDATE box SET high = high + 1": [
        ("UPDATE box SET high = 1 + high", "correct"),
        ("UPDATE box SET high = high + 2", "wrong"),
    ],
    STAMP: [
        (STAMP.replace("CURRENT_TIMESTAMP", "(datetime('now'))"), "correct"),
        (STAMP.replace("UNIQUE", "UNIQUE ON CONFLICT ABORT") + " STRICT", "correct"),
        (STAMP.replace("CURRENT_TIMESTAMP", "'2025-01-01 00:00:00'"), "wrong"),
        (STAMP.replace("UNIQUE", "UNIQUE ON CONFLICT REPLACE"), "wrong"),
    ],
    LENIENT: [
        ("CREATE TABLE s(n TEXT, CONSTRAINT c UNIQUE(n) ON CONFLICT IGNORE) STRICT", "correct"),
        (LENIENT.replace("IGNORE", "REPLACE"), "wrong"),
        (LENIENT.removesuffix("STRICT"), "wrong"),
    ],
    RATING: [
        (RATING.replace("BETWEEN 1 AND 5", "> 0) CHECK(stars < 6"), "correct"),
        (RATING.replace("kind IN ('a', 'b')", "kind = 'b' OR kind = 'a'"), "correct"),
        (RATING.replace("opened < closed", "date(closed) > date(opened)"), "correct"),
        (RATING.replace("stars * 2", "stars + stars").replace("DATE", "TEXT"), "correct"),
        (RATING.replace(" CHECK(stars BETWEEN 1 AND 5)", ""), "wrong"),
        (RATING.replace("AND 5", "AND 6"), "wrong"),
        (RATING.replace("'b'", "'b', 'c'"), "wrong"),
        (RATING.replace("opened <", "opened <="), "wrong"),
        (RATING.replace("stars * 2", "stars + 2"), "wrong"),
        (RATING.replace("boat(name)", "boat"), "wrong"),
        (RATING.replace("boat TEXT", "boat TEXT NOT NULL"), "wrong"),
        (RATING.replace("boat TEXT", "boat TEXT COLLATE NOCASE"), "wrong"),
    ],
    TONS: [
        (TONS.replace("tons > 0", "0 < tons"), "correct"),
        (TONS.replace("> 0", ">= 1"), "wrong"),
    ],
    "CREATE UNIQUE INDEX i ON berth(lower(side))": [
        ("CREATE UNIQUE INDEX i ON berth(side COLLATE NOCASE)", "correct"),
        ("CREATE UNIQUE INDEX i ON berth(side)", "wrong"),
    ],
    MOOR.format("Auk", "left") + MOOR.format("Eider", "right"): [
        (MOOR.format("Eider", "right") + MOOR.format("Auk", "left"), "correct"),
        (MOOR.format("Eider", "left") + MOOR.format("Auk", "right"), "wrong"),
    ],
    SET: [
        (f'{SET}; DELETE FROM "Équipe"', "wrong"),
        (f"{SET}; DROP VIEW big; CREATE VIEW big AS SELECT 1 AS name WHERE 0", "wrong"),
        (f"{SET}; DROP VIEW big; {VIEW}", "correct"),
        (f"CREATE TABLE scratch(a); {SET}; DROP TABLE scratch", "correct"),
        (f"{SET}; {REBUILD}; ALTER TABLE b RENAME TO boat; {VIEW}", "wrong"),
    ],
    RENAME: [(f"{RENAME}; UPDATE ship SET id = id + 1000000", "wrong")],
    f"REPLACE {WREN}": [(f"INSERT {WREN} ON CONFLICT(name) DO UPDATE SET crew = 9", "correct")],
    INDEX: [
        ('CREATE INDEX j ON boat (LOWER("name")) WHERE crew>3', "correct"),
        (INDEX.replace("crew > 3", "(4 <= crew)"), "correct"),
        (INDEX.replace("lower", "length"), "wrong"),
        (INDEX.replace("crew > 3", "0"), "wrong"),
    ],
    FEE: [
        (
            "CREATE TABLE fee(paid INT DEFAULT FALSE, note TEXT DEFAULT a);"
            "CREATE UNIQUE INDEX i ON fee(note)",
            "correct",
        ),
        (FEE.replace("0", "1"), "wrong"),
    ],
}


@pytest.mark.parametrize("gold", CASES)
def test_only_the_same_state_is_correct(bench, gold):
    database = bench.database(SCRIPT)
    task = TaskSpec(id="", question="", database=database, golds=(gold,), kind="write")
    key = build_task(task, bench.sandbox).key
    graded = bench.sandbox.grade([Query.of(key, sql) for sql, _ in CASES[gold]])
    assert [each.verdict for each in graded] == [verdict for _, verdict in CASES[gold]]


def test_a_rule_that_generator_2_stored_words_changes_as_its_answer_key_does():
    rule = msgspec.convert({"given": {}, "decimals": None}, WriteRule)
    sql = "CREATE TABLE s(a UNIQUE ON CONFLICT IGNORE); UPDATE purse SET cash = 1 / 3.0"
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.executescript("CREATE TABLE purse(cash); INSERT INTO purse VALUES (500)")
        content = connection.serialize()
    with Database.load(content, Limits()) as database:
        rows = database.run(sql, write=rule).rows
    assert ("purse", "row added", '{"cash": 0.333333333333}') in rows
    assert {change for table, change, _ in rows if table == "s"} == {
        f"{kind} added" for kind in ("table", "column", "type", "index")
    }
