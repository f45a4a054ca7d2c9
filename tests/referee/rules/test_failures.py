import pytest

from referee.rules.failures import Failure, failure_of
from referee.sandbox import Sandbox
from referee.spec import TaskSpec
from referee.store import Store
from referee.tasks.building import build_task
from referee.tasks.intake.databases import add_file
from referee.types import Query

BOATS = """
CREATE TABLE boat (name TEXT NOT NULL, crew INTEGER NOT NULL);
INSERT INTO boat VALUES ('Tern', 9), ('Skua', 7), ('Wren', 2);
"""
GOLDS = {
    "read": "SELECT name FROM boat WHERE crew > 5 ORDER BY crew DESC",
    "write": "DELETE FROM boat WHERE crew > 5",
}
ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i FROM n"


@pytest.fixture(scope="module")
def kind_of(tmp_path_factory):
    folder = tmp_path_factory.mktemp("failures")
    (folder / "boats.sql").write_text(BOATS)
    with Sandbox(Store(folder / "store")) as sandbox:
        database = add_file(sandbox, folder / "boats.sql", name="boats")
        keys = {
            kind: build_task(
                TaskSpec(id=kind, kind=kind, question="", database=database, golds=(gold,)), sandbox
            ).key
            for kind, gold in GOLDS.items()
        }
        yield lambda kind, sql: failure_of(*sandbox.grade([Query.of(keys[kind], sql)]))


@pytest.mark.parametrize(
    ("sql", "kind"),
    [
        (GOLDS["read"], None),
        ("", Failure.NO_QUERY),
        ("-- I cannot say.", Failure.NO_QUERY),
        ("DROP TABLE boat", Failure.NO_QUERY),
        ("SELECT TOP 2 name FROM boat", Failure.SYNTAX),
        ("SELECT name FROM boat WHERE max(crew) > 5", Failure.SYNTAX),
        ("SELECT name FROM ship", Failure.UNKNOWN_NAME),
        ("SELECT year(name) FROM boat", Failure.UNKNOWN_NAME),
        ("SELECT name FROM boat, boat AS other", Failure.UNKNOWN_NAME),
        (ENDLESS, Failure.LIMIT),
        ("SELECT * FROM boat WHERE crew > 5", Failure.COLUMNS),
        ("SELECT name FROM boat WHERE crew > 8", Failure.MISSING_ROWS),
        ("SELECT name FROM boat WHERE crew > 80", Failure.MISSING_ROWS),
        ("SELECT name FROM boat", Failure.EXTRA_ROWS),
        ("SELECT crew FROM boat WHERE crew > 5", Failure.VALUES),
        ("SELECT name FROM boat WHERE crew > 5 ORDER BY crew", Failure.ORDER),
        ("SELECT name FROM boat WHERE crew > 3 ORDER BY crew DESC", Failure.OTHER_DATA),
    ],
)
def test_a_query_fails_in_one_way(kind_of, sql, kind):
    assert kind_of("read", sql) == kind


@pytest.mark.parametrize(
    ("sql", "kind"),
    [
        ("SELECT name FROM boat", Failure.NO_QUERY),
        ("INSERT INTO boat (size) VALUES (1)", Failure.UNKNOWN_NAME),
        ("DELETE FROM boat WHERE crew > 8", Failure.MISSING_ROWS),
        ("DELETE FROM boat", Failure.EXTRA_ROWS),
        ("DELETE FROM boat WHERE crew < 8", Failure.VALUES),
        ("DELETE FROM boat WHERE crew > 3", Failure.OTHER_DATA),
    ],
)
def test_a_writes_changes_count_as_its_rows(kind_of, sql, kind):
    assert kind_of("write", sql) == kind
