"""The rules that one task's candidates keep, and how far they may be relaxed."""

from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property

from referee.engines import Value
from referee.hidden.analysis.requirements import QueryRequirements
from referee.hidden.profile.chronology import Chronology
from referee.hidden.profile.families import Family
from referee.hidden.profile.sampling import Record
from referee.hidden.profile.schema import ForeignKey
from referee.hidden.profile.symmetry import Symmetry
from referee.hidden.profile.tables import TableProfile
from referee.hidden.profile.totals import Total
from referee.hidden.profile.visible import Visible


class Relaxation(IntEnum):
    """Each level is tried only if those before it leave the question vacuous."""

    NONE = 0
    GROUPS = 1
    """A column that the gold groups or joins by may repeat, unless it is declared unique."""
    CONSTANTS = 2
    """So may any that it reads, but a row's name. A column that is tested for NULL may hold one."""
    NAMES = 3
    """A name may match several rows, and a named row may get another key."""
    ANSWER = 4
    """A join that is not declared may miss, and an aggregate may see no rows."""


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
    foreign_keys: tuple[ForeignKey, ...]
    keys: tuple[tuple[str, ...], ...]
    nullable: tuple[str, ...]
    varied: tuple[str, ...]
    """The columns that are drawn anew. The rest come from one visible row."""
    exact: dict[str, list[Value]]
    boundary_values: dict[str, list[Value]]
    fixed_rows: tuple[FixedRow, ...]
    lookup: Lookup | None
    one_to_one: tuple[ForeignKey, ...]
    """Foreign keys that give each parent exactly one child."""
    families: dict[ForeignKey, Family]
    chronology: Chronology
    symmetry: Symmetry | None
    kept: bool = False
    """Whether the visible rows are copied as they are."""

    @cached_property
    def name(self) -> str:
        return self.profile.table.name

    @cached_property
    def inherited(self) -> list[str]:
        return [column for fk in self.foreign_keys for column, _ in fk.carried]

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
    """The tables that the gold reads, and their ancestors."""
    totals: tuple[Total, ...]
    invariants: tuple[str, ...]
    """Queries that must return no rows: a curator's, and those that keep the gold fair."""

    def complete(self, table: TablePlan) -> list[ForeignKey]:
        """The table's foreign keys that leave no parent without a child.

        A parent that is copied as it is may have more rows than a small candidate can serve.
        """
        families = table.families.items()
        return [fk for fk, f in families if f.is_complete and not self.tables[fk.parent].kept]

    def needs_of_parents(self, table: TablePlan) -> list[ForeignKey]:
        """Foreign keys from parents to the children that they must have in this table."""
        flags = {fk: table.families[fk].one_child for fk in self.complete(table)}
        return [fk.reversed(flag.sql) if flag else fk.reversed() for fk, flag in flags.items()]
