import json
import pickle
import subprocess
import sys
from collections import deque
from dataclasses import asdict

import pytest

from referee import InputError
from referee.sandbox import Sandbox
from referee.tasks.grader import Grader
from sqlarena.rewards import Counts, Reward
from tests.processes import CHECKOUT
from tests.rewards import fleet
from tests.rewards.fleet import BAD_GOLD, GOLD, LUCKY, RIGHT, WRONG


def rows(*completions, gold=GOLD, database="fleet"):
    return [{"database": database, "gold": gold, "completion": text} for text in completions]


def test_a_completion_is_scored_by_the_query_in_it(reward):
    result = reward.score("fleet", GOLD, f"<think>{WRONG}</think><solution>{RIGHT};</solution>")
    assert (result.reward, result.correct, result.verdict) == (1.0, True, "correct")
    assert (result.sql, result.feedback, result.problem) == (RIGHT, "Correct.", None)


def test_results_come_in_the_order_of_the_rows(reward):
    batch = rows(RIGHT, LUCKY, "SELEC 1", f"<think>{RIGHT}", "DELETE FROM boat", RIGHT)
    batch.insert(2, *rows(WRONG, gold=WRONG))
    verdicts = [result.verdict for result in reward.score_many(iter(batch))]
    assert verdicts == ["correct", "wrong", "correct", "error", "error", "forbidden", "correct"]


def test_a_row_that_an_empty_answer_solves_is_told_by_its_strength(reward):
    never = f"{GOLD} AND crew < 5 AND name IS NULL"
    empty = "SELECT 1 WHERE 0"
    sound, weak = reward.score_many([*rows(empty), *rows(empty, gold=never)])
    assert (sound.correct, sound.strength) == (False, 1)
    assert weak.correct and weak.strength < 0.5


def test_a_repeated_answer_is_graded_once(reward, monkeypatch):
    reward.score("fleet", GOLD, RIGHT)
    sent, grade = [], Sandbox.grade
    monkeypatch.setattr(
        Sandbox, "grade", lambda box, *some: sent.extend(some[0]) or grade(box, *some)
    )
    results = reward.score_many(rows(RIGHT, LUCKY, f"<answer>{RIGHT}</answer>", LUCKY))
    assert ([result.reward for result in results], len(sent)) == ([1, 0, 1, 0], 2)


def by_length(facts):
    return facts.correct + len(facts.shown.rows) / 10


@pytest.mark.parametrize(
    ("rubric", "rewards"),
    [("execution", [1, 0.1, 0.1, 0]), ("bird", [1, 1, 0, 0]), (by_length, [1.2, 0.2, 0.4, 0])],
)
def test_the_rubric_is_ours_a_benchmarks_or_a_function(databases, cache, rubric, rewards):
    with Reward(databases, cache=cache, rubric=rubric, processes=1) as reward:
        completions = [RIGHT, LUCKY, WRONG, ""]
        assert reward.trl([], completions, db_id=["fleet"] * 4, sql=[GOLD] * 4) == rewards


def test_birds_rule_comes_with_birds_time_limit(databases, cache, monkeypatch):
    seen, grade = [], Grader.grade
    monkeypatch.setattr(Grader, "grade", lambda *given: seen.append(given[1]) or grade(*given))
    for options in ({}, {"timeout_s": 2}):
        with Reward(databases, cache=cache, rubric="bird", **options) as reward:
            assert reward.score("fleet", GOLD, LUCKY).reward == 1
    assert [task.timeout_s for [(task, _)] in seen] == [30, 2]


def test_options_apply_to_every_row(reward, databases, cache):
    twice = f"{RIGHT} UNION ALL {RIGHT}"
    with Reward(databases, cache=cache, duplicates="ignore") as lenient:
        assert [r.score("fleet", GOLD, twice).correct for r in (reward, lenient)] == [False, True]


def test_golds_may_write(databases, cache):
    gold = "DELETE FROM boat WHERE crew > 5"
    checked = f"```sql\nDELETE FROM boat WHERE 5 < crew;\n```\nTo check:\n```sql\n{GOLD}\n```"
    answers = [checked, gold.replace(">", ">="), GOLD]
    with Reward(databases, cache=cache, kind="write", processes=1) as reward:
        assert [result.reward for result in reward.score_many(rows(*answers, gold=gold))] == [
            1,
            0,
            0,
        ]
        assert reward.trl([], answers, db_id=["fleet"] * 3, sql=[gold] * 3) == [1, 0, 0]


