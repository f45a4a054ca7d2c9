"""A verdict follows from the task and the answer alone, under both standards."""

import json
from random import Random
from typing import NamedTuple

import pytest

import referee
from referee.rules.rubrics import RUBRICS

SEEDS = (1, 2)
SIZES = (40, 400, 4_000)
GENRES = ("crime", "verse", "travel", "drama")
NOTES = (("signed", "boxed"), ("torn",), ())


class Case(NamedTuple):
    question: str
    gold: str
    right: list[str]
    wrong: list[str]
    """Each gives the gold's result on the visible rows, so running it once cannot tell."""

    @property
    def verdicts(self):
        return dict.fromkeys(self.right, "correct") | dict.fromkeys(self.wrong, "wrong")


LONG = "SELECT id FROM book WHERE pages > 301"
CRIME = "SELECT count(*) FROM book WHERE genre = 'crime' AND pages > 1"
LATE = "SELECT count(*) FROM loan WHERE julianday(back) - julianday(lent) > 15"
SIGNED = "SELECT count(*) FROM book WHERE json_extract(notes, '$.signed') IS NOT NULL"
CASES = {
    "a bound": Case(
        "Which books have more than 301 pages? Give their ids.",
        LONG,
        ["SELECT b.id FROM book b WHERE 302 <= b.pages", f"{LONG} ORDER BY title"],
        [LONG.replace(">", ">="), f"{LONG} AND pages <> 333"],
    ),
    "a condition that every row meets": Case(
        "How many crime books have more than 1 page?",
        CRIME,
        ["SELECT count(id) FROM book WHERE NOT pages <= 1 AND genre IN ('crime')"],
        [CRIME.replace("pages > 1", "(pages > 1 OR pages = pages)"), CRIME.replace(">", ">=")],
    ),
    "a bound on a difference": Case(
        "How many loans lasted more than 15 days?",
        LATE,
        ["SELECT count(*) FROM loan WHERE julianday(back) > julianday(lent) + 15"],
        [LATE.replace(">", ">=")],
    ),
    "a key in JSON": Case(
        "How many books have a note that they are signed?",
        SIGNED,
        ["SELECT count(notes ->> '$.signed') FROM book"],
        [SIGNED.replace("signed", "boxed")],
    ),
    "a sum": Case(
        "What do all fines come to?",
        "SELECT sum(fine) FROM loan",
        ["SELECT sum(fine) FROM (SELECT fine FROM loan ORDER BY id DESC)"],
        ["SELECT sum(DISTINCT fine) FROM loan"],
    ),
    "a count of another table": Case(
        "How many books are there?",
        "SELECT count(*) FROM book",
        ["SELECT count(DISTINCT id) FROM book"],
        ["SELECT count(*) FROM loan", "SELECT max(id) FROM book"],
    ),
}

each_standard = pytest.mark.parametrize("exact_gold", [False, True], ids=["default", "exact"])
each_case = pytest.mark.parametrize("case", CASES.values(), ids=CASES)


def library(size, seed):
    """As many loans as books. No row is on a gold's bound, and no two fines are equal."""
    rng = Random(seed)
    books, loans = [], []
    for id, fine in enumerate(rng.sample(range(1, 10**9), size), 1):
        notes = json.dumps({key: rng.randint(1950, 2020) for key in rng.choice(NOTES)})
        books.append((id, f"Book {id}", rng.choice(GENRES), 2 * rng.randint(40, 300), notes))
        month, day = rng.randint(1, 12), rng.randint(1, 4)
        lent, back = (f"2024-{month:02}-{d:02}" for d in (day, day + 2 * rng.randint(1, 12)))
        loans.append((id, rng.randint(1, size), lent, back, fine / 4))
    return f"""
    CREATE TABLE book(id INTEGER PRIMARY KEY, title TEXT, genre TEXT, pages INTEGER, notes TEXT);
    CREATE TABLE loan(
        id INTEGER PRIMARY KEY, book_id INTEGER REFERENCES book, lent TEXT, back TEXT, fine REAL
    );
    INSERT INTO book VALUES {", ".join(map(repr, books))};
    INSERT INTO loan VALUES {", ".join(map(repr, loans))};
    """


@pytest.fixture(scope="module")
def databases(tmp_path_factory):
    folder = tmp_path_factory.mktemp("libraries")
    paths = {(size, seed): folder / f"{size}-{seed}.sql" for size in SIZES for seed in SEEDS}
    for drawn, path in paths.items():
        path.write_text(library(*drawn))
    return paths


@pytest.fixture(scope="module")
def judge():
    with referee.Referee() as judge:
        yield judge


def pose(judge, database, case, exact_gold):
    return judge.task(database, case.gold, question=case.question, exact_gold=exact_gold)


def verdicts(task, answers, **options):
    outcomes = task.grade_many(answers, **options)
    return {answer: outcome.verdict for answer, outcome in zip(answers, outcomes, strict=True)}


@each_standard
@each_case
@pytest.mark.slow
def test_the_size_of_the_database_changes_no_verdict(judge, databases, case, exact_gold):
    for drawn, database in databases.items():
        task = pose(judge, database, case, exact_gold)
        assert verdicts(task, list(case.verdicts)) == case.verdicts, drawn
        assert all("fails on other data" in one.feedback for one in task.grade_many(case.wrong))


@each_standard
@each_case
def test_the_rubric_changes_no_verdict(judge, databases, case, exact_gold):
    task = pose(judge, databases[SIZES[0], SEEDS[0]], case, exact_gold)
    for rubric in RUBRICS:
        assert verdicts(task, list(case.verdicts), rubric=rubric) == case.verdicts, rubric


@each_standard
@pytest.mark.parametrize("seed", SEEDS)
def test_the_order_of_answers_changes_no_verdict(databases, seed, exact_gold):
    """A new referee has seen no answer, so it would show if one left something for the next."""
    turns = [(case, answer) for case in CASES.values() for answer in case.verdicts] * 2
    Random(seed).shuffle(turns)
    with referee.Referee() as judge:
        for case, answer in turns:
            task = pose(judge, databases[SIZES[0], SEEDS[0]], case, exact_gold)
            assert task.grade(answer).verdict == case.verdicts[answer], answer
