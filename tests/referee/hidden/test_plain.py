"""Databases without corner cases, for a gold whose visible result shows nothing."""

import sqlite3
from contextlib import closing

from referee.hidden.plain import plain_databases
from tests.referee.hidden.harness import HARBOUR

EMPTY = """
CREATE TABLE port(id INTEGER PRIMARY KEY, town TEXT, country TEXT);
CREATE TABLE boat(id INTEGER PRIMARY KEY, name TEXT, port_id INTEGER REFERENCES port, crew INTEGER);
"""


def results(lab, gold, script, query):
    """What a query gives on each of the gold's plain databases."""
    task, sandbox = lab(gold, script).task, lab.sandbox
    visible = sandbox.store.path(task.database.sha256)
    found = []
    for tables in sandbox.call(plain_databases, task, visible, "seed", sandbox.limits, cpu_s=30):
        with closing(sqlite3.connect(":memory:")) as connection:
            connection.executescript(task.database.ddl)
            for name, rows in tables.items():
                for row in rows:
                    connection.execute(
                        f"INSERT INTO {name} VALUES ({', '.join('?' * len(row))})", row
                    )
            found.append(connection.execute(query).fetchone())
    assert len(found) == 3
    return set(found)


def test_some_rows_meet_a_condition_that_no_visible_row_does_and_none_is_on_its_bound(lab):
    sides = "SELECT max(crew > 50), max(crew < 50), max(crew = 50) FROM boat"
    assert results(lab, "SELECT count(*) FROM boat WHERE crew > 50", HARBOUR, sides) == {(1, 1, 0)}


def test_empty_tables_get_no_null_no_repeat_and_no_childless_parent(lab):
    gold = "SELECT name, town FROM boat JOIN port ON port.id = port_id WHERE country = 'Chad'"
    corners = """SELECT count(*) - count(DISTINCT name), count(*) - count(port_id),
        (SELECT count(*) FROM port) - count(DISTINCT port_id) FROM boat"""
    assert results(lab, gold, EMPTY, corners) == {(0, 0, 0)}


def test_groups_still_have_several_rows(lab):
    gold = "SELECT town, count(*) FROM boat JOIN port ON port.id = port_id GROUP BY port.id"
    assert results(lab, gold, EMPTY, "SELECT count(*) > count(DISTINCT port_id) FROM boat") == {
        (1,)
    }


def test_tables_that_refer_to_one_another_in_a_circle_stay_small(lab):
    script = """
    CREATE TABLE site(id INTEGER PRIMARY KEY, town TEXT);
    CREATE TABLE clerk(id INTEGER PRIMARY KEY, pay INT, site_id INT REFERENCES site,
        team_id INT REFERENCES team);
    CREATE TABLE team(id INTEGER PRIMARY KEY, site_id INT REFERENCES site,
        head_id INT REFERENCES clerk);
    CREATE TABLE role(id INTEGER PRIMARY KEY, team_id INT REFERENCES team);
    CREATE TABLE duty(clerk_id INT REFERENCES clerk, role_id INT REFERENCES role,
        PRIMARY KEY (clerk_id, role_id));"""
    gold = "SELECT team.id, max(pay) FROM clerk JOIN team ON team.id = team_id GROUP BY team.id"
    assert results(lab, gold, script, "SELECT count(*) < 300 FROM role") == {(1,)}
