"""An answer may rely on a fact that many rows show, and every generated database keeps it."""

import re
import sqlite3
from contextlib import closing
from random import Random

import pytest

from referee.facts import mining, templates
from referee.facts.mining import facts_of
from referee.facts.profile.visible import open_visible
from referee.sandbox import Sandbox
from tests.referee.facts.samples import BILLS, OFF_TOTAL, SAMPLES, numbered
from tests.referee.hidden.harness import rows_of

each_sample = pytest.mark.parametrize("sample", SAMPLES.values(), ids=SAMPLES)
MARGINS = SAMPLES["a difference"]


@each_sample
@pytest.mark.slow
def test_200_rows_show_a_fact_and_every_candidate_keeps_it(lab, sample):
    trial = lab(sample.gold, sample.script(200))
    assert trial.accepts(sample.answer)
    assert trial.seen(sample.violations) == trial.seen_hidden(sample.violations) == set()
    assert trial.built.strength > 0.7


@pytest.mark.parametrize("name", [n for n, s in SAMPLES.items() if re.search(">=? [0-9]", s.gold)])
def test_a_fact_does_not_hide_the_golds_bound(lab, name):
    gold = SAMPLES[name].gold
    moved = gold.replace(">=", ">") if ">=" in gold else gold.replace(">", ">=")
    assert not lab(gold, SAMPLES[name].script(200)).accepts(moved)


@each_sample
def test_three_rows_show_nothing(lab, sample):
    trial = lab(sample.gold, sample.script(3))
    if sample is SAMPLES["a code's format"]:
        assert trial.accepts(sample.answer), "a new value imitates even a few"
    else:
        assert trial.seen(sample.violations)


@each_sample
@pytest.mark.slow
def test_every_database_of_a_search_keeps_it_too(lab, sample):
    broken = f"SELECT count(*) FROM ({sample.violations})"
    guarded = f"SELECT * FROM ({sample.gold}) WHERE ({broken}) < 0.5"
    graded = lab(sample.gold, sample.script(200)).grade(guarded)
    assert (graded.verdict, graded.search) == ("correct", "full")


@pytest.mark.parametrize("seed", range(40))
@pytest.mark.slow
def test_the_databases_of_any_gold_keep_the_facts(lab, seed):
    rng = Random(seed)
    sample = rng.choice(list(SAMPLES.values()))
    visible = lab(sample.gold, script := sample.script(200)).visible
    [table] = rng.choice(rows_of(visible, "SELECT name FROM sqlite_master WHERE type = 'table'"))
    columns = [name for _, name, *_ in rows_of(visible, f"PRAGMA table_info({table})")]
    tested, shown = rng.choice(columns), rng.choice(columns)
    [value] = rng.choice(
        rows_of(visible, f"SELECT quote({tested}) FROM {table} WHERE {tested} > '' OR {tested} > 0")
    )
    output = rng.choice(("{}", "count({})", "max({})", "DISTINCT {}")).format(shown)
    gold = f"SELECT {output} FROM {table} WHERE {tested} {rng.choice(('>=', '<=', '='))} {value}"
    trial = lab(gold, script)
    assert trial.seen(sample.violations) == trial.seen("PRAGMA foreign_key_check") == set(), gold


@pytest.mark.parametrize(
    ("column", "values", "gold", "mistake"),
    [
        ("year", "2023 + i % 2", "year = 2024", "year > 2023"),
        ("qty", "1 + i % 5", "qty >= 4", "qty IN (4, 5)"),
        ("doors", "2 + i % 4", "doors >= 4", "doors IN (4, 5)"),
        ("goals", "iif(i % 50, i % 3, 3)", "goals >= 2", "goals IN (2, 3)"),
    ],
)
def test_years_and_counts_are_no_closed_scale(lab, column, values, gold, mistake):
    script = f"{numbered(200)} CREATE TABLE t AS SELECT i AS id, {values} AS {column} FROM n"
    assert lab(f"SELECT id FROM t WHERE {gold}", script).catches(
        f"SELECT id FROM t WHERE {mistake}"
    )


