"""The agent's loop, played with no server."""

import json
import subprocess
import sys

import httpx
import pytest

from sqlarena.client.llm.trace_file import TraceFile
from tests.client.harbour import (
    BIG_CREWS,
    FLEET_SIZE,
    HANDS_BY_TOWN,
    WRONG,
    lines,
    looks_errs_and_solves,
    solution,
    turn,
)
from tests.client.stand_ins import completion, reply, tool_calls
from tests.conftest import HARBOUR
from tests.leaderboard.conftest import WRITES


def verdicts(line):
    return [step["verdict"] for step in line["steps"]]


def test_a_model_with_tools_explores_in_parallel_and_each_call_gets_its_result(
    run_here, model, traces
):
    model.say = looks_errs_and_solves
    done = run_here("--tools")
    assert (done.returncode, "3 of 3" in done.stdout) == (0, True)
    assert [tool["function"]["name"] for tool in model.heard[0].json["tools"]] == [
        "explore",
        "answer",
    ]
    *_, asked, towns, crews = model.conversations[1]
    assert asked["reasoning_content"] == "Thought 0."
    assert (towns["tool_call_id"], "Oban" in towns["content"]) == ("call0", True)
    assert (crews["tool_call_id"], "Attempts left: 3." in crews["content"]) == ("call1", True)
    played = lines(traces)
    assert [line["sql"] for line in played] == [BIG_CREWS, FLEET_SIZE, HANDS_BY_TOWN]
    assert verdicts(played[0]) == [None, None, "wrong", "correct"]
    assert played[0]["messages"][:-2] == model.conversations[2]


def test_calls_after_the_episodes_end_are_not_run(run_here, model, traces):
    model.say = lambda m: tool_calls(("answer", solution(m)), ("answer", WRONG))
    run_here("--tools", "--limit", 1)
    [line] = lines(traces)
    assert (line["sql"], verdicts(line)) == (BIG_CREWS, ["correct"])
    assert "not run" in line["messages"][-1]["content"]


@pytest.mark.parametrize(
    "unreadable",
    [
        tool_calls(("run_sql", BIG_CREWS)),
        tool_calls(("answer", '{"sql_query": "SELECT na')),
        tool_calls(("answer", '{"sql_query": 7}')),
        completion("Let me think about it."),
    ],
)
def test_with_tools_a_reply_that_cannot_be_read_is_counted_and_costs_no_attempt(
    run_here, model, traces, unreadable
):
    model.say = lambda m: solution(m) if turn(m) else unreadable
    done = run_here("--tools", "--limit", 1, "--max-attempts", 1)
    assert verdicts(lines(traces)[0]) == ["correct"]
    assert "1 of 2 replies could not be read" in done.stderr


def test_a_call_that_arrives_as_text_still_explores(run_here, model, traces):
    call = json.dumps({"name": "explore", "arguments": {"sql_query": WRONG}})
    model.say = lambda m: solution(m) if turn(m) else f"<tool_call>{call}</tool_call>"
    run_here("--tools", "--limit", 1)
    assert verdicts(lines(traces)[0]) == [None, "correct"]


@pytest.mark.parametrize(
    "said",
    [
        tool_calls(("run_sql", json.dumps({"query": BIG_CREWS}))),
        reply(content=None, reasoning_content=f"```sql\n{BIG_CREWS}\n```"),
        reply(content="", reasoning=BIG_CREWS),
        reply(content=BIG_CREWS, reasoning_content=WRONG),
    ],
)
def test_an_answer_is_found_wherever_the_endpoint_puts_it(run_here, model, traces, said):
    model.say = lambda _: said
    run_here("--limit", 1)
    assert verdicts(lines(traces)[0]) == ["correct"]


def test_reasoning_that_is_cut_off_is_no_answer(run_here, model, traces):
    model.say = lambda _: reply("length", content=None, reasoning_content=BIG_CREWS)
    assert ("Raise --max-tokens" in run_here().stderr, traces.exists()) == (True, False)


def test_an_empty_reply_that_ends_for_an_unknown_reason_ends_no_run(run_here, model, traces):
    model.say = lambda m: completion("", "recitation") if solution(m) == BIG_CREWS else solution(m)
    done = run_here("--max-attempts", 1)
    assert (done.returncode, [line["solved"] for line in lines(traces)]) == (0, [False, True, True])
    assert "1 of 3 replies could not be read" in done.stderr


