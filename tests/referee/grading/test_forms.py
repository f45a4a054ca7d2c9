from contextlib import closing

import apsw
import pytest

from referee.engines import open_database
from referee.grading.forms import Form
from referee.limits import Limits
from tests.referee.harness import HARBOUR

JOINED = "SELECT name FROM boat JOIN port ON boat.port = port.port WHERE crew > 5 ORDER BY name"


@pytest.fixture(scope="module")
def form(tmp_path_factory):
    path = tmp_path_factory.mktemp("forms") / "harbour.sqlite"
    with closing(apsw.Connection(str(path))) as connection:
        connection.execute(HARBOUR)
    with open_database(path, Limits()) as database:
        yield lambda sql: Form.of(sql, database)


def test_aliases_and_layout_make_no_difference(form):
    other = """select b.NAME as n from boat b inner join [port] AS p on b.port = p.port
        where b.crew > 5 order by n asc; -- done"""
    assert form(other) == form(JOINED)
    assert form(JOINED).program


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("crew > 5", "crew >= 5"),
        ("crew > 5", "id > 5"),
        ("crew > 0.1", "crew > 0.10000000000000002"),
        ("name > x'0001'", "name > x'0002'"),
        ("name = 'Gull'", "name = 'gull'"),
        ('name = "Gull"', 'name = "Tern"'),
        (f"name = '{'a' * 5000}b'", f"name = '{'a' * 5000}c'"),
        ("name = 'Gull'", "name = 'Gull' COLLATE NOCASE"),
        ("lower(name) = 'a'", "upper(name) = 'a'"),
        ("crew IN (1, 2, 3)", "crew IN (1, 2, 4)"),
        ("crew = 9007199254740992", "crew = 9007199254740993"),
        ("1 ORDER BY name", "1 ORDER BY name DESC"),
        ("1 ORDER BY name", "1 ORDER BY name COLLATE NOCASE"),
        ("1 ORDER BY name", "1 ORDER BY name NULLS LAST"),
        ("CAST(name AS INT)", "CAST(name AS REAL)"),
    ],
    ids=lambda sql: sql[:30],
)
def test_queries_that_can_give_other_rows_have_other_programs(form, one, other):
    first, second = (form(f"SELECT name FROM boat WHERE {part}") for part in (one, other))
    assert first.program != second.program


def test_dead_code_is_part_of_the_form(form):
    plain, padded = (form(f"SELECT name FROM boat WHERE {n} > 0 AND 0") for n in (1, 2))
    assert plain.without_names != padded.without_names
