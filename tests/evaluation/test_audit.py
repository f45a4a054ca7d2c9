"""`sqlarena audit`, as it is typed."""

import json
from pathlib import Path

import pytest

from sqlarena.console import run_command
from sqlarena.evaluation import audit as command
from tests.evaluation.conftest import make_database, write

SCRIPT = """
CREATE TABLE boat (id INTEGER PRIMARY KEY, name TEXT NOT NULL, crew INTEGER);
CREATE TABLE trip (boat_id INTEGER REFERENCES boat, miles INTEGER);
INSERT INTO boat VALUES (1, 'Tern', 9), (2, 'Skua', 7), (3, 'Wren', 3), (4, 'Auk', NULL);
INSERT INTO trip VALUES (1, 10), (1, 30), (2, 5);
"""
BOATS, TRIPS, NAMES = (
    "SELECT count(*) FROM boat",
    "SELECT count(*) FROM trip",
    "SELECT name FROM boat",
)
MEAN = "SELECT avg(crew) FROM boat"
JOINED = "FROM boat AS b JOIN trip AS t ON t.boat_id = b.id"
# Each gold, with three systems' answers.
TASKS = {
    "sound": (NAMES, [NAMES, NAMES, "SELECT id FROM boat"]),
    "rounded": ("SELECT round(avg(crew), 2) FROM boat", [MEAN, MEAN, MEAN]),
    "nothing": (BOATS, [BOATS, f"{BOATS} WHERE 0", f"{TRIPS} WHERE 0"]),
    "children": (f"SELECT sum(t.miles) {JOINED}", ["", "", ""]),
    "disputed": (TRIPS, [BOATS, "SELECT count(id) FROM boat", TRIPS]),
    "unsolved": ("SELECT max(miles) FROM trip", [BOATS, NAMES, "SELEC"]),
    "repeated-rows": (f"SELECT avg(b.crew) {JOINED}", ["", "", ""]),
    "missing-first": (f"{NAMES} ORDER BY crew LIMIT 1", ["", "", ""]),
    "empty-answer": (f"{NAMES} WHERE crew > 90", ["", "", ""]),
    "fails": ("SELECT tons FROM boat", ["", "", ""]),
}
RECORDS = [
    {"id": id, "db_id": "port", "question": "Which?", "sql": gold, "mine": [id]}
    for id, (gold, _) in TASKS.items()
]


@pytest.fixture
def audit(tmp_path, monkeypatch, capsys, cache):
    monkeypatch.chdir(tmp_path)
    make_database(tmp_path / "databases/port.sqlite", SCRIPT)
    write("data.json", RECORDS)
    for place, name in enumerate("abc"):
        write(f"{name}.json", {id: answers[place] for id, (_, answers) in TASKS.items()})

    def audit(*arguments):
        options = ["--benchmark", "data.json", "--cache", str(cache), "--processes", "1"]
        return run_command(command, ["audit", *arguments, *options]), *capsys.readouterr()

    return audit


def test_doubtful_golds_are_ranked_with_their_reasons_and_the_rest_is_written(audit):
    _, printed, _ = audit("a.json", "b.json", "c.json", "--json", "--out", "rest.jsonl")
    findings = json.loads(printed)
    assert [one["task_id"] for one in findings[:2]] == ["fails", "disputed"]
    assert {one["task_id"]: one["codes"] for one in findings} == {
        id: [id] for id in list(TASKS)[4:]
    }
    assert findings[1]["reasons"] == ["2 answers agree on another result, and 1 on the gold's."]
    assert (findings[1]["commonest_answer"], findings[1]["systems"]) == (BOATS, ["a", "b"])
    assert list(map(json.loads, Path("rest.jsonl").read_text().splitlines())) == RECORDS[:4]


@pytest.mark.parametrize("files", [[], ["a.json"]])
def test_without_several_answers_only_the_golds_are_judged(audit, files):
    status, printed, noted = audit(*files)
    assert status == 0 and "4 of 10 golds are doubtful" in noted
    assert "A join repeats the rows of b, so AVG(b.crew) counts" in printed


def test_one_files_samples_vote(audit):
    write("samples.json", {id: answers for id, (_, answers) in TASKS.items()})
    assert json.loads(audit("samples.json", "--json")[1])[1]["task_id"] == "disputed"


def test_the_data_set_is_not_written_over(audit):
    status, _, noted = audit("--out", "data.json")
    assert status == 1 and "already exists" in noted
    assert json.loads(Path("data.json").read_text()) == RECORDS
