"""Allocating a run's episodes: each sample of each task exactly once."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence

from episodes.errors import Conflict, Forbidden, Invalid, NotFound
from episodes.models import Episode, Run, Step
from episodes.play.admission import NO_LONGER_AN_ENTRANT
from episodes.play.requests import Reset
from tasks_app.models import Suite
from tasks_app.snapshots import snapshot_of

_WINDOW = 128


class RunAllocator:
    """Valid while the run's row is locked. It knows tasks by their positions in the suite."""

    def __init__(self, run: Run, resets: Sequence[Reset]) -> None:
        self.run = run
        self.snapshot = snapshot_of(run.suite_version_id)
        self._part = run.part
        self._taken: dict[int, set[int]] = {}
        self._made: dict[tuple[int, int], Episode] = {}
        self._admitted = (
            Suite.objects.enterable_by(run.owner).filter(pk=self.snapshot.version.suite_id).exists()
        )
        index = self.snapshot.index
        self._load([index.position(r.task) for r in resets if r.task and r.task in index])

    def allocate(self, reset: Reset) -> Episode:
        """A new, unsaved episode, or the open one that the reset names."""
        self._check(reset)
        if (named := self.snapshot.index.named(reset)) is not None:
            if self._part and named not in self._part:
                task_id = self.snapshot.index.ids[named]
                raise NotFound(f"Task {task_id} is outside this run's split or limit.")
            return self._allocate_named(named, 0 if self.run.samples == 1 else reset.sample)
        for position in self._unfinished(self._candidates(reset)):
            if (sample := self._free_sample(position, reset.sample)) is not None:
                return self._begin(position, sample)
        raise Conflict("No task is left to begin in this run. Name an open one, or finish the run.")

    def save(self) -> None:
        Run.objects.filter(pk=self.run.pk).update(next_position=self.run.next_position)

    def _check(self, reset: Reset) -> None:
        if not self._admitted:
            raise Forbidden(NO_LONGER_AN_ENTRANT)
        version = f"{self.snapshot.slug}@{self.snapshot.version.number}"
        if reset.suite not in (None, self.snapshot.slug, version):
            raise NotFound(f"This run plays {version}, not {reset.suite}.")
        if reset.sample is not None and reset.sample >= self.run.samples:
            raise Invalid.at("sample", f"This run's samples are 0 to {self.run.samples - 1}.")

    def _candidates(self, reset: Reset) -> Sequence[int]:
        if self._part and not (reset.difficulty or reset.split):
            return self._part
        candidates = self.snapshot.index.candidates(reset)
        return sorted(set(self._part).intersection(candidates)) if self._part else candidates

    def _allocate_named(self, position: int, sample: int | None) -> Episode:
        self._load([position])
        if (free := self._free_sample(position, sample)) is not None:
            return self._begin(position, free)
        task = self.snapshot.tasks[position]
        if sample is not None:
            if made := self._made.get((position, sample)):
                return made
            episode = Episode.objects.get(run=self.run, task_version=task, sample=sample)
            if not Step.objects.filter(episode=episode, done=True).exists():
                return episode
        raise Conflict(f"Task {task.slug} has been played in this run, and cannot be again.")

    def _free_sample(self, position: int, wanted: int | None) -> int | None:
        samples = range(self.run.samples) if wanted is None else [wanted]
        return next((sample for sample in samples if sample not in self._taken[position]), None)

    def _begin(self, position: int, sample: int) -> Episode:
        self._taken[position].add(sample)
        task = self.snapshot.tasks[position]
        episode = self._made[position, sample] = Episode.for_run(self.run, task, sample)
        return episode

    def _unfinished(self, candidates: Sequence[int]) -> Iterator[int]:
        all_begun = candidates is self._part
        for place in range(bisect_left(candidates, self.run.next_position), len(candidates)):
            position = candidates[place]
            if position not in self._taken:
                self._load(candidates[place : place + _WINDOW])
            if len(self._taken[position]) < self.run.samples:
                all_begun = False
                yield position
            elif position == self.run.next_position or all_begun:
                self.run.next_position = position + 1

    def _load(self, positions: Sequence[int]) -> None:
        missing = {self.snapshot.pks[p]: p for p in positions if p not in self._taken}
        self._taken.update({position: set() for position in missing.values()})
        episodes = Episode.objects.filter(run=self.run, task_version__in=missing)
        for pk, sample in episodes.values_list("task_version", "sample"):
            self._taken[missing[pk]].add(sample)
