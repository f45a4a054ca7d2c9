import sqlite3
from contextlib import closing

import pytest

from referee import InputError, Referee
from referee.engines.sqlite.writes.running import LARGEST_DATABASE_BYTES
from referee.types import Intent, Query
from tests.referee.harness import COUNT_UP

HARBOUR = """
CREATE TABLE port(id INTEGER PRIMARY KEY, town TEXT UNIQUE);
CREATE TABLE boat(id INTEGER PRIMARY KEY, name TEXT, port_id INT REFERENCES port, crew INT);
CREATE TABLE trip(id INTEGER PRIMARY KEY AUTOINCREMENT,
                  boat_id INT REFERENCES boat ON DELETE CASCADE, miles REAL);
INSERT INTO port VALUES (1, 'Oban'), (2, 'Wick'), (3, 'Hull');
INSERT INTO boat VALUES (1, 'Gull', 1, 3), (2, 'Tern', 2, 8), (3, 'Skua', 1, 7), (4, 'Wren', 2, 1);
INSERT INTO trip VALUES (1, 1, 10.5), (2, 2, 33.3), (3, 2, 7.1);
"""
GROW = "UPDATE boat SET crew = crew + 1 WHERE crew > 5"


@pytest.fixture(scope="module")
def database(tmp_path_factory):
    path = tmp_path_factory.mktemp("writes") / "harbour.sqlite"
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(HARBOUR)
    return path


@pytest.fixture(scope="module")
def referee():
    with Referee() as opened:
        yield opened


@pytest.fixture(scope="module")
def task_of(referee, database):
    return lambda gold: referee.task(database, gold, kind="write")


@pytest.fixture(scope="module")
def grow(task_of):
    return task_of(GROW)


def played(task, sql, intent):
    query = Query.of(task.prepared.key, sql, intent)
    with task._grader.pool.borrow() as sandbox:
        return sandbox.grade([query])[0]


def test_an_attempt_shows_what_it_changed(grow):
    shown = grow.grade("UPDATE boat SET crew = 9 WHERE id = 2").shown
    assert shown.columns == ("table", "change", "detail")
    assert shown.rows == (
        ("boat", "summary", "1 row changed"),
        ("boat", "row changed", '{"id": 2, "crew": {"old": 8, "new": 9}}'),
    )


def test_every_tables_count_comes_first_and_a_new_key_is_no_changed_row(grow):
    sql = "DELETE FROM boat WHERE id = 2; INSERT INTO boat VALUES (10, 'Tern', 2, 8)"
    assert grow.grade(sql).shown.rows[:4] == (
        ("boat", "summary", "1 row removed, 1 row added"),
        ("trip", "summary", "2 rows removed"),
        ("boat", "row removed", '{"id": 2, "crew": 8, "name": "Tern", "port_id": 2}'),
        ("boat", "row added", '{"id": "new", "crew": 8, "name": "Tern", "port_id": 2}'),
    )


def test_rows_without_a_key_are_paired_by_the_columns_that_did_not_change(referee, tmp_path):
    script = tmp_path / "fees.sql"
    script.write_text("CREATE TABLE fee(town, due); INSERT INTO fee VALUES ('Oban',1), ('Wick',2)")
    gold = "UPDATE fee SET due = due + 1"
    assert referee.task(script, gold, kind="write").grade(gold).shown.rows[1:] == (
        ("fee", "row changed", '{"town": "Oban", "due": {"old": 1, "new": 2}}'),
        ("fee", "row changed", '{"town": "Wick", "due": {"old": 2, "new": 3}}'),
    )


def test_a_difference_that_the_search_found_shows_the_changes_of_both(grow):
    found = grow.difference(f"{GROW} AND name <> 'Okafor'")
    assert found.answer.error is None
    assert {found.gold.rows[mark][1] for mark in found.gold_marks} == {"row changed"}
    assert " changed in boat. Answer: " in found.summary


