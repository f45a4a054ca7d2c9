"""Runs as their reader may see them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self
from uuid import UUID

from django.contrib.auth.models import User
from django.db.models import Count

from episodes.models import Run, Step
from episodes.models.run import RunQuerySet
from leaderboard import access
from leaderboard.entries import names
from leaderboard.entries.joining import Joining, joining
from leaderboard.entries.modes import Mode
from leaderboard.models import Agent, Mark, SampleResult, Score, Share, Submission
from leaderboard.runs.finishing import settle
from leaderboard.runs.moderating import marks_of
from leaderboard.scores import scoring
from leaderboard.scores.metrics import Metrics
from tasks_app.models import Job
from tasks_app.roles import Visitor
from tasks_app.snapshots import snapshot_of

FAILED = "failed"


@dataclass(frozen=True, slots=True)
class Progress:
    """Episodes: `done` have ended, or in a finished run had an attempt."""

    done: int
    total: int


@dataclass(frozen=True, slots=True, kw_only=True)
class Summary:
    run: Run
    mode: Mode
    status: str
    """The run's own, or `failed` while its predictions wait for a curator to retry their job."""
    error: str | None
    progress: Progress
    score: Metrics | None
    changed_tasks: int
    """If not zero, this is an incomplete regrade."""
    env_path: str | None
    """The run's base URL, for its owner alone."""
    share_path: str | None
    """The link by which an unranked run is shared, for its owner alone."""
    settings: dict[str, Any] | None
    """The agent's, if it gave any and the reader may see them."""
    traces_published: bool
    former_names: tuple[str, ...]
    verified: bool
    withdrawn: bool
    hidden: str | None
    disqualified: str | None
    """Each is the curator's reason."""
    joining: Joining | None = None
    """For a ranked run that has not finished. `summarise_all` leaves it out."""


@dataclass(frozen=True, slots=True)
class TaskResult:
    position: int
    task_id: str
    samples: tuple[SampleResult, ...]

    @classmethod
    def for_each(cls, run: Run, samples: Sequence[tuple[SampleResult, ...]]) -> list[Self]:
        """The run's tasks, from the samples of each of the version's."""
        ids = snapshot_of(run.suite_version_id).index.ids
        return [cls(at, ids[at], samples[at]) for at in run.positions]

    @property
    def solves(self) -> int:
        return sum(sample.solved for sample in self.samples)

    @property
    def solve_rate(self) -> float:
        return self.solves / len(self.samples)

    @property
    def rules_differ(self) -> bool:
        return any(sample.rules_differ for sample in self.samples)


def own_runs(owner: User) -> RunQuerySet:
    """Newest first. Pass a page of them to `summarise_all`."""
    runs = Run.objects.filter(owner=owner)
    settle(runs)
    return runs.select_related("owner", "suite_version__suite").order_by("-created_at", "pk")


def summarise(user: Visitor, run: Run) -> Summary:
    """An open run has the score that it would finish with now, unless it is held out."""
    running = None
    if run.status == Run.Status.OPEN and access.may_see_tasks(user, run):
        running = scoring.tally(run)
    [summary] = _summaries(user, [run], {run.pk: running} if running and running.played else {})
    will_join = run.ranked and run.status != Run.Status.FINISHED and not summary.withdrawn
    return replace(summary, joining=joining(run)) if will_join else summary


def summarise_all(user: Visitor, runs: Iterable[Run]) -> list[Summary]:
    """In a fixed number of queries. Only the finished have a score."""
    return _summaries(user, list(runs), {})


def task_results(user: Visitor, run: Run) -> list[TaskResult]:
    """The run's tasks in the suite's order. Raises Forbidden unless `access.may_see_tasks`."""
    access.check_may_see_tasks(user, run)
    score = Score.objects.filter(run=run).first() or scoring.tally(run)
    return TaskResult.for_each(run, score.results)


def shows_progress(run: Run) -> bool:
    """How fast a held-out run's answers are graded would tell their verdicts."""
    return not (run.held_out and run.is_replayed and run.status == Run.Status.GRADING)


def _summaries(user: Visitor, runs: list[Run], running: dict[UUID, Score]) -> list[Summary]:
    finished = [run.pk for run in runs if run.status == Run.Status.FINISHED]
    unfinished = [run.pk for run in runs if run.status != Run.Status.FINISHED]
    scores = Score.objects.defer("packed_results").in_bulk(finished)
    marks = marks_of(Run.objects.filter(pk__in=[run.pk for run in runs]))
    watched = [run.pk for run in runs if run.pk in unfinished and shows_progress(run)]
    ended = Step.objects.filter(episode__run__in=watched, done=True)
    done = dict(ended.values_list("episode__run").annotate(Count("pk")))
    done |= {pk: score.played for pk, score in scores.items()}
    failed = Submission.objects.filter(run__in=unfinished, job__status=Job.Status.FAILED)
    errors = dict(failed.values_list("run", "job__error"))
    shares = dict(Share.objects.filter(run__in=runs, run__owner=user.pk).values_list("run", "key"))
    renamed = names.old_names(Run.objects.filter(pk__in=[run.played_id for run in runs]))
    agents = Agent.objects.in_bulk([run.played_id for run in runs])

    def summary(run: Run) -> Summary:
        score = scores.get(run.pk) or running.get(run.pk)
        former = renamed[run.played_id] if access.may_see_corrections(user, run) else ()
        agent = agents.get(run.played_id) or Agent()
        settings = agent.settings if access.may_see_settings(user, run, agent) else None
        return Summary(
            run=run,
            mode=Mode.of(run),
            status=FAILED if run.pk in errors else run.status,
            error=errors.get(run.pk),
            progress=Progress(done.get(run.pk, 0), len(run.positions) * run.samples),
            score=Metrics.of(run.suite_version, [score.totals], run.part) if score else None,
            changed_tasks=score.changed_tasks if score else 0,
            env_path=f"/r/{run.key}" if run.owner_id == user.pk else None,
            share_path=f"/runs/{run.pk}?share={shares[run.pk]}" if run.pk in shares else None,
            settings=settings or None,
            traces_published=agent.published,
            former_names=names.other_than(run.model, former),
            verified=Mark.VERIFIED in marks[run.pk],
            withdrawn=Mark.WITHDRAWN in marks[run.pk],
            hidden=marks[run.pk].get(Mark.HIDDEN),
            disqualified=marks[run.pk].get(Mark.DISQUALIFIED),
        )

    return list(map(summary, runs))
