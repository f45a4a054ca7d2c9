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

    @property
    def strength(self) -> float:
        """The share of mutants killed. It is 0 for a task with no hidden database."""
        return self.killed / self.mutants if self.hidden and self.mutants else 0.0