@each_sample
def test_a_counterexample_keeps_it_too(lab, sample):
    trial = lab(sample.gold, sample.script(200))
    example = lab.sandbox.counterexample(trial.built.key, f"SELECT * FROM ({sample.gold}) WHERE 0")
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.executescript(example.script)
        assert connection.execute(sample.violations).fetchall() == []
    assert example.row_count < 12


@each_sample
@pytest.mark.parametrize("rows", [600, 12_000])
@pytest.mark.slow
def test_a_verdict_does_not_change_with_the_size_of_the_database(lab, sample, rows):
    assert lab(sample.gold, sample.script(rows)).accepts(sample.answer)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["a child for every parent", "a total"])
def test_a_fact_stands_where_no_check_ends_and_no_sample_has_siblings(lab, name):
    sample = SAMPLES[name]
    assert lab(sample.gold, sample.script(600_000)).accepts(sample.answer)


@pytest.mark.parametrize(("rows", "is_fair"), [(200, False), (3_000, True)])
def test_one_row_in_a_thousand_may_be_an_exception(lab, rows, is_fair):
    script = f"{MARGINS.script(rows)}; UPDATE pot SET margin = margin + 1 WHERE id = 7"
    assert lab(MARGINS.gold, script).accepts(MARGINS.answer) == is_fair


def test_an_exception_outside_the_sample_counts(lab):
    script = f"{MARGINS.script(40_000)}; UPDATE pot SET margin = margin + 1 WHERE id % 1000 > 900"
    script += " AND margin <> 20"
    assert lab(MARGINS.gold, script).catches(MARGINS.answer)


def test_a_fact_is_given_up_where_it_leaves_the_gold_nothing_to_find(lab):
    trial = lab(MARGINS.violations.replace("1", "id"), MARGINS.script(200))
    assert trial.catches("SELECT id FROM pot WHERE 0")


@pytest.mark.parametrize("rows", [4, 200])
def test_a_true_invariant_on_a_total_leaves_its_bound_tested(lab, rows):
    gold = "SELECT id FROM bill WHERE total >= 10"
    trial = lab(gold, numbered(rows) + BILLS, invariants=[f"{OFF_TOTAL}; -- the lines add up"])
    assert trial.catches(gold.replace(">=", ">"))
    assert trial.seen_hidden(OFF_TOTAL) == set()


EVEN = """
from referee.facts.fact import RowFact

class Even(RowFact):
    broken = "price % 2 = 1"

    def holds(self, row):
        return row["price"] % 2 == 0

def find(visible):
    yield Even(visible, "pot", ("price",))
"""


def kinds_with(folder, path):
    """Runs in the sandbox's child."""
    templates.__path__.append(str(folder))
    mining._templates.cache_clear()
    return {type(fact).__name__ for fact in facts_of(open_visible(path))}


def test_a_new_kind_of_fact_is_one_new_file(lab, tmp_path):
    (tmp_path / "even.py").write_text(EVEN)
    path = lab.sandbox.store.path(lab(MARGINS.gold, MARGINS.script(50)).task.database.sha256)
    with Sandbox(lab.sandbox.store) as sandbox:
        assert {"Even", "Arithmetic"} <= sandbox.call(kinds_with, tmp_path, path, cpu_s=10)


