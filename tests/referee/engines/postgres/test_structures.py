"""New values of the types that have parts."""

from random import Random

import pytest

from referee.engines.postgres.structures import structure_of
from referee.engines.tokens import literal
from referee.facts.profile.visible import Visible
from referee.synthesis.roles import role_of
from tests.postgres import needs_postgres

JSON = structure_of("jsonb", "U", ())
DAYS = structure_of("daterange", "R", ("date",))

SCRIPT = """
CREATE EXTENSION hstore; CREATE EXTENSION ltree;
CREATE TYPE rig AS ENUM ('sloop', 'ketch', 'yawl');
CREATE TYPE berth AS (quay text, place int);
CREATE TYPE watch AS RANGE (subtype = time);
CREATE DOMAIN season AS daterange;
CREATE TABLE boat (
    flags text[], crews int[], rigs rig[], season season, out tstzrange, tons numrange,
    hands int4range, papers jsonb, gear hstore, berth berth, radio inet, net cidr, log tsvector,
    home ltree, watch watch
);
INSERT INTO boat VALUES (
    '{red,"sky blue"}', '{2,5}', '{yawl}', '[2024-05-01,2024-09-01)',
    '[2024-05-01 08:00+02,2024-05-01 18:30+02)', '[2.50,9]', '[2,6]',
    '{"owner": {"name": "Zoë", "age": 40}, "stamps": ["a"]}', 'sail=>new, oars=>2',
    ('North, inner', 4), '10.1.0.7', '10.1.0.0/16', 'calm:1 sea:2', 'uk.oban.north',
    '[08:00,12:00)'
), (
    '{green}', '{3}', '{sloop,ketch}', '[2024-06-10,)', '[2024-06-01 07:15+00,)', '(1,4.25)',
    '[1,)', '{"owner": {"name": "Bo", "age": 31}, "stamps": [], "sold": true}', 'sail=>old',
    ('South', NULL), '10.2.0.9', '10.2.0.0/16', 'gale:1', 'uk.wick', '[12:00,16:30)'
);
"""
# For each column: a condition that no row meets, and its constants.
CONDITIONS = {
    "flags": [("'black' = ANY (flags)", ["black"]), ("cardinality(flags) = 9", [9])],
    "crews": [("50 < ANY (crews)", [50])],
    "rigs": [("rigs @> '{ketch,yawl}'", ["{ketch,yawl}"])],
    "season": [
        ("season @> date '2020-02-29'", ["2020-02-29"]),
        ("upper(season) - lower(season) = 400", [400]),
        ("extract(year FROM lower(season)) = 2019", [2019]),
    ],
    "out": [
        ("upper(out) = '2024-07-01 12:00+02'", ["2024-07-01 12:00+02"]),
        ("upper(out) - lower(out) > '3 days'", ["3 days"]),
    ],
    "tons": [("tons && '[20.5,21)'", ["[20.5,21)"])],
    "watch": [("watch @> time '23:15'", ["23:15"])],
    "hands": [("lower(hands) > 30", [30])],
    "papers": [
        ("(papers #>> '{owner,age}')::int > 99", ["{owner,age}", 99]),
        ("papers @? '$.owner ? (@.age == 7)'", ["$.owner ? (@.age == 7)"]),
        ("""papers @> '{"owner": {"name": "Cy"}}'""", ['{"owner": {"name": "Cy"}}']),
        ("papers ? 'lost'", ["lost"]),
        ("papers -> 'stamps' ? 'z'", ["stamps", "z"]),
        ("jsonb_array_length(papers -> 'stamps') > 5", ["stamps", 5]),
    ],
    "gear": [("gear -> 'sail' = 'torn'", ["sail", "torn"]), ("gear @> 'pump=>1'", ["pump=>1"])],
    "berth": [("(berth).quay = 'East end'", ["East end"]), ("(berth).place > 70", [70])],
    "radio": [("radio << '192.168.4.0/24'", ["192.168.4.0/24"])],
    "net": [("net >> '172.16.3.3'", ["172.16.3.3"])],
    "log": [("log @@ 'fog & !calm'", ["'fog' & !'calm'"])],
    "home": [("home <@ 'ie.cork'", ["ie.cork"]), ("nlevel(home) > 5", [5])],
}


