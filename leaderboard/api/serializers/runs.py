"""A run and its score, as JSON."""

from typing import Any

import msgspec
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema_field, extend_schema_serializer
from rest_framework import serializers

from leaderboard.entries.joining import Joining
from leaderboard.runs.summaries import Progress, Summary
from leaderboard.scores.metrics import DifficultyMetrics, Metrics, PassAtK


@extend_schema_field(OpenApiTypes.NUMBER)
class Count(serializers.ReadOnlyField):
    """A mean over samples, which is written as an integer when it is one."""


class SiteUrl(serializers.URLField):
    """A path on this site, written as an absolute URL."""

    def __init__(self, pattern: str = "{}", **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.pattern = pattern

    def to_representation(self, value: object) -> str:
        return str(self.context["request"].build_absolute_uri(self.pattern.format(value)))


@extend_schema_serializer(component_name="Passes")
class PassAtKSerializer(serializers.Serializer[PassAtK]):
    k = serializers.IntegerField()
    pass_at_k = serializers.FloatField()
    pass_hat_k = serializers.FloatField()


@extend_schema_serializer(component_name="Level")
class DifficultySerializer(serializers.Serializer[DifficultyMetrics]):
    difficulty = serializers.CharField()
    tasks = serializers.IntegerField()
    solved = Count()
    solve_rate = serializers.FloatField()


class ScoreSerializer(serializers.Serializer[Metrics]):
    tasks = serializers.IntegerField()
    tasks_without_gold = serializers.IntegerField(help_text="They have no hidden database.")
    standard = serializers.CharField(help_text="`exact`, `question` or `mixed`.")
    standard_note = serializers.CharField()
    exact_golds = serializers.IntegerField(help_text="The tasks under the exact standard.")
    samples = serializers.IntegerField()
    solved = Count()
    solve_rate = serializers.FloatField()
    ci_low = serializers.FloatField()
    ci_high = serializers.FloatField()
    first_attempt_rate = serializers.FloatField()
    mean_reward = serializers.FloatField()
    mean_attempts = serializers.FloatField(allow_null=True)
    prompt_tokens = serializers.IntegerField(allow_null=True)
    completion_tokens = serializers.IntegerField(allow_null=True)
    tokens_per_episode = serializers.FloatField(allow_null=True)
    cost = serializers.FloatField(allow_null=True, help_text="In dollars, as the agent reported.")
    cost_per_episode = serializers.FloatField(allow_null=True)
    official_solved = Count(allow_null=True)
    official_rate = serializers.FloatField(allow_null=True)
    official_note = serializers.CharField(allow_null=True)
    spider_ex_solved = Count(allow_null=True)
    spider_ex_rate = serializers.FloatField(
        allow_null=True, help_text="By Spider's rule with DISTINCT removed. `official` keeps it."
    )
    majority_rate = serializers.FloatField(
        allow_null=True, help_text="By a vote among the samples of one finished run."
    )
    passes = PassAtKSerializer(many=True)
    by_difficulty = DifficultySerializer(many=True)
    failures = serializers.DictField(child=serializers.IntegerField())

    def to_representation(self, instance: Metrics) -> Any:
        # The fields only describe. Going through them would double the time of a large board.
        return msgspec.to_builtins(instance)


class ProgressSerializer(serializers.Serializer[Progress]):
    done = serializers.IntegerField()
    total = serializers.IntegerField()


class JoiningSerializer(serializers.Serializer[Joining]):
    model = serializers.CharField()
    runs = serializers.IntegerField(help_text="The entry's other runs: 0 if it is a new one.")
    note = serializers.CharField(help_text="The same as a sentence.")


class RunSerializer(serializers.Serializer[Summary]):
    id = serializers.UUIDField(source="run.pk")
    status = serializers.CharField(help_text="open, grading, failed or finished")
    error = serializers.CharField(allow_null=True)
    progress = ProgressSerializer()
    score = ScoreSerializer(allow_null=True)
    env_url = SiteUrl(source="env_path", allow_null=True, help_text="For the owner alone.")
    share_url = SiteUrl(source="share_path", allow_null=True, help_text="For the owner alone.")
    page_url = SiteUrl("/runs/{}", source="run.pk")
    leaderboard_url = SiteUrl("/leaderboards/{}", source="run.suite_version")
    suite = serializers.CharField(source="run.suite_version.suite.slug")
    suite_version = serializers.IntegerField(source="run.suite_version.number")
    fingerprint = serializers.CharField(source="run.suite_version.fingerprint")
    standard = serializers.CharField(source="run.suite_version.standard")
    model = serializers.CharField(source="run.model")
    former_names = serializers.ListField(child=serializers.CharField())
    entry = JoiningSerializer(
        source="joining",
        allow_null=True,
        help_text="The entry that an unfinished ranked run will join. Null in a list.",
    )
    owner = serializers.CharField(source="run.owner.username")
    organisation = serializers.CharField(source="run.organisation")
    url = serializers.CharField(source="run.url")
    notes = serializers.CharField(source="run.notes")
    settings = serializers.JSONField(allow_null=True, help_text="For whoever may read its traces.")
    traces_published = serializers.BooleanField()
    ranked = serializers.BooleanField(source="run.ranked")
    mode = serializers.CharField(source="mode.key")
    predictions = serializers.BooleanField(source="run.predictions")
    samples = serializers.IntegerField(source="run.samples")
    max_attempts = serializers.IntegerField(source="run.max_attempts")
    explore = serializers.BooleanField(source="run.explore")
    hints = serializers.BooleanField(source="run.hints")
    split = serializers.CharField(source="run.split")
    limit = serializers.IntegerField(source="run.limit", allow_null=True)
    held_out = serializers.BooleanField(source="run.held_out")
    baseline = serializers.BooleanField(source="run.baseline")
    regraded_from = serializers.UUIDField(source="run.regraded_from_id", allow_null=True)
    changed_tasks = serializers.IntegerField(help_text="Tasks that a regrade could not replay.")
    verified = serializers.BooleanField()
    withdrawn = serializers.BooleanField()
    hidden = serializers.CharField(allow_null=True, help_text="The curator's reason.")
    disqualified = serializers.CharField(allow_null=True, help_text="The curator's reason.")
    created_at = serializers.DateTimeField(source="run.created_at")
    deadline = serializers.DateTimeField(source="run.deadline")
    finished_at = serializers.DateTimeField(source="run.finished_at", allow_null=True)