@pytest.mark.parametrize(
    ("sql", "reward", "feedback"),
    [
        (GROW, 1, "Correct"),
        ("UPDATE boat SET crew = crew + 1 WHERE id IN (2, 3)", 0.5, "fails on other data"),
        ("UPDATE boat SET crew = 9 WHERE id = 2", 0.1 + 0.4 * 2 / 3, "changes are missing"),
        ("UPDATE boat SET crew = crew + 1", 0.1 + 0.4 * 2 / 3, "More was changed"),
        (f"{GROW}; DELETE FROM port WHERE id = 3", 0.1 + 0.4 * 8 / 9, "More was changed"),
        ("UPDATE boat SET crew = crew", 0, "Nothing was changed"),
        ("SELECT * FROM boat", 0, "Nothing was changed"),
        (f"BEGIN; {GROW}; ROLLBACK", 0, "Nothing was changed"),
        (f"BEGIN; {GROW}", 0, "end it with COMMIT"),
        ("DELETE FROM port", 0, "FOREIGN KEY constraint failed"),
        ("", 0, "no statement"),
    ],
)
def test_the_reward_follows_the_changed_rows(grow, sql, reward, feedback):
    outcome = grow.grade(sql)
    assert outcome.reward == pytest.approx(reward, abs=1e-6)
    assert feedback in outcome.feedback


@pytest.mark.parametrize(
    ("sql", "verdict"),
    [
        ("PRAGMA foreign_keys = OFF; DELETE FROM port", "forbidden"),
        ("PRAGMA writable_schema = ON", "forbidden"),
        ("PRAGMA table_info(boat)", "forbidden"),
        ("ATTACH '{folder}/made.db' AS other", "forbidden"),
        ("VACUUM INTO '{folder}/made.db'", "forbidden"),
        ("ANALYZE", "forbidden"),
        ("EXPLAIN DELETE FROM trip", "forbidden"),
        ("UPDATE sqlite_master SET sql = ''", "forbidden"),
        ("CREATE TRIGGER t AFTER DELETE ON trip BEGIN SELECT 1; END", "forbidden"),
        ("CREATE TEMP TRIGGER t AFTER DELETE ON trip BEGIN SELECT 1; END", "forbidden"),
        ("CREATE VIRTUAL TABLE v USING fts5(a)", "forbidden"),
        ("UPDATE boat SET name = load_extension('x')", "error|forbidden"),
        ("DELETE FROM before.trip", "error"),
        ("DROP TABLE trip; DROP TABLE boat; DROP TABLE port", "wrong"),
        ("CREATE TEMP TABLE boat AS SELECT * FROM main.boat; " + GROW, "wrong"),
        ("CREATE TEMP VIEW pragma_table_list AS SELECT 1", "forbidden"),
        (f"{GROW}; CREATE TABLE pragma_table_list(a)", "forbidden"),
        (f"{COUNT_UP} INSERT INTO trip(miles) SELECT zeroblob(900000) FROM n", "too_large"),
        (f"CREATE VIEW v AS {COUNT_UP} SELECT zeroblob(900000) AS b FROM n", "too_large"),
        (f"CREATE TABLE t AS {COUNT_UP} SELECT 1 AS a FROM n LIMIT 100001", "too_large"),
    ],
)
def test_a_hostile_answer_leaves_nothing_behind(grow, database, sql, verdict):
    store = grow._grader.store.folder
    before = {path: path.read_bytes() for path in store.rglob("*") if path.is_file()}
    assert grow.grade(sql.format(folder=database.parent)).verdict in verdict.split("|")
    assert {path: path.read_bytes() for path in store.rglob("*") if path.is_file()} == before
    assert list(database.parent.iterdir()) == [database]
    assert grow.grade(GROW).correct


@pytest.mark.parametrize(
    "patched",
    [
        f"{GROW} AND name <> 'Okafor'",
        f"{GROW} AND length(name) < 30; -- done",
        f"{GROW} AND crew < 400",
        f"{GROW}; DELETE FROM port WHERE town = 'Atlantis'",
        "UPDATE boat SET crew = crew + 1 WHERE id IN (SELECT id FROM boat WHERE crew > 5 LIMIT 90)",
    ],
)
@pytest.mark.slow
def test_what_an_answer_adds_is_searched(grow, patched):
    assert "fails on other data" in grow.grade(patched).feedback
    assert grow.counterexample(patched).script


def test_a_harmless_guard_is_fair(grow):
    assert grow.grade(f"{GROW} AND name IS NOT NULL AND crew > 0").correct


def test_an_endless_write_times_out(referee, database):
    task = referee.task(database, GROW, kind="write", timeout_s=0.2)
    assert (
        task.grade(f"UPDATE boat SET crew = ({COUNT_UP} SELECT max(i) FROM n)").verdict == "timeout"
    )


