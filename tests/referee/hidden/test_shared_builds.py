"""Wordings of one gold are built together, and each gets what it would get alone."""

import pytest
from msgspec.structs import replace

from referee.answer_key import AnswerKey
from referee.errors import OutOfTime
from referee.sandbox import Sandbox
from referee.spec import Skipped
from referee.tasks import building
from referee.tasks.building import build_task, build_tasks
from referee.tasks.hashing import build_hash
from referee.tasks.intake.databases import add_script
from tests.postgres import needs_postgres
from tests.referee.hidden.harness import BIG_CREWS

CREWS = [
    "Which boats have a crew of more than 5?",
    "Which boats are big?",
    "List the boats with more than 5 hands.",
    "Which boats have a crew of at least 6?",
    "Quels bateaux sont grands ?",
]
MOVES_THE_BOUND = "SELECT name FROM boat WHERE crew >= 5"


def wordings(lab, gold, questions, **fields):
    task = replace(lab(gold).task, exact_gold=False, **fields)
    return [replace(task, id=str(n), question=text) for n, text in enumerate(questions)]


def together(lab, tasks):
    return list(build_tasks(tasks, lab.sandbox.store, processes=1))


@pytest.mark.parametrize(
    ("gold", "questions"),
    [
        (BIG_CREWS, CREWS),
        (
            "SELECT name FROM boat WHERE name LIKE 'S%'",
            ["Which names start with S?", "Which names have S?", "Which names go with S?"],
        ),
    ],
)
def test_each_wording_has_the_survivors_that_it_would_have_alone(lab, gold, questions):
    tasks = wordings(lab, gold, questions)
    assert len(set(map(build_hash, tasks))) == 1
    builds = together(lab, tasks)
    assert builds == [build_task(task, lab.sandbox) for task in tasks]
    assert len({built.survivors for built in builds}) > 1


@needs_postgres
@pytest.mark.slow
def test_so_it_is_on_postgres(lab):
    script = "CREATE TABLE boat(name text, crew int); INSERT INTO boat VALUES ('A', 8), ('B', 2);"
    database = add_script(lab.sandbox, script, name="db", dialect="postgres")
    tasks = wordings(lab, BIG_CREWS, CREWS, database=database)
    builds = together(lab, tasks)
    assert builds == [build_task(task, lab.sandbox) for task in tasks]
    assert len({built.survivors for built in builds}) > 1


def test_a_wording_that_asks_for_the_golds_order_has_a_key_that_does(lab):
    questions = ["List the boats.", "List the boats, sorted by name."]
    builds = together(lab, wordings(lab, "SELECT name FROM boat ORDER BY name", questions))
    keys = [AnswerKey.load(lab.sandbox.store, built.key) for built in builds]
    assert [key.golds[0].expected[0].ordered for key in keys] == [False, True]
    assert [key.wording.question for key in keys] == questions


def test_only_a_wording_that_the_broken_query_answers_is_skipped(lab):
    builds = together(lab, wordings(lab, BIG_CREWS, CREWS, broken_query=MOVES_THE_BOUND))
    skipped = [built for built in builds if isinstance(built, Skipped)]
    assert skipped == [Skipped("1", "broken_query already solves the task")]


def test_wordings_that_state_the_same_are_graded_once(lab):
    tasks = wordings(lab, BIG_CREWS, [f"Which {n} have more than 5 hands?" for n in "abcd"])
    arguments = tasks, lab.sandbox.store.folder, lab.sandbox.limits
    assert lab.sandbox.call(_count_gradings, *arguments, cpu_s=60) == 1


def test_wordings_are_graded_one_by_one_if_an_answer_has_the_process_killed(lab, monkeypatch):
    tasks, call = wordings(lab, BIG_CREWS, CREWS), Sandbox.call
    expected = together(lab, tasks)

    def killed(self, function, *args, cpu_s):
        if function is building._passes_in_child:
            raise OutOfTime("the work ran past its time limit")
        return call(self, function, *args, cpu_s=cpu_s)

    monkeypatch.setattr(Sandbox, "call", killed)
    assert together(lab, tasks) == expected


def _count_gradings(tasks, folder, limits):
    from unittest.mock import patch

    from referee.answer_key import Wording
    from referee.tasks import shared_verdicts
    from referee.tasks.hidden_databases import build_hidden_databases

    key = build_hidden_databases(tasks, folder, limits)[0].key
    with patch.object(shared_verdicts, "judge", wraps=shared_verdicts.judge) as judge:
        stated = list(map(Wording.of, tasks))
        passes = shared_verdicts.passes_under_each(stated, key, [MOVES_THE_BOUND], folder, limits)
    assert passes == [[False]] * len(tasks)
    return judge.call_count
