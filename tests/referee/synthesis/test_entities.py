import pytest

from referee.facts.profile.visible import open_visible
from referee.synthesis.english import noun_of_table, plural, words_of
from referee.synthesis.entities import read_entities
from referee.synthesis.notes import labels_of
from referee.synthesis.roles import Role
from referee.tasks.intake.databases import add_script


@pytest.fixture(scope="module")
def entities(sandbox, shop):
    visible = open_visible(sandbox.store.path(shop.sha256))
    return {entity.noun: entity for entity in read_entities(visible, {})}


@pytest.mark.parametrize(
    ("table", "one", "many"),
    [
        ("InvoiceLine", "invoice line", "invoice lines"),
        ("tbl_categories", "category", "categories"),
        ("Addresses", "address", "addresses"),
        ("people", "person", "people"),
        ("status", "status", "statuses"),
        ("Sheet1", "record", "records"),
        ("works_on", "works on record", "works on records"),
        ("sensor_data", "sensor data record", "sensor data records"),
        ("superhero", "superhero", "superheroes"),
    ],
)
def test_a_table_is_called_by_a_noun(table, one, many):
    assert (noun_of_table(table), plural(one)) == (one, many)


def test_abbreviations_and_units_are_spelt_out():
    assert words_of("custDOB") == ["customer", "date", "of", "birth"]
    assert plural(" ".join(words_of("height_cm"))) == "heights in cm"


def test_flags_counts_and_references_are_called_as_a_person_would(sandbox):
    script = """
        CREATE TABLE shippers (id INTEGER PRIMARY KEY, name TEXT);
        CREATE TABLE crates (ship_via INT REFERENCES shippers, fragile TEXT, units_on_order INT);
        INSERT INTO shippers VALUES (1, 'Tern'), (2, 'Skua');
        INSERT INTO crates VALUES (1, 'Y', 3), (2, 'N', 40), (2, 'N', 7);
    """
    stored = sandbox.store.path(add_script(sandbox, script, name="crates").sha256)
    crate = next(e for e in read_entities(open_visible(stored), {}) if e.noun == "crate")
    nouns = [part.noun for part in (*crate.references, *crate.attributes)]
    assert nouns == ["shipper", "fragile flag", "number of units on order"]


def test_a_schema_with_no_keys_and_few_nouns_is_still_read(sandbox):
    script = """
        CREATE TABLE people (person_id INT, born TEXT, ts INT, price INT, "Price ($)" INT);
        CREATE TABLE visits (visit_no INT, person_id INT, paid_at TEXT, "from" TEXT, kind TEXT,
                             duration_minutes INT);
        INSERT INTO people VALUES (1, '1990-01-02', 1700000000, 1, 2),
            (2, '1980-03-04', 1700000009, 3, 4);
        INSERT INTO visits VALUES (1, 1, '2024-01-02 10:00', 'Oban', 'a', 15),
            (2, 1, NULL, 'Oban', '', 30), (3, 2, NULL, 'Wick', NULL, 30),
            (4, 1, NULL, 'Wick', 'a', 5);
    """
    stored = sandbox.store.path(add_script(sandbox, script, name="visits").sha256)
    person, visit = read_entities(open_visible(stored), {})
    assert (visit.key.noun, [r.noun for r in visit.references]) == ("visit number", ["person"])
    assert {a.noun: a.role for a in (*person.attributes, *visit.attributes)} == {
        "birth date": Role.DATE,
        "ts": Role.DETAIL,
        "paid timestamp": Role.DATE,
        '"from" value': Role.CATEGORY,
        "kind": Role.DETAIL,
        "duration in minutes": Role.AMOUNT,
    }


def test_only_a_number_that_measures_something_is_a_measure(entities):
    roles = {a.column: a.role for entity in entities.values() for a in entity.attributes}
    assert roles == {
        "name": Role.NAME,
        "label": Role.NAME,
        "customer_name": Role.NAME,
        "phone": Role.DETAIL,
        "zip_code": Role.DETAIL,
        "tier": Role.CATEGORY,
        "age": Role.LEVEL,
        "advisor": Role.CATEGORY,
        "order date": Role.DATE,
        "group": Role.CATEGORY,
        "unit_price": Role.LEVEL,
        "qty": Role.AMOUNT,
    }


def test_a_link_table_is_a_relation_and_not_an_entity(entities):
    assert set(entities) == {"region", "customer", "order", "tag"}
    related = {r.other.noun: bool(r.link) for r in entities["customer"].relations}
    assert related == {"order": False, "tag": True}


@pytest.mark.parametrize(
    ("column", "note", "label"),
    [
        ("A11", "The average salary.", "average salary"),
        ("A4", "no. of inhabitants; counted in 1995", "number of inhabitants"),
        ("acctbal", "Account balance of the customer, in euros", "account balance"),
        ("CRP", "C-reactive protein", "c-reactive protein"),
        ("salary", "Monthly pay", "salary"),
        ("age", "Years since birth", "age"),
        ("A5", "municipalities with < 499 inhabitants", "A5"),
        ("A6", "This is not useful", "A6"),
    ],
)
def test_a_note_stands_in_only_for_a_cryptic_name(column, note, label):
    assert labels_of("T", "", [column], {f"t.{column}": note}) == {column: label}


def test_a_comment_on_a_columns_line_is_a_note():
    definition = 'CREATE TABLE t (\n  "A2" TEXT, -- district name\n  A3 TEXT\n)'
    assert labels_of("t", definition, ["A2", "A3"], {}) == {"A2": "district name", "A3": "A3"}
