"""Spider's and BIRD's own rules."""

import json

import pytest

from referee.spec import TaskSpec
from referee.tasks.intake.databases import add_file
from referee.types import Query
from tests.public_data import ROOT, needs_public_data
from tests.referee.harness import save_key

DATA = ROOT / "data"


def read(path):
    return json.loads(path.read_text(encoding="utf-8"))


def save_keys(tasks, folder, limits):
    return {position: save_key(task, folder, limits) for position, task in tasks.items()}


def keys_for(sandbox, questions, files, field, official):
    databases = {file.stem: add_file(sandbox, file, name=file.stem) for file in files}
    tasks = {
        position: TaskSpec(id="", question="", database=db, golds=(q[field],), official=official)
        for position, q in enumerate(questions)
        if (db := databases.get(q["db_id"]))
    }
    return sandbox.call(save_keys, tasks, sandbox.store.folder, sandbox.limits, cpu_s=60)


def official_verdicts(sandbox, keys, answers):
    graded = sandbox.grade([Query.of(key, answers[position]) for position, key in keys.items()])
    return {position: g.official for position, g in zip(keys, graded, strict=True)}


@pytest.mark.parametrize(
    ("gold", "answer", "spider", "bird"),
    [
        ("VALUES (1, 'a')", "VALUES ('a', 1)", True, False),
        ("VALUES (1), (2)", "VALUES (2), (1), (1)", False, True),
        ("SELECT id FROM boat ORDER BY id", "SELECT id FROM boat ORDER BY -id", False, True),
        ("SELECT id FROM boat -- order by", "SELECT id FROM boat ORDER BY -id", False, True),
        ("SELECT 1 WHERE 0", "SELECT 1, 2 WHERE 0", True, True),
        ("SELECT 0.3", "SELECT 0.1 + 0.2", False, False),
        ("SELECT 1", "SELECT 1.0", True, True),
        ("SELECT 1, 1.5", "SELECT 1.0, 1.5", False, True),
        ("SELECT 'Zo'", "SELECT CAST(x'5a6feb' AS TEXT)", True, False),
        ("SELECT 1", "SELEC 1", False, False),
    ],
)
def test_each_benchmark_keeps_its_own_quirks(bench, gold, answer, spider, bird):
    assert bench.grade(answer, gold, official="spider").official is spider
    assert bench.grade(answer, gold, official="bird").official is bird
    assert bench.grade(answer, gold).official is None


@pytest.fixture(scope="module")
def spider_keys(bench):
    files = DATA.glob("spider/database/*/*.sqlite")
    return keys_for(bench.sandbox, read(DATA / "spider/dev.json"), files, "query", "spider")


@needs_public_data
@pytest.mark.parametrize(("system", "solved"), [("c3", 782), ("dail_gpt4", 808), ("graphix", 778)])
def test_spiders_rule_agrees_with_its_own_script(bench, spider_keys, system, solved):
    lines = (DATA / f"spider-predictions/{system}.txt").read_text(encoding="utf-8").split("\n")
    ours = official_verdicts(bench.sandbox, spider_keys, [line.split("\t")[0] for line in lines])
    theirs = read(DATA / f"spider-predictions/{system}.verdicts.json")
    assert ours == {position: v for position, v in enumerate(theirs) if v is not None}
    assert (sum(ours.values()), len(ours)) == (solved, 972)


@needs_public_data
def test_birds_rule_agrees_with_the_recorded_verdicts(bench):
    files = DATA.glob("bird/dev_databases/*/*.sqlite")
    keys = keys_for(bench.sandbox, read(DATA / "bird/mini_dev_sqlite.json"), files, "SQL", "bird")
    predictions = read(DATA / "bird/predict_mini_dev_gpt-4_sqlite.json")
    answers = {int(key): text.partition("\t----- bird")[0] for key, text in predictions.items()}
    ours = official_verdicts(bench.sandbox, keys, answers)
    theirs = read(DATA / "bird/predict_mini_dev_gpt-4_sqlite.verdicts.json")
    assert ours == {position: v for position, v in enumerate(theirs) if v is not None}
    assert (sum(ours.values()), len(ours)) == (40, 52)
