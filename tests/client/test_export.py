import json

import pyarrow.parquet
import pytest

from tests.client.harbour import BIG_CREWS, WRONG, lines, looks_errs_and_solves, solution
from tests.frameworks.conftest import play_in


@pytest.fixture
def export(command, traces, tmp_path):
    def export(shape, name="out.jsonl"):
        done = command("export", traces, "--as", shape, "--out", tmp_path / name)
        assert done.returncode == 0, done.stderr
        if name.endswith(".parquet"):
            return pyarrow.parquet.read_table(tmp_path / name).to_pylist()
        return lines(tmp_path / name)

    return export


def query_of(message):
    return message["tool_calls"][0]["function"]["arguments"]["sql_query"]


def test_each_solved_episode_is_an_example_that_ends_with_its_answer(run_here, model, export):
    model.say = lambda m: f"So:\n{BIG_CREWS}"
    run_here()
    [row] = export("sft")
    assert [message["role"] for message in row["messages"]] == ["system", "user", "assistant"]
    assert (row["messages"][-1]["content"], "tools" in row) == (f"So:\n{BIG_CREWS}", False)


@pytest.mark.parametrize("name", ["out.jsonl", "out.parquet"])
def test_an_example_keeps_its_tools_calls_and_reasoning(run_here, model, export, name):
    model.say = looks_errs_and_solves
    run_here("--tools", "--limit", 1)
    [row] = export("sft", name)
    last = row["messages"][-1]
    assert (query_of(last), last["reasoning_content"]) == (BIG_CREWS, "Thought 2.")
    tools = json.loads(row["tools"]) if name.endswith(".parquet") else row["tools"]
    assert tools == model.heard[0].json["tools"]


def test_a_solved_sample_is_preferred_to_each_distinct_failed_one(run_here, model, export):
    said = iter([WRONG, BIG_CREWS, WRONG, "SELECT 1"])
    model.say = lambda _: next(said)
    run_here("--samples", 4, "--max-attempts", 1, "--limit", 1)
    rows = export("preference")
    assert [(row["chosen"][0]["content"], row["rejected"][0]["content"]) for row in rows] == [
        (BIG_CREWS, WRONG),
        (BIG_CREWS, "SELECT 1"),
    ]
    assert rows[0]["prompt"] == model.conversations[0]


def test_a_later_right_answer_is_preferred_in_the_place_of_the_wrong_one(run_here, model, export):
    model.say = looks_errs_and_solves
    run_here("--tools", "--limit", 1)
    [row] = export("preference", "out.parquet")
    assert (query_of(*row["chosen"]), query_of(*row["rejected"])) == (BIG_CREWS, WRONG)
    assert [message["role"] for message in row["prompt"]][2:] == ["assistant", "tool", "tool"]


def test_an_episode_with_no_trace_is_told_from_its_steps(traces, export):
    steps = [
        {"sql_query": WRONG, "columns": ["name"], "rows": [["Wren"]], "feedback": "Explored."},
        {"sql_query": BIG_CREWS, "verdict": "correct"},
    ]
    task = {"task_id": "a", "question": "Which boats?", "schema": "CREATE TABLE boat (name)"}
    traces.write_text(json.dumps({**task, "solved": True, "steps": steps, "messages": None}))
    [row] = export("sft")
    _, asked, looked, shown, answered = (message["content"] for message in row["messages"])
    assert (task["schema"] in asked, "Wren" in shown) == (True, True)
    assert (looked, answered) == (f"```sql\n-- explore\n{WRONG}\n```", f"```sql\n{BIG_CREWS}\n```")


def test_an_export_with_no_row_replaces_nothing(run_here, model, command, traces, tmp_path):
    model.say = solution
    run_here("--limit", 1)
    (out := tmp_path / "out.jsonl").write_text("earlier")
    failed = command("export", traces, "--as", "preference", "--out", out)
    assert (failed.returncode, "--samples" in failed.stderr, out.read_text()) == (
        1,
        True,
        "earlier",
    )


@pytest.mark.parametrize(
    ("out", "message"),
    [
        ("traces.jsonl", "would replace"),
        ("out.csv", ".jsonl or .parquet"),
        ("out.jsonl", "line 1: not an episode"),
    ],
)
def test_a_mistake_is_one_line(command, traces, tmp_path, out, message):
    traces.write_text('{"task_id": "a", "sql": "SELECT 1"}\n')
    [line] = command("export", traces, "--as", "sft", "--out", tmp_path / out).stderr.splitlines()
    assert message in line


@pytest.mark.slow
def test_trl_trains_on_both_shapes_of_export_in_both_formats(run_here, model, command, traces):
    model.say = looks_errs_and_solves
    run_here("--tools")
    for name in ("sft.jsonl", "sft.parquet", "preference.jsonl", "preference.parquet"):
        command("export", traces, "--as", name.partition(".")[0], "--out", traces.with_name(name))
    trained = play_in(traces.parent, "trl", "trl_exports")
    assert len(trained) == 4
    for seen in trained.values():
        assert (seen["rows"], seen["grad_norm"] > 0) == (3, True)
        assert seen["text"].startswith("tools: explore answer\n")
        assert seen["text"].endswith(f"answer({BIG_CREWS})[END]")
