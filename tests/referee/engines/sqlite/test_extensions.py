"""Databases that an application made with collations, functions and modules of its own."""

import sqlite3
from contextlib import closing

import pytest

from referee import InputError, Referee
from referee.sandbox import Sandbox
from referee.store import Store
from referee.synthesis.suites import generate_suite
from referee.tasks.intake.databases import add_file

SCRIPT = """
CREATE TABLE boat(
    id INTEGER PRIMARY KEY, name TEXT NOT NULL CHECK(name REGEXP '[A-Z]'), crew INT CHECK(crew > 0),
    owner TEXT COLLATE localized UNIQUE, code TEXT AS (slug(name)), port TEXT
);
CREATE INDEX by_slug ON boat(slug(name));
CREATE INDEX by_port ON boat(port COLLATE localized);
CREATE TABLE word(text TEXT COLLATE localized PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE trip(id INTEGER PRIMARY KEY, boat_id INT REFERENCES boat, miles INT);
CREATE TRIGGER named AFTER INSERT ON boat BEGIN SELECT slug(new.name); END;
CREATE VIEW slugs AS SELECT slug(name) FROM boat;
CREATE VIRTUAL TABLE box USING rtree(id, low, high);
CREATE VIRTUAL TABLE notes USING fts5(text, tokenize = porter);
CREATE TABLE vectors_chunks(chunk_id INTEGER PRIMARY KEY, size INT, validity BLOB);
INSERT INTO boat(name, crew, owner, port) VALUES ('Wren', 4, 'b', 'Oban'), ('Tern', 9, 'A', 'Oban'),
    ('Auk', 12, 'C', 'Wick'), ('Gull', 2, 'd', 'Oban'), ('Skua', 7, 'e', 'Wick');
INSERT INTO word VALUES ('a');
INSERT INTO trip VALUES (1, 1, 10), (2, 2, 30), (3, 2, 7), (4, 3, 50);
INSERT INTO box VALUES (1, 2, 3);
PRAGMA writable_schema = ON;
INSERT INTO sqlite_master VALUES
    ('table', 'vectors', 'vectors', 0, 'CREATE VIRTUAL TABLE vectors USING vec0(v float[4])');
UPDATE sqlite_master SET sql = replace(sql, 'porter', 'jieba') WHERE name = 'notes';
"""
BIG = "SELECT name FROM boat WHERE crew > 5"


@pytest.fixture(scope="module")
def database(tmp_path_factory):
    path = tmp_path_factory.mktemp("application") / "application.sqlite"
    with closing(sqlite3.connect(path)) as connection:
        connection.create_collation("localized", lambda a, b: (a < b) - (a > b))
        connection.create_function("regexp", 2, lambda *_: True, deterministic=True)
        connection.create_function("slug", 1, str.lower, deterministic=True)
        connection.executescript(SCRIPT)
    return path


@pytest.fixture(scope="module")
def referee():
    with Referee() as opened:
        yield opened


@pytest.mark.parametrize("is_exact", [True, False])
def test_a_gold_that_needs_none_of_them_is_graded_on_other_data_too(referee, database, is_exact):
    task = referee.task(database, BIG, question="Whose crew is more than 5?", exact_gold=is_exact)
    assert task.grade("SELECT name FROM boat WHERE 6 <= crew").correct
    wrong = BIG.replace(">", ">=")
    assert "fails on other data" in task.grade(wrong).feedback
    with closing(sqlite3.connect(":memory:")) as plain:
        plain.executescript(task.counterexample(wrong).script)
        assert len(plain.execute(wrong).fetchall()) > len(plain.execute(BIG).fetchall())


def test_a_column_with_such_a_collation_can_still_be_shown(referee, database):
    gold = "SELECT owner FROM boat WHERE crew > 5"
    task = referee.task(database, gold)
    assert [task.grade(sql).correct for sql in (gold, gold.replace(">", ">="))] == [True, False]


def test_a_write_beside_them_is_graded(referee, database):
    task = referee.task(database, "DELETE FROM trip WHERE miles > 20", kind="write")
    scratch = "CREATE TABLE x AS SELECT id FROM trip WHERE miles {} 20"
    answer = f"{scratch}; DELETE FROM trip WHERE id IN x; DROP TABLE x"
    assert [task.grade(answer.format(sign)).correct for sign in (">", ">=")] == [True, False]


@pytest.mark.parametrize(
    ("gold", "cause"),
    [
        ("SELECT owner FROM boat ORDER BY owner", "no such collation sequence: localized"),
        ("SELECT * FROM vectors", "no such module: vec0"),
        ("SELECT code FROM boat", "slug"),
        ("SELECT id FROM boat WHERE name REGEXP 'W'", "REGEXP"),
    ],
)
def test_a_gold_that_needs_one_is_refused_with_its_name(referee, database, gold, cause):
    with pytest.raises(InputError, match=cause):
        referee.task(database, gold).grade(gold)


def test_tasks_are_generated_from_the_rest(database, tmp_path):
    with Sandbox(Store(tmp_path)) as sandbox:
        stored = add_file(sandbox, database, name="application")
        assert len(generate_suite(sandbox, stored, 4, "a", "read", lambda *_: None).tasks) == 4
