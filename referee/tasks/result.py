"""What building a task yields."""

from msgspec import Struct


class Survivor(Struct, frozen=True):
    """A mutant of the gold that no database of the task tells from it."""

    kind: str
    sql: str


class GoldWarning(Struct, frozen=True):
    code: str
    message: str


class BuildResult(Struct, frozen=True):
    """`key` and `hidden` are digests in the store."""

    key: str
    hidden: tuple[str, ...] = ()
    mutants: int = 0
    killed: int = 0
    survivors: tuple[Survivor, ...] = ()
    warnings: tuple[GoldWarning, ...] = ()
    cpu_s: float | None = None
    """The time limit that the gold needs, if the ordinary one is too short."""
    edits_rows: bool = False
    """Whether answers are tested on edits of the real rows, and so need no hidden database."""

    @property
    def strength(self) -> float:
        """The share of mutants killed. It is 0 if only the visible database tests an answer."""
        is_tested = self.hidden or self.edits_rows
        return self.killed / self.mutants if is_tested and self.mutants else 0.0
