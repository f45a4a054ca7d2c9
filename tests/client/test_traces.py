"""An agent with tools on a server, beside the same agent without one."""

import json

import httpx
import pytest

from referee.formats.traces import LEFT_OUT
from tests.client.harbour import WRONG, lines, looks_errs_and_solves, solution
from tests.client.stand_ins import refuse, reply, tool_calls
from tests.public_data import ROOT, needs_public_data


@pytest.fixture
def run(sqlarena, model):
    def run(*arguments, suite="harbour"):
        where = ("--base-url", f"{model.url}/v1", "--model", "stand-in", "--retries", 1)
        return sqlarena("run", "--suite", suite, "--concurrency", 1, *where, *arguments)

    return run


@pytest.fixture
def download(site, token, my_runs, tmp_path):
    """Of the newest run."""

    def download():
        url = f"{site.url}/api/v1/runs/{my_runs()[0].id}/download"
        path = tmp_path / "download.jsonl"
        headers = {"Authorization": f"Bearer {token}"}
        path.write_bytes(httpx.get(url, headers=headers, timeout=120).content)
        return path

    return download


def test_a_runs_download_exports_as_the_trace_file_of_the_same_agent_does(
    run, run_here, command, model, traces, download, my_runs, tmp_path
):
    model.say = looks_errs_and_solves
    assert "$0.0010" in run("--tools", "--price", "1,2").stdout
    run_here("--tools")
    assert my_runs()[0].score.cost == pytest.approx(9 * 114e-6)
    for name, played in (("there.jsonl", download()), ("here.jsonl", traces)):
        command("export", played, "--as", "sft", "--out", tmp_path / name)
    there, here = lines(tmp_path / "there.jsonl"), lines(tmp_path / "here.jsonl")
    assert (len(there), there) == (3, here)


def test_a_run_that_stops_between_two_calls_of_one_reply_takes_up_the_second(
    run, model, proxy, client, my_runs
):
    def fail_the_second_call(heard, forward):
        proxy.faults.append(fail_the_second_call)
        return refuse(503)() if b'"SELECT crew FROM boat"' in heard.content else forward(heard)

    model.say = looks_errs_and_solves
    proxy.faults.append(fail_the_second_call)
    assert run("--tools", "--url", proxy.url, "--limit", 1).returncode == 1
    [left] = my_runs()
    assert "other settings" in run("--resume", left.id).stderr
    assert run("--tools", "--resume", left.id).returncode == 0
    [episode] = client.episodes(left.id)
    assert [step.verdict for step in episode.steps] == [None, None, "wrong", "correct"]
    stored = [message for step in episode.steps for message in step.messages]
    assert (len(model.heard), stored[:-1]) == (3, model.conversations[-1])


def test_a_reply_past_the_limit_is_played_and_kept_without_its_middle(
    run, model, download, command, tmp_path
):
    model.say = lambda m: reply(content=solution(m), reasoning_content="Hmm. " * 100_000)
    assert "1 of 1" in run("--limit", 1).stdout
    kept = lines(download())[0]["messages"][-1]
    assert (LEFT_OUT in kept["reasoning_content"], kept["content"][:6]) == (True, "SELECT")
    exported = command("export", download(), "--as", "sft", "--out", tmp_path / "sft.jsonl")
    assert "Left out 1 episodes" in exported.stderr


@needs_public_data
@pytest.mark.slow
def test_spider_gets_the_same_verdicts_on_a_server_and_without_one(
    run, run_here, site, model, traces, download, tmp_path
):
    """The model explores, and then gives a published system's answer."""
    spider = ROOT / "data/spider"
    questions = json.loads((spider / "dev.json").read_text())[:400:16]
    answers = (ROOT / "data/spider-predictions/c3.txt").read_text().splitlines()[:400:16]
    (tmp_path / "dev.json").write_text(json.dumps(questions))
    benchmark = (tmp_path / "dev.json", "--database", spider / "database")

    def say(messages):
        asked = zip(questions, answers, strict=True)
        sql = next(sql for one, sql in asked if one["question"].strip() in messages[1]["content"])
        return tool_calls(("explore", sql), ("answer", sql))

    model.say = say
    site.command("import_suite", *benchmark, "--slug", "spider-sample")
    run("--tools", "--max-attempts", 1, suite="spider-sample")
    run_here("--tools", "--max-attempts", 1, *benchmark[1:], benchmark=benchmark[0])
    there, here = (
        {line["task_id"]: [step["verdict"] for step in line["steps"]] for line in lines(path)}
        for path in (download(), traces)
    )
    assert (len(there), there) == (25, here)
    assert {"correct", "wrong"} <= {verdicts[-1] for verdicts in here.values()}


def test_an_episode_that_was_begun_with_no_trace_goes_on_from_its_steps(run, model, client):
    left = client.create_run("harbour", "stand-in", limit=1)
    inside = client.inside(left)
    inside.reset()
    inside.step(WRONG)
    assert "1 of 1" in run("--resume", left.id).stdout
    [[_, _, answered, told]] = model.conversations
    assert (WRONG in answered["content"], "extra rows" in told["content"]) == (True, True)
