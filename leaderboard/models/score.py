from dataclasses import dataclass, fields
from functools import cached_property
from uuid import UUID

import msgspec
from django.db import models
from django.db.models import F, Q

from episodes.models import Run

UNPLAYED = "unplayed"


class Ending(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """How one sample of one task ended: its last attempt's verdict, or `unplayed`."""

    verdict: str = UNPLAYED
    attempts: int = 0

    @property
    def solved(self) -> bool:
        return self.verdict == "correct"


class SampleResult(Ending, frozen=True):
    reward: float = 0.0
    official: bool | None = None
    episode_id: UUID | None = None
    failure: str = ""
    """The kind of its last attempt's failure. Steps from before there were kinds have none."""

    @property
    def ending(self) -> str:
        return self.failure or self.verdict

    @property
    def rules_differ(self) -> bool:
        """The benchmark's own rule gave another verdict than ours."""
        return self.official is not None and self.official != self.solved


_ENDINGS = msgspec.msgpack.Decoder(list[tuple[Ending, ...]])
_RESULTS = msgspec.msgpack.Decoder(list[tuple[SampleResult, ...]])


@dataclass(frozen=True, slots=True)
class Totals:
    """The columns of a Score that figures are made from. A board reads hundreds, as plain rows."""

    samples: int
    played: int
    solved: int
    solved_at_once: int
    official: int
    spider_ex: int | None
    majority: int | None
    attempts: int
    reward: float
    metered: int
    prompt_tokens: int
    completion_tokens: int
    priced: int
    cost: float
    failures: dict[str, int]
    difficulties: dict[str, list[int]]
    solves: bytes


TOTALS = [field.name for field in fields(Totals)]


class Score(models.Model):
    """A finished run, summed up from its steps.

    The counts are totals over every sample of every task, so pooling runs is adding them.
    """

    run = models.OneToOneField(Run, models.CASCADE, primary_key=True, related_name="score")
    tasks = models.PositiveIntegerField()
    samples = models.PositiveSmallIntegerField()
    changed_tasks = models.PositiveIntegerField(
        default=0, help_text="Tasks that a regrade could not replay, being new or changed."
    )

    played = models.PositiveIntegerField(help_text="Episodes with an attempt.")
    solved = models.PositiveIntegerField()
    solved_at_once = models.PositiveIntegerField(help_text="At the first attempt.")
    official = models.PositiveIntegerField(help_text="Passed by the benchmark's own rule.")
    spider_ex = models.PositiveIntegerField(
        null=True, help_text="Passed by Spider's rule with DISTINCT removed, once that is counted."
    )
    majority = models.PositiveIntegerField(
        null=True, help_text="Tasks solved by the vote among its samples, if it has several."
    )
    attempts = models.PositiveIntegerField()
    reward = models.FloatField(help_text="The sum of each episode's best reward.")
    metered = models.PositiveIntegerField(help_text="Episodes that reported tokens.")
    prompt_tokens = models.PositiveBigIntegerField()
    completion_tokens = models.PositiveBigIntegerField()
    priced = models.PositiveIntegerField(default=0, help_text="Episodes that reported a cost.")
    cost = models.FloatField(default=0.0, help_text="In dollars.")
    failures = models.JSONField(help_text="Unsolved episodes, by verdict.")
    difficulties = models.JSONField(help_text="Tasks and solved episodes, by difficulty.")

    solves = models.BinaryField(help_text="A byte for each task: how many samples solved it.")
    packed_results = models.BinaryField()

    class Meta:
        constraints = [
            models.CheckConstraint(
                condition=Q(
                    solved_at_once__lte=F("solved"),
                    solved__lte=F("played"),
                    played__lte=F("tasks") * F("samples"),
                ),
                name="score_adds_up",
            )
        ]

    def __str__(self) -> str:
        return f"Score of {self.run_id}"

    @property
    def totals(self) -> Totals:
        return Totals(*(getattr(self, name) for name in TOTALS))

    @cached_property
    def results(self) -> list[tuple[SampleResult, ...]]:
        """Each task's samples, in the order of the suite version's tasks."""
        return _RESULTS.decode(self.packed_results)

    @property
    def endings(self) -> list[tuple[Ending, ...]]:
        """The start of each result, which is several times quicker to read."""
        return _ENDINGS.decode(self.packed_results)
