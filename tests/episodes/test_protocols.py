"""The field names of the three public environments."""

import json
import re

import pytest
from websockets.sync.client import connect

TABLES = re.compile(
    "departments|employees|customers|products|product_categories|orders|order_items"
)


@pytest.fixture
def http(site):
    """Like those environments' own clients, it sends no id and no token, and keeps cookies."""
    with site.client() as http:
        yield http


@pytest.mark.parametrize(
    ("name", "observation", "state"),
    [
        (
            "sql-env",
            "task_description schema_info query_result error_message feedback score_breakdown "
            "attempts_remaining",
            "episode_id step_count",
        ),
        (
            "sql-query-env",
            "schema_description question task_id task_difficulty execution_result "
            "execution_error feedback reward_breakdown",
            "episode_id step_count current_task_id task_difficulty attempts max_attempts "
            "accumulated_reward best_reward is_solved",
        ),
        (
            "sql-correction-env",
            "task_id broken_query schema_context error_hint step_number steps_remaining "
            "previous_attempt feedback",
            "episode_id step_count task_id difficulty max_steps done last_reward rewards_history",
        ),
    ],
)
def test_replies_and_their_schema_have_the_environments_fields(http, name, observation, state):
    """No field is added to an observation: OpenEnv's typed clients forbid unknown ones."""
    base = f"/envs/{name}"
    schema = http.get(f"{base}/schema").json()
    [sql_field] = schema["action"]["required"]
    begun = http.post(f"{base}/reset").json()
    stepped = http.post(f"{base}/step", json={"action": {sql_field: "SELECT 1"}}).json()
    for fields in (begun["observation"], stepped["observation"], schema["observation"]["required"]):
        assert list(fields) == observation.split()
    assert set(state.split()) <= set(http.get(f"{base}/state").json())


def test_sql_env(http):
    begun = http.post("/envs/sql-env/reset").json()
    assert begun["reward"] == 0
    assert begun["observation"]["error_message"] == ""
    sql = "SELECT name, email FROM customers WHERE city = 'New York' ORDER BY name"
    reply = http.post("/envs/sql-env/step", json={"action": {"sql_query": sql}}).json()
    assert (reply["reward"], reply["done"]) == (1.0, True)
    assert reply["observation"]["query_result"][0] == ["Alice Brown", "alice@email.com"]
    assert http.post("/envs/sql-env/reset", json={"suite": "harbour"}).status_code == 404


def test_sql_query_env(http):
    base = "/envs/sql-query-env"

    def schema(**body):
        return http.post(f"{base}/reset", json=body).json()["observation"]["schema_description"]

    assert "employees" not in schema(task_id="expert_01")
    assert "employees" in schema(task_id="expert_01", blind_mode=False)
    assert "employees" not in schema(task_id="easy_01", blind_mode=True)
    assert http.post(f"{base}/step", json={"action": {"sql_query": " "}}).status_code == 422
    reply = http.post(f"{base}/step", json={"action": {"sql_query": "SELECT 1 AS one"}}).json()
    assert reply["reward"] == pytest.approx(0.20)
    assert reply["observation"]["execution_result"] == "one\n---\n1"
    state = http.get(f"{base}/state").json()
    assert (state["current_task_id"], state["task_difficulty"]) == ("easy_01", "easy")


@pytest.mark.parametrize("task", ["expert_01", "expert_02", "expert_03", "expert_04"])
def test_a_blind_episode_names_no_table_until_it_is_explored(http, task):
    base = "/envs/sql-query-env"

    def step(sql):
        return http.post(f"{base}/step", json={"action": {"sql_query": sql}})

    replies = [http.post(f"{base}/reset", json={"task_id": task})]
    replies += [step("SELECT * FROM staff"), step("SELECT 1"), http.get(f"{base}/state")]
    assert [TABLES.findall(reply.raise_for_status().text) for reply in replies] == [[]] * 4
    explored = step("SELECT name FROM sqlite_master").json()
    assert "employees" in explored["observation"]["execution_result"]
    assert (explored["reward"], explored["done"]) == (0, False)
    last = step("SELECT 2")
    assert (last.json()["done"], TABLES.findall(last.text)) == (True, [])
    assert step("SELECT 3").status_code == 409


def test_sql_correction_env(http):
    base = "/envs/sql-correction-env"

    def shown(**body):
        seen = http.post(f"{base}/reset", json=body).json()["observation"]
        return seen["task_id"].split("_")[0], bool(seen["error_hint"]), bool(seen["schema_context"])

    assert shown(task_id="easy") == ("easy", True, False)
    assert shown(task_name="medium") == ("medium", False, False)
    assert shown(task_id="hard_003") == ("hard", False, True)
    seen = http.post(f"{base}/step", json={"action": {"corrected_query": "x"}}).json()[
        "observation"
    ]
    assert (seen["previous_attempt"], seen["step_number"], seen["steps_remaining"]) == ("x", 1, 3)
    assert http.post(f"{base}/state").json()["rewards_history"] == [0.01]
    groups = http.get(f"{base}/tasks").json()["tasks"]
    assert [(g["id"], g["max_steps"], g["count"]) for g in groups] == [
        ("easy", 5, 15),
        ("medium", 5, 15),
        ("hard", 4, 10),
    ]


def test_an_attempt_that_is_not_unicode_is_spelled_out_on_a_socket(site):
    action = {"corrected_query": "SELECT 'é\ud800'"}
    with connect(f"ws://127.0.0.1:{site.port}/envs/sql-correction-env/ws") as socket:
        for frame in ({"type": "reset"}, {"type": "step", "data": action}):
            socket.send(json.dumps(frame))
            reply = json.loads(socket.recv())["data"]
    assert reply["observation"]["previous_attempt"] == "SELECT 'é\\ud800'"


def test_a_repair_whose_lines_were_joined_is_not_all_comment(api, publish):
    task = publish("sql-correction-env").tasks.get(slug="medium_001")
    comment = task.broken_query.splitlines()[0]
    assert comment.startswith("--")
    api.post("/envs/sql-correction-env/reset", {"task_id": task.slug})
    action = {"corrected_query": f"{comment} {task.golds[0]}"}
    assert api.post("/envs/sql-correction-env/step", {"action": action}).json()["metadata"][
        "solved"
    ]
