"""What a database declares, in terms that are the same for every engine."""

from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import Literal, NamedTuple, Self

from referee.engines.structure import Structure
from referee.engines.tokens import quote


class Kind(StrEnum):
    """What a column is declared to hold. SQLite does not hold its values to that."""

    INTEGER = "integer"
    REAL = "real"
    """Any number that may have a fraction, `numeric` too."""
    TEXT = "text"
    DATE = "date"
    """A date, with or without a time."""
    BOOLEAN = "boolean"
    """Its values equal 0 and 1."""
    OTHER = "other"


class ColumnRef(NamedTuple):
    """A column of a table, both spelt as the schema spells them."""

    table: str
    column: str


@dataclass(frozen=True)
class TableColumn:
    name: str
    type: str
    """As it was declared."""
    kind: Kind
    not_null: bool = False
    primary_key: int = 0
    """The column's place in the key, from 1, or 0 if it is not in it."""
    generated: bool = False
    choices: tuple[str, ...] = ()
    """The only values that its type has, as an enum's."""
    structure: Structure | None = None
    longest: int = 0
    """The length to which the engine cuts its texts, or 0 if it does not."""


@dataclass(frozen=True)
class Table:
    """A table or a view. `sql` is its CREATE statement."""

    name: str
    """Without its namespace, unless a table in another has the same name."""
    columns: tuple[TableColumn, ...]
    sql: str = ""
    role: Literal["table", "view", "text index"] = "table"
    """A text index is a full-text table that holds no rows of its own."""
    unique: tuple[tuple[str, ...], ...] = ()
    namespace: str = ""
    """The PostgreSQL schema that a query must name to reach it, if any."""
    has_rowid: bool = False
    virtual: bool = False

    @property
    def is_view(self) -> bool:
        return self.role == "view"

    @cached_property
    def sql_name(self) -> str:
        """Its name as a query writes it."""
        if not self.namespace:
            return quote(self.name)
        return f"{quote(self.namespace)}.{quote(self.name.removeprefix(f'{self.namespace}.'))}"

    @cached_property
    def primary_key(self) -> tuple[str, ...]:
        in_order = sorted(self.columns, key=lambda column: column.primary_key)
        return tuple(column.name for column in in_order if column.primary_key)

    @cached_property
    def keys(self) -> tuple[tuple[str, ...], ...]:
        """The primary key, if there is one, then the other unique keys."""
        return tuple(dict.fromkeys(key for key in (self.primary_key, *self.unique) if key))

    @cached_property
    def names(self) -> tuple[str, ...]:
        """Of its columns."""
        return tuple(column.name for column in self.columns)

    @cached_property
    def stored(self) -> tuple[str, ...]:
        """The columns that an INSERT gives."""
        return tuple(column.name for column in self.columns if not column.generated)

    def column(self, name: str) -> TableColumn | None:
        """In any letter case."""
        return self._by_name.get(name) or self._by_name.get(name.lower())

    @cached_property
    def _by_name(self) -> dict[str, TableColumn]:
        folded = {column.name.lower(): column for column in reversed(self.columns)}
        return folded | {column.name: column for column in self.columns}


@dataclass(frozen=True)
class ForeignKey:
    """Columns of a child table that take their values from a row of a parent table."""

    child: str
    columns: tuple[str, ...]
    parent: str
    keys: tuple[str, ...]

    @classmethod
    def between(cls, child: ColumnRef, parent: ColumnRef) -> Self:
        return cls(child.table, (child.column,), parent.table, (parent.column,))

    @cached_property
    def pairs(self) -> tuple[tuple[ColumnRef, ColumnRef], ...]:
        """Each column, with its key."""
        return tuple(
            (ColumnRef(self.child, column), ColumnRef(self.parent, key))
            for column, key in zip(self.columns, self.keys, strict=True)
        )


@dataclass(frozen=True)
class Schema:
    relations: tuple[Table, ...]
    """The tables and views, in the order in which they were made."""
    foreign_keys: tuple[ForeignKey, ...]
    """Those that are declared."""
    statements: tuple[str, ...]
    """What builds it from nothing, each without its semicolon."""
    functions: frozenset[str] = frozenset()
    """The names of the functions that read its tables, in lower case."""

    @cached_property
    def tables(self) -> dict[str, Table]:
        """Those that hold rows, by name."""
        return {table.name: table for table in self.relations if table.role == "table"}

    @cached_property
    def views(self) -> dict[str, Table]:
        """By name in lower case."""
        return {view.name.lower(): view for view in self.relations if view.is_view}

    def table(self, name: str) -> Table | None:
        """The table that a query means by a name, in any letter case."""
        return self.tables.get(name) or self._folded.get(name.lower())

    @cached_property
    def _folded(self) -> dict[str, Table]:
        return {name.lower(): table for name, table in reversed(self.tables.items())}