def test_exploring_only_reads(grow):
    assert played(grow, "SELECT max(crew) FROM boat", Intent.EXPLORE).shown.rows == ((8,),)
    assert "not allowed" in played(grow, GROW, Intent.EXPLORE).shown.error


@pytest.mark.parametrize("intent", [Intent.STEP, Intent.CLASSIFY])
def test_a_step_that_reads_the_schema_explores(grow, intent):
    graded = played(grow, "SELECT name FROM sqlite_master WHERE name = 'boat'", intent)
    assert (graded.verdict, graded.shown.rows) == (None, (("boat",),))
    assert played(grow, f"SELECT 1 FROM sqlite_master; {GROW}", intent).verdict
    assert played(grow, "ALTER TABLE boat ADD tons INT", intent).verdict


def test_a_read_task_still_refuses_writes(referee, database):
    assert referee.task(database, "SELECT name FROM boat").grade(GROW).verdict == "forbidden"
    with pytest.raises(InputError, match="set kind to write"):
        referee.task(database, GROW)


def test_keys_that_sqlite_assigns_do_not_count_but_references_to_them_do(task_of):
    def launch(first, second):
        return "; ".join(
            f"INSERT INTO boat(name) VALUES ('{name}');"
            f"INSERT INTO trip(boat_id, miles) VALUES (last_insert_rowid(), {miles})"
            for name, miles in (first, second)
        )

    task = task_of(launch(("Auk", 1), ("Eider", 2)))
    assert task.grade(launch(("Eider", 2), ("Auk", 1))).correct
    assert not task.grade(launch(("Eider", 1), ("Auk", 2))).correct


def test_a_key_that_the_gold_gives_counts(task_of):
    task = task_of("INSERT INTO port VALUES (70, 'Leith')")
    assert task.grade("INSERT INTO port(town, id) VALUES ('Leith', 70)").correct
    assert not task.grade("INSERT INTO port(town) VALUES ('Leith')").correct


def test_an_insertion_of_constants_may_look_its_rows_up_but_not_guess_a_key(task_of):
    def launch(port, boat):
        return (
            f"INSERT INTO boat(name, port_id) VALUES ('Auk', {port});"
            f"INSERT INTO trip(boat_id, miles) VALUES ({boat}, 9)"
        )

    task = task_of(gold := launch(2, "last_insert_rowid()"))
    wick, auk = (
        "(SELECT id FROM port WHERE town = 'Wick')",
        "(SELECT id FROM boat WHERE name = 'Auk')",
    )
    assert task.grade(launch(wick, auk)).correct
    assert not task.grade(launch(2, 5)).correct
    assert not task.grade(f"{gold}; DELETE FROM trip WHERE miles > 500").correct


def test_a_named_row_has_no_namesake(task_of):
    found = "SELECT id FROM boat WHERE name = 'Tern'"
    task = task_of(f"INSERT INTO trip(boat_id) {found}")
    assert task.grade(f"INSERT INTO trip(boat_id) VALUES (({found}))").correct


@pytest.mark.parametrize(
    ("gold", "half"),
    [
        (
            "INSERT OR IGNORE INTO port(town) VALUES ('Leith')",
            "INSERT INTO port(town) VALUES ('Leith')",
        ),
        (
            "INSERT INTO boat VALUES (2, 'Auk', 1, 1) ON CONFLICT DO UPDATE SET crew = crew + 1",
            "UPDATE boat SET crew = crew + 1 WHERE id = 2",
        ),
        (
            "INSERT INTO trip(miles) VALUES (1), ((SELECT max(crew) FROM boat))",
            "INSERT INTO trip(miles) VALUES (1), (8)",
        ),
    ],
)
def test_what_the_visible_rows_leave_untested_is_tested(task_of, gold, half):
    assert "fails on other data" in task_of(gold).grade(half).feedback


def test_a_golds_transaction_does_not_weaken_its_task(task_of, grow):
    built = task_of(f"BEGIN; SAVEPOINT a; {GROW}; RELEASE a; COMMIT;").prepared
    assert built.hidden and built.mutants == grow.prepared.mutants


def test_a_cascade_is_part_of_the_change(task_of):
    task = task_of("DELETE FROM boat WHERE crew > 5")
    big = "SELECT id FROM boat WHERE crew > 5"
    by_hand = f"DELETE FROM trip WHERE boat_id IN ({big}); DELETE FROM boat WHERE crew >= 6"
    assert task.grade(by_hand).correct


