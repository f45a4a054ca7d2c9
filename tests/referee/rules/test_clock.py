import json

import pytest

from referee.rules.clock import visible_clock
from referee.spec import DatabaseSpec, TaskSpec
from sqlarena.client import LocalEnvironment
from sqlarena.client.llm.prompts import Prompter

DDL = """CREATE TABLE boat (name TEXT, built TEXT, added TEXT DEFAULT CURRENT_TIMESTAMP);
CREATE VIEW "young" AS SELECT name FROM boat WHERE built > date('now', '-5 years');
CREATE VIEW youngest AS SELECT min(name) FROM young;
CREATE VIEW named AS SELECT name FROM boat;"""


def clock_of(gold):
    database = DatabaseSpec(name="harbour", sha256="", ddl=DDL)
    return visible_clock(TaskSpec(id="t", question="", database=database, golds=(gold,)))


@pytest.mark.parametrize(
    "value",
    [
        *("date('now')", 'strftime("%Y", "NOW")', "CURRENT_DATE", "julianday( )", "strftime('%Y')"),
        *("now()", "age(built)", "'today'::date", "(SELECT * FROM Youngest)"),
    ],
)
def test_a_gold_that_reads_the_clock_shows_it(value):
    assert clock_of(f"SELECT {value} FROM boat") == "2025-01-01T00:00:00Z"


@pytest.mark.parametrize(
    "value", ["date(built)", "strftime('%Y', built)", "name = 'now'", "(SELECT * FROM named)"]
)
def test_any_other_does_not(value):
    assert clock_of(f"SELECT {value} FROM boat") is None


def test_the_observation_and_every_prompt_state_the_time(tmp_path):
    database = {"sql": f"{DDL} INSERT INTO boat VALUES ('Tern', '2023-04-01', 0)"}
    task = {"id": "t", "question": "Which are young?", "gold_sql": "SELECT * FROM young"}
    tasks = [task | {"database": "harbour", "clock": "2024-06-30"}]
    suite = {"format": 1, "name": "Ages", "databases": {"harbour": database}, "tasks": tasks}
    (tmp_path / "suite.yaml").write_text(json.dumps(suite))
    with LocalEnvironment(tmp_path) as local:
        seen = local.reset().observation
    assert seen.clock == "2024-06-30T00:00:00Z"
    for prompter in (Prompter(), Prompter("{question}")):
        assert "is 2024-06-30 00:00:00 UTC" in prompter.opening(seen)[-1]["content"]
