"""Predictions files: read whole before anything changes, then graded in the background."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from django.contrib.auth.models import User
from django.db import transaction
from django.urls import reverse

from episodes import rates
from episodes.errors import Conflict
from episodes.models import Run
from episodes.player import Player
from leaderboard.entries import names
from leaderboard.models import Embargo, Submission
from leaderboard.outlines import outlines
from leaderboard.runs import finishing
from leaderboard.runs.declaring import (
    Declaration,
    check_samples,
    declare,
    enterable_version,
    lock_owner,
)
from leaderboard.runs.replaying import ReplayEpisode, ReplayStep, replay
from leaderboard.uploads import digests
from referee.formats import Predictions, Question, parse_columns, read_answers
from tasks_app import files
from tasks_app.jobs import runner
from tasks_app.jobs.registry import JobKind, JobOutcome
from tasks_app.models import Job, SuiteVersion
from tasks_app.progress import Report
from tasks_app.snapshots import snapshot_of


@dataclass(frozen=True, slots=True)
class File:
    content: bytes
    name: str = ""
    columns: Sequence[str] = ()
    """Each is NAME=THEIRS, as for `--column`."""
    replies: bool = False
    """Its answers are whole replies, in which the query has to be found."""


def read(version: SuiteVersion, file: File) -> Predictions:
    """Raises InputError, which names the place and the cause, or Invalid for too many samples."""
    predictions = read_answers(
        file.content,
        filename=file.name,
        questions=[
            Question(t.slug, t.question, t.database, t.kind, t.tags) for t in outlines(version)
        ],
        source_length=version.source_length,
        source_ids=version.source_ids(),
        held_out=version.suite.held_out,
        columns=parse_columns(file.columns),
        replies=file.replies,
    )
    check_samples(predictions.samples, version)
    return predictions


def read_for(run: Run, file: File) -> Predictions:
    return read(enterable_version(run.owner, str(run.suite_version)), file)


@transaction.atomic
def submit(owner: User, declaration: Declaration, predictions: Predictions) -> Run:
    """Declare a run and hand it its answers. If either is refused, no run is left."""
    return upload(declare(owner, replace(declaration, predictions=True)), predictions)


@transaction.atomic
def upload(run: Run, predictions: Predictions) -> Run:
    """Hand answers to a run in which nothing was played. It becomes a predictions run."""
    enterable_version(run.owner, str(run.suite_version))
    lock_owner(run.owner)
    run = Run.objects.locked().get(pk=run.pk)
    take_file(run, predictions)
    _charge(run.owner, len(predictions.answers) * predictions.samples)
    run.status = Run.Status.GRADING
    run.save()
    if run.held_out:
        Embargo.objects.create(run=run)
    job = runner.start(JOB.name, f"Grade the predictions of {run}", {"run": str(run.pk)}, run.owner)
    Submission.objects.create(run=run, job=job, answers_json=json.dumps(predictions.answers))
    digests.record(run, predictions)
    return run


def take_file(run: Run, predictions: Predictions) -> None:
    """Give the run, unsaved, the mode, samples and name that it has with this file."""
    if run.status != Run.Status.OPEN:
        if digests.has_answers(run, predictions):
            raise Conflict(f"This run has these very answers already, and is {run.status}.")
        raise Conflict(f"This run is {run.status} already. Declare another for this file.")
    if run.samples not in (1, predictions.samples):
        raise Conflict(
            f"This run has {run.samples} samples of each task, and the file has "
            f"{predictions.samples}. Declare another."
        )
    if run.episodes.exists():
        raise Conflict("An agent has begun this run. Declare another for this file.")
    run.predictions, run.max_attempts, run.explore = True, 1, False
    run.samples = predictions.samples
    run.model = names.entry_name(run)


def _charge(owner: User, answers: int) -> None:
    """A file cannot be split as a batch can, so one over the limit spends a whole window."""
    player = Player(owner)
    if rate := rates.rate_of(player):
        # One place is left for the declaration that came just before.
        rates.charge(player, min(answers, max(rate.items - 1, 0)))


def _grade(job: Job, report: Report) -> dict[str, str]:
    run = Run.objects.get(pk=job.arguments["run"])
    if submission := Submission.objects.filter(run=run).first():
        with files.sandbox() as sandbox:
            replay(run, _episodes(submission), sandbox, report)
        submission.delete()
        finishing.wait_for_embargo(run, finishing.JOB_WAIT_S)
    return {"run": str(run.pk)}


def _episodes(submission: Submission) -> Iterator[ReplayEpisode]:
    answers = submission.answers
    for task in snapshot_of(submission.run.suite_version_id).tasks:
        for sample, sql in enumerate(answers.get(task.slug, ())):
            if sql:
                yield ReplayEpisode(task, [ReplayStep(sql)], sample)


def _outcome(job: Job) -> JobOutcome:
    url = reverse("admin:episodes_run_change", args=[job.arguments["run"]])
    return JobOutcome("The predictions were graded.", url)


JOB = JobKind("predictions", _grade, _outcome)
