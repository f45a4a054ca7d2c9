from contextlib import closing

import apsw
import pytest
from msgspec.structs import replace

from referee.errors import InputError
from referee.limits import Limits
from referee.sandbox import Sandbox
from referee.store import Store
from referee.tasks.intake.databases import add_file, add_script, schema_text, tables
from tests.public_data import ROOT, needs_public_data
from tests.referee.harness import ENDLESS, HARBOUR


def rows(bench, database, sql):
    return bench.sandbox.preview(database.sha256, sql).rows


def test_the_same_script_gives_the_same_file(bench):
    script = "CREATE TABLE t AS SELECT random() AS r, datetime('now') AS at"
    first, second = (add_script(bench.sandbox, script, name=name) for name in "ab")
    assert first.sha256 == second.sha256


def test_a_script_saved_on_windows_gives_the_same_file(bench, tmp_path):
    path = tmp_path / "harbour.sql"
    path.write_text(HARBOUR, encoding="utf-8-sig", newline="\r\n")
    assert add_file(bench.sandbox, path, name="db") == bench.database(HARBOUR)


def test_adding_a_stored_file_again_changes_nothing(bench):
    stored = bench.database(HARBOUR)
    assert add_file(bench.sandbox, bench.sandbox.store.path(stored.sha256), name="db") == stored


def test_a_dump_with_pragmas_triggers_and_an_open_transaction_is_read(bench):
    script = """
        PRAGMA journal_mode = WAL; PRAGMA foreign_keys = OFF; VACUUM;
        BEGIN;
        /* a comment;
           over two lines */
        CREATE TABLE t(id INTEGER PRIMARY KEY AUTOINCREMENT, note DEFAULT "none");
        CREATE TRIGGER mark AFTER INSERT ON t BEGIN
            UPDATE t SET note = note || '!';
        END;
        SELECT 1; INSERT INTO t(note) VALUES ('a;\n\n-- b'); -- the only row
    """
    database = add_script(bench.sandbox, script, name="db")
    assert rows(bench, database, "SELECT note FROM t") == (("a;\n\n-- b!",),)
    assert [table.name for table in tables(bench.sandbox, database.sha256)] == ["t"]


def test_rows_still_in_a_write_ahead_log_are_kept(bench, tmp_path):
    path = tmp_path / "live #1?.db"
    with closing(apsw.Connection(str(path))) as connection:
        connection.pragma("journal_mode", "wal")
        connection.execute("CREATE TABLE t(a); INSERT INTO t VALUES (7)")
        database = add_file(bench.sandbox, path, name="db")
    assert rows(bench, database, "SELECT a FROM t") == ((7,),)


def test_a_store_may_lie_behind_a_symlink(tmp_path):
    (tmp_path / "real").mkdir()
    (tmp_path / "link").symlink_to(tmp_path / "real")
    with Sandbox(Store(tmp_path / "link")) as sandbox:
        database = add_script(sandbox, HARBOUR, name="db")
        assert sandbox.preview(database.sha256, "SELECT count(*) FROM boat").rows == ((4,),)


def test_rows_alone_fill_an_empty_copy_of_a_schema(bench):
    script = "INSERT INTO boat VALUES (9, 'CREATE TABLE', 'Vigo', 6)"
    hidden = add_script(bench.sandbox, script, name="h", schema_of=bench.database(HARBOUR))
    assert hidden.ddl == bench.database(HARBOUR).ddl
    assert rows(bench, hidden, "SELECT name FROM big") == (("CREATE TABLE",),)


def test_a_script_with_its_own_tables_is_taken_as_it_is(bench):
    own = add_script(
        bench.sandbox, "create table t(a)", name="h", schema_of=bench.database(HARBOUR)
    )
    assert own.ddl == "CREATE TABLE t(a);"


def test_tables_come_in_the_order_of_the_schema(bench):
    port, boat = tables(bench.sandbox, bench.database(HARBOUR).sha256)
    assert (port.name, boat.name) == ("port", "boat")
    assert [(c.name, c.type, c.primary_key) for c in port.columns] == [
        ("port", "TEXT", 1),
        ("country", "TEXT", 0),
    ]


def test_notes_follow_the_ddl_as_comments(bench):
    database = replace(bench.database("CREATE TABLE t(a)"), notes={"t.a": "in\nmetres"})
    assert schema_text(database) == "CREATE TABLE t(a);\n\n-- t.a: in metres"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (
            b"CREATE TABLE t(a);\n\n-- rows\nINSERT INTO u VALUES (1);",
            "x, line 4: no such table: u",
        ),
        (b"", "x: it has no table"),
        ("CREATE TABLE t(a);".encode("utf-16"), "Save the script as UTF-8"),
        ("CREATE TABLE t(a);\n-- café".encode("latin-1"), "line 2: .* UTF-8"),
        (b"SQLite format 3\0" + b"\xff" * 2000, "damaged"),
    ],
    ids=["bad statement", "empty", "utf-16", "latin-1", "not a database"],
)
def test_a_bad_file_is_refused_with_its_cause_and_leaves_nothing(bench, tmp_path, content, message):
    (tmp_path / "x").write_bytes(content)
    before = set(bench.sandbox.store.folder.iterdir())
    with pytest.raises(InputError, match=message):
        add_file(bench.sandbox, tmp_path / "x", name="db")
    assert set(bench.sandbox.store.folder.iterdir()) == before


@pytest.mark.parametrize("damage", [lambda b: b[:-4096], lambda b: b[:-4096] + b"\xff" * 4096])
def test_a_damaged_file_is_refused(bench, tmp_path, damage):
    (tmp_path / "x").write_bytes(damage(bench.sandbox.store.read(bench.database(HARBOUR).sha256)))
    with pytest.raises(InputError, match="damaged"):
        add_file(bench.sandbox, tmp_path / "x", name="db")


@pytest.mark.parametrize("sql", ["ATTACH '{}' AS o", "ATTACH '' || '{}' AS o", "VACUUM INTO '{}'"])
def test_a_script_cannot_reach_other_files(bench, tmp_path, sql):
    with pytest.raises(InputError, match="other files"):
        add_script(bench.sandbox, f"CREATE TABLE t(a); {sql.format(tmp_path / 'o')}", name="db")
    assert not list(tmp_path.iterdir())


def test_an_endless_script_is_stopped(bench):
    with (
        Sandbox(bench.sandbox.store, Limits(cpu_s=0.02)) as sandbox,
        pytest.raises(InputError, match=r"database db: .* time limit"),
    ):
        add_script(sandbox, f"CREATE TABLE t AS {ENDLESS}", name="db")


@needs_public_data
def test_chinook_is_the_same_from_its_script_and_its_file(bench):
    script, file = (
        add_file(bench.sandbox, ROOT / "data/chinook" / name, name="chinook")
        for name in ("chinook.sql", "chinook.sqlite")
    )
    assert tables(bench.sandbox, script.sha256) == tables(bench.sandbox, file.sha256)
    assert rows(bench, script, "SELECT count(*) FROM Track") == ((3503,),)
