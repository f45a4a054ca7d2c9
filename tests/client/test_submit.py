import io
import json
import re

import pytest

from tests.client.harbour import BIG_CREWS, FLEET_SIZE
from tests.client.stand_ins import lose_the_reply, pass_on, refuse
from tests.processes import free_port

HARBOUR = ("--suite", "harbour", "--model", "from-a-file", "--yes")


@pytest.fixture
def answers(tmp_path):
    path = tmp_path / "answers.txt"
    path.write_text(f"{BIG_CREWS}\n{FLEET_SIZE}\n\n")
    return path


def test_a_file_is_scored_and_ranked(sqlarena, answers, client, site):
    done = sqlarena("submit", answers, "--suite", "harbour", "--model", "[bold]submitted", "--yes")
    assert done.returncode == 0
    assert "answers 2 of 3 tasks" in done.stderr
    assert "[bold]submitted on harbour@1, ranked" in done.stdout
    assert "66.7%" in done.stdout
    assert f"{site.url}/leaderboards/harbour" in done.stdout.splitlines()[-1]
    board = client.get("leaderboards/harbour")["results"]
    assert [row["score"]["solved"] for row in board if row["model"] == "[bold]submitted"] == [2]


def test_json_prints_the_run_as_the_api_gives_it_and_nothing_else(site, token, answers, client):
    done = site.command("submit", answers, *HARBOUR, "--unranked", "--json", SQLARENA_TOKEN=token)
    run = json.loads(done.stdout)
    assert run == client.get(f"runs/{run['id']}")
    assert (run["status"], run["ranked"], run["score"]["solved"]) == ("finished", False, 2)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["short.txt", *HARBOUR], "short.txt"),
        (["missing.txt", *HARBOUR], "missing.txt: No such file"),
        ([".", *HARBOUR], "needs a file TASK.sql"),
        (["answers.txt", "--suite", "harbor", "--model", "m"], "no suite 'harbor'"),
        (["answers.txt", "--suite", "harbour"], "--model"),
        (["answers.txt", "--model", "m"], "--suite"),
        (["answers.txt", *HARBOUR, "--token", ""], "SQLARENA_TOKEN"),
        (["answers.txt", *HARBOUR, "--token", "mistaken"], "token"),
        (["answers.txt", *HARBOUR, "--token", "two\nlines"], "Copy it again"),
        (["answers.txt", *HARBOUR, "--url", "localhost:8000"], "not a URL"),
        (["answers.txt", *HARBOUR, "--model-url", "nowhere"], "url: "),
        (["answers.txt", *HARBOUR, "--resume", "7"], "not a run's id"),
        ([], "required: file"),
    ],
)
def test_a_mistake_is_one_line_and_costs_no_run(
    sqlarena, answers, my_runs, monkeypatch, arguments, message
):
    monkeypatch.chdir(answers.parent)
    answers.with_name("short.txt").write_text(FLEET_SIZE)
    done = sqlarena("submit", *arguments)
    *preview, line = done.stderr.splitlines()
    assert not preview or " answers 2 of 3" in preview[0]
    assert line.startswith("sqlarena submit: ")
    assert message in line
    assert (bool(done.returncode), done.stdout, my_runs()) == (True, "", [])


def test_a_server_that_is_down_is_named(sqlarena, answers):
    url = f"http://127.0.0.1:{free_port()}"
    done = sqlarena("submit", answers, *HARBOUR, "--url", url)
    assert done.returncode == 1
    assert done.stderr.startswith(f"sqlarena submit: No reply from {url}")


def test_lost_replies_declare_one_run_and_grade_it_once(sqlarena, answers, proxy, my_runs):
    proxy.faults += [lose_the_reply, pass_on] * 4
    assert sqlarena("submit", answers, *HARBOUR, "--url", proxy.url).returncode == 0
    assert [run.score.solved for run in my_runs()] == [2]


