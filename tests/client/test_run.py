import json
import signal
import subprocess
import threading

import httpx
import pytest

from tests import processes
from tests.client.harbour import BIG_CREWS, FLEET_SIZE, WRONG, solution
from tests.client.stand_ins import completion, reply


@pytest.fixture
def run(sqlarena, model):
    def run(*arguments, suite="harbour"):
        where = ("--base-url", f"{model.url}/v1", "--model", "stand-in", "--retries", 1)
        return sqlarena("run", "--suite", suite, "--concurrency", 1, *where, *arguments)

    return run


def second_time_lucky(messages):
    return solution(messages) if len(messages) > 2 else WRONG


def queries(client, run):
    return [[step.sql_query for step in episode.steps] for episode in client.episodes(run.id)]


def test_a_suite_is_played_and_scored_with_its_token_counts(run, model, my_runs, site):
    done = run("--samples", 2, "--concurrency", 4)
    [made] = my_runs()
    assert (done.returncode, made.ranked, made.score.solved) == (0, False, 3)
    assert (made.score.prompt_tokens, made.score.completion_tokens) == (600, 42)
    assert ("3 of 3" in done.stdout, "pass@2" in done.stdout) == (True, True)
    assert done.stdout.endswith(f"Leaderboard: {site.url}/leaderboards/harbour@1\n")


def test_a_ranked_run_is_on_the_board_and_wastes_no_call(run, model, client):
    assert run("--ranked", "--model", "ranked-stand-in").returncode == 0
    assert "ranked-stand-in" in [
        row["model"] for row in client.get("leaderboards/harbour")["results"]
    ]
    assert len(model.heard) == 3


def test_each_steps_feedback_goes_into_the_next_prompt(run, model):
    model.say = second_time_lucky
    done = run("--verbose")
    _, asked, answered, told = model.conversations[1]
    assert "CREATE TABLE boat" in asked["content"]
    assert "Hint: Filter, then sort." in asked["content"]
    assert WRONG in answered["content"]
    assert "extra rows" in told["content"]
    assert "Wren" in told["content"]
    assert f"2. {BIG_CREWS}" in done.stdout


def test_max_attempts_bounds_the_run(run, model, my_runs):
    model.say = second_time_lucky
    run("--max-attempts", 1)
    assert (my_runs()[0].score.solved, len(model.heard)) == (0, 3)


def test_the_openenv_log_is_alone_on_standard_output(run, model):
    model.say = lambda m: solution(m) if len(m) > 2 else "SELECT\n\x1b nope FROM boat"
    lines = run("--log-format", "openenv", "--concurrency", 3).stdout.splitlines()
    start = lines.index("[START] task=fleet_size env=harbour model=stand-in")
    assert lines[start + 1].startswith(
        "[STEP] step=1 action=SELECT nope FROM boat reward=0.000 done=false error="
    )
    assert lines[start + 2 : start + 4] == [
        f"[STEP] step=2 action={FLEET_SIZE} reward=1.000 done=true error=null",
        "[END] success=true steps=2 score=1.000 rewards=0.000,1.000",
    ]
    assert len(lines) == 12