@needs_postgres
@pytest.mark.slow
@pytest.mark.parametrize("column", CONDITIONS)
def test_new_values_are_as_the_server_writes_them_and_turn_a_condition(databases, column):
    visible = databases.open(SCRIPT)
    declared, models = visible.schema.tables["boat"].column(column), visible.values("boat", column)

    def held(values, condition="true"):
        rows = ", ".join(f"(CAST({literal(value)} AS {declared.type}))" for value in values)
        found = visible.run(f"SELECT * FROM (VALUES {rows}) t ({column}) WHERE {condition}")
        return [value for (value,) in found.rows]

    for condition, constants in CONDITIONS[column]:
        around = list(declared.structure.around(constants, models))
        assert held(around) == around
        assert held(models, condition) == []
        assert held(around, condition), condition
    invented = [declared.structure.invented(models, Random(n)) or models[0] for n in range(40)]
    assert held(invented) == invented


@needs_postgres
@pytest.mark.slow
def test_no_generated_question_is_about_a_value_with_parts(databases):
    boat = Visible(databases.open(SCRIPT)).tables["boat"]
    assert {role_of(name, name, boat, "boat") for name in CONDITIONS} == {None}


def test_a_range_is_stretched_over_a_day_and_then_starts_or_ends_beside_it():
    assert list(DAYS.around(["2024-03-20"], ["[2024-03-01,2024-03-04)"])) == [
        "[2024-03-01,2024-03-22)",
        *("[2024-03-20,2024-03-23)", "[2024-03-17,2024-03-20)"),
        *("[2024-03-21,2024-03-24)", "[2024-03-18,2024-03-21)"),
        *("[2024-03-19,2024-03-22)", "[2024-03-16,2024-03-19)"),
    ]


def test_arrays_that_all_have_one_length_keep_it():
    sizes, models = structure_of("_int4", "A", ()), [f"{{{n},{n + 20},40}}" for n in range(1, 9)]
    around = list(sizes.around([77], models))
    assert {"{77,21,40}", "{1,77,40}", "{1,21,77}"} <= set(around)
    assert "{0,21,40}" not in set(sizes.around([1], models))
    invented = [sizes.invented(models, Random(n)) for n in range(20)]
    assert {value.count(",") for value in (*around, *invented)} == {2}


def test_lists_in_a_document_that_all_have_one_length_keep_it():
    models = [f'{{"at": [{n}, {n + 20}]}}' for n in range(1, 9)]
    around = set(JSON.around(["at", 77], models))
    assert {'{"at": [77, 21]}', '{"at": [1, 77]}'} <= around
    assert {value.count(",") for value in around} == {1}


def test_ranges_that_are_all_endless_stay_so():
    models = [f"[2024-03-0{n},infinity)" for n in range(1, 9)]
    around = set(DAYS.around(["2024-03-20"], models))
    assert "[2024-03-20,infinity)" in around
    assert {value[11:] for value in around} == {",infinity)"}


def test_a_long_range_is_shortened_to_end_at_a_small_constant():
    hours = structure_of("watch", "R", ("time",))
    assert "[00:01:00,09:00:00)" in set(hours.around(["09:00"], ["[06:20:00,24:00:00)"]))
    assert hours.parts("[06:20:00,24:00:00)") == ["06:20:00", "24:00:00"]


def test_only_a_key_that_some_document_lacks_is_removed():
    models = ['{"crew": 2, "sold": "May"}', '{"crew": 3}']
    assert set(JSON.around(["crew"], models)) == set()
    assert set(JSON.around(["sold"], models)) == {'{"crew": 2}', '{"crew": 3, "sold": "May"}'}


def test_a_part_of_a_document_keeps_its_sort_and_its_sign():
    models = ['{"built": "2001-05-04", "crew": "2"}']
    assert set(JSON.around(["crew", "many", 1], models)) == {'{"built": "2001-05-04", "crew": "1"}'}
    assert list(JSON.around(["built", "never"], models)) == []


@pytest.mark.parametrize(
    ("type", "category", "parts", "model"),
    [
        ("_int4", "A", (), "{1,2}"),
        ("tsrange", "R", ("timestamp",), '["2024-05-01 08:00:00",)'),
        ("int4range", "R", ("int4",), "[1,3)"),
        ("jsonb", "U", (), '[{"a": [1]}]'),
        ("hstore", "U", (), '"a"=>NULL'),
        ("berth", "C", ("a", "b"), "(,x)"),
        ("inet", "I", (), "::1"),
        ("tsvector", "U", (), "'a'"),
        ("ltree", "U", (), "a.b"),
    ],
)
def test_any_constant_gives_only_values_of_the_type(type, category, parts, model):
    structure = structure_of(type, category, parts)
    odd = ["", "{", "[,]", "$.", "1e999", 1e300, -(2**70), b"\0", None, "9" * 5000]
    for constant in (*odd, f'{{"a": {"9" * 400}}}', f"{'9' * 15}.{'9' * 15}"):
        assert all(map(structure.admits, structure.around([constant], [model])))