def test_an_upload_that_failed_is_resumed_in_the_same_run(sqlarena, answers, proxy, my_runs):
    proxy.faults += [pass_on] * 3 + [refuse(503)]
    failed = sqlarena("submit", answers, *HARBOUR, "--url", proxy.url, "--retries", 0)
    [run] = my_runs()
    assert failed.returncode == 1
    assert failed.stderr.endswith(f"--resume {run.id}\n")
    assert sqlarena("submit", answers, "--resume", run.id, "--yes").returncode == 0
    assert [run.score.solved for run in my_runs()] == [2]


@pytest.mark.slow
def test_both_of_spiders_figures_are_waited_for(sqlarena, site, tmp_path):
    (tmp_path / "port.sql").write_text("CREATE TABLE t (a); INSERT INTO t VALUES (1), (1)")
    question = {"db_id": "port", "question": "Which?", "query": "SELECT DISTINCT a FROM t"}
    (tmp_path / "dev.json").write_text(json.dumps([question]))
    site.command("import_suite", tmp_path / "dev.json", "--slug", "two-figures")
    (file := tmp_path / "answers.txt").write_text("SELECT a FROM t")
    done = sqlarena("submit", file, "--suite", "two-figures", "--model", "m", "--unranked")
    assert re.search(r"DISTINCT kept\W+0 of 1\W+Spider EX, DISTINCT removed\W+1 of 1", done.stdout)


def test_whole_replies_under_any_name_are_sent_as_samples(sqlarena, tmp_path, my_runs):
    asked = {
        "How many vessels are there?": [FLEET_SIZE, "SELECT 0"],
        "Name the boats with a crew of more than five, largest crew first.": [BIG_CREWS] * 2,
    }
    records = [
        {"question": question, "mine": [f"Here:\n```sql\n{sql}\n```" for sql in samples]}
        for question, samples in asked.items()
    ]
    (file := tmp_path / "log.json").write_text(json.dumps(records))
    done = sqlarena("submit", file, *HARBOUR, "--unranked", "--column", "sql=mine", "--replies")
    assert "answers 2 of 3 tasks, with 2 samples each" in done.stderr
    assert "matched to tasks by their questions" in done.stderr
    assert [(run.samples, run.score.solved) for run in my_runs()] == [(2, 1.5)]
    assert re.search(r"pass@2\W+66.7%\W+Majority vote\W+66.7%", done.stdout)


@pytest.mark.parametrize(
    ("typed", "flags", "runs"), [("\n", [], 0), ("", [], 0), ("Y\n", [], 1), ("", ["--yes"], 1)]
)
def test_on_a_terminal_a_warning_asks_first(
    sqlarena, answers, my_runs, monkeypatch, typed, flags, runs
):
    keyboard = io.StringIO(typed)
    keyboard.isatty = lambda: True
    monkeypatch.setattr("sys.stdin", keyboard)
    done = sqlarena("submit", answers, "--suite", "harbour", "--model", "partial", *flags)
    assert "Warning: " in done.stderr
    assert ("Submit it?" in done.stderr) == (not flags)
    assert (len(my_runs()), done.returncode) == (runs, 1 - runs)


def test_with_no_terminal_a_warning_stops_the_command(sqlarena, answers, my_runs):
    done = sqlarena("submit", answers, "--suite", "harbour", "--model", "unattended")
    assert f"Task fleet_size: How many vessels are there?\nAnswer: {FLEET_SIZE}" in done.stderr
    assert done.stderr.endswith("add --yes.\n")
    assert (done.returncode, my_runs()) == (1, [])


def test_a_ranked_run_is_told_its_entry_and_can_be_withdrawn(sqlarena, client, my_runs):
    play = "run", "--suite", "harbour", "--baseline", "first-table", "--model", "twice", "--ranked"
    assert "It makes a new entry, twice." in sqlarena(*play).stderr
    assert "It joins your entry twice, and is averaged with its other" in sqlarena(*play).stderr
    assert client.withdraw_run(my_runs()[0].id).withdrawn
    board = client.get("leaderboards/harbour")["results"]
    assert [entry["runs"] for entry in board if entry["model"] == "twice"] == [1]
