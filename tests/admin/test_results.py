import re

import pytest

from episodes.models import Episode, Run, Step
from leaderboard.health import reports
from leaderboard.models import Moderation, Report
from tasks_app.models import SuiteVersion
from tests.admin.conftest import TASKS, task, words
from tests.leaderboard.conftest import GOLDS, correct, entries, played

RESULTS = "/admin/leaderboard"
RIGHT = GOLDS["fleet_size"]
MISTAKEN = "SELECT count(*) FROM port"


@pytest.fixture
def misgraded(harbour, api_as):
    """A version whose `fleet_size` counts ports: two models count boats, and one ports."""
    version = correct(harbour, "fleet_size", golds=[MISTAKEN])
    answers = {"first": RIGHT, "second": "SELECT count(id) FROM boat", "lucky": MISTAKEN}
    client = api_as("entrant")
    for model, sql in answers.items():
        played(client, GOLDS | {"fleet_size": sql}, model=model)
    return version


def solved(api, suite):
    return {entry["model"]: entry["score"]["solved"] for entry in entries(api, suite)}


def publish_and_plan(curator, suite):
    curator.edit(f"{TASKS}/suite/{suite.pk}/change/", _publish="1")
    return f"{RESULTS}/board/{SuiteVersion.objects.latest('pk').pk}/regrade/"


def test_correcting_a_gold_and_regrading_changes_the_new_board_and_not_the_old(
    curator, misgraded, api
):
    old = entries(api, "harbour@2")
    curator.edit(f"{TASKS}/task/{task('fleet_size').pk}/change/", golds=[RIGHT])
    regrade = publish_and_plan(curator, misgraded.suite)
    assert "Regrade 3 runs?" in words(curator.get(regrade))
    assert solved(api, "harbour@3") == {}

    board = words(curator.submit(regrade))
    assert "Runs regraded: 3. Incomplete, and so unranked: 0." in board
    assert "lucky regraded" in board
    assert solved(api, "harbour@3") == {"first": 3, "second": 3, "lucky": 2}
    assert solved(api, "harbour@2") == {"first": 2, "second": 2, "lucky": 3}
    assert entries(api, "harbour@2") == old
    assert "No finished run on an earlier version is waiting" in words(curator.get(regrade))


def test_regrading_after_a_question_changed_warns_and_ranks_nothing(curator, misgraded, api):
    curator.edit(f"{TASKS}/task/{task('fleet_size').pk}/change/", question="How many ports?")
    regrade = publish_and_plan(curator, misgraded.suite)
    assert "3 of them will be incomplete and unranked" in words(curator.get(regrade))
    curator.submit(regrade)
    assert solved(api, "harbour@3") == {}


def test_health_puts_a_disputed_task_first_and_accepts_an_answer_in_one_action(curator, misgraded):
    health = f"{RESULTS}/suitehealth/{misgraded.pk}"
    first = curator.get(f"{health}/change/").context["page"][0].task
    assert first.slug == "fleet_size"
    page = words(curator.get(f"{health}/task/{first.pk}/"))
    assert "2 models give the same result" in page

    step = Step.objects.get(sql=RIGHT)
    assert "It is now a gold" in words(curator.submit(f"{health}/accept/{step.pk}/"))
    assert task("fleet_size").golds == [MISTAKEN, RIGHT]


def test_a_run_is_disqualified_only_with_a_reason_and_can_be_reinstated(curator, misgraded, api):
    url = f"/admin/episodes/run/{Run.objects.get(model='lucky').pk}/moderate/"
    refused = curator.submit(url, {"decision": "disqualified", "reason": " "})
    assert list(refused.context["form"].errors) == ["reason"]
    assert "lucky" in solved(api, "harbour")

    curator.submit(url, {"decision": "disqualified", "reason": "Read the golds"})
    record = Moderation.objects.get()
    assert (record.by, record.reason) == (curator.user, "Read the golds")
    assert "lucky" not in solved(api, "harbour")
    curator.submit(url, {"decision": "lift-disqualified", "reason": "It had not"})
    assert "lucky" in solved(api, "harbour")


def test_a_name_that_the_curator_has_not_seen_is_not_verified(curator, harbour, api_as):
    owner = api_as("entrant")
    run = played(owner, GOLDS, model="small")["id"]
    url = f"/admin/episodes/run/{run}/moderate/"

    def verify_from(page):
        shown = re.search(r'name="shown_name" value="(\w+)"', page.text)[1]
        return curator.submit(url, {"decision": "verified", "reason": "Ran", "shown_name": shown})

    opened = curator.get(f"/admin/episodes/run/{run}/change/")
    owner.patch(f"/api/v1/runs/{run}", {"model": "famous"})
    refused = verify_from(opened)
    assert "renamed to famous after you opened the page" in words(refused)
    assert not Moderation.objects.exists()
    assert "The run is now verified." in words(verify_from(refused))
    assert "That has been decided already." in words(verify_from(refused))


def test_play_records_are_searched(curator, misgraded):
    expected = {
        "episode/?q=LUCKY": 3,
        "episode/?q=fleet_size": 3,
        "episode/?q=entrant": 9,
        "episode/?q=nothing": 0,
        "episode/?suite=harbour": 9,
        "step/?q=COUNT(id)": 1,
        "step/?verdict=wrong": 2,
        "run/?q=sec": 1,
    }
    lists = {query: curator.get(f"/admin/episodes/{query}").context["cl"] for query in expected}
    assert {query: len(shown.result_list) for query, shown in lists.items()} == expected


@pytest.mark.parametrize("model", [Episode, Step])
@pytest.mark.slow
def test_long_lists_are_paged_without_counting(
    curator, misgraded, model, django_assert_max_num_queries
):
    template = Step.objects.select_related("episode").first()
    for _ in range(60):
        episode = Episode.for_practice(template.episode.snapshot, template.episode.task, None)
        episode.save()
        template.pk, template.episode = None, episode
        template.save()
    url = f"/admin/episodes/{model._meta.model_name}/"
    with django_assert_max_num_queries(16) as queries:
        first = curator.get(url).context["cl"]
    assert not any("COUNT(" in query["sql"] for query in queries)
    second = curator.get(url + first.older).context["cl"]
    assert [*first.result_list, *second.result_list] == list(model.objects.order_by("-pk"))
    assert not second.older


def test_a_readers_report_reaches_task_health_and_can_be_dismissed(curator, harbour, api_as):
    reported = harbour.current.entries.get(task_version__slug="fleet_size").task_version
    reports.report(reported, api_as("reader").user, "It should count ports.")
    health = f"{RESULTS}/suitehealth/{harbour.current_id}"
    assert "Reported 1" in words(curator.get(f"{health}/change/"))
    page = f"{health}/task/{reported.pk}/"
    assert "It should count ports." in words(curator.get(page))
    curator.post(f"{page}dismiss/{Report.objects.get().pk}/")
    assert "It should count ports." not in words(curator.get(page))