PRICE_LIST = """
CREATE TABLE shelf(id INTEGER PRIMARY KEY);
CREATE TABLE brand(id INTEGER PRIMARY KEY);
CREATE TABLE ware(
    id INTEGER PRIMARY KEY, shelf_id INT REFERENCES shelf, brand_id INT REFERENCES brand, price REAL
);
CREATE TABLE bill(id INTEGER PRIMARY KEY, total REAL);
CREATE TABLE line(
    id INTEGER PRIMARY KEY, bill_id INT REFERENCES bill, ware_id INT REFERENCES ware, price REAL
);
INSERT INTO shelf SELECT i FROM n WHERE i <= 60;
INSERT INTO brand SELECT i FROM n WHERE i <= 60;
INSERT INTO ware SELECT i, 1 + a % 20 * 3 + i % 3, 1 + b % 20 * 3 + i % 3, 0.99 + i % 3 FROM n;
INSERT INTO line(bill_id, ware_id) SELECT i, 1 + a % 200 FROM n
    UNION ALL SELECT i, 1 + b % 200 FROM n WHERE a % 3;
UPDATE line SET price = (SELECT price FROM ware WHERE id = ware_id);
INSERT INTO bill SELECT bill_id, round(sum(price), 2) FROM line GROUP BY 1;
"""


@pytest.mark.parametrize("cap", [300, 1_000])
def test_facts_that_tie_prices_together_leave_room_to_pass_a_cap(lab, cap):
    gold = "SELECT id FROM bill WHERE total BETWEEN 4 AND 5"
    trial = lab(gold, numbered(200) + PRICE_LIST)
    assert trial.catches(f"{gold} LIMIT {cap}")
    assert trial.accepts(
        "SELECT bill_id FROM line JOIN ware ON ware.id = ware_id"
        " GROUP BY 1 HAVING round(sum(ware.price), 2) BETWEEN 4 AND 5"
    )


def test_a_total_of_products_along_a_join_leaves_its_bound_tested(lab):
    script = f"""{numbered(200)}
    CREATE TABLE ware(id INTEGER PRIMARY KEY, grams INT);
    CREATE TABLE box(id INTEGER PRIMARY KEY, grams INT);
    CREATE TABLE line(box_id INT REFERENCES box, no INT, ware_id INT REFERENCES ware, units, grams);
    INSERT INTO ware SELECT i, 50 + a FROM n;
    INSERT INTO line SELECT i, no, id, 1 + b % 9, (1 + b % 9) * grams
        FROM n, (SELECT 1 AS no UNION SELECT 2) JOIN ware ON id = 1 + a * no % 150;
    INSERT INTO box SELECT box_id, sum(grams) FROM line GROUP BY 1"""
    trial = lab("SELECT id FROM box WHERE grams > 4001", script)
    assert trial.catches("SELECT id FROM box WHERE grams >= 4001")
    assert trial.accepts(
        "SELECT box_id FROM line JOIN ware ON id = ware_id"
        " GROUP BY 1 HAVING sum(units * ware.grams) > 4001"
    )


def test_a_count_that_the_gold_compares_with_another_column_stays_a_count(lab):
    script = f"""{numbered(200)}{BILLS}
    ALTER TABLE bill ADD room INT; UPDATE bill SET room = 15 + id % 4 * 5"""
    trial = lab("SELECT id FROM bill WHERE size >= room", script)
    assert trial.catches("SELECT id FROM bill WHERE size > room")
    assert trial.accepts(
        "SELECT id FROM bill WHERE (SELECT count(*) FROM line WHERE bill_id = bill.id) >= room"
    )


def test_a_date_that_names_a_row_stays_when_its_year_is_a_foreign_key(lab):
    script = """
        CREATE TABLE season (year INTEGER PRIMARY KEY);
        CREATE TABLE race (id INTEGER PRIMARY KEY, year INT REFERENCES season, day TEXT, boats INT);
        WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i < 199)
        INSERT INTO race SELECT i + 1, 1960 + i / 2, (1960 + i / 2) || '-0' || (4 + i % 2) || '-11',
            5 + i * i % 31 FROM n;
        INSERT INTO season SELECT DISTINCT year FROM race;
    """
    trial = lab("SELECT boats FROM race WHERE day = '1999-05-11'", script)
    assert trial.seen("SELECT max(day = '1999-05-11' AND year = 1999) FROM race") == {1}
