"""A curator's invariants and hand-written hidden databases."""

import pytest

from referee.errors import InputError
from tests.public_data import ROOT, needs_public_data
from tests.referee.hidden.harness import BIG_CREWS, SHOP

OVERMANNED = "SELECT 1 FROM boat WHERE crew > tons"
HEAVY = "SELECT name FROM boat WHERE crew > 5 AND tons > 20"
GIANT = "INSERT INTO boat VALUES (1, 'Roc', 1, 5000, '2000-01-01', 1.0)"


def test_no_candidate_breaks_an_invariant(lab):
    assert lab(HEAVY).seen(OVERMANNED) == {1}
    trial = lab(HEAVY, invariants=[OVERMANNED])
    assert trial.seen(OVERMANNED) == trial.seen_hidden(OVERMANNED) == set()
    assert trial.catches(HEAVY.replace("> 5", ">= 5"))


def test_an_invariant_binds_a_table_that_the_gold_does_not_read(lab):
    idle = "SELECT 1 FROM trip JOIN boat ON boat.id = boat_id WHERE crew < 4"
    trial = lab(invariants=[idle])
    assert trial.hidden
    assert trial.seen(idle) == trial.seen_hidden(idle) == set()


@pytest.mark.parametrize(
    "invariant",
    [
        "SELECT 1 FROM buyer WHERE stars < 0",
        "SELECT 1 FROM bill WHERE total < 0",
        "SELECT 1 FROM bill"
        " WHERE total <> (SELECT total(price * units) FROM line WHERE bill_id = bill.id)",
    ],
)
def test_an_invariant_does_not_keep_a_total_from_reaching_the_golds_constant(lab, invariant):
    trial = lab("SELECT id FROM bill WHERE total > 900", SHOP, invariants=[invariant])
    assert trial.catches("SELECT id FROM bill WHERE 0")
    assert trial.seen_hidden(invariant) == set()


@pytest.mark.slow
@needs_public_data
@pytest.mark.parametrize(
    "invariant",
    [
        "SELECT 1 FROM Track WHERE Milliseconds < 0",
        "SELECT 1 FROM Invoice AS i WHERE abs(Total - (SELECT total(UnitPrice * Quantity)"
        " FROM InvoiceLine WHERE InvoiceId = i.InvoiceId)) > 0.01",
    ],
)
def test_an_invariant_leaves_chinooks_large_invoices_testable(lab, invariant):
    script = (ROOT / "data" / "chinook" / "chinook.sql").read_text()
    trial = lab("SELECT InvoiceId FROM Invoice WHERE Total > 20", script, invariants=[invariant])
    assert trial.warnings == []
    assert trial.built.strength > 0.8
    assert trial.catches("SELECT InvoiceId FROM Invoice WHERE Total >= 20")


@pytest.mark.parametrize(
    ("invariant", "message"),
    [
        ("SELECT 1 FROM boat", "invariant 1 of db returns rows on the visible database"),
        ("SELECT crwe FROM boat", "invariant 1 of db fails: no such column: crwe"),
        ("DELETE FROM boat", "invariant 1 of db fails"),
    ],
)
def test_a_bad_invariant_is_refused(lab, invariant, message):
    with pytest.raises(InputError, match=message):
        lab(invariants=[invariant]).grade(BIG_CREWS)


def test_a_hand_written_database_counts_beside_the_generated_ones(lab):
    lucky, trial = f"{BIG_CREWS} AND name || crew <> 'Roc5000'", lab(hidden=[GIANT])
    assert lab().accepts(lucky)
    assert trial.catches(lucky)
    assert trial.catches(BIG_CREWS.replace(">", ">="))
    assert trial.built.hidden[0] == trial.task.hidden_databases[0].sha256


def test_a_hand_written_database_rescues_a_task_that_gets_no_other(lab):
    gold = "SELECT name FROM boat WHERE crew * crew = 25000000"
    assert "no-hidden-database" not in lab(gold, hidden=[GIANT]).warnings
    assert lab(gold, hidden=[GIANT]).catches("SELECT 1 WHERE 0")


def test_a_hand_written_database_with_another_schema_is_refused(lab):
    with pytest.raises(InputError, match="hidden database mine has another schema"):
        lab(hidden=["CREATE TABLE boat(name, crew)"]).grade(BIG_CREWS)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (GIANT, "hidden database mine breaks invariant 1 of db"),
        ("INSERT INTO trip VALUES (1, 9, 10)", r"breaks the foreign key trip\(boat_id\) to boat"),
    ],
)
def test_a_hand_written_database_that_breaks_a_declared_fact_is_refused(lab, rows, message):
    with pytest.raises(InputError, match=message):
        lab(hidden=[rows], invariants=[OVERMANNED]).grade(BIG_CREWS)
