"""Finding the wrong answers on which different models agree."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from uuid import UUID

from episodes.models import Step
from referee.audit import doubts
from referee.audit.digests import digest_query, digest_rows
from referee.errors import OutOfTime
from referee.sandbox import Sandbox
from referee.types import Verdict
from tasks_app import files
from tasks_app.models import TaskVersion
from tasks_app.queries import in_batches

RERUN_BUDGET_S = 3.0
_RERUN_CPU_S = 0.5
_CHUNK = 500


@dataclass(frozen=True, slots=True)
class RecordedAnswer(doubts.ModelAnswer):
    episode_id: UUID
    step_id: int


Agreement = doubts.Agreement[RecordedAnswer]


def agreements(wrong: Mapping[TaskVersion, Mapping[UUID, str]]) -> dict[int, list[Agreement]]:
    """From each task's wrong episodes and their models: its agreements, strongest first."""
    answers = _last_answers({pk: model for of in wrong.values() for pk, model in of.items()})
    with files.sandbox() as sandbox:
        rerun = _Rerunner(sandbox)
        groups = {
            task: _by_visible_result(task, [answers[pk] for pk in episodes], rerun)
            for task, episodes in wrong.items()
        }
        rerun = _Rerunner(sandbox)
        found: dict[int, list[Agreement]] = {task.pk: [] for task in groups}
        shared = [(task, group) for task in groups for group in groups[task]]
        # The largest groups go first, in case the time runs out.
        for task, group in sorted(shared, key=lambda pair: -len(pair[1])):
            found[task.pk].append(doubts.Agreement(group, _agreeing_on_hidden(task, group, rerun)))
    return {pk: sorted(of_task, key=lambda one: one.empty) for pk, of_task in found.items()}


class _Rerunner:
    """Runs answers again, until RERUN_BUDGET_S are spent."""

    def __init__(self, sandbox: Sandbox) -> None:
        self._sandbox = sandbox
        self._deadline = time.monotonic() + RERUN_BUDGET_S

    def digest(self, task: TaskVersion, sql: str, databases: Sequence[str]) -> str | None:
        if time.monotonic() > self._deadline:
            return None
        files.fetch_key(task.build.key)
        sandbox = self._sandbox
        query = (sandbox.store.folder, task.build.key, databases, sql, sandbox.limits)
        try:
            return sandbox.call(digest_query, *query, _RERUN_CPU_S, cpu_s=2 * _RERUN_CPU_S)
        except OutOfTime:
            return None


def _last_answers(models: Mapping[UUID, str]) -> dict[UUID, RecordedAnswer]:
    answers = {}
    for ids in in_batches(models, _CHUNK):
        steps = Step.objects.filter(episode__in=ids, verdict=Verdict.WRONG)
        for step in steps.only("episode", "sql", "details_json").order_by("number"):
            pk = step.episode_id
            answers[pk] = RecordedAnswer(models[pk], step.sql, step.details.shown, pk, step.pk)
    return answers


def _by_visible_result(
    task: TaskVersion, answers: Sequence[RecordedAnswer], rerun: _Rerunner
) -> list[tuple[RecordedAnswer, ...]]:
    """A step keeps only the rows that were shown, so a longer result is worked out again."""
    several_cut = sum(answer.shown.truncated for answer in answers) > 1

    def digest(answer: RecordedAnswer) -> str | None:
        if not answer.shown.truncated:
            return digest_rows(answer.shown.rows)
        return rerun.digest(task, answer.sql, [task.spec.database.sha256]) if several_cut else None

    return doubts.alike(answers, digest)


def _agreeing_on_hidden(
    task: TaskVersion, answers: Sequence[RecordedAnswer], rerun: _Rerunner
) -> tuple[RecordedAnswer, ...]:
    if not task.build.hidden:
        return ()
    queries = {answer.sql for answer in answers}
    digests = {sql: rerun.digest(task, sql, task.build.hidden) for sql in queries}
    return next(iter(doubts.alike(answers, lambda answer: digests[answer.sql])), ())
