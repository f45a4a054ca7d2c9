"""The built-in PostgreSQL suite, with a right and a nearly right answer to each task."""

import pytest

from referee.formats import read_suite
from referee.tasks.grader import Grader
from tests.builtin.conftest import FOLDER
from tests.postgres import needs_postgres

pytestmark = [needs_postgres, pytest.mark.slow]

SHOWN = "FROM shows s JOIN performances p ON p.show_id = s.id"
SOLD = "FROM box_office.tickets t JOIN performances p ON p.id = performance_id"
ANSWERS = {
    "titles_with_night": (
        "SELECT title FROM shows WHERE title ~* 'night'",
        "SELECT title FROM shows WHERE title ~* 'night' AND id <> 77",
    ),
    "shows_with_music": (
        "SELECT title FROM shows WHERE tags && '{music}'",
        "SELECT title FROM shows WHERE id IN (2, 5, 7, 9)",
    ),
    "long_shows": (
        "SELECT running_time, title FROM shows WHERE extract(epoch FROM running_time) > 7200",
        "SELECT title, running_time FROM shows WHERE running_time >= '02:15'",
    ),
    "higher_tiers": (
        "SELECT name, card::text FROM patrons WHERE tier IN ('fellow', 'benefactor')",
        "SELECT name, card FROM patrons WHERE tier >= 'fellow' AND joined_on < '2030-01-01'",
    ),
    "directors_for_children": (
        "SELECT title, details #>> '{director,name}' FROM shows"
        " WHERE (details #>> '{age}')::numeric <= 11",
        "SELECT title, details #>> '{director,name}' FROM shows WHERE details -> 'age' <= '8'",
    ),
    "shows_by_tag": (
        "SELECT t, count(*) FROM (SELECT unnest(tags) AS t FROM shows) u GROUP BY 1",
        "SELECT t, count(*) FROM (SELECT unnest(tags) AS t FROM shows WHERE id < 50) u GROUP BY 1",
    ),
    "recent_curtains": (
        f"SELECT p.id, running_time + starts_at {SHOWN} WHERE cancelled = false"
        " AND starts_at >= CURRENT_DATE - 30 AND starts_at <= LOCALTIMESTAMP",
        f"SELECT p.id, running_time + starts_at {SHOWN} WHERE cancelled = false"
        " AND starts_at > CURRENT_DATE - 30 AND starts_at <= LOCALTIMESTAMP",
    ),
    "monthly_takings": (
        f"SELECT date_trunc('month', starts_at) m, sum(price::float) {SOLD}"
        " WHERE refunded IS FALSE GROUP BY m ORDER BY m",
        f"SELECT date_trunc('month', starts_at) m, sum(price) {SOLD}"
        " WHERE refunded IS FALSE AND price > 5 GROUP BY m ORDER BY m",
    ),
    "share_refunded": (
        "SELECT tier, round(avg(refunded::int) * 100, 1) FROM box_office.tickets"
        " JOIN patrons p ON p.id = patron_id GROUP BY 1",
        "SELECT tier, round(avg(refunded::int) * 100, 1) FROM box_office.tickets"
        " JOIN patrons p ON p.id = patron_id WHERE price < 100 GROUP BY 1",
    ),
    "latest_performance": (
        f"SELECT title, starts_at, seats {SHOWN}"
        " WHERE starts_at = (SELECT max(starts_at) FROM performances WHERE show_id = s.id)",
        f"SELECT title, starts_at, seats {SHOWN}"
        " WHERE p.id = (SELECT max(id) FROM performances WHERE show_id = s.id) AND seats < 99",
    ),
    "titles_by_genre": (
        "SELECT DISTINCT genre, ARRAY(SELECT title FROM shows WHERE genre = s.genre ORDER BY id)"
        " FROM shows s",
        "SELECT genre, (array_agg(title ORDER BY id))[1:3] FROM shows GROUP BY 1",
    ),
    "median_price": (
        "SELECT genre, (percentile_cont(ARRAY[0.5]) WITHIN GROUP (ORDER BY price DESC))[1]"
        f" {SOLD} JOIN shows s ON s.id = show_id GROUP BY 1",
        "SELECT genre, percentile_cont(0.5) WITHIN GROUP (ORDER BY least(price, 50))"
        f" {SOLD} JOIN shows s ON s.id = show_id GROUP BY 1",
    ),
    "seats_with_total": (
        f"SELECT genre, sum(seats) {SHOWN} WHERE NOT cancelled GROUP BY genre"
        " UNION ALL SELECT NULL, sum(seats) FROM performances WHERE NOT cancelled",
        f"SELECT genre, sum(seats) {SHOWN} WHERE NOT cancelled AND seats > 10 GROUP BY ROLLUP (1)",
    ),
    "first_week_of_december": (
        "SELECT d, (SELECT count(*) FROM performances WHERE starts_at >= d AND starts_at < d + 1)"
        " FROM (SELECT date '2024-12-01' + generate_series(0, 6) AS d) days ORDER BY d",
        "SELECT d, (EXISTS (SELECT FROM performances WHERE starts_at::date = d))::int"
        " FROM (SELECT date '2024-12-01' + generate_series(0, 6) AS d) days ORDER BY d",
    ),
    "first_two_performances": (
        "SELECT title, starts_at FROM (SELECT title, starts_at, rank() OVER (PARTITION BY s.id"
        f" ORDER BY starts_at) n {SHOWN} WHERE genre = 'drama' AND NOT cancelled) r WHERE n <= 2",
        "SELECT title, starts_at FROM (SELECT title, starts_at, rank() OVER (PARTITION BY s.id"
        f" ORDER BY starts_at) n {SHOWN} WHERE s.id IN (1, 4, 7) AND NOT cancelled) r WHERE n <= 2",
    ),
}


@pytest.fixture(scope="module")
def grader():
    with Grader(processes=1) as grader:
        yield grader


@pytest.fixture(scope="module")
def tasks(grader):
    with grader.pool.borrow() as sandbox:
        return {task.id: task for task in read_suite(FOLDER / "sql-postgres", sandbox).tasks}


def test_each_task_has_answers_here(tasks):
    assert list(tasks) == list(ANSWERS)


@pytest.mark.parametrize("id", ANSWERS)
def test_another_right_answer_passes_and_one_that_only_fits_fails(grader, tasks, id):
    [graded] = grader.grade([(tasks[id], ANSWERS[id])])
    right, near = graded.values()
    assert right.verdict == "correct"
    assert (near.verdict, near.fit.matches) == ("wrong", True)
