"""How a run was played. Runs are pooled, and boards filtered, by mode."""

from dataclasses import dataclass

from episodes.models import Run

MAX_SAMPLES = 64


@dataclass(frozen=True, slots=True, order=True)
class Mode:
    predictions: bool
    max_attempts: int
    explore: bool
    hints: bool

    @staticmethod
    def stored(predictions: bool, max_attempts: int, explore: bool, hints: bool) -> "Mode":
        """From a run's columns. A file's `hints` decides only what its questions show."""
        return PREDICTIONS if predictions else Mode(predictions, max_attempts, explore, hints)

    @staticmethod
    def of(run: Run) -> "Mode":
        return Mode.stored(run.predictions, run.max_attempts, run.explore, run.hints)

    @property
    def kind(self) -> str:
        return "predictions" if self.predictions else "agent"

    @property
    def key(self) -> str:
        """For URLs and files: `predictions`, or like `agent-3-explore-hints`."""
        if self.predictions:
            return self.kind
        return f"agent-{self.max_attempts}{'-explore' * self.explore}{'-hints' * self.hints}"

    @property
    def label(self) -> str:
        if self.predictions:
            return "Predictions file"
        attempts = "1 attempt" if self.max_attempts == 1 else f"{self.max_attempts} attempts"
        return f"Agent, {attempts}{', exploring' * self.explore}{', hints' * self.hints}"


PREDICTIONS = Mode(predictions=True, max_attempts=1, explore=False, hints=True)
"""Nobody can enforce what a file's author read, so all files share one mode."""