def test_a_prompt_that_only_ever_gets_nothing_blocks_no_other(run_here, model, traces):
    model.say = lambda m: completion(None, None) if solution(m) == BIG_CREWS else solution(m)
    failed = run_here()
    assert (failed.returncode, len(lines(traces)), "big_crews" in failed.stderr) == (1, 2, True)
    assert (run_here("--skip-refused").returncode, lines(traces)[-1]["sql"]) == (0, "")


def test_the_last_turn_is_announced_and_ends_the_episode(run_here, model, traces):
    model.say = lambda _: tool_calls(("explore", WRONG))
    assert run_here("--tools", "--max-turns", 2, "--limit", 1).returncode == 0
    assert ["last turn" in chat[-1]["content"] for chat in model.conversations] == [False, True]
    assert (lines(traces)[0]["sql"], lines(traces)[0]["solved"]) == ("", False)


def test_giving_up_does_not_replace_an_earlier_answer(run_here, model, traces):
    model.say = lambda m: "I give up." if turn(m) else tool_calls(("answer", WRONG))
    run_here("--tools", "--limit", 1)
    [line] = lines(traces)
    assert (line["sql"], line["usage"]["prompt_tokens"]) == (WRONG, 400)


def test_without_tools_the_prompt_says_that_a_sighted_task_may_be_explored(run_here, model, traces):
    model.say = lambda m: solution(m) if turn(m) else f"-- explore\n{WRONG}"
    run_here("--limit", 1)
    assert "`-- explore`" in model.conversations[0][1]["content"]
    assert verdicts(lines(traces)[0]) == [None, "correct"]


def test_a_trace_has_the_tokens_the_cost_and_the_settings_but_no_key(
    run_here, model, traces, monkeypatch
):
    monkeypatch.setenv("OPENAI_API_KEY", "key-of-the-test")
    usage = {
        "prompt_tokens": 1000,
        "completion_tokens": 200,
        "prompt_tokens_details": {"cached_tokens": 600},
        "completion_tokens_details": {"reasoning_tokens": 150},
    }
    model.say = lambda m: reply(usage=usage, content=solution(m))
    body = {"top_k": 20, "provider": {"apiKey": "key-of-the-gateway"}}
    done = run_here(
        *("--price", "2,10,0.5", "--reasoning-effort", "low", "--extra-body", json.dumps(body))
    )
    sent = model.heard[0].json
    assert (sent["reasoning_effort"], sent["top_k"], "tools" in sent) == ("low", 20, False)
    first = lines(traces)[0]
    assert first["usage"].pop("latency_ms") >= 0
    # 400 new tokens at $2, 600 cached at $0.50, and 200 written at $10.
    assert first["usage"] == {
        "prompt_tokens": 1000,
        "completion_tokens": 200,
        "cached_tokens": 600,
        "reasoning_tokens": 150,
        "cost": 0.0031,
    }
    assert "$0.0093" in done.stdout
    assert (first["settings"]["model"], first["settings"]["extra_body"]["top_k"]) == (
        "stand-in",
        20,
    )
    assert "key-of-the" not in traces.read_text()


def test_a_stopped_run_goes_on_where_it_was_and_a_finished_one_calls_nothing(
    run_here, model, traces
):
    model.say = lambda m: solution(m) if len(model.heard) <= 3 else httpx.Response(503)
    failed = run_here("--samples", 2)
    assert (failed.returncode, failed.stderr.endswith("repeat the command.\n")) == (1, True)
    with traces.open("a") as file:
        file.write('{"task_id":"fleet_size","sample":1,"diffi')
    model.heard.clear()
    model.say = solution
    assert [run_here("--samples", 2).returncode for _ in range(2)] == [0, 0]
    assert len(model.heard) == 3
    assert len({(line["task_id"], line["sample"]) for line in lines(traces)}) == 6


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--tools"], "other settings: prompt, tools"),
        (["--model", "other"], "other settings: model"),
        (["--benchmark", "sql-env"], "another benchmark's task big_crews"),
    ],
)
def test_a_file_is_not_resumed_as_something_else(run_here, traces, arguments, message):
    run_here("--limit", 1)
    before = traces.read_text()
    assert (message in run_here(*arguments).stderr, traces.read_text()) == (True, before)


