import random

import pytest

from leaderboard.models import Mark, Ranking
from leaderboard.models.score import TOTALS, Totals
from leaderboard.runs.moderating import moderate
from leaderboard.scores import ranking
from leaderboard.scores.ranking import Solves, leads_among
from referee.rules import statistics
from referee.rules.statistics import Clusters
from tasks_app.signals import suites_loaded
from tests.leaderboard.conftest import entries, read, solving, stored


def entry(solves, samples=1, keys=None):
    own = {"samples": samples, "solved": sum(solves), "solves": bytes(solves)}
    return Solves(
        [Totals(**dict.fromkeys(TOTALS) | own)], Clusters.of(keys or [None] * len(solves))
    )


def ranks(suite, board):
    return leads_among(suite.current_id, board).ranks(board)


def is_ahead(first, second):
    pairs = zip(first.by_task, second.by_task, strict=True)
    test = statistics.paired_test(
        [a / first.samples - b / second.samples for a, b in pairs], first.clusters
    )
    return test.significant and test.difference > 0


def standings(client, **query):
    return {row["model"]: row["rank"] for row in entries(client, "sums", **query)}


def test_a_steady_gap_changes_the_rank_though_the_intervals_overlap(harbour):
    assert ranks(harbour, [entry([1] * n + [0] * (200 - n)) for n in (160, 154, 153)]) == [1, 2, 2]


def test_a_rank_is_never_better_than_that_of_a_higher_solve_rate(harbour):
    """The best is significantly ahead of the second, and not of the third, which solves less."""
    best, second = entry([1] * 30 + [0] * 30), entry([1] * 24 + [0] * 36)
    third = entry([0] * 37 + [1] * 23)
    assert is_ahead(best, second) and not is_ahead(best, third)
    assert ranks(harbour, [third, best, second]) == [2, 1, 2]


def test_whoever_compare_puts_ahead_has_the_better_rank(harbour):
    rng, board = random.Random(3), []
    for samples in (1, 1, 1, 2, 3, 5, 8) * 2:
        skill = rng.uniform(0.2, 0.9)
        solves = [sum(rng.random() < skill for _ in range(samples)) for _ in range(40)]
        board.append(entry(solves, samples))
        # Each entry is added to the stored results of those before it.
        found = ranks(harbour, board)
    ahead = [{n for n, other in enumerate(board) if is_ahead(other, one)} for one in board]
    for place, one in enumerate(board):
        counted = [ahead[n] for n, other in enumerate(board) if other.rate >= one.rate]
        assert found[place] == 1 + len(set().union(*counted))
        assert all(found[n] < found[place] for n in ahead[place])
    assert len(set(found)) > 3


def test_entries_with_the_same_results_each_count(harbour):
    assert ranks(harbour, [entry([1] * 8), entry([1] * 8), entry([0] * 8)]) == [1, 1, 3]


def test_ranks_are_worked_out_when_a_run_changes_and_not_for_a_reader(
    sums, ada, curator, monkeypatch
):
    solving(ada, "weak", 0)
    best = solving(ada, "best", 8)
    solving(ada, "bare", 7, hints=False)

    def read_only(**query):
        with monkeypatch.context() as patch:
            patch.setattr(ranking, "_completed", None)
            return standings(ada, **query)

    assert read_only() == {"best": 1, "bare": 1, "weak": 3}
    assert read_only(mode="agent-3-explore-hints") == {"best": 1, "weak": 2}
    solving(ada, "best", 1)
    assert read_only() == {"bare": 1, "best": 1, "weak": 2}
    moderate(stored(best), Mark.DISQUALIFIED, by=curator.user, reason="Copied.")
    assert read_only() == {"bare": 1, "best": 2, "weak": 2}
    Ranking.objects.all().delete()
    suites_loaded.send(None)
    assert read_only() == {"bare": 1, "best": 2, "weak": 2}


def test_whole_entries_are_compared_and_not_their_newest_runs(sums, ada):
    solving(ada, "uneven", 8)
    newest, steady = solving(ada, "uneven", 4), solving(ada, "steady", 5)
    path = f"/compare/{steady['id']}"
    assert read(ada, newest, path).json()["difference"] == -1 / 8
    whole = read(ada, newest, f"{path}?entries=true").json()
    assert whole["difference"] == pytest.approx(1 / 8)
    assert (whole["first_score"]["solve_rate"], whole["wins"], whole["losses"]) == (0.75, 3, 1)
