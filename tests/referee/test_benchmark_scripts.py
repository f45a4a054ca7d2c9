import pytest

from referee.benchmark_scripts import (
    Asked,
    ScriptScores,
    keep_results,
    needs_running,
    scores_of_tasks,
    spider_ex,
)
from referee.formats import Question, read_answers, read_suite
from referee.limits import Limits
from referee.sandbox import Sandbox
from referee.spec import TaskSpec
from referee.store import Store
from referee.tasks.grader import Grader
from referee.tasks.intake import databases
from tests.public_data import ROOT, needs_public_data

BOATS = """
CREATE TABLE boat (name TEXT, town TEXT, crew INTEGER);
INSERT INTO boat VALUES ('Tern', 'Oban', 9), ('Skua', 'Oban', 7), ('distinct', 'Hull', 2);
"""


def script_scores(sandbox, task, answers, benchmarks):
    return scores_of_tasks(sandbox, [Asked(task, answers)], benchmarks=benchmarks)[0]


@pytest.fixture(scope="module")
def sandbox(tmp_path_factory):
    with Sandbox(Store(tmp_path_factory.mktemp("store"))) as sandbox:
        yield sandbox


@pytest.fixture(scope="module")
def task_of(sandbox):
    database = databases.add_script(sandbox, BOATS, name="boats")
    return lambda gold, **fields: TaskSpec(
        id="0", question="", database=database, golds=(gold,), **fields
    )


@pytest.mark.parametrize(
    ("gold", "answer", "removed", "kept"),
    [
        ("SELECT DISTINCT town FROM boat", "SELECT town FROM boat", True, False),
        ("SELECT count(town) FROM boat", "SELECT count(distinct town) FROM boat", True, False),
        ("SELECT DISTINCT town FROM boat", "SELECT town FROM boat GROUP BY town", False, True),
        ("SELECT 2", "SELECT crew FROM boat WHERE name = 'distinct'", True, True),
        ("SELECT 9", "SELECT crew FROM boat WHERE crew > = 9", True, True),
        ("SELECT ';'", "SELECT ';'; and that is all", True, False),
    ],
)
def test_spiders_script_rewrites_both_queries(sandbox, task_of, gold, answer, removed, kept):
    [scores] = script_scores(sandbox, task_of(gold), [answer], benchmarks=["spider"])
    assert (scores.spider_ex, scores.spider_ex_keep_distinct) == (removed, kept)
    assert spider_ex(sandbox, task_of(gold), answer, official=kept) == removed


def test_nothing_is_run_again_where_the_script_rewrites_nothing(task_of):
    assert not needs_running(task_of("SELECT 1;"), "SELECT 'distinct' FROM boat")


@pytest.mark.parametrize(
    ("answer", "f1"),
    [
        ("VALUES (9, 'Tern'), (9, 'Tern'), (7, 'Skua')", 1),
        ("VALUES ('Skua', 7), ('Tern', 9)", 0),
        ("VALUES ('Tern'), ('Skua')", 2 / 3),
        ("VALUES ('Tern', 9)", 2 / 3),
        ("VALUES ('Tern', 9, 0), ('Skua', 7, 0), (1, 2, 3)", 2 / 3),
        ("SELECT 1 WHERE 0", 0),
        ("SELECT nothing", 0),
    ],
)
def test_soft_f1_pairs_rows_by_position_and_counts_cells(sandbox, task_of, answer, f1):
    task = task_of("SELECT name, crew FROM boat WHERE crew > 5")
    [scores] = script_scores(sandbox, task, [answer], benchmarks=["bird"])
    assert scores.bird_soft_f1 == pytest.approx(f1)


def test_an_answer_that_never_ends_costs_the_others_nothing(sandbox, task_of):
    endless = "WITH RECURSIVE n(x) AS (SELECT 1 UNION ALL SELECT x FROM n) SELECT count(*) FROM n"
    task = task_of("SELECT 1", timeout_s=0.05)
    stuck, right = script_scores(sandbox, task, [endless, "SELECT 1"], benchmarks=["bird"])
    assert (stuck, right.bird_ex) == (ScriptScores(), True)


def test_a_gold_past_the_ordinary_limits_still_has_its_answers_scored(sandbox, task_of):
    task = task_of("SELECT zeroblob(1000) FROM boat")
    with Sandbox(sandbox.store, Limits(result_bytes=2000)) as tight:
        assert script_scores(tight, task, task.golds, benchmarks=["bird"])[0].bird_ex


def test_the_scripts_run_nothing_that_grading_has_run():
    gold, answers = "SELECT name FROM boat", ["SELECT name FROM boat b;", "SELECT 1", "endless"]
    with Grader(processes=1) as grader:
        task = TaskSpec(id="", question="", database=grader.databases.add(BOATS), golds=(gold,))
        with grader.pool.borrow() as sandbox:
            keep_results(sandbox)
            grader.grade_in(sandbox, [(task, answers)], "binary")
            grader.store.path(task.database.sha256).unlink()
            asked = Asked(task, answers, timed_out=["endless"])
            [scores] = scores_of_tasks(sandbox, [asked], benchmarks=["bird"])
    assert [score.bird_ex for score in scores] == [True, False, False]


@pytest.mark.slow
@needs_public_data
@pytest.mark.parametrize(
    ("benchmark", "suffix", "passes"),
    [
        ("spider", ".txt", {"c3": 804, "dail_gpt4": 809, "graphix": 787}),
        (
            "bird",
            ".json",
            {"c3": 95, "chess": 115, "codes-15b": 109, "dail-sql": 94}
            | {"omnisql-32b": 116, "resdsql-3b": 99, "supersql": 111},
        ),
    ],
)
def test_published_answers_get_the_scripts_own_counts(sandbox, benchmark, suffix, passes):
    suite = read_suite(ROOT / "data" / benchmark, sandbox)
    questions = [Question(task.id, task.question, task.database.name) for task in suite.tasks]
    files = [
        read_answers(
            (ROOT / f"data/{benchmark}-predictions/{system}{suffix}").read_bytes(),
            filename=system + suffix,
            questions=questions,
            source_length=suite.source_length,
        ).answers
        for system in passes
    ]
    by_task = [
        script_scores(
            sandbox, task, [file.get(task.id, [""])[0] for file in files], benchmarks=[benchmark]
        )
        for task in suite.tasks
    ]
    counts = [
        sum(getattr(score, f"{benchmark}_ex") for score in scores)
        for scores in zip(*by_task, strict=True)
    ]
    assert counts == list(passes.values())
