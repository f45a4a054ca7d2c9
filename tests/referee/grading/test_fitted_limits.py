"""A task's limits fit its own gold, up to the operator's ceilings."""

import pytest

from referee import answer_key
from referee.answer_key import AnswerKey
from referee.errors import InputError
from referee.limits import Limits
from referee.sandbox import Sandbox
from referee.spec import TaskSpec
from referee.store import Store
from tests.referee.harness import BIG_CREWS, COUNT_UP, ENDLESS, HARBOUR, Bench

HIDDEN = "INSERT INTO boat VALUES (1, 'Shag', 'Vigo', 6)"


def rows(count):
    return f"{COUNT_UP} SELECT i FROM n LIMIT {count}"


def sorting(megabytes):
    wide = f"{COUNT_UP} SELECT i, zeroblob(100000) || i AS v FROM n LIMIT {megabytes * 10}"
    return f"SELECT count(*) FROM (SELECT v FROM ({wide}) GROUP BY v)"


@pytest.fixture(scope="module")
def tight(bench):
    limits = Limits(
        result_rows=100,
        ceiling_result_rows=1000,
        heap_bytes=4_000_000,
        ceiling_heap_bytes=64_000_000,
        result_bytes=50_000,
    )
    with Sandbox(bench.sandbox.store, limits) as sandbox:
        yield Bench(sandbox)


@pytest.mark.parametrize("gold", [rows(300), sorting(10), "SELECT zeroblob(200000)"])
def test_a_gold_past_a_limit_raises_it_for_its_own_task_alone(tight, gold):
    assert tight.verdict(f"{gold} -- as an answer", gold) == "correct"
    assert tight.verdict(gold, BIG_CREWS) == "too_large"


def test_a_raised_limit_stops_at_its_ceiling(tight):
    assert [tight.verdict(rows(n), rows(900)) for n in (1000, 1001)] == ["wrong", "too_large"]


@pytest.mark.parametrize(
    ("gold", "message"), [(rows(1001), "over 1,000 rows"), (sorting(100), "too much memory")]
)
def test_a_gold_past_a_ceiling_is_refused(tight, gold, message):
    with pytest.raises(InputError, match=message):
        tight.key(gold)


def test_an_endless_gold_is_refused_at_the_ceiling(bench):
    limits = Limits(cpu_s=0.01, ceiling_cpu_s=0.05)
    with Sandbox(bench.sandbox.store, limits) as sandbox, pytest.raises(InputError, match="time"):
        Bench(sandbox).key(ENDLESS)


def limit_for_three_seconds_a_database(task, folder):
    """In the child, where each run of the gold is counted as taking 3 s more than it does."""
    real_measured = answer_key._measured
    allowances = []

    def slow(database, sql, clock, cpu_s, cost, write):
        allowances.append(round(cpu_s))
        result = real_measured(database, sql, clock, cpu_s, cost, write)
        cost.cpu_s += 3
        return result

    answer_key._measured = slow
    try:
        key = AnswerKey.build(task, [task.hidden_databases[0].sha256], Store(folder), Limits())
    finally:
        answer_key._measured = real_measured
    return key.limits_within(Limits()).cpu_s, allowances


@pytest.mark.parametrize(("timeout_s", "expected"), [(None, (16, [30, 27])), (5, (5, [5, 2]))])
def test_a_golds_time_adds_up_over_its_databases(bench, timeout_s, expected):
    visible = bench.database(HARBOUR)
    task = TaskSpec(
        id="task",
        question="",
        database=visible,
        golds=(BIG_CREWS,),
        hidden_databases=(bench.database(HIDDEN, visible),),
        timeout_s=timeout_s,
    )
    folder = bench.sandbox.store.folder
    assert (
        bench.sandbox.call(limit_for_three_seconds_a_database, task, folder, cpu_s=30) == expected
    )
