"""What candidates keep of parents and their children, and when the gold makes that give way."""

import pytest

# Each of 20 ports has three boats. Each boat has one captain, and every other one a mate too.
# Only captains hold licences.
FLEET = """
CREATE TABLE port(id INTEGER PRIMARY KEY, town TEXT, depth INTEGER);
CREATE TABLE boat(id INTEGER PRIMARY KEY, port_id REFERENCES port, tons INTEGER);
CREATE TABLE hand(id INTEGER PRIMARY KEY, boat_id REFERENCES boat, role TEXT, age INTEGER);
CREATE TABLE licence(id INTEGER PRIMARY KEY, hand_id REFERENCES hand, fee INTEGER);
CREATE TEMP TABLE n AS
    WITH RECURSIVE n(i) AS (VALUES (1) UNION ALL SELECT i + 1 FROM n WHERE i < 60) SELECT i FROM n;
INSERT INTO port SELECT i, 'Port ' || char(64 + i), 3 + i * 7 % 20 FROM n WHERE i <= 20;
INSERT INTO boat SELECT i, 1 + i % 20, 10 + i * 7 % 31 FROM n;
INSERT INTO hand SELECT i, i, 'captain', 20 + i * 3 % 41 FROM n;
INSERT INTO hand SELECT 60 + i, i, 'mate', 20 + i * 5 % 37 FROM n WHERE i % 2;
INSERT INTO licence SELECT i, 1 + i % 45, 50 + i % 7 * 10 FROM n;
"""
DEEP = "SELECT town FROM port WHERE depth > 12"
HAS_A_BOAT = "SELECT id IN (SELECT port_id FROM boat) FROM port"
LICENSED = "SELECT age, fee FROM hand JOIN licence ON hand.id = hand_id"


def test_a_join_to_children_that_every_parent_has_is_fair(lab):
    trial = lab(DEEP, FLEET)
    assert trial.seen(HAS_A_BOAT) == {1}
    assert trial.accepts(f"{DEEP} AND id IN (SELECT port_id FROM boat)")


def test_an_outer_join_is_fair_where_every_parent_has_a_child(lab):
    gold = "SELECT town, count(*) FROM port JOIN boat ON port.id = port_id GROUP BY town"
    trial = lab(gold, FLEET)
    assert trial.accepts(gold.replace("JOIN", "LEFT JOIN").replace("*", "boat.id"))
    assert "swap a join kind" not in [survivor.kind for survivor in trial.built.survivors]


@pytest.mark.parametrize(
    "change",
    [
        "INSERT INTO port VALUES (21, 'Port Z', 2)",
        "DELETE FROM port WHERE id > 15; UPDATE boat SET port_id = 1 WHERE port_id > 15",
    ],
    ids=["one exception", "too few parents"],
)
def test_without_convincing_rows_some_parents_have_no_child(lab, change):
    assert 0 in lab(DEEP, FLEET + change).seen(HAS_A_BOAT)


@pytest.mark.parametrize(
    "gold",
    [
        "SELECT town, max(tons) FROM port LEFT JOIN boat ON port.id = port_id GROUP BY town",
        "SELECT town FROM port WHERE id NOT IN (SELECT port_id FROM boat WHERE tons > 9)",
        "SELECT town FROM port p WHERE NOT EXISTS (SELECT tons FROM boat WHERE port_id = p.id)",
        "SELECT id FROM port EXCEPT SELECT port_id FROM boat WHERE tons > 9",
        "SELECT town, (SELECT count(*) FROM boat WHERE port_id = port.id) FROM port",
        "SELECT DISTINCT town FROM port JOIN boat ON port.id = port_id",
        "SELECT count(DISTINCT port_id) FROM boat JOIN port ON port.id = port_id",
    ],
)
def test_a_gold_that_asks_which_parents_have_children_meets_some_with_none(lab, gold):
    assert 0 in lab(gold, FLEET).seen(HAS_A_BOAT)


def test_each_parent_keeps_its_one_child_of_a_kind(lab):
    gold = "SELECT count(*) FROM boat JOIN hand ON boat.id = boat_id WHERE tons > 20"
    trial = lab(f"{gold} AND role = 'captain'", FLEET)
    captains = "SELECT count(*) FROM hand WHERE boat_id = boat.id AND role = 'captain'"
    assert trial.seen(f"SELECT ({captains}) FROM boat") == {1}
    assert trial.seen("SELECT role FROM hand") == {"captain", "mate"}


def test_only_parents_of_one_kind_have_children(lab):
    captains = f"{LICENSED} WHERE role = 'captain'"
    assert lab(LICENSED, FLEET).accepts(captains)
    assert lab(captains, FLEET).accepts(LICENSED)