def test_a_writes_statements_are_one_gold(databases, cache):
    halves = [
        "INSERT INTO boat VALUES (99, 'Shag', 1)",
        "WITH big AS (SELECT id FROM boat WHERE crew > 5) DELETE FROM boat WHERE id IN big",
    ]
    gold = "; ".join(halves)
    with Reward(databases, cache=cache, kind="write", processes=1) as reward:
        results = reward.score_many(rows(gold, *halves, gold=gold))
    assert [result.reward for result in results] == [1, 0, 0]


@pytest.mark.parametrize(
    ("options", "own", "expected"),
    [
        ({}, {}, False),
        ({"exact_gold": True}, {"exact_gold": None}, True),
        ({"exact_gold": True}, {"exact_gold": "FALSE"}, False),
        ({}, {"exact_gold": True}, True),
        ({}, {"extra_info": {"exact_gold": 1}}, True),
        ({"kind": "write"}, {"exact_gold": False}, True),
    ],
)
def test_a_rows_own_exact_gold_wins_unless_it_writes(
    databases, cache, monkeypatch, options, own, expected
):
    seen = []

    def note(_, tasks, *how):
        seen.extend(task.exact_gold for task, _ in tasks)
        raise KeyboardInterrupt

    monkeypatch.setattr(Grader, "grade", note)
    with Reward(databases, cache=cache, **options) as reward, pytest.raises(KeyboardInterrupt):
        reward.score_many([rows(RIGHT)[0] | own])
    assert seen == [expected]


def test_a_result_can_be_pickled_before_its_strength_is_read(reward):
    result = reward.score("fleet", GOLD, RIGHT, exact_gold=True)
    assert pickle.loads(pickle.dumps(result)).strength == asdict(result)["strength"] == 1


def test_a_rows_data_set_chooses_among_folders(tmp_path, cache):
    homes = {"synsql": "SynSQL-2.5M/databases", "spider": "spider/database"}
    homes["bird"] = "bird/train/train_databases"
    for crew, home in enumerate(homes.values()):
        fleet.write(tmp_path / home / "a/a.sqlite", f"{fleet.SCRIPT} UPDATE boat SET crew = {crew}")
    for other in ("Spider-DK/database", "spider/test_database", "bird/dev/dev_databases"):
        fleet.write(tmp_path / other / "a/a.sqlite")
    gold = "SELECT max(crew) FROM boat"
    batch = [
        {"db_id": "a", "data": name, "gold": gold, "completion": f"SELECT {crew}"}
        for crew, name in enumerate(homes)
    ]
    with Reward(tmp_path, cache=cache, rubric="bird") as reward:
        assert [result.reward for result in reward.score_many(batch)] == [1, 1, 1]


def test_a_database_is_a_name_a_path_or_a_script(reward, databases, tmp_path):
    fleet.write(databases / "flat.sqlite")
    (tmp_path / "fleet.sql").write_text(fleet.SCRIPT)
    for database in ("flat", "fleet/fleet.sqlite", tmp_path / "fleet.sql", fleet.SCRIPT):
        results = reward.score_many(rows(RIGHT, LUCKY, database=database))
        assert [result.reward for result in results] == [1, 0]


@pytest.mark.parametrize(
    "row",
    [
        {"db_id": "fleet", "query": GOLD, "sql": {"select": []}},
        {"db_id": "fleet", "query": GOLD, "completion_ids": [7]},
        {"db_id": "fleet", "query": type("str_", (str,), {})(GOLD)},
        {"db_id": "fleet", "SQL": GOLD, "evidence": None},
        {"reward_model": {"ground_truth": {"db_id": "fleet", "sql": GOLD}}},
        {"db_id": "fleet", "reward_spec": {"ground_truth": GOLD}},
        {"db_name": "fleet", "query": f"{WRONG};{GOLD}"},
        {"sql_context": fleet.SCRIPT, "sql": GOLD},
        {"db_id": "absent", "sql_context": fleet.SCRIPT, "sql": GOLD},
        {"db_id": "fleet", "sql_context": "CREATE TABLE boat (id)", "gt_sql": GOLD},
        {"db_id": "fleet", "query": GOLD, "external_knowledge": [3, "Big is over five."]},
        {"database": "fleet", "gold": [GOLD], "question": float("nan")},
    ],
)
def test_trl_takes_a_data_sets_rows_as_they_come(reward, row):
    call = {"function": {"name": "answer", "arguments": {"sql_query": RIGHT}}}
    chat = [{"role": "assistant", "content": None, "tool_calls": [call]}]
    columns = {name: deque([value] * 3) for name, value in row.items()}
    given = {"prompts": [""] * 3, "completions": [RIGHT, LUCKY, chat], "trainer_state": None}
    assert reward.trl(**given, **columns) == [1, 0, 1]


