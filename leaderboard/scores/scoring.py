"""Summing a run's steps up into its Score."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, fields
from uuid import UUID

import msgspec

from episodes.models import Run, Step
from leaderboard.models import SampleResult, Score
from leaderboard.regrades.unchanged_tasks import unchanged_tasks
from tasks_app.snapshots import SuiteSnapshot, snapshot_of

_PACK = msgspec.msgpack.Encoder(uuid_format="bytes")


@dataclass(frozen=True, slots=True)
class _Step:
    episode_id: UUID
    verdict: str
    reward: float
    official: bool | None
    prompt_tokens: int | None
    completion_tokens: int | None
    cost: float | None
    failure: str


def tally(run: Run) -> Score:
    """The unsaved score of what the run has played so far. The rest counts as wrong."""
    snapshot = snapshot_of(run.suite_version_id)
    episodes = _steps_by_episode(run)
    results = [
        tuple(_result(episodes.get((pk, sample), ())) for sample in range(run.samples))
        for pk in snapshot.pks
    ]
    every = [result for position in run.positions for result in results[position]]
    solves = bytes(sum(result.solved for result in samples) for samples in results)
    steps = [step for episode in episodes.values() for step in episode]
    metered = [s for s in steps if s.prompt_tokens is not None or s.completion_tokens is not None]
    return Score(
        run_id=run.pk,
        tasks=len(run.positions),
        samples=run.samples,
        changed_tasks=_changed_tasks(run, snapshot),
        played=sum(result.attempts > 0 for result in every),
        solved=sum(solves),
        solved_at_once=sum(result.solved and result.attempts == 1 for result in every),
        official=sum(bool(result.official) for result in every),
        attempts=sum(result.attempts for result in every),
        reward=sum(result.reward for result in every),
        metered=len({step.episode_id for step in metered}),
        prompt_tokens=sum(step.prompt_tokens or 0 for step in metered),
        completion_tokens=sum(step.completion_tokens or 0 for step in metered),
        priced=len({step.episode_id for step in steps if step.cost is not None}),
        cost=sum(step.cost or 0.0 for step in steps),
        failures=dict(Counter(result.verdict for result in every if not result.solved)),
        difficulties=_difficulties(snapshot, set(run.positions), solves),
        solves=solves,
        packed_results=_PACK.encode(results),
    )


def _steps_by_episode(run: Run) -> dict[tuple[int, int], list[_Step]]:
    steps = Step.objects.filter(episode__run=run).exclude(verdict=Step.UNGRADED).order_by("number")
    episodes = defaultdict(list)
    for task, sample, *step in steps.values_list(
        "episode__task_version", "episode__sample", *(field.name for field in fields(_Step))
    ):
        episodes[task, sample].append(_Step(*step))
    return episodes


def _result(steps: Sequence[_Step]) -> SampleResult:
    attempts = [step for step in steps if step.verdict]
    if not attempts:
        return SampleResult(episode_id=steps[0].episode_id if steps else None)
    last, best = attempts[-1], max(step.reward for step in attempts)
    return SampleResult(
        last.verdict, len(attempts), best, last.official, last.episode_id, last.failure
    )


def _difficulties(snapshot: SuiteSnapshot, own: set[int], solves: bytes) -> dict[str, list[int]]:
    index = snapshot.index
    groups = {name: own.intersection(index.matching(name)) for name in index.difficulties}
    return {name: [len(of), sum(solves[at] for at in of)] for name, of in groups.items() if of}


def _changed_tasks(run: Run, snapshot: SuiteSnapshot) -> int:
    if (original := run.regraded_from) is None:
        return 0
    old = snapshot_of(original.suite_version_id)
    successors = unchanged_tasks(old, snapshot)
    answered = {successors.get(old.pks[position]) for position in original.positions}
    return sum(snapshot.pks[position] not in answered for position in run.positions)
