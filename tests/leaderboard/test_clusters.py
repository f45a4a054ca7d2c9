"""Tasks that share a gold are one piece of evidence, wherever a figure is shown."""

import json

import pytest

from sqlarena.evaluation.cli import main
from tests.leaderboard.conftest import entries, played, read

stats = pytest.importorskip("scipy.stats", reason="scipy is the independent computation")

GOLDS = {f"t{n}": f"SELECT x + {n // 2} FROM t" for n in range(10)}


def test_the_board_the_comparison_and_eval_agree(ada, publish_text, tmp_path, capsys):
    tasks = [{"id": t, "question": t, "database": "d", "gold_sql": GOLDS[t]} for t in GOLDS]
    database = {"sql": "CREATE TABLE t (x INTEGER); INSERT INTO t VALUES (1), (2);"}
    publish_text("twice", json.dumps({"name": "T", "databases": {"d": database}, "tasks": tasks}))
    answers = {"good": dict(list(GOLDS.items())[:8]), "bad": {"t0": "SELECT 0"}}
    good, bad = (played(ada, sent, suite="twice", model=name) for name, sent in answers.items())

    interval = stats.binomtest(4, 5).proportion_ci(method="wilson")
    board = entries(ada, "twice")
    assert (board[0]["score"]["ci_low"], board[0]["score"]["ci_high"]) == pytest.approx(interval)
    # Eight wins would be significant. They are four, twice over.
    assert [entry["rank"] for entry in board] == [1, 1]
    assert read(ada, good, f"/compare/{bad['id']}").json()["p_value"] == pytest.approx(2 / 2**4)

    for name, sent in answers.items():
        (tmp_path / f"{name}.json").write_text(json.dumps(sent))
    files = [str(tmp_path / f"{name}.json") for name in answers]
    options = ["--benchmark", tmp_path / "twice", "--cache", tmp_path / "cache", "--processes", 1]
    assert not main(["eval", *files, "--json", *map(str, options)])
    first, _ = json.loads(capsys.readouterr().out)
    assert (first["ci_low"], first["ci_high"]) == pytest.approx(interval)
    assert first["comparisons"][0]["p_value"] == pytest.approx(2 / 2**4)
