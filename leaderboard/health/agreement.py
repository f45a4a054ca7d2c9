"""Finding the wrong answers on which different models agree."""

import time
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from uuid import UUID

from episodes.models import Step
from leaderboard.health.digests import digest_query, digest_rows
from referee.errors import OutOfTime
from referee.sandbox import Sandbox
from referee.types import Shown, Verdict
from tasks_app import files
from tasks_app.models import TaskVersion

RERUN_BUDGET_S = 3.0
_RERUN_CPU_S = 0.5
_CHUNK = 500


@dataclass(frozen=True, slots=True)
class Answer:
    model: str
    episode_id: UUID
    step_id: int
    sql: str
    shown: Shown


@dataclass(frozen=True, slots=True)
class Agreement:
    """Answers marked wrong, each from another model, with one result on the visible database."""

    answers: tuple[Answer, ...]
    on_hidden: tuple[Answer, ...]
    """The most of them that also agree with each other on every hidden database, if two do."""

    @property
    def models(self) -> tuple[str, ...]:
        return tuple(answer.model for answer in self.answers)

    @property
    def empty(self) -> bool:
        """No rows, or only zeros and NULLs: any two mistakes may agree on that."""
        return not any(any(row) for row in self.answers[0].shown.rows)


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
        shared = [(task, group) for task in groups for group in groups[task] if len(group) > 1]
        # The largest groups go first, in case the time runs out.
        for task, group in sorted(shared, key=lambda pair: -len(pair[1])):
            found[task.pk].append(Agreement(tuple(group), _agreeing_on_hidden(task, group, rerun)))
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


def _last_answers(models: Mapping[UUID, str]) -> dict[UUID, Answer]:
    ids, answers = list(models), {}
    for start in range(0, len(ids), _CHUNK):
        steps = Step.objects.filter(episode__in=ids[start : start + _CHUNK], verdict=Verdict.WRONG)
        for step in steps.only("episode", "sql", "details_json").order_by("number"):
            pk = step.episode_id
            answers[pk] = Answer(models[pk], pk, step.pk, step.sql, step.details.shown)
    return answers


def _by_visible_result(
    task: TaskVersion, answers: Sequence[Answer], rerun: _Rerunner
) -> list[list[Answer]]:
    """A step keeps only the rows that were shown, so a longer result is worked out again."""
    several_cut = sum(answer.shown.truncated for answer in answers) > 1
    groups = defaultdict(list)
    for answer in answers:
        if not answer.shown.truncated:
            groups[digest_rows(answer.shown.rows)].append(answer)
        elif several_cut and (
            digest := rerun.digest(task, answer.sql, [task.spec.database.sha256])
        ):
            groups[digest].append(answer)
    return list(groups.values())


def _agreeing_on_hidden(
    task: TaskVersion, answers: Sequence[Answer], rerun: _Rerunner
) -> tuple[Answer, ...]:
    if not task.build.hidden:
        return ()
    queries = {answer.sql for answer in answers}
    digests = {sql: rerun.digest(task, sql, task.build.hidden) for sql in queries}
    groups = defaultdict(list)
    for answer in answers:
        if digest := digests[answer.sql]:
            groups[digest].append(answer)
    largest = max(groups.values(), key=len, default=[])
    return tuple(largest) if len(largest) > 1 else ()
