import pytest
from msgspec.structs import replace

from referee.tasks.building import build_tasks
from referee.wording.bounds import stated_bounds
from tests.referee.hidden.harness import BIG_CREWS, HARBOUR

SCRIPT = HARBOUR + (
    "CREATE TABLE net(mesh TEXT, depth TEXT);"
    "INSERT INTO net VALUES ('9', '10'), ('10', '35'), ('120', '20');"
    "CREATE VIEW top3 AS SELECT name FROM boat ORDER BY crew DESC LIMIT 3;"
    "CREATE VIEW young AS SELECT name FROM boat WHERE built > date('now', '-20 years');"
    "CREATE VIEW fleet AS SELECT name, count(*) FROM boat GROUP BY port_id"
)


@pytest.mark.parametrize(
    ("code", "gold"),
    [
        ("empty-answer", "SELECT name FROM boat WHERE crew > 50"),
        ("tie-at-limit", "SELECT name FROM boat ORDER BY crew DESC LIMIT 3"),
        ("tie-at-limit", "SELECT min(name) FROM (SELECT * FROM boat ORDER BY crew LIMIT 3)"),
        ("numbers-as-text", "SELECT mesh FROM net ORDER BY mesh"),
        ("numbers-as-text", "SELECT max(mesh) FROM net"),
        ("numbers-as-text", "SELECT depth FROM net WHERE mesh > 50"),
        ("bare-column", "SELECT name, count(*) FROM boat GROUP BY port_id"),
        ("uses-clock", "SELECT name FROM boat WHERE built > date('now', '-20 years')"),
        ("uses-clock", "SELECT name, current_date FROM boat"),
        ("uses-clock", "SELECT julianday() - julianday(built) FROM boat"),
        ("tie-at-limit", "SELECT name FROM top3"),
        ("uses-clock", "SELECT name FROM young"),
        ("bare-column", "SELECT * FROM fleet"),
        ("quoted-text", 'SELECT "nmae", crew FROM boat'),
        ("quoted-text", 'SELECT name FROM boat WHERE "crews" > 5'),
        ("quoted-text", 'SELECT count(*), sum("crews") FROM boat'),
        ("no-hidden-database", "SELECT 6 * 7"),
    ],
)
def test_an_ambiguous_gold_is_warned_of(lab, code, gold):
    assert lab(gold, SCRIPT).warnings == [code]


@pytest.mark.parametrize(
    "gold",
    [
        BIG_CREWS,
        "SELECT name FROM boat ORDER BY crew DESC, name LIMIT 3",
        "SELECT mesh FROM net ORDER BY CAST(mesh AS INTEGER)",
        "SELECT depth FROM net ORDER BY depth",
        "SELECT name, max(crew) FROM boat",
        "SELECT name, count(*) FROM boat JOIN trip ON boat.id = boat_id GROUP BY boat.id",
        "SELECT date(built) FROM boat",
        'SELECT "crew" FROM boat WHERE name = "Wren" OR name IN ("Tern", "Auk")',
        'SELECT CASE WHEN crew > 5 THEN "big" ELSE "small" END FROM boat',
        "SELECT name FROM boat WHERE name <> 'now' -- not current_date",
    ],
)
def test_a_sound_gold_is_not(lab, gold):
    assert lab(gold, SCRIPT).warnings == []


SCOTTISH = "SELECT town FROM port WHERE country = "
LARGEST = "SELECT name FROM boat JOIN port ON port.id = port_id ORDER BY crew DESC LIMIT 1"


@pytest.mark.parametrize(
    ("code", "question", "gold"),
    [
        ("wrong-bound", "Which boats have at least 5 hands?", BIG_CREWS),
        ("wrong-bound", "Which have more than five hands?", BIG_CREWS.replace(">", ">=")),
        ("wrong-bound", "Which have 5 or more hands?", "SELECT name FROM boat WHERE 5 < crew"),
        ("missing-constant", "Which ports lie in Scotland?", SCOTTISH + "'scotland'"),
        ("missing-constant", "Which ports lie in Scotland?", SCOTTISH + "'UK'"),
        ("ignored-value", "Which boat from Ireland has the largest crew?", LARGEST),
    ],
)
def test_a_gold_that_contradicts_its_question_is_warned_of(lab, code, question, gold):
    assert {*lab(gold, question=question).warnings} - {"empty-answer"} == {code}


@pytest.mark.parametrize(
    ("question", "gold"),
    [
        ("Which boats have more than 5 hands?", BIG_CREWS),
        ("Which boats do not have 5 or fewer hands?", BIG_CREWS),
        ("Which ports lie in Scotland?", SCOTTISH + "'Scotland'"),
        ("Which ports lie in Scotland?", "SELECT town FROM port WHERE lower(country) = 'scotland'"),
        ("Which boat has the largest crew?", LARGEST),
        ("How many ports have Spain and the rest?", "SELECT count(*) FROM port GROUP BY country"),
    ],
)
def test_a_gold_that_agrees_with_its_question_is_not(lab, question, gold):
    assert lab(gold, question=question).warnings == []


def test_wordings_that_share_a_build_each_get_their_own_warnings(lab):
    task = lab(question="Which boats have more than 5 hands?").task
    tasks = [task, replace(task, question="Which boats have at least 5 hands?")]
    right, wrong = build_tasks(tasks, lab.sandbox.store, processes=1)
    assert right.key == wrong.key
    assert right.warnings == ()
    assert 'says "at least 5", but the gold has crew > 5' in wrong.warnings[0].message


@pytest.mark.parametrize(
    ("phrase", "sign", "number"),
    [
        ("no more than 1,500", "<=", 1500),
        ("not less than two", ">=", 2),
        ("after or in 2013", ">=", 2013),
        ("2013 or later", ">=", 2013),
        ("30 years or younger", "<=", 30),
        ("before the year 1980", "<", 1980),
        ("over $2.50", ">", 2.5),
    ],
)
def test_the_bound_that_a_phrase_states(phrase, sign, number):
    assert stated_bounds(f"Which have {phrase}?") == [(phrase, sign, number)]


def test_a_listing_is_not_said_to_pass_where_a_hidden_database_gives_no_rows(lab):
    gold = "SELECT 'yes' FROM boat WHERE crew > 15 LIMIT 1"
    trial = lab(gold, hidden=["INSERT INTO boat (id, crew) VALUES (1, 2)"])
    assert trial.warnings == ["empty-hidden-answer"]
    assert trial.catches("SELECT 'yes'")
    assert "list the visible answer" not in [survivor.kind for survivor in trial.built.survivors]


def test_invariants_that_leave_no_hidden_database_are_named_as_the_cause(lab):
    trial = lab("SELECT name FROM boat WHERE crew > 50", invariants=[BIG_CREWS + "0"])
    [_, warning] = trial.built.warnings
    assert warning.code == "no-hidden-database"
    assert "invariants" in warning.message


def test_a_write_of_constants_is_not_blamed_for_having_no_hidden_database(lab):
    [warning] = lab("CREATE TABLE buoy(name TEXT)", kind="write").built.warnings
    assert warning.code == "no-hidden-database"
    assert "nothing is wrong" in warning.message
    assert "nothing is wrong" not in lab("SELECT 6 * 7").built.warnings[0].message
