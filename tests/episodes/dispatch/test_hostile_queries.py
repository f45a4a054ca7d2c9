"""Queries that would hang, swamp or change a careless grader."""

import time
from contextlib import suppress
from uuid import uuid4

import psutil
import pytest

from testbed.processes import eventually
from tests.episodes.conftest import ENDLESS, GOLD
from tests.processes import HARBOUR, command_of

NUMBERS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) "
QUADRATIC_LIKE = (
    "SELECT printf('%.900000c', 'a') LIKE '%' || printf('%.40000c', 'a') || 'b' FROM boat"
)


def verdicts(api, queries):
    """A query that is starved on a busy machine gets a 503, and is sent again."""
    task = {"suite": "harbour", "task": "big_crews"}
    items = [{**task, "sql_query": sql, "request_id": uuid4().hex} for sql in queries]

    def graded():
        results = api.post("/api/v1/grade", {"items": items}).json().get("results", [])
        return all("verdict" in result for result in results) and results

    return [result["verdict"] for result in eventually(graded)]


def sandboxes_are_idle():
    family = psutil.Process().children(recursive=True)
    sandboxes = [each for each in family if "referee.sandbox" in command_of(each)]
    assert sandboxes
    with suppress(psutil.NoSuchProcess):
        before = [each.cpu_times() for each in sandboxes]
        time.sleep(0.1)
        return before == [each.cpu_times() for each in sandboxes]
    return False


@pytest.mark.slow
def test_each_gets_its_verdict_and_its_batch_mates_are_served(api, publish, tmp_path):
    folder = tmp_path / "harbour"
    folder.mkdir()
    suite = (HARBOUR / "suite.yaml").read_text(encoding="utf-8")
    quicker = suite.replace("- id: big_crews", "- id: big_crews\n    timeout_s: 1")
    (folder / "suite.yaml").write_text(quicker, encoding="utf-8")
    publish(folder)
    expected = {
        ENDLESS: "timeout",
        QUADRATIC_LIKE: "timeout",
        NUMBERS + "SELECT printf('%.9000c', 'a'), i FROM n ORDER BY i % 7": "too_large",
        NUMBERS + "SELECT i FROM n": "too_large",
        "WITH gone AS (SELECT 1) DELETE FROM boat": "forbidden",
        f"ATTACH '{tmp_path}/attached' AS other": "forbidden",
        f"VACUUM INTO '{tmp_path}/copy'": "forbidden",
        GOLD: "correct",
    }
    got = verdicts(api, expected)
    # On a slow machine the endless sort runs out of time before it runs out of memory.
    assert got in (list(expected.values()), ["timeout"] * 3 + list(expected.values())[3:])
    assert verdicts(api, [GOLD]) == ["correct"]
    assert list(tmp_path.iterdir()) == [folder]

    # A fork server imports once a child has ended, and a query may have been sent twice. A
    # runaway would go on for minutes.
    eventually(sandboxes_are_idle, 60)
