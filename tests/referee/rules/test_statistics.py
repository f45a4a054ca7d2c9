import random
from collections import Counter
from dataclasses import astuple
from itertools import combinations, combinations_with_replacement
from statistics import fmean

import pytest

from referee.rules import statistics
from referee.rules.statistics import Clusters, gold_key

stats = pytest.importorskip("scipy.stats", reason="scipy is the independent computation")


def independent_test(differences):
    return statistics.paired_test(differences, Clusters.of([None] * len(differences)))


@pytest.mark.parametrize("tasks", [1, 2, 5, 52, 972])
def test_the_wilson_interval_is_scipys(tasks):
    for solved in {0, 1, tasks // 3, tasks - 1, tasks}:
        expected = stats.binomtest(solved, tasks).proportion_ci(method="wilson")
        assert astuple(statistics.wilson(solved / tasks, tasks)) == pytest.approx(tuple(expected))


def test_a_mean_over_samples_is_as_many_standard_errors_from_each_bound_as_95_percent_asks():
    for bound in astuple(statistics.wilson(0.4375, 12)):
        z = abs(0.4375 - bound) / (bound * (1 - bound) / 12) ** 0.5
        assert z == pytest.approx(stats.norm.ppf(0.975))


def test_an_interval_holds_its_rate_at_both_ends():
    for tasks in range(1, 300):
        assert statistics.wilson(0, tasks).low == 0
        assert statistics.wilson(1, tasks).high == 1


@pytest.mark.parametrize("k", range(1, 7))
def test_pass_figures_are_the_mean_over_every_choice_of_k_samples(k):
    rng = random.Random(k)
    tasks = [[rng.random() < ease / 8 for _ in range(6)] for ease in range(9)]
    choices = [chosen for samples in tasks for chosen in combinations(samples, k)]
    by_solves = Counter(map(sum, tasks))
    assert statistics.pass_at_k(by_solves, 6, k) == pytest.approx(fmean(map(any, choices)))
    assert statistics.pass_hat_k(by_solves, 6, k) == pytest.approx(fmean(map(all, choices)))


@pytest.mark.parametrize(
    ("wins", "losses"), [(1, 0), (0, 6), (3, 3), (3, 4), (91, 65), (2000, 2150), (40, 900)]
)
def test_on_single_samples_the_paired_test_is_scipys_exact_sign_test(wins, losses):
    expected = stats.binomtest(wins, wins + losses).pvalue
    test = independent_test([1] * wins + [-1] * losses + [0] * 7)
    assert test.p_value == pytest.approx(expected, rel=1e-9, abs=0)


def test_runs_that_never_differ_give_no_evidence():
    test = independent_test([0] * 5)
    assert (test.difference, test.p_value) == (0, 1)
    assert test.high == -test.low == pytest.approx(1 - 0.025 ** (1 / 5))


def test_five_wins_of_five_could_be_chance_and_six_of_six_could_not():
    five, six = independent_test([1] * 5), independent_test([1] * 6)
    assert (five.significant, six.significant) == (False, True)
    assert (five.low, five.high) == pytest.approx((2 * 0.025 ** (1 / 5) - 1, 1))


def test_many_small_wins_that_a_few_large_losses_cancel_are_no_gap():
    """One sample against ten, of a model that solves each task nine times in ten."""
    test = independent_test([0.1] * 90 + [-0.9] * 10)
    assert test.difference == pytest.approx(0)
    assert test.p_value == 1


def test_on_many_tasks_the_interval_is_close_to_the_normal_one():
    differences = random.Random(2).choices([-1, -0.5, 0, 0, 0, 0.25, 1], k=2000)
    expected = stats.norm.interval(0.95, fmean(differences), stats.sem(differences))
    test = independent_test(differences)
    assert (test.low, test.high) == pytest.approx(expected, abs=0.001)


@pytest.mark.parametrize("tasks", [1, 2, 5, 12])
@pytest.mark.parametrize("values", [(-1, 0, 1), (-0.9, 0, 0.1), (-1, 0.25, 0.5)])
def test_the_interval_holds_the_true_mean_95_times_in_100_on_few_tasks(values, tasks):
    samples = list(combinations_with_replacement(values, tasks))
    counts = [[sample.count(value) for value in values] for sample in samples]
    tests = list(map(independent_test, samples))
    assert all(test.significant == (not test.low <= 0 <= test.high) for test in tests)
    for first, second in combinations(range(1, 12), 2):
        shares = [first / 12, (second - first) / 12, 1 - second / 12]
        mean = sum(share * value for share, value in zip(shares, values, strict=True))
        chances = stats.multinomial.pmf(counts, tasks, shares)
        assert sum(chances[[test.low <= mean <= test.high for test in tests]]) >= 0.95


def test_tasks_cluster_by_their_database_and_first_gold():
    tasks = [("a", ["SELECT 1;"]), ("b", ["SELECT 1"]), ("a", ["select\n 1", "VALUES (1)"])]
    clusters = Clusters.of(gold_key(*task) for task in [*tasks, ("a", []), ("a", [])])
    assert clusters.groups == ((0, 2), (1,), (3,), (4,))
    assert clusters.effective_size == 25 / 7
    assert clusters.among([2, 3, 0]).groups == ((0, 2), (1,))


def test_asking_every_question_again_adds_no_evidence():
    differences = [1] * 5 + [-1, 0, 0.5]
    again = statistics.paired_test(differences * 3, Clusters.of([*range(8)] * 3))
    assert astuple(again) == pytest.approx(astuple(independent_test(differences)))


def test_equal_models_on_uneven_clusters_seldom_differ():
    draw, sizes = random.Random(0), [1] * 20 + [2] * 15 + [8] * 5
    keys = [number for number, size in enumerate(sizes) for _ in range(size)]
    luck = [[draw.choice((-1, 1)) for _ in sizes] for _ in range(200)]
    samples = [[signs[key] for key in keys] for signs in luck]
    assert fmean(statistics.paired_test(s, Clusters.of(keys)).significant for s in samples) < 0.05
    assert fmean(independent_test(s).significant for s in samples) > 0.2
