import json

import pytest
from websockets.exceptions import ConnectionClosedOK
from websockets.sync.client import connect

from tests.episodes.conftest import GOLD, WRONG

TASK = {"suite": "harbour", "task": "big_crews"}


@pytest.fixture
def dial(site):
    def dial(path="/ws", token=None):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        return connect(f"ws://127.0.0.1:{site.port}{path}", additional_headers=headers)

    return dial


def ask(socket, kind, **data):
    socket.send(json.dumps({"type": kind, "data": data}))
    return json.loads(socket.recv())["data"]


def test_a_socket_resets_steps_tells_its_state_and_closes(dial):
    with dial() as socket:
        ask(socket, "reset", **TASK)
        assert ask(socket, "step", sql_query=GOLD)["reward"] == 1.0
        assert ask(socket, "state")["is_solved"]
        socket.send('{"type": "close"}')
        with pytest.raises(ConnectionClosedOK):
            socket.recv()
        assert socket.close_code == 1000


@pytest.mark.parametrize(
    ("frame", "code"),
    [
        ("{", "INVALID_JSON"),
        (b"\xff", "INVALID_JSON"),
        ("[]", "VALIDATION_ERROR"),
        ('{"type": "dance"}', "UNKNOWN_TYPE"),
        ('{"type": "step", "data": {}}', "VALIDATION_ERROR"),
        ('{"type": "reset", "data": {"task": "nothing"}}', "EXECUTION_ERROR"),
    ],
)
def test_a_bad_frame_gets_an_error_and_the_socket_stays_open(dial, frame, code):
    with dial() as socket:
        socket.send(frame)
        assert json.loads(socket.recv())["data"]["code"] == code
        assert ask(socket, "reset", **TASK)["done"] is False


def test_a_step_on_a_new_socket_is_told_to_reset_but_may_name_its_episode(dial):
    with dial() as socket:
        episode_id = ask(socket, "reset", **TASK)["episode_id"]
        first = ask(socket, "step", sql_query=WRONG, request_id="a")
    with dial() as socket:
        assert "reset" in ask(socket, "step", sql_query=WRONG)["message"]
        assert ask(socket, "step", sql_query=WRONG, request_id="a", episode_id=episode_id) == first


def test_a_socket_pays_gains_in_a_public_environments_fields(dial):
    with dial("/envs/sql-correction-env/ws") as socket:
        ask(socket, "reset", task_id="easy_001", rewards="gain")
        paid = [ask(socket, "step", corrected_query=sql)["reward"] for sql in ("x", "y")]
        assert paid == ask(socket, "state")["rewards_history"] == [0.01, 0]


def test_a_name_is_private_to_its_socket(dial):
    with dial() as one, dial() as other:
        ask(one, "reset", episode_id="e", **TASK)
        assert ask(other, "step", sql_query=GOLD, episode_id="e")["status"] == 404


@pytest.mark.slow
def test_a_token_on_the_handshake_owns_the_episode(dial, site):
    with dial(token=site.token("sockets")) as socket:
        episode_id = ask(socket, "reset", **TASK)["episode_id"]
    with dial() as socket:
        assert ask(socket, "state", episode_id=episode_id)["status"] == 404
    with dial(token="nonsense") as socket:
        assert ask(socket, "reset", **TASK)["status"] == 401
    with dial("/r/nonsense/ws") as socket:
        assert ask(socket, "reset")["status"] == 404
