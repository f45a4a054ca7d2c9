"""Which entry a ranked run will join, as its owner is told wherever a run is declared."""

from dataclasses import dataclass, fields

from episodes.models import Run
from leaderboard.entries import names
from leaderboard.entries.modes import Mode
from leaderboard.runs.moderating import OFF_THE_BOARD, marks_of


@dataclass(frozen=True, slots=True)
class Joining:
    model: str
    former_names: tuple[str, ...]
    runs: int
    """The entry's other runs on this version, finished or not."""

    @property
    def name(self) -> str:
        return ", formerly ".join((self.model, *self.former_names))

    @property
    def note(self) -> str:
        if not self.runs:
            return f"It makes a new entry, {self.name}."
        others = "its other run" if self.runs == 1 else f"its {self.runs} other runs"
        return f"It joins your entry {self.name}, and is averaged with {others}."


def joining(run: Run) -> Joining:
    """For a ranked run, which may be unsaved."""
    name, ranked = names.entry_name(run), names.owners_ranked_runs(run).exclude(pk=run.pk)
    marks, renamed = marks_of(ranked), names.old_names(ranked)
    columns = ("pk", "regraded_from", "suite_version", "model", *(f.name for f in fields(Mode)))
    runs, former = 0, list[str]()
    for pk, played, version, model, *mode in ranked.values_list(*columns):
        if names.key(model) == names.key(name) and Mode.stored(*mode) == Mode.of(run):
            runs += version == run.suite_version_id and OFF_THE_BOARD.isdisjoint(marks[pk])
            former += renamed[played or pk]
    return Joining(name, names.other_than(name, former), runs)
