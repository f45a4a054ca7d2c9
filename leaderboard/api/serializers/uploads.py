"""The preview of a predictions file, as JSON."""

from rest_framework import serializers

from leaderboard.scores.boards import Entry
from leaderboard.uploads.checks import Example
from leaderboard.uploads.preview import Preview, Quota


class JoinedEntrySerializer(serializers.Serializer[Entry]):
    model = serializers.CharField()
    runs = serializers.IntegerField()
    solve_rate = serializers.FloatField(source="score.solve_rate")


class QuotaSerializer(serializers.Serializer[Quota]):
    total = serializers.IntegerField()
    left = serializers.IntegerField()
    cost = serializers.IntegerField()


class ExampleSerializer(serializers.Serializer[Example]):
    task_id = serializers.CharField()
    question = serializers.CharField()
    sql = serializers.CharField()


class PreviewSerializer(serializers.Serializer[Preview]):
    answered = serializers.IntegerField()
    tasks = serializers.IntegerField()
    samples = serializers.IntegerField(source="run.samples")
    skipped = serializers.ListField(
        child=serializers.CharField(), help_text="The benchmark's questions that the suite lacks."
    )
    entry = JoinedEntrySerializer(allow_null=True, help_text="The entry that the run would join.")
    examples = ExampleSerializer(source="findings.examples", many=True)
    quota = QuotaSerializer(allow_null=True)
    sent_before = serializers.ListField(
        child=serializers.UUIDField(),
        source="sent_before_ids",
        help_text="Runs with these answers.",
    )
    notes = serializers.ListField(child=serializers.CharField())
    warnings = serializers.ListField(child=serializers.CharField())
