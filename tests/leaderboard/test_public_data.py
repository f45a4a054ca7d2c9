"""Published answers to Spider and BIRD, against each benchmark's own verdicts on them."""

import json

import pytest

from referee.formats import read_suite
from tasks_app import files
from tasks_app.publishing.importing import ImportOptions, import_suite
from tasks_app.snapshots import snapshot_of
from tests.leaderboard.conftest import declare, entries, stored, upload
from tests.public_data import ROOT, needs_public_data

pytestmark = needs_public_data
DATA = ROOT / "data"


def publish(path, slug):
    with files.staging() as staging:
        with files.sandbox(staging) as sandbox:
            spec = read_suite(path, sandbox)
        return import_suite(spec, staging, ImportOptions(slug=slug)).version


def submit(client, slug, path):
    run = declare(client, suite=slug, model=path.stem, ranked=True)
    assert upload(client, run, path.read_bytes()).status_code == 202
    return run


@pytest.mark.slow
@pytest.mark.deployed
def test_spiders_three_files_get_the_official_figures_of_its_own_script(ada, finish_jobs):
    version = publish(DATA / "spider", "spider")
    for path in (DATA / "spider-predictions").glob("*.txt"):
        run = submit(ada, "spider", path)
        finish_jobs()
        verdicts = json.loads(path.with_suffix(".verdicts.json").read_text())
        ours = [samples[0].official for samples in stored(run).score.results]
        assert ours == [bool(verdicts[int(task.slug)]) for task in snapshot_of(version.pk).tasks]
    scores = {entry["model"]: entry["score"] for entry in entries(ada, "spider")}
    official = {model: score["official_solved"] for model, score in scores.items()}
    assert official == {"c3": 782, "dail_gpt4": 808, "graphix": 778}
    assert "972 of 1,034" in scores["c3"]["official_note"]


def test_gpt_4_answers_40_of_birds_52_superhero_questions_by_its_rule(ada, finish_jobs):
    publish(DATA / "bird" / "mini_dev_sqlite.json", "bird")
    submit(ada, "bird", DATA / "bird" / "predict_mini_dev_gpt-4_sqlite.json")
    finish_jobs()
    [score] = [entry["score"] for entry in entries(ada, "bird")]
    assert (score["official_solved"], score["tasks"]) == (40, 52)
    assert score["official_note"] == "BIRD's own rule, on 52 of 500 questions"
