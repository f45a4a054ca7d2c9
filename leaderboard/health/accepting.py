"""Accepting a stored answer as another gold."""

from django.contrib.auth.models import User

from episodes.models import Step
from referee.errors import InputError
from referee.types import Verdict
from tasks_app.curation import corrections
from tasks_app.models import Task


def accept_as_gold(step: Step, by: User | None = None) -> Task:
    if step.verdict != Verdict.WRONG:
        raise InputError("Only an attempt that ran and was marked wrong can become a gold.")
    return corrections.accept(step.episode.task, step.sql, by)