def test_a_column_that_is_missing_or_in_doubt_must_be_named(reward, databases, cache):
    row = {"db": "fleet", "query": "Which boats are big?", "sql": GOLD, "completion": RIGHT}
    with pytest.raises(InputError, match=r"query or sql.*columns="):
        reward.score_many([row])
    with pytest.raises(InputError, match="no column 'gold'"):
        reward.score_many([{"db": "fleet", "target": GOLD, "completion": RIGHT}])
    with pytest.raises(InputError, match="must be a mapping"):
        reward.score_many([("fleet", GOLD, RIGHT)])
    with Reward(databases, cache=cache, columns={"gold": "sql"}) as told:
        assert told.score_many([row])[0].correct


@pytest.mark.parametrize(
    ("truth", "extra"),
    [
        ({"db_id": "fleet", "sql": GOLD}, {"index": 0}),
        (json.dumps({"db_id": "fleet", "sql": GOLD}), None),
        (GOLD, {"db_id": "fleet"}),
    ],
)
def test_verl_gets_a_score_and_an_accuracy(reward, truth, extra):
    assert reward.verl("synsql", RIGHT, truth, extra) == {"score": 1, "acc": 1, "bad_row": 0}
    assert reward.verl("synsql", LUCKY, truth, extra) == {"score": 0, "acc": 0, "bad_row": 0}


def test_a_bad_row_is_reported_once_and_counted_and_is_no_wrong_answer(databases, cache, caplog):
    (databases / "torn.sqlite").write_bytes(b"SQLite format 3\0" + b"x" * 200)
    batch = [
        *rows(RIGHT, RIGHT, gold=BAD_GOLD),
        *rows(RIGHT, gold=None),
        *(rows(RIGHT, database=name)[0] for name in ("gone", "torn", "CREATE TABLE t (", "a\0")),
    ]
    with Reward(databases, cache=cache, processes=1) as reward:
        *bad, good = reward.score_many([*batch, *rows(RIGHT)])
        assert reward.counts == Counts(rows=8, bad_rows=7)
        assert reward.verl("", RIGHT, {"db_id": "gone", "sql": GOLD})["bad_row"] == 1
    assert {(result.reward, result.correct, result.verdict) for result in bad} == {(None,) * 3}
    assert ("no such column: nme" in bad[0].problem, good.reward) == (True, 1)
    assert len(caplog.records) == 6


def test_the_user_picks_what_a_bad_row_does(databases, cache):
    with Reward(databases, cache=cache, on_bad_row=0.5) as reward:
        result = reward.score("gone", GOLD, RIGHT)
    assert (result.reward, result.correct) == (0.5, None)
    with pytest.raises(InputError, match=r"no gone/gone\.sqlite"):
        Reward(databases, cache=cache, on_bad_row="raise").score("gone", GOLD, RIGHT)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"databases": "no/such/folder"}, "not a folder"),
        ({"rubric": "binry"}, "no rubric"),
        ({"on_bad_row": "zero"}, "on_bad_row"),
        ({"duplicates": "drop"}, "duplicates"),
        ({"duplicate": "ignore"}, "Did you mean duplicates"),
        ({"columns": {"golds": "sql"}}, "Did you mean gold"),
        ({"timeout_s": 0}, "timeout_s"),
        ({"clock": "noon"}, "clock"),
    ],
)
def test_a_mistaken_setting_is_refused_at_once(cache, options, message):
    with pytest.raises(InputError, match=message):
        Reward(cache=cache, **options)


def test_exploring_shows_rows_and_changes_nothing(reward):
    assert reward.explore("fleet", "DELETE FROM boat").error
    assert reward.explore("fleet", "SELECT count(*) FROM boat").rows == ((4,),)


def test_it_imports_no_django():
    code = "import sys, sqlarena.rewards; sys.exit('django' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True, cwd=CHECKOUT)
