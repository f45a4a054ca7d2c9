"""What the tests know of the harbour suite."""

import json

from tests.client.stand_ins import tool_calls

BIG_CREWS = "SELECT name FROM boat WHERE crew > 5 ORDER BY crew DESC"
FLEET_SIZE = "SELECT count(*) FROM boat"
HANDS_BY_TOWN = "SELECT town, sum(crew) FROM boat JOIN port ON port.id = port_id GROUP BY town"
WRONG = "SELECT name FROM boat"

BY_QUESTION = {"Name the boats": BIG_CREWS, "How many": FLEET_SIZE, "each town": HANDS_BY_TOWN}


def solution(messages):
    text = " ".join(message["content"] for message in messages[:2])
    return next((sql for words, sql in BY_QUESTION.items() if words in text), "SELECT 1")


def turn(messages):
    return sum(message["role"] == "assistant" for message in messages)


def looks_errs_and_solves(messages):
    """A model with tools, whose first reply has two calls."""
    looks = [("explore", "SELECT town FROM port"), ("explore", "SELECT crew FROM boat")]
    calls = [looks, [("answer", WRONG)], [("answer", solution(messages))]][turn(messages)]
    return tool_calls(*calls, reasoning_content=f"Thought {turn(messages)}.")


def lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]
