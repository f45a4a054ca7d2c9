import pytest

from episodes.models import Step
from leaderboard.health import survey as surveying
from leaderboard.health.accepting import accept_as_gold
from leaderboard.health.survey import survey
from leaderboard.regrades import regrading
from referee.audit.digests import digest_rows
from referee.errors import InputError
from tasks_app.publishing import versions
from tests.leaderboard.conftest import BROKEN, GOLDS, WRITES, WRONG, entries, golds, played

PORTS = "SELECT count(*) FROM port"
COUNTING = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {}) "


@pytest.fixture(autouse=True)
def unhurried(monkeypatch):
    """On a busy machine, starting the sandbox could use up the whole budget."""
    monkeypatch.setattr("leaderboard.health.agreement.RERUN_BUDGET_S", 600)


def health(suite):
    return {one.task.slug: one for one in survey(suite.current)}


def practise(client, task, sql):
    item = {"suite": "harbour", "task": task, "sql_query": sql}
    assert client.post("/api/v1/grade", {"items": [item]}).status_code == 200


def test_models_that_agree_against_the_gold_come_first_then_tasks_nobody_solves(harbour, ada):
    for model, fleet, hands in (
        ("a", PORTS, WRONG),
        ("b", "SELECT count(DISTINCT town) * 1.0 AS n FROM port", "SELECT id FROM boat"),
        ("c", GOLDS["fleet_size"], BROKEN),
    ):
        played(
            ada, {**golds("big_crews"), "fleet_size": fleet, "hands_by_town": hands}, model=model
        )

    fleet, hands, crews = survey(harbour.current)

    assert (fleet.task.slug, fleet.disputed, fleet.unsolved) == ("fleet_size", True, False)
    assert sorted(fleet.agreements[0].models) == ["a", "b"]
    assert fleet.solve_rate == pytest.approx(1 / 3)
    assert (hands.task.slug, hands.unsolved, hands.agreements) == ("hands_by_town", True, ())
    assert (crews.suspect, crews.solve_rate, crews.mean_attempts) == (False, 1, 1)


def test_one_model_does_not_agree_with_itself(harbour, ada, bo):
    played(ada, {"fleet_size": PORTS}, model="same")
    played(bo, {"fleet_size": PORTS}, model="Same")
    assert health(harbour)["fleet_size"].agreements == ()


def test_a_shared_mistake_is_no_suspect_where_as_many_models_match_the_gold(harbour, ada):
    for model, sql in zip("abcd", [PORTS, GOLDS["fleet_size"]] * 2, strict=True):
        played(ada, {"fleet_size": sql}, model=model)
    fleet = health(harbour)["fleet_size"]
    assert (fleet.agreeing, fleet.suspect) == (2, False)


def test_agreeing_on_nothing_ranks_below_agreeing_on_rows(harbour, ada):
    for model in "ab":
        answers = {
            "big_crews": "SELECT count(*) FROM boat WHERE name = 'tern'",
            "fleet_size": PORTS,
        }
        played(ada, answers, model=model)
    first, second, _ = survey(harbour.current)
    assert (first.task.slug, first.agreeing) == ("fleet_size", 2)
    assert (second.task.slug, second.agreeing, second.suspect) == ("big_crews", 0, True)


def test_results_longer_than_what_was_shown_are_compared_whole(harbour, ada):
    for model, sql in {
        "up": COUNTING.format(80) + "SELECT i FROM n",
        "down": COUNTING.format(80) + "SELECT i FROM n ORDER BY i DESC",
        "same start": COUNTING.format(81) + "SELECT i FROM n",
    }.items():
        played(ada, {"fleet_size": sql}, model=model)
    [agreement] = health(harbour)["fleet_size"].agreements
    assert sorted(agreement.models) == ["down", "up"]


