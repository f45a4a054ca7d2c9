import json
from functools import cached_property
from typing import Self

import msgspec
from django.conf import settings
from django.db import models
from django.db.models import Q
from django.utils import timezone

from episodes import bulk
from episodes.fields import VerbatimTextField
from episodes.models.episode import Episode
from referee.formats.traces import Message, Usage
from referee.rules.episode import PastStep, Turn
from referee.rules.failures import failure_of, ground_of
from referee.rules.observation import RECORDED, StepDetails, StepReport
from referee.types import Graded, Verdict
from referee.version import GRADER_VERSION


class Step(models.Model):
    """One query and its result, which never changes. A step with no verdict explored."""

    UNGRADED = "ungraded"
    """The verdict of a held-out answer until its run finishes: see `episodes.play.held_out`."""

    episode = models.ForeignKey(Episode, models.CASCADE, db_index=False, related_name="steps")
    number = models.PositiveSmallIntegerField(help_text="From 1, explorations included.")
    request_id = models.CharField(max_length=255, blank=True)
    sql = VerbatimTextField("SQL", blank=True)

    verdict = models.CharField(
        max_length=10, blank=True, choices=[(str(name),) * 2 for name in (*Verdict, UNGRADED)]
    )
    failure = models.CharField(
        max_length=12, blank=True, db_default="", default="", help_text="Why it failed, as a kind."
    )
    ground = models.CharField(
        max_length=12,
        blank=True,
        db_default="",
        default="",
        help_text="Why it fails on other data.",
    )
    official = models.BooleanField(null=True, blank=True)
    reward = models.FloatField()
    base_reward = models.FloatField(help_text="Before the rubric's bonuses and penalties.")
    done = models.BooleanField()
    # Text rather than jsonb, which would respell numbers and so change a repeated reply.
    details_json = models.TextField(db_column="told_json")

    cpu_ms = models.FloatField("CPU ms")
    grader = models.CharField(max_length=60)

    # As the agent reported them.
    prompt_tokens = models.PositiveIntegerField(null=True, blank=True)
    completion_tokens = models.PositiveIntegerField(null=True, blank=True)
    cached_tokens = models.PositiveIntegerField(null=True, blank=True)
    reasoning_tokens = models.PositiveIntegerField(null=True, blank=True)
    latency_ms = models.PositiveIntegerField(null=True, blank=True)
    cost = models.FloatField(null=True, blank=True, help_text="In dollars.")
    trace_json = models.TextField(blank=True, db_default="", default="", editable=False)

    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["episode", "number"], name="step_number_once"),
            models.UniqueConstraint(
                fields=["episode", "request_id"],
                condition=Q(request_id__gt=""),
                name="step_request_once",
            ),
        ]

    def __str__(self) -> str:
        return f"Step {self.number} of {self.episode_id}"

    @classmethod
    def of(
        cls,
        episode: Episode,
        number: int,
        sql: str,
        graded: Graded,
        turn: Turn,
        grader: str = GRADER_VERSION,
    ) -> Self:
        """`grader` is the version of the process that graded it: by default, this one."""
        details = StepDetails(graded.shown, turn.feedback, turn.breakdown)
        step = bulk.make(
            cls,
            episode_id=episode.id,
            number=number,
            sql=within_limit(sql),
            verdict=turn.verdict or "",
            failure=failure_of(graded) or "",
            ground=ground_of(graded) or "",
            official=graded.official,
            reward=turn.reward,
            base_reward=turn.base_reward,
            done=turn.done,
            details_json=msgspec.json.encode(details).decode(),
            cpu_ms=graded.cpu_ms,
            grader=grader,
        )
        step.details = details
        return step

    @classmethod
    def ungraded(cls, episode: Episode, number: int, sql: str) -> Self:
        """A held-out episode's answer, which is its only attempt."""
        return bulk.make(
            cls,
            episode_id=episode.id,
            number=number,
            sql=within_limit(sql),
            verdict=cls.UNGRADED,
            reward=0.0,
            base_reward=0.0,
            done=True,
            details_json=msgspec.json.encode(RECORDED.details).decode(),
            cpu_ms=0.0,
        )

    def add_trace(self, usage: Usage | None, trace_json: str) -> None:
        """What the agent sent with it: its messages since the last step, and what they took."""
        self.trace_json = trace_json
        for name, figure in usage.reported().items() if usage else ():
            setattr(self, name, figure)

    @property
    def messages(self) -> list[Message] | None:
        return json.loads(self.trace_json) if self.trace_json else None

    @cached_property
    def details(self) -> StepDetails:
        return msgspec.json.decode(self.details_json, type=StepDetails)

    @property
    def report(self) -> StepReport:
        return StepReport(self.details, self.verdict or None, self.official, self.reward)

    @property
    def past(self) -> PastStep:
        return past_step(self.verdict, self.reward, self.base_reward)


def past_step(verdict: str, reward: float, base_reward: float) -> PastStep:
    """To the rules, an ungraded answer is an attempt that has not solved the task."""
    return PastStep(_VERDICTS[verdict], reward, base_reward)


_VERDICTS = {"": None, Step.UNGRADED: Verdict.WRONG, **{str(v): v for v in Verdict}}


def within_limit(sql: str) -> str:
    """One character past the limit is enough to earn `too_large`, now and in a regrade."""
    return sql[: settings.LIMITS.sql_bytes + 1]
