"""What every fact is, and what the facts about a single row share."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import ClassVar, Self

from referee.engines import ColumnRef, Value
from referee.facts.draft import Draft
from referee.facts.evidence import Evidence, Given, nearly_all
from referee.facts.profile.sampling import Record
from referee.facts.profile.tables import TableProfile
from referee.facts.profile.visible import Visible

STEPS_IN_A_TABLE = 2_000_000
STEPS_ACROSS_TABLES = 50_000_000
FEWEST_ROWS = 3


@dataclass(frozen=True, eq=False)
class Fact(ABC):
    visible: Visible = field(repr=False)
    table: str
    """The table whose rows break it."""
    basis: Evidence | Given = field(default=Given.ASSUMED, kw_only=True)

    steps: ClassVar[int] = STEPS_IN_A_TABLE
    """What looking for exceptions in the visible database may take."""
    needs_rows: ClassVar[bool] = False
    """Whether deleting a row can break it."""
    mends_more: ClassVar[bool] = False
    """Whether `mend` keeps more than `violations` can list, and so is of use on any new values."""

    @property
    @abstractmethod
    def violations(self) -> str:
        """A query with a row for each violation, in SQL that every engine reads."""

    @property
    @abstractmethod
    def columns(self) -> frozenset[ColumnRef]:
        """Those that it is about."""

    @cached_property
    def tables(self) -> frozenset[str]:
        return frozenset({self.table, *(ref.table for ref in self.columns)})

    @property
    def subject(self) -> frozenset[ColumnRef]:
        """The columns that a gold sets side by side when it asks whether this fact holds."""
        return frozenset()

    @property
    def computed(self) -> frozenset[ColumnRef]:
        """The columns that it works out from other rows, and so cannot hold to a few values."""
        return frozenset()

    def allows(self, ref: ColumnRef, value: Value) -> bool:
        """False if this value in one of its columns breaks it, whatever the other values are."""
        return True

    @cached_property
    def limits_values(self) -> bool:
        return type(self).allows is not Fact.allows

    def mend(self, draft: Draft) -> None:  # noqa: B027
        """Make the draft's rows keep it. If this does nothing, rows are deleted by trial."""

    @property
    def profile(self) -> TableProfile:
        return self.visible.tables[self.table]

    @property
    def source(self) -> str:
        """Its table, as SQL."""
        return self.visible.source(self.table)

    def refs(self, *names: str) -> frozenset[ColumnRef]:
        """Columns of its table."""
        return frozenset(ColumnRef(self.table, name) for name in names)


@dataclass(frozen=True, eq=False)
class RowFact(Fact):
    """A fact that each row keeps or breaks by itself."""

    names: tuple[str, ...]
    """Its columns. The first follows the others, unless it matters more to the gold."""

    @property
    @abstractmethod
    def broken(self) -> str:
        """The condition on which a row breaks it."""

    @abstractmethod
    def holds(self, row: Record) -> bool: ...

    def repair(self, row: Record, draft: Draft) -> None:
        """Change a row that breaks it. One that still does is removed."""

    @cached_property
    def violations(self) -> str:
        return f"SELECT 1 FROM {self.source} WHERE {self.broken}"

    @cached_property
    def columns(self) -> frozenset[ColumnRef]:
        return self.refs(*self.names)

    @property
    def subject(self) -> frozenset[ColumnRef]:
        return self.columns if len(self.names) > 1 else frozenset()

    def mend(self, draft: Draft) -> None:
        for row in draft.rows[self.table]:
            if not self.holds(row):
                self.repair(row, draft)
                if not self.holds(row):
                    draft.remove(self.table, row)

    def weakest(self, row: Record, draft: Draft) -> tuple[str, float]:
        """The column that gives way in a row, and the weight of the strongest."""
        weights = {name: draft.weight(self.table, row, name) for name in self.names}
        return min(weights, key=weights.__getitem__), max(weights.values())

    def if_seen(self) -> Iterator[Self]:
        """Itself with its evidence, if the sampled rows keep it."""
        rows = self.profile.spread
        if len(rows) >= FEWEST_ROWS and nearly_all(map(self.holds, rows), len(rows)):
            yield replace(self, basis=Evidence.by_shuffling(rows, self.names[0], self.holds))
