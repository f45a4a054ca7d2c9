import pytest

pytestmark = pytest.mark.slow


def test_trl_trains_on_the_rewards_and_leaves_out_a_bad_row(play):
    logged = play("trl", "trl_step")
    assert (logged["rewards/trl/mean"], logged["sqlarena/bad_rows"]) == (0.25, 0.5)
    assert logged["grad_norm"] > 0


def test_verls_reward_manager_loads_the_example_and_logs_its_figures(play):
    played = play("verl", "verl_manager")
    assert [one["reward_extra_info"] for one in played["managed"]] == [
        {"score": 1, "acc": 1, "bad_row": 0},
        {"score": 0, "acc": 0, "bad_row": 0},
        {"score": 0, "acc": 0, "bad_row": 1},
    ]
    assert played["sent"] == 7


def test_skyrl_gym_explores_with_sql_and_answers_with_solution(play):
    episodes = play("skyrl_gym", "skyrl_episodes")
    steps = {name: [(s["reward"], s["done"]) for s in e["steps"]] for name, e in episodes.items()}
    assert steps == {
        "solves": [(0, False), (0, False), (1, True)],
        "no config": [(1, True)],
        "lucky": [(0, True)],
        "only explores": [(0, False), (0, False), (0, True)],
        "bad row": [(0, True)],
    }
    looked, muttered, _ = (step["observations"] for step in episodes["solves"]["steps"])
    assert looked[0]["content"] == "<observation>\nmost\n9\nTurns left: 2.\n</observation>"
    assert "<solution>" in muttered[0]["content"]
    assert episodes["solves"]["metrics"] == {"bad_row": 0, "solved": 1}
    assert "Give db_path" in episodes["no config"]["with no folder"]
    assert episodes["bad row"]["metrics"] == {"bad_row": 1}


def test_inspect_scores_the_example_task_and_leaves_out_a_bad_row(play):
    score = play("inspect_ai", "inspect_eval")
    assert (score["metrics"]["accuracy"]["value"], score["unscored_samples"]) == (0.5, 1)


def test_datasets_loads_generated_rows_whose_golds_earn_the_reward(play):
    assert play("datasets", "written_rows") == {"parquet": [1] * 6, "json": [1] * 6}