def test_floats_that_differ_only_by_their_rounding_are_equal(task_of):
    task = task_of("UPDATE trip SET miles = miles * 1.1")
    assert task.grade("UPDATE trip SET miles = miles + miles / 10").correct
    assert not task.grade("UPDATE trip SET miles = round(miles * 1.1)").correct


def test_a_new_tables_declarations_count_but_not_their_spelling(task_of):
    task = task_of("CREATE TABLE fee(port_id INTEGER PRIMARY KEY, note TEXT NOT NULL)")
    assert task.grade(
        "create table FEE(note varchar(9) not null, port_id integer primary key)"
    ).correct
    assert not task.grade("CREATE TABLE fee(port_id INTEGER PRIMARY KEY, note TEXT)").correct


@pytest.mark.parametrize(("ending", "is_free"), [("", True), (", as by_crew", False)])
def test_an_indexs_name_counts_only_if_the_question_gives_it(referee, database, ending, is_free):
    gold = "CREATE INDEX by_crew ON boat(crew)"
    task = referee.task(database, gold, kind="write", question=f"Index boats by crew{ending}.")
    assert task.grade('CREATE INDEX "BY_CREW" ON boat(crew)').correct
    assert task.grade("CREATE INDEX other ON boat(crew)").correct == is_free


@pytest.mark.parametrize("where", ["", "WHERE id = 1", "WHERE name = 'Ida'"])
@pytest.mark.parametrize("rest", ["", ',"lang":"en"'])
def test_a_constant_is_no_edit_of_json_even_if_the_documents_are_alike(
    referee, tmp_path, where, rest
):
    rows = f"""(1, 'Ida', '{{"theme":"light"{rest}}}'), (2, 'Una', '{{"theme":"blue"{rest}}}')"""
    script = tmp_path / "people.sql"
    script.write_text(f"CREATE TABLE u(id, name, prefs); INSERT INTO u VALUES {rows}")
    update = f"UPDATE u SET prefs = {{}} {where}".format
    task = referee.task(script, update("json_set(prefs, '$.theme', 'dark')"), kind="write")
    assert task.grade(update("""json_patch(prefs, '{"theme":"dark"}')""")).correct
    assert not task.grade(update(f"""'{{"theme":"dark"{rest}}}'""")).correct


def test_a_view_of_constants_and_a_table_are_not_the_view(task_of):
    task = task_of("CREATE VIEW big AS SELECT name FROM boat WHERE crew > 5")
    assert task.grade("CREATE VIEW big(name) AS SELECT name FROM boat WHERE 6 <= crew").correct
    assert not task.grade(
        "CREATE VIEW big AS SELECT name FROM boat WHERE crew > 5 AND name <> 'Okafor'"
    ).correct
    assert not task.grade("CREATE VIEW big(name) AS VALUES ('Tern'), ('Skua')").correct
    assert not task.grade("CREATE TABLE big AS SELECT name FROM boat WHERE crew > 5").correct


def test_a_counterexample_shows_its_difference_in_pythons_sqlite(grow):
    answer = GROW.replace(">", ">=")
    found = grow.counterexample(answer)
    states = []
    for sql in (GROW, answer):
        with closing(sqlite3.connect(":memory:")) as connection:
            connection.executescript(f"{found.script}; {sql}")
            states.append(connection.execute("SELECT crew FROM boat").fetchall())
    assert states == [[(5,)], [(6,)]]
    assert (len(found.gold.rows), len(found.answer.rows)) == (0, 1)


@pytest.mark.parametrize(
    ("gold", "cause"),
    [
        ("SELECT 1", "changes nothing"),
        ("DELETE FROM boat WHERE crew > 100", "changes nothing"),
        ("DELETE FROM port", "FOREIGN KEY"),
        ("CREATE VIEW v AS SELECT count(*) FROM boat", "Name it with AS"),
    ],
)
def test_a_gold_that_cannot_be_asked_for_is_refused(task_of, gold, cause):
    with pytest.raises(InputError, match=cause):
        task_of(gold)


def test_a_database_past_the_limit_is_refused(referee, tmp_path):
    with closing(sqlite3.connect(tmp_path / "large.db")) as connection:
        connection.execute(f"CREATE TABLE t AS SELECT zeroblob({LARGEST_DATABASE_BYTES}) AS a")
    with pytest.raises(InputError, match="may have 16,000,000"):
        referee.task(tmp_path / "large.db", "DELETE FROM t", kind="write")