@pytest.mark.parametrize("text", ['{"task_id":"a","sql":"SELECT 1"}', "my notes"])
def test_another_kind_of_file_is_left_as_it_is(run_here, traces, text):
    traces.write_text(text)
    assert ("not a trace" in run_here().stderr, traces.read_text()) == (True, text)


def test_two_runs_do_not_write_one_file(run_here, traces):
    with TraceFile(traces):
        assert "another run" in run_here().stderr


def test_eval_reads_the_file_and_counts_the_kinds_of_failure(run_here, command, model, traces):
    answers = {BIG_CREWS: WRONG, FLEET_SIZE: "SELECT size FROM boat"}
    model.say = lambda m: tool_calls(("answer", answers.get(solution(m), solution(m))))
    run_here("--tools", "--samples", 2)
    [figures] = json.loads(command("eval", traces, "--benchmark", HARBOUR, "--json").stdout)
    counted = {kind: count for kind, count in figures["failures"].items() if count}
    assert (figures["solved"], counted) == (1, {"extra_rows": 2, "unknown_name": 2})


def test_a_dry_run_prints_the_prompts_that_are_sent(run_here, model):
    printed = run_here("--dry-run", "--sample-values", 2).stdout
    assert (model.heard, "-- port.town: 'Oban', 'Hull'" in printed) == ([], True)
    run_here("--sample-values", 2)
    assert all(message["content"] in printed for chat in model.conversations for message in chat)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--ranked"], "--ranked is for a server"),
        (["--out", "traces.csv"], "FILE.jsonl"),
        (["--out", "no/such/folder.jsonl"], "No such file"),
        (["--benchmark", "nowhere"], "no file, folder or built-in suite"),
        (["--extra-body", "top_k=2"], "not JSON"),
        (["--extra-body", '{"stream": true}'], "stream is set"),
        (["--price", "3"], "IN,OUT"),
        (["--price", "nan,1"], "IN,OUT"),
    ],
)
def test_a_mistake_is_one_line_and_leaves_no_file(run_here, model, traces, arguments, message):
    [line] = run_here(*arguments).stderr.splitlines()
    assert (message in line, model.heard, traces.exists()) == (True, [], False)


def test_no_command_imports_openai_before_it_calls_a_model():
    script = (
        "import importlib, sys; from sqlarena.cli import PLAIN_COMMANDS; "
        "[*map(importlib.import_module, PLAIN_COMMANDS.values())]; "
        "sys.exit('openai' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_eval_takes_the_samples_of_a_file_that_is_not_finished(run_here, command, traces):
    run_here("--samples", 2, "--limit", 1)
    [figures] = json.loads(command("eval", traces, "--benchmark", HARBOUR, "--json").stdout)
    assert (figures["samples"], figures["solved"], figures["failures"]["no_query"]) == (2, 1, 4)


def test_exact_golds_hold_an_answer_to_any_difference(run_here, model, traces, tmp_path):
    """The question does not say what is big, and both bounds fit the visible rows."""
    script = "CREATE TABLE boat (name, crew INT); INSERT INTO boat VALUES ('Tern', 9), ('Auk', 2);"
    (tmp_path / "boats.sql").write_text(script)
    gold = "SELECT name FROM boat WHERE crew > 5"
    row = {"question": "Name the big boats.", "gold_sql": gold, "database": "boats.sql"}
    (sheet := tmp_path / "tasks.json").write_text(json.dumps([row]))
    model.say = lambda _: gold.replace("5", "6")
    solved = []
    for more in ((), ("--exact-golds",)):
        run_here(*more, benchmark=sheet)
        solved += [line["solved"] for line in lines(traces)]
        traces.unlink()
    assert solved == [True, False]


def test_a_writes_statements_go_through_the_tool_as_one_answer(run_here, model, traces, tmp_path):
    (suite := tmp_path / "writes.yaml").write_text(WRITES)
    change = ";".join(f"UPDATE boat SET crew = crew + {n} WHERE crew > 5" for n in (2, -1))
    model.say = lambda _: tool_calls(("answer", change))
    run_here("--tools", "--limit", 1, benchmark=suite)
    assert verdicts(lines(traces)[0]) == ["correct"]
    assert "all of your statements" in model.conversations[0][0]["content"]
