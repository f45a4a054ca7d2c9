"""Load, grade, commit, answer: what the batchers' threads do with steps.

Every step starts on the `quick` batcher. A query that overruns its budget there is graded again,
alone, on `heavy`. The steps of an isolated caller get their quick try on `isolated`.
"""

from collections.abc import Callable, Sequence

from django.conf import settings

from episodes.connections import release_connection
from episodes.dispatch import graders
from episodes.dispatch.batcher import Batcher, PendingRequest, started_once
from episodes.dispatch.isolation import IsolatedCallers
from episodes.errors import Unavailable
from episodes.play import prepared_steps
from episodes.play.commit import GradedStep, commit
from episodes.play.prepared_steps import PreparedStep
from episodes.play.requests import StepRequest
from episodes.tasks import WorkerGrade, WorkerOutcome
from referee.types import Query, Ungraded

BATCH = 256

_isolated_callers = IsolatedCallers()


@started_once
def batcher() -> Batcher[StepRequest]:
    return Batcher("quick", _work_quickly, threads=settings.GRADERS, batch=BATCH)


@started_once
def _isolated() -> Batcher[StepRequest]:
    return Batcher("isolated", _work_apart, threads=1, batch=BATCH)


@started_once
def _heavy() -> Batcher[PreparedStep]:
    # A caller who is alone gets every core, and one place is still free for the next to come.
    share = settings.GRADERS
    return Batcher("heavy", _work_fully, threads=share + 1, batch=1, per_caller=share)


def _work_quickly(batch: Sequence[PendingRequest[StepRequest]]) -> None:
    if callers := _isolated_callers.current():
        for pending in batch:
            if pending.player.caller in callers:
                _isolated().take_over(pending, pending.request)
        batch = [pending for pending in batch if not pending.handled]
    _try_quickly(batch, graders.grade_quickly, batcher())


def _work_apart(batch: Sequence[PendingRequest[StepRequest]]) -> None:
    _try_quickly(batch, graders.grade_quickly_apart, _isolated())


def _try_quickly(
    batch: Sequence[PendingRequest[StepRequest]],
    grade: Callable[[Sequence[Query]], list[WorkerOutcome]],
    source: Batcher[StepRequest],
) -> None:
    ready = prepared_steps.prepare(batch)
    results = _results([step for _, step in ready], grade)
    graded, not_reached = [], []
    for (pending, step), result in zip(ready, results, strict=True):
        match result:
            case WorkerGrade():
                graded.append(GradedStep(pending, step, result))
            case Ungraded.NOT_REACHED:
                not_reached.append(pending)
            case Ungraded.NEEDS_MORE_TIME:
                _heavy().take_over(pending, step)
            case Ungraded.KILLED:
                _isolated_callers.add(pending.player.caller)
                _heavy().take_over(pending, step)
            case Ungraded.FAULT:
                pending.answer(Unavailable(graders.GRADER_FAILED))
    source.put_back(not_reached)
    commit(graded)


def _work_fully(batch: Sequence[PendingRequest[PreparedStep]]) -> None:
    [pending] = batch
    step = pending.request
    release_connection()
    [result] = _results([step], lambda _: [graders.grade_fully(step.query, step.cpu_s)])
    if isinstance(result, WorkerGrade):
        commit([GradedStep(pending, step, result)])
    else:
        pending.answer(Unavailable(graders.GRADER_FAILED))


def _results(
    steps: Sequence[PreparedStep], grade: Callable[[Sequence[Query]], list[WorkerOutcome]]
) -> list[WorkerOutcome]:
    """A query that another item of the same API request has had graded is not sent again."""
    known = [step.grades.get(step.query) if step.grades else None for step in steps]
    new = [step.query for step, found in zip(steps, known, strict=True) if found is None]
    fresh = iter(grade(new) if new else ())
    results = [found or next(fresh) for found in known]
    for step, result in zip(steps, results, strict=True):
        if step.grades is not None and isinstance(result, WorkerGrade):
            step.grades[step.query] = result
    return results
