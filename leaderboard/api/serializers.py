"""The JSON shapes of runs, boards and transcripts."""

from typing import Any

import msgspec
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema_field, extend_schema_serializer
from rest_framework import serializers

from leaderboard.entries.joining import Joining
from leaderboard.runs.summaries import Progress, Summary
from leaderboard.runs.transcripts import StepRecord, Transcript
from leaderboard.scores.boards import Board, Entry, Excluded
from leaderboard.scores.comparing import Comparison, Disagreement
from leaderboard.scores.metrics import DifficultyMetrics, Metrics, PassAtK
from leaderboard.uploads.checks import Example
from leaderboard.uploads.preview import Preview, Quota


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
