"""How one task's candidates are drawn, and the facts that they must keep."""

from dataclasses import dataclass, field, replace
from functools import cached_property

from referee.engines import ColumnRef, ForeignKey, Value
from referee.facts.evidence import Given
from referee.facts.fact import Fact
from referee.facts.profile.sampling import Record
from referee.facts.profile.tables import TableProfile
from referee.facts.profile.visible import Visible
from referee.facts.templates.choices import Choices
from referee.facts.templates.references import Reference
from referee.hidden.analysis.kept_facts import Relaxation
from referee.hidden.analysis.requirements import QueryRequirements


@dataclass(frozen=True)
class FixedRow:
    """A row that every candidate has, because the gold's constants pick it out."""

    template: Record | None
    """The visible row that supplies the columns which are not drawn anew."""
    fixed: Record
    exclusive: list[tuple[str, ...]]
    """The sets of columns in which no other row may hold the same values."""
    filled: list[str] = field(default_factory=list)
    """The columns in which it never holds NULL."""


@dataclass(frozen=True)
class Lookup:
    """In a table that only lists names, such as `gender`, each visible name keeps its id."""

    name: str
    key: str


@dataclass(frozen=True)
class TablePlan:
    profile: TableProfile
    read: bool
    foreign_keys: dict[ForeignKey, Reference | None]
    """Each with the fact that it always finds a parent, if that is kept."""
    keys: tuple[tuple[str, ...], ...]
    limits: dict[str, list[Fact]]
    """The facts about each column alone."""
    nullable: tuple[str, ...]
    varied: tuple[str, ...]
    """The columns that are drawn anew. The rest come from one visible row."""
    exact: dict[str, list[Value]]
    boundary_values: dict[str, list[Value]]
    fixed_rows: tuple[FixedRow, ...]
    lookup: Lookup | None
    kept: bool = False
    """Whether the visible rows are copied as they are."""

    @cached_property
    def name(self) -> str:
        return self.profile.table.name

    @cached_property
    def inherited(self) -> list[str]:
        return [column for fk in self.foreign_keys for column in fk.columns]

    def allowed(self, column: str, values: list[Value]) -> list[Value]:
        """Those of these values that the facts allow in a column."""
        ref, seen = ColumnRef(self.name, column), self.profile.columns[column].sample_rows
        for fact in self.limits.get(column, ()):
            values = [value for value in values if value in seen or fact.allows(ref, value)]
        return values

    def is_closed(self, column: str) -> bool:
        """Whether the column is a flag or a scale, which gets no new value."""
        return any(isinstance(fact, Choices) for fact in self.limits.get(column, ()))

    def is_bounded_by(self, fk: ForeignKey) -> bool:
        """Whether more rows need more of these parents, as a table of pairs does."""
        return any({*fk.columns} <= {*key} <= {*self.inherited} for key in self.keys)


@dataclass(frozen=True)
class Plan:
    visible: Visible
    requirements: QueryRequirements
    relaxation: Relaxation
    tables: dict[str, TablePlan]
    """Parents come before their children, unless they form a cycle."""
    needed: tuple[str, ...]
    """The tables that the gold's result depends on, and their ancestors. They come first."""
    facts: list[Fact]

    def open_choices(self, ref: ColumnRef) -> list[Choices]:
        """The facts that make a column a flag or a scale, and that nothing declares."""
        own = self.tables[ref.table].limits.get(ref.column, ())
        return [f for f in own if isinstance(f, Choices) and f.basis is not Given.DECLARED]

    def widened(self, ref: ColumnRef, values: list[Value]) -> "Plan":
        """The plan in which a flag or a scale may have these values too."""
        new: dict[Fact, Fact] = {fact: fact.widened(values) for fact in self.open_choices(ref)}
        if not new:
            return self
        table = self.tables[ref.table]
        limits = table.limits | {ref.column: [new.get(f, f) for f in table.limits[ref.column]]}
        tables = self.tables | {ref.table: replace(table, limits=limits)}
        return replace(self, tables=tables, facts=[new.get(f, f) for f in self.facts])
