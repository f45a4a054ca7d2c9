"""Recognising answers that their owner has sent before."""

import hashlib
import json

from episodes.models import Run
from episodes.models.step import within_limit
from leaderboard.models import AnswersDigest
from referee.formats import Predictions


def record(run: Run, predictions: Predictions) -> None:
    AnswersDigest.objects.create(run=run, sha256=_digest(predictions))


def has_answers(run: Run, predictions: Predictions) -> bool:
    digest = _digest(predictions)
    return AnswersDigest.objects.filter(run=run.pk, sha256=digest).exists()


def sent_before(run: Run, predictions: Predictions) -> list[Run]:
    """The runs of this run's owner, on any version of its suite, that have these very answers."""
    sent = Run.objects.filter(
        owner=run.owner_id,
        suite_version__suite=run.suite_version.suite_id,
        predictions=True,
        regraded_from=None,
    ).exclude(status=Run.Status.OPEN)
    same = sent.filter(answers_digest__sha256=_digest(predictions))
    return list(same.order_by("created_at"))


def _digest(predictions: Predictions) -> str:
    answers = (
        (task_id, sample, within_limit(sql))
        for task_id, samples in predictions.answers.items()
        for sample, sql in enumerate(samples)
        if sql
    )
    return hashlib.sha256(json.dumps(sorted(answers)).encode()).hexdigest()
