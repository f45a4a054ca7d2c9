"""What a predictions file would do, said before it does it. The page and `submit` both show it."""

from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass, replace
from uuid import UUID

from episodes.models import Run
from leaderboard.entries import names
from leaderboard.entries.joining import Joining, joining
from leaderboard.entries.modes import PREDICTIONS
from leaderboard.runs.declaring import quota_left, waiting_for_a_file
from leaderboard.scores import boards
from leaderboard.scores.boards import Entry
from leaderboard.uploads import checks, digests
from leaderboard.uploads.checks import Findings
from leaderboard.uploads.predictions import take_file
from referee.formats import Predictions
from tasks_app.models import Suite, SuiteVersion
from tasks_app.snapshots import snapshot_of


@dataclass(frozen=True, slots=True)
class Quota:
    total: int
    left: int
    cost: int
    """0 for a run that is declared already, and so has taken its place."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Preview:
    run: Run
    """As it would be with the file, and unsaved. Its model is blank if none was named."""
    predictions: Predictions
    findings: Findings
    joining: Joining | None
    """None if the run is unranked or has no name."""
    entry: Entry | None
    """The entry that the run would join, if it is on the board already."""
    quota: Quota | None
    sent_before: list[Run]
    waiting: list[Run]
    """Declared runs that have no file yet, which this one may have been meant for."""

    @property
    def tasks(self) -> int:
        return self.run.suite_version.task_count

    @property
    def answered(self) -> int:
        return len(self.predictions.answers)

    @property
    def skipped(self) -> list[str]:
        return skipped_questions(self.run.suite_version)

    @property
    def sent_before_ids(self) -> list[UUID]:
        return [run.pk for run in self.sent_before]

    @property
    def notes(self) -> list[str]:
        return [*self.predictions.notes, *self._notes()]

    @property
    def warnings(self) -> list[str]:
        """What an owner may regret, and should be asked about."""
        return [
            *self.findings.warnings,
            *self._gap_warnings(),
            *self._entry_warnings(),
            *self._cost_warnings(),
            *self._target_warnings(),
        ]

    @property
    def _sent(self) -> int:
        return sum(bool(sql) for samples in self.predictions.answers.values() for sql in samples)

    def _notes(self) -> Iterator[str]:
        if self.run.samples > 1:
            yield f"The file has {self.run.samples} answers a task, which count as samples."
        if self.joining and not self.joining.runs:
            yield self.joining.note
        if self.quota and not self.quota.cost:
            yield f"This run has taken its place of your quota already: {self.quota.left} left."

    def _gap_warnings(self) -> Iterator[str]:
        if missing := self.tasks - self.answered:
            yield (
                f"The file answers {self.answered:,} of {self.tasks:,} tasks. "
                f"The other {missing:,} will count as wrong."
            )
        if blank := self.answered * self.run.samples - self._sent:
            yield f"Samples with no answer will count as wrong: {blank:,} of the answered tasks'."

    def _entry_warnings(self) -> Iterator[str]:
        if not (self.joining and self.joining.runs):
            return
        for_good = " for good" * self.run.suite_version.suite.held_out
        if self.entry:
            name = replace(self.joining, model=self.entry.model).name
            score = self.entry.score
            runs = "1 run" if self.entry.runs == 1 else f"{self.entry.runs} runs"
            joins = (
                f"It joins your entry {name} ({runs}, {score.solve_rate:.1%}), "
                f"and is averaged with it{for_good}."
            )
            episodes = self.tasks * (score.samples + self.run.samples)
            best = (score.solved * score.samples + self._sent) / episodes
            falls = f" Even if every answer is right, the entry falls to {best:.1%}."
            yield joins + (falls if round(best, 3) < round(score.solve_rate, 3) else "")
        else:
            yield (
                f"It joins your entry {self.joining.name}, whose other runs have not finished yet, "
                f"and is averaged with them{for_good}."
            )

    def _cost_warnings(self) -> Iterator[str]:
        if self.quota and self.quota.cost:
            yield (
                f"It takes 1 of the {self.quota.left} runs that you have left on this suite."
                if self.quota.left
                else f"You have made all the {self.quota.total} runs that this suite allows."
            )
        if self.sent_before:
            last = self.sent_before[-1]
            yield (
                f"You sent these same answers before, on {last.created_at:%d %b %Y}, as "
                f"{'the ranked' if last.ranked else 'an unranked'} run of {last.model}."
            )

    def _target_warnings(self) -> Iterator[str]:
        for other in self.waiting:
            yield (
                f"This declares a new run, while your run of {other.model} still waits for its "
                f"file. To answer that one, upload on its page or submit with --resume {other.pk}."
            )
        version = self.run.suite_version
        if self.run.ranked and version.pk != version.suite.current_id:
            yield f"It goes on the board of {version}, which is no longer the newest version."


def preview(run: Run, predictions: Predictions, *, declared: bool) -> Preview:
    """`run` is stored if it is `declared`, and otherwise one that would be. Nothing changes."""
    run, suite = copy(run), run.suite_version.suite
    take_file(run, predictions)
    quota = Quota(suite.run_quota, quota_left(run.owner, suite), int(not declared))
    waiting = [] if declared else waiting_for_a_file(run.owner, Suite.objects.filter(pk=suite.pk))
    return Preview(
        run=run,
        predictions=predictions,
        findings=checks.check(run, predictions),
        joining=joining(run) if run.ranked and run.model else None,
        entry=_entry_joined(run) if run.ranked else None,
        quota=quota if suite.held_out else None,
        sent_before=digests.sent_before(run, predictions),
        waiting=waiting,
    )


def skipped_questions(version: SuiteVersion) -> list[str]:
    """The questions of the benchmark's own file that the suite lacks, numbered from 0."""
    tasks = snapshot_of(version.pk).by_slug
    return [
        task_id for task_id in map(str, range(version.source_length or 0)) if task_id not in tasks
    ]


def _entry_joined(run: Run) -> Entry | None:
    wanted = run.owner.username, names.key(run.model)
    entries = boards.board_of(run.suite_version, PREDICTIONS.key).entries
    return next((e for e in entries if (e.owner, names.key(e.model)) == wanted), None)
