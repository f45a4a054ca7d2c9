"""Boards and comparisons, as JSON."""

from rest_framework import serializers

from leaderboard.api.serializers.runs import RunSerializer, ScoreSerializer, SiteUrl
from leaderboard.scores.boards import Board, Entry, Excluded
from leaderboard.scores.comparing import Comparison, Disagreement


class EntrySerializer(serializers.Serializer[Entry]):
    rank = serializers.IntegerField()
    model = serializers.CharField()
    former_names = serializers.ListField(child=serializers.CharField())
    owner = serializers.CharField()
    organisation = serializers.CharField()
    url = serializers.CharField()
    mode = serializers.CharField(source="mode.key")
    runs = serializers.IntegerField(help_text="How many runs are pooled here.")
    run_ids = serializers.ListField(child=serializers.UUIDField())
    owner_runs = serializers.IntegerField(
        help_text="The owner's ranked runs on the suite, under any name."
    )
    score = ScoreSerializer()
    baseline = serializers.BooleanField()
    regraded = serializers.BooleanField()
    verified = serializers.BooleanField()
    finished_at = serializers.DateTimeField()


class ExcludedSerializer(serializers.Serializer[Excluded]):
    run_id = serializers.UUIDField()
    model = serializers.CharField()
    owner = serializers.CharField()
    reason = serializers.CharField()


class BoardHeadSerializer(serializers.Serializer[Board]):
    suite = serializers.CharField(source="version.suite.slug")
    suite_version = serializers.IntegerField(source="version.number")
    fingerprint = serializers.CharField(source="version.fingerprint")
    standard = serializers.CharField(source="version.standard")
    held_out = serializers.BooleanField(
        source="version.suite.held_out", help_text="If not, its tasks could be practised."
    )
    private = serializers.BooleanField(source="version.suite.private")
    public_golds = serializers.BooleanField(source="version.suite.public_golds")
    official_note = serializers.CharField(allow_null=True)
    page_url = SiteUrl("/leaderboards/{}", source="version")
    modes = serializers.SerializerMethodField()
    disqualified = ExcludedSerializer(many=True)
    withdrawn = ExcludedSerializer(many=True)

    def get_modes(self, board: Board) -> list[str]:
        return [mode.key for mode in board.modes]


class BoardSerializer(BoardHeadSerializer):
    """The head, and one page of the entries."""

    next = serializers.URLField(allow_null=True)
    previous = serializers.URLField(allow_null=True)
    results = EntrySerializer(many=True)


class DisagreementSerializer(serializers.Serializer[Disagreement]):
    task_id = serializers.CharField(source="first.task_id")
    first = serializers.FloatField(source="first.solve_rate")
    second = serializers.FloatField(source="second.solve_rate")


class ComparisonSerializer(serializers.Serializer[Comparison]):
    first = RunSerializer(source="first.summary")
    second = RunSerializer(source="second.summary")
    first_score = ScoreSerializer(source="first.score", help_text="Of all that was compared.")
    second_score = ScoreSerializer(source="second.score")
    difference = serializers.FloatField(
        source="test.difference", help_text="The first's solve rate less the second's."
    )
    ci_low = serializers.FloatField(source="test.low")
    ci_high = serializers.FloatField(source="test.high")
    wins = serializers.IntegerField()
    losses = serializers.IntegerField()
    ties = serializers.IntegerField()
    p_value = serializers.FloatField(source="test.p_value", help_text="Of the paired test.")
    significant = serializers.BooleanField(source="test.significant")
    disagreements = DisagreementSerializer(many=True, allow_null=True)
