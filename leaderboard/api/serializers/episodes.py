"""Transcripts, as JSON."""

from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from leaderboard.runs.transcripts import StepRecord, Transcript


@extend_schema_field({"type": "array", "items": {"type": "array", "items": {}}})
class Rows(serializers.ReadOnlyField):
    """Cells are numbers, text or null already."""


class StepSerializer(serializers.Serializer[StepRecord]):
    number = serializers.IntegerField()
    sql_query = serializers.CharField()
    verdict = serializers.CharField(allow_null=True, help_text="Null if the step explored.")
    failure = serializers.CharField(allow_null=True, help_text="Why it failed, as a kind.")
    reward = serializers.FloatField()
    official = serializers.BooleanField(allow_null=True)
    reward_breakdown = serializers.DictField(child=serializers.FloatField())
    feedback = serializers.CharField()
    columns = serializers.ListField(child=serializers.CharField(), source="shown.columns")
    rows = Rows(source="shown.rows")
    rows_truncated = serializers.BooleanField(source="shown.truncated")
    error = serializers.CharField(source="shown.error", allow_null=True)
    cpu_ms = serializers.FloatField()
    prompt_tokens = serializers.IntegerField(allow_null=True)
    completion_tokens = serializers.IntegerField(allow_null=True)
    cached_tokens = serializers.IntegerField(allow_null=True)
    reasoning_tokens = serializers.IntegerField(allow_null=True)
    latency_ms = serializers.IntegerField(allow_null=True)
    cost = serializers.FloatField(allow_null=True)
    grader = serializers.CharField()
    created_at = serializers.DateTimeField()


class TracedStepSerializer(StepSerializer):
    messages = serializers.JSONField(
        allow_null=True, help_text="The trace that was sent with it, if you may read that."
    )


class BegunSerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField()
    task_id = serializers.CharField()
    sample = serializers.IntegerField()
    done = serializers.BooleanField()


class EpisodeSerializer(serializers.Serializer[Transcript]):
    id = serializers.UUIDField()
    run_id = serializers.UUIDField(allow_null=True)
    suite = serializers.CharField()
    suite_version = serializers.IntegerField()
    task_id = serializers.CharField()
    task_version = serializers.IntegerField()
    sample = serializers.IntegerField()
    difficulty = serializers.CharField()
    question = serializers.CharField()
    hint = serializers.CharField(allow_null=True)
    broken_query = serializers.CharField(allow_null=True)
    blind = serializers.BooleanField()
    solved = serializers.BooleanField()
    done = serializers.BooleanField()
    best_reward = serializers.FloatField()
    steps: StepSerializer = TracedStepSerializer(many=True)


class DownloadSerializer(EpisodeSerializer):
    """A line has all that `sqlarena eval` and `sqlarena export` need."""

    kind = serializers.CharField()
    schema = serializers.CharField(allow_null=True)
    clock = serializers.CharField(allow_null=True)
    sql = serializers.CharField(help_text="The final answer.")
    messages = serializers.JSONField(allow_null=True, help_text="The trace, if you may read it.")
    steps = StepSerializer(many=True)
    settings = serializers.SerializerMethodField()

    def get_settings(self, transcript: Transcript) -> dict[str, Any] | None:
        return self.context.get("settings")