def test_a_blind_task_is_explored_at_no_attempts_cost(run, model, my_runs):
    def say(messages):
        if "schema is hidden" not in messages[1]["content"]:
            return solution(messages)
        looks = ["SELECT sql FROM sqlite_master", "-- explore\nSELECT town FROM port"]
        return [*looks, solution(messages)][len(messages) // 2 - 1]

    model.say = say
    run("--max-attempts", 1)
    _, asked, _, schema, _, towns = (message["content"] for message in model.conversations[-1])
    assert ("boat" in asked, "CREATE TABLE boat" in schema, "Oban" in towns) == (False, True, True)
    assert my_runs()[0].score.solved == 3


def test_a_model_that_only_explores_does_not_hold_the_run_for_ever(run, model, my_runs):
    model.say = lambda messages: "SELECT sql FROM sqlite_master"
    assert run().returncode == 0
    assert (my_runs()[0].score.solved, len(model.heard)) == (0, 3 * (10 + 3))
    assert "explorations are spent" in model.conversations[-1][-1]["content"]


OUTAGES = {
    "a hang-up": None,
    "no resources": completion("SELECT na", "insufficient_system_resource"),
    "a key over its limit": httpx.Response(403),
}


@pytest.mark.parametrize("outage", OUTAGES)
@pytest.mark.slow
def test_an_outage_is_never_scored_and_the_run_resumes(run, model, my_runs, client, outage):
    model.say = lambda m: second_time_lucky(m) if len(model.heard) <= 3 else OUTAGES[outage]
    failed = run()
    [left] = my_runs()
    assert (failed.returncode, left.status) == (1, "open")
    assert failed.stderr.splitlines()[-1].endswith(f"--resume {left.id}")
    assert queries(client, left) == [[WRONG, BIG_CREWS], [WRONG]]

    interrupted = model.conversations[3]
    model.heard.clear()
    model.say = second_time_lucky
    assert run("--resume", left.id).returncode == 0
    assert model.conversations[0] == interrupted
    assert [len(steps) for steps in queries(client, left)] == [2, 2, 2]
    assert [run.score.solved for run in my_runs()] == [3]


def test_a_short_outage_is_ridden_out(run, model, my_runs):
    model.say = lambda m: httpx.Response(503) if len(model.heard) % 2 else solution(m)
    assert (run().returncode, my_runs()[0].score.first_attempt_rate) == (0, 1.0)


def test_a_model_that_chooses_to_say_nothing_has_answered(run, model, my_runs):
    model.say = lambda messages: completion("", "stop")
    assert (run().returncode, my_runs()[0].score.solved) == (0, 0)


def test_a_refused_prompt_blocks_neither_other_tasks_nor_a_ranked_run(run, model, my_runs):
    too_long = httpx.Response(403, json={"error": "too long"})
    model.say = lambda m: too_long if solution(m) == BIG_CREWS else solution(m)
    failed = run("--ranked", "--model", "refusing")
    [left] = my_runs()
    assert (failed.returncode, left.status, left.progress.done) == (1, "open", 2)
    assert "big_crews" in failed.stderr.splitlines()[-1]
    finished = run("--resume", left.id, "--model", "refusing", "--skip-refused")
    assert (finished.returncode, my_runs()[0].score.solved) == (0, 2)
    assert "Warning: Episodes not answered: 1" in finished.stderr


def test_replies_cut_off_before_a_query_are_scored_only_on_request(run, model, my_runs):
    model.say = lambda messages: completion(None, "length")
    assert ("Raise --max-tokens" in run("--ranked").stderr, my_runs()) == (True, [])
    assert "Raise --max-tokens" in run().stderr
    [left] = my_runs()
    assert (left.status, left.progress.done) == ("open", 0)
    finished = run("--resume", left.id, "--skip-refused")
    assert "9 of 9 replies were cut off" in finished.stderr
    assert my_runs()[0].score.solved == 0


def test_a_reply_to_a_prompt_that_the_endpoint_cut_is_not_scored(run, model, my_runs, tmp_path):
    (tmp_path / "long.txt").write_text("word " * 900 + "{question}")
    model.say = lambda _: reply(usage={"prompt_tokens": 512}, content="SELECT 1")
    assert "context length" in run("--template", tmp_path / "long.txt").stderr
    assert [(left.status, left.progress.done) for left in my_runs()] == [("open", 0)]


def test_a_query_that_is_cut_off_is_graded_with_a_warning(run, model):
    model.say = lambda messages: completion("```sql\nSELECT name FROM", "length")
    done = run("--max-attempts", 1)
    assert (done.returncode, "3 of 3 replies were cut off" in done.stderr) == (0, True)


def test_a_request_that_is_always_refused_is_not_tried_on_every_task(run, model):
    model.say = lambda messages: httpx.Response(400)
    assert (run(suite="sql-correction-env").returncode, len(model.heard)) == (1, 2)


def test_a_run_closed_meanwhile_is_not_reported_as_played(run, model, my_runs, client):
    model.say = lambda messages: client.finish_run(my_runs()[0].id) and solution(messages)
    assert run().returncode == 1


@pytest.mark.slow
def test_ctrl_c_says_how_to_resume(site, token, model, my_runs):
    released = threading.Event()
    model.say = lambda messages: released.wait(60) and None
    environment = {"SQLARENA_URL": site.url, "SQLARENA_TOKEN": token}
    arguments = ("run", "--suite", "harbour", "--model", "m", "--base-url", f"{model.url}/v1")
    process = processes.spawn(
        site.folder,
        environment,
        *arguments,
        stderr=subprocess.PIPE,
        text=True,
        # A shell leaves SIGINT ignored in whatever it starts in the background.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    processes.eventually(lambda: model.heard)
    process.send_signal(signal.SIGINT)
    _, stderr = process.communicate()
    released.set()
    assert (process.returncode, "Traceback" in stderr) == (130, False)
    assert stderr.endswith(f"--resume {my_runs()[0].id}\n")


def test_no_ranked_run_is_declared_for_a_model_that_does_not_answer(
    run, model, my_runs, monkeypatch
):
    monkeypatch.setenv("OPENAI_API_KEY", "key-of-the-test")
    model.say = lambda messages: httpx.Response(401, text="Bad key:\nkey-of-the-test")
    failed = run("--ranked")
    [line] = failed.stderr.splitlines()
    assert (failed.returncode, my_runs()) == (1, [])
    assert "401 (Bad key: …)" in line


def test_the_environments_variables_are_enough_and_each_secret_goes_to_its_own(
    sqlarena, model, proxy, token, monkeypatch
):
    monkeypatch.delenv("SQLARENA_URL")
    monkeypatch.setenv("ENV_URL", f"{proxy.url}/envs/sql-env")
    monkeypatch.setenv("API_BASE_URL", f"{model.url}/v1/")
    monkeypatch.setenv("MODEL_NAME", "from-the-environment")
    monkeypatch.setenv("HF_TOKEN", "key-of-the-test")
    assert "from-the-environment on sql-env@1" in sqlarena("run", "--max-attempts", 1).stdout
    assert {heard.headers["authorization"] for heard in model.heard} == {"Bearer key-of-the-test"}
    assert {heard.headers["authorization"] for heard in proxy.heard} == {f"Bearer {token}"}
    assert token not in repr(model.heard)


@pytest.mark.slow
def test_a_held_out_suite_is_played_and_resumed_with_no_result_told(run, model, my_runs, held_out):
    assert "--ranked" in run(suite=held_out).stderr
    model.say = lambda m: None if "weigh" in m[-1]["content"] else "SELECT count(*) FROM coin"
    failed = run("--ranked", "--log-format", "openenv", suite=held_out)
    assert "[END] success=null steps=1 score=null rewards=null" in failed.stdout
    [left] = my_runs()
    model.say = lambda messages: "SELECT sum(grams) FROM coin"
    resumed = run("--ranked", "--resume", left.id, suite=held_out)
    assert "weigh: recorded" in resumed.stderr
    assert [run.score.solved for run in my_runs()] == [2]


@pytest.mark.parametrize("other", [("--model", "other"), ("--ranked",), ("--suite", "sql-env")])
def test_a_run_is_not_resumed_as_something_else(run, client, model, other):
    failed = run("--resume", client.create_run("harbour", "stand-in").id, *other)
    assert (failed.returncode, len(failed.stderr.splitlines()), model.heard) == (1, 1, [])


def test_the_baseline_needs_no_model_and_finds_a_blind_tasks_table(sqlarena, client, my_runs):
    assert sqlarena("run", "--suite", "harbour", "--baseline", "first-table").returncode == 0
    [made] = my_runs()
    answers = [steps[-1] for steps in queries(client, made)]
    assert made.model == "first-table"
    assert answers == ["SELECT * FROM port LIMIT 10"] * 2 + ['SELECT * FROM "port" LIMIT 10']


def test_the_baseline_earns_what_the_servers_own_did(sqlarena, client, my_runs):
    sqlarena("run", "--suite", "sql-query-env", "--baseline", "first-table")
    [row] = [row for row in client.get("leaderboards/sql-query-env")["results"] if row["baseline"]]
    assert my_runs()[0].score.mean_reward == pytest.approx(row["score"]["mean_reward"])


def test_one_split_or_the_first_tasks_are_played_and_scored_alone(run, model, my_runs, client):
    done = run("--split", "test", "--limit", 1, "--samples", 2)
    [made] = my_runs()
    assert [episode.task_id for episode in client.episodes(made.id)] == ["big_crews"] * 2
    assert (made.score.tasks, made.score.solve_rate, made.progress.total) == (1, 1, 2)
    assert ("1 of 1" in done.stdout, "100.0%" in done.stdout, made.ranked) == (True, True, False)


def test_a_template_and_sample_values_make_the_prompt(run, model, tmp_path):
    template = tmp_path / "prompt.txt"
    template.write_text('{schema}\nQ: {question} ({hint}) As {"sql": ...}', encoding="utf-8-sig")
    assert "3 of 3" in run("--template", template, "--sample-values", 2).stdout
    [[first], _, [blind]] = model.conversations
    assert first["content"].startswith("CREATE TABLE port")
    assert "-- port.town: 'Oban', 'Hull'\n" in first["content"]
    assert "-- boat.crew: 4, 9\n" in first["content"]
    assert first["content"].endswith('first. (Filter, then sort.) As {"sql": ...}')
    assert "Oban" not in blind["content"]


@pytest.mark.parametrize(
    ("text", "message"), [("{schema}", "no {question}"), ("{question} {shema}", "mean {schema}")]
)
def test_a_mistaken_template_costs_no_run(run, my_runs, tmp_path, text, message):
    (tmp_path / "prompt.txt").write_text(text)
    assert message in run("--template", tmp_path / "prompt.txt").stderr
    assert my_runs() == []


def test_a_dry_run_prints_the_prompts_that_a_run_sends(run, model, my_runs):
    printed = run("--dry-run", "--ranked", "--token", "").stdout
    assert (model.heard, my_runs()) == ([], [])
    run()
    assert all(message["content"] in printed for chat in model.conversations for message in chat)


def test_prompts_are_exported_as_json_lines(run, tmp_path):
    assert run("--export-prompts", tmp_path / "train.jsonl", "--split", "train").returncode == 0
    [row] = map(json.loads, (tmp_path / "train.jsonl").read_text().splitlines())
    assert (row["suite"], row["task"]) == ("harbour@1", "fleet_size")
    assert FLEET_SIZE not in str(row)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--samples", "0"], "from 1 to"),
        (["--max-attempts", "9"], "max_attempts: "),
        (["--provider", "acme"], "invalid choice"),
        (["--temperature", "nan"], "temperature"),
        (["--split", "train", "--ranked"], "whole suite"),
        (["--template", "no-such-file"], "No such file"),
        (["--dry-run", "--split", "tarin"], "It has: test, train"),
        (["--export-prompts", "no/such/folder"], "No such file"),
        (["--resume", "00000000-0000-4000-8000-000000000000"], "There is no run"),
    ],
)
def test_a_mistake_is_one_line_and_costs_no_run(run, my_runs, arguments, message):
    failed = run(*arguments)
    [line] = failed.stderr.splitlines()
    assert message in line
    assert (bool(failed.returncode), my_runs()) == (True, [])
