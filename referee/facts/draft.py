"""A database's rows while facts are mending them."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from itertools import count
from random import Random

from referee.engines import ColumnRef, Value
from referee.facts.profile.sampling import Record

Rows = dict[str, list[Record]]
"""By table, parents before their children."""


class Weight(IntEnum):
    """How much a value matters to the gold. Of two that disagree, the lighter gives way."""

    COPIED = 0
    DRAWN = 1
    TESTED = 2
    """Drawn for one of the gold's conditions."""
    FIXED = 3
    """A constant that picks out its row."""


@dataclass
class Draft:
    rows: Rows
    rng: Random
    make_row: Callable[[str, Record], Record | None] | None = None
    """Makes a new row with the given values, if it can. None while a database is being shrunk."""
    weights: Mapping[tuple[str, str], int] = field(default_factory=dict)
    read: Collection[str] = ()
    """The tables that the gold reads."""
    only_removes: bool = False
    """Set when changing values has not settled: a row that needs a change is then removed."""
    changed: set[ColumnRef] = field(default_factory=set)
    """What has changed of late. A table that gained or lost rows has an empty column name."""
    gone: dict[str, list[Record]] = field(default_factory=lambda: defaultdict(list))
    """The rows that were removed, by table."""
    _cells: dict[tuple[int, str], tuple[float, Record]] = field(default_factory=dict)
    """Each cell's own weight. The row is held so that no other can take its id."""
    _insisted: Counter[tuple[int, str]] = field(default_factory=Counter)
    _fixed: set[int] = field(default_factory=set)
    _added: set[int] = field(default_factory=set)
    _changes: Iterator[int] = field(default_factory=lambda: count(1))
    _removed: dict[str, set[int]] = field(default_factory=dict)

    def weight(self, table: str, row: Record, column: str) -> float:
        cell = self._cells.get((id(row), column))
        return cell[0] if cell else self.weights.get((table, column), 0)

    def weigh(self, row: Record, column: str, weight: float) -> None:
        self._cells[id(row), column] = weight, row
        if weight == Weight.FIXED:
            self._fixed.add(id(row))

    def was_set(self, row: Record, column: str) -> bool:
        """Whether the value was chosen for this very row, and not just drawn."""
        return (id(row), column) in self._cells

    def may_insist(self, row: Record, column: str, times: int = 1) -> bool:
        """True the first few times for a value. After that it gives way, so mending ends."""
        self._insisted[id(row), column] += 1
        return self._insisted[id(row), column] <= times

    def is_wanted(self, table: str, row: Record) -> bool:
        """Whether the gold or a fact has a use for this very row."""
        return table in self.read or id(row) in self._fixed or id(row) in self._added

    def fixed_first(self, table: str) -> list[Record]:
        """Of two rows that clash, the one that the gold names is the one to stay."""
        return sorted(self.rows[table], key=lambda row: id(row) not in self._fixed)

    def set(self, table: str, row: Record, column: str, value: Value, weight: float = 0) -> None:
        """`weight` is that of the value which this one follows.

        The new value outweighs older ones of that weight, so that a change spreads one way only.
        """
        if row[column] == value:
            return
        if self.only_removes:
            self.remove(table, row)
        else:
            row[column] = value
            self.weigh(row, column, min(int(weight), Weight.TESTED) + next(self._changes) * 1e-9)
            self.changed.add(ColumnRef(table, column))

    def add(self, table: str, values: Record) -> Record | None:
        """A new row with these values, and the rest drawn, unless none can be had."""
        if self.only_removes or not self.make_row or not (row := self.make_row(table, values)):
            return None
        self.rows[table].append(row)
        self._added.add(id(row))
        for column in values:
            self.weigh(row, column, Weight.TESTED)
        self.changed.add(ColumnRef(table, ""))
        return row

    def remove(self, table: str, row: Record) -> None:
        """It stays in `rows` until `sweep`, so that a loop over them can go on."""
        self._removed.setdefault(table, set()).add(id(row))
        self.gone[table].append(row)
        self.changed.add(ColumnRef(table, ""))

    def sweep(self) -> None:
        while self._removed:
            table, ids = self._removed.popitem()
            self.rows[table] = [row for row in self.rows[table] if id(row) not in ids]
