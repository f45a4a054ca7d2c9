import json

import pytest

from tests.client.stand_ins import tool_calls
from tests.postgres import needs_postgres

SCRIPT = """CREATE SCHEMA yard; CREATE TABLE yard."Boat" (name text, flags text[]);
INSERT INTO yard."Boat" VALUES ('Tern', '{red,blue}'), ('Skua', '{green}'), ('Wren', '{red}')"""
GOLD = """SELECT name FROM yard."Boat" WHERE 'red' = ANY (flags)"""
RIGHT = """SELECT name FROM yard."Boat" WHERE flags @> '{red}'"""


@needs_postgres
@pytest.mark.slow
def test_an_agent_explores_and_answers_in_postgresql_with_no_server(
    run_here, model, traces, tmp_path
):
    (tmp_path / "yard.sql").write_text(SCRIPT)
    task = {"question": "Which boats fly a red flag?", "gold_sql": GOLD, "database": "yard"}
    (sheet := tmp_path / "tasks.json").write_text(json.dumps([task]))
    look = """SELECT cardinality(flags) * 111 FROM yard."Boat" WHERE name ILIKE 'tern'"""
    replies = iter([tool_calls(("explore", look)), tool_calls(("answer", RIGHT))])
    model.say = lambda _: next(replies)

    assert run_here("--dialect", "postgres", "--tools", benchmark=sheet).returncode == 0

    first, *_, explored = model.conversations[-1]
    assert "PostgreSQL" in first["content"]
    assert "222" in explored["content"]
    trace = json.loads(traces.read_text())
    assert (trace["sql"], trace["solved"]) == (RIGHT, True)