def test_a_digest_ignores_order_and_spelling_but_not_values_or_pairing():
    rows = [(1, "a", 0.3), (2, "b", None)]
    assert digest_rows(rows) == digest_rows([("b", None, 2.0), ("a", 0.1 + 0.2, 1)])
    for other in (
        [(1, "b", 0.3), (2, "a", None)],
        [("1", "a", 0.3), (2, "b", None)],
        [(1, "a", 0.3), (2, "b", "None")],
        rows * 2,
        [],
    ):
        assert digest_rows(rows) != digest_rows(other)
    assert digest_rows([(10**12,)]) == digest_rows([(1e12,)]) != digest_rows([(10**12 + 1,)])


def test_only_recent_practice_is_counted_and_an_untried_task_is_no_suspect(
    harbour, ada, monkeypatch
):
    practise(ada, "fleet_size", GOLDS["fleet_size"])
    practise(ada, "fleet_size", WRONG)
    tasks = health(harbour)
    assert (tasks["fleet_size"].episodes, tasks["fleet_size"].solve_rate) == (2, 0.5)
    assert (tasks["big_crews"].solve_rate, tasks["big_crews"].suspect) == (None, False)
    monkeypatch.setattr(surveying, "RECENT_EPISODES", 1)
    assert health(harbour)["fleet_size"].solve_rate == 0


def test_an_accepted_answer_solves_the_next_version_beside_the_old_gold(harbour, ada):
    played(ada, {"fleet_size": f" {PORTS}\r\n"}, model="ports")
    step = Step.objects.get()
    played(ada, golds("fleet_size"), model="boats")
    accept_as_gold(step)
    assert accept_as_gold(step).golds == [GOLDS["fleet_size"], PORTS]
    regrading.regrade(regrading.plan(versions.publish_suite(harbour)))
    assert [entry["score"]["solved"] for entry in entries(ada)] == [1, 1]
    assert [entry["score"]["solved"] for entry in entries(ada, "harbour@1")] == [1, 0]


def test_an_answer_that_failed_or_was_to_another_question_is_not_accepted(harbour, ada):
    played(ada, {"fleet_size": PORTS, "big_crews": BROKEN})
    harbour.tasks.filter(slug="fleet_size").update(question="Something else?")
    for sql, cause in ((BROKEN, "marked wrong"), (PORTS, "changed since")):
        with pytest.raises(InputError, match=cause):
            accept_as_gold(Step.objects.get(sql=sql))


def test_models_are_also_counted_where_they_agree_on_the_hidden_databases(harbour, ada):
    """All three match the gold on the visible rows, and two of them make the same mistake."""
    for model, condition in zip(
        "abc", ("crew >= 5", "crew > 4", "crew > 6 OR id = 3"), strict=True
    ):
        sql = f"SELECT name FROM boat WHERE {condition} ORDER BY crew DESC"
        played(ada, {"big_crews": sql}, model=model)
    crews = health(harbour)["big_crews"]
    assert (crews.agreeing, crews.agreeing_on_hidden) == (3, 2)
    assert {answer.model for answer in crews.agreements[0].on_hidden} == {"a", "b"}


def test_writes_agree_by_their_changes_and_an_expected_result_takes_no_gold(publish_text, ada):
    suite = publish_text("writes", WRITES)
    for model, condition in zip("abc", ("crew >= 5", "crew > 4", "id = 2"), strict=True):
        write = f"UPDATE boat SET crew = crew + 1 WHERE {condition}"
        played(ada, {"raise": write, "names": "SELECT 'Auk'"}, suite="writes", model=model)
    tasks = health(suite)
    assert (tasks["raise"].agreeing, tasks["raise"].agreeing_on_hidden) == (3, 2)
    assert (tasks["names"].agreeing, tasks["names"].agreeing_on_hidden) == (3, 0)
    with pytest.raises(InputError, match="a gold would replace"):
        accept_as_gold(Step.objects.filter(sql="SELECT 'Auk'").first())
