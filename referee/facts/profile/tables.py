"""A table's sampled rows, and what each of its columns holds."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise, product, tee
from random import Random
from string import ascii_lowercase, ascii_uppercase
from typing import Self, TypeVar

from referee.engines import Table, Value
from referee.facts.profile.checks import values_checked
from referee.facts.profile.definitions import Domain, base_type
from referee.facts.profile.sampling import Record
from referee.facts.profile.values import Format, Kind, format_of

T = TypeVar("T")

NAMING = re.compile("name|title", re.IGNORECASE)
NUMBERING = re.compile(r"(?i:(\b|_)(id|no|nr|num|key)|code|number)$|[a-z](Id|ID|No|Key)$")
SHARE_OF_RARE_NAMES = 0.95
MOST_MISSES = 20
INVENTED_ROWS = 12
SPREAD_ROWS = 400


@dataclass(frozen=True)
class Column:
    format: Format
    nullable: bool
    """Whether a NULL was seen."""
    unique: bool
    """Whether it is declared unique, or no value was seen twice."""
    sample_rows: dict[Value, Record]
    """A sampled row for each value seen."""
    listed: Sequence[Value] = ()
    """If it is empty and may refuse an invented value: those that its rows start with."""

    def unseen_values(self) -> Iterator[Value]:
        """Different values in the column's format that no sampled row has, always the same ones."""
        return copy(self._unseen)

    @cached_property
    def _unseen(self) -> Iterator[Value]:
        """Each copy of a `tee` starts from the beginning, and reuses what the others have made."""
        return tee(self._invented(), 1)[0]

    def _invented(self) -> Iterator[Value]:
        rng, seen, misses = Random(0), set(self.sample_rows), 0
        while misses < MOST_MISSES:
            value = self.format.invent(rng, 2 * len(seen) + 10 * misses)
            misses = misses + 1 if value in seen else 0
            if not misses:
                seen.add(value)
                yield value
        # A short code has few values. Longer ones are better than too few rows.
        if self.format.kind is Kind.TEXT and not self.format.layout:
            model = str(self.format.examples[0])
            letters = ascii_uppercase if model.isupper() else ascii_lowercase
            longer = (model + "".join(ending) for ending in product(letters, repeat=3))
            yield from (value for value in longer if value not in seen)


@dataclass(frozen=True, eq=False)
class TableProfile:
    table: Table
    rows: list[Record]
    whole: bool
    """Whether `rows` are all of the table's."""
    columns: dict[str, Column]

    @classmethod
    def of(
        cls, table: Table, rows: list[Record], whole: bool, domains: Mapping[str, Domain]
    ) -> Self:
        return cls(table, rows, whole, {n: _column(table, n, rows, domains) for n in table.names})

    def assuming(self, name: str, examples: Sequence[Value]) -> Self:
        """The same, with values for an empty column to imitate."""
        declared = self.table.column(name)
        found = format_of(examples, "", declared.structure if declared else None)
        column = replace(self.columns[name], format=found)
        return replace(self, columns=self.columns | {name: column})

    def listing(self, name: str, values: Sequence[Value]) -> Self:
        """The same, with all that is known to fit an empty column. That may be NULL alone."""
        column = self.columns[name]
        column = replace(column, listed=values, nullable=column.nullable or None in values)
        return replace(self, columns=self.columns | {name: column})

    def is_key(self, columns: tuple[str, ...]) -> bool:
        """Whether no two sampled rows share these values."""
        seen = (tuple(row[column] for column in columns) for row in self.rows)
        known = [values for values in seen if None not in values]
        return len(set(known)) == len(known)

    @cached_property
    def spread(self) -> list[Record]:
        """A few hundred of the rows, for work that is done on each pair of columns."""
        return some_of(self.rows, SPREAD_ROWS)

    @cached_property
    def templates(self) -> list[Record]:
        """What generated rows start from: the sampled rows, or invented ones if there are none."""
        if self.rows:
            return self.rows
        rng, size = Random(self.table.name), INVENTED_ROWS
        columns = [
            rng.choices(column.listed, k=size)
            if column.listed
            else [column.format.invent(rng, 2 * size) for _ in range(size)]
            for column in self.columns.values()
        ]
        return [dict(zip(self.columns, row, strict=True)) for row in zip(*columns, strict=True)]

    @cached_property
    def key(self) -> str | None:
        """The primary key's one column or, if none is declared, a first that evidently is one."""
        if declared := self.table.primary_key:
            return declared[0] if len(declared) == 1 else None
        name, first = next(iter(self.columns.items()))
        return name if NUMBERING.search(name) and first.unique and not first.nullable else None

    def is_called_a_name(self, name: str) -> bool:
        """Whether a column is called a name or a title, and most rows have their own."""
        is_varied = len(self.columns[name].sample_rows) * 2 > len(self.rows)
        return is_varied and bool(NAMING.search(name))

    def names_rows(self, name: str) -> bool:
        """Whether a column tells which row is meant, as a title or a serial number does."""
        column = self.columns[name]
        if (name,) in self.table.keys or self.is_called_a_name(name):
            return True
        if column.format.kind is not Kind.TEXT or column.format.layout or column.format.is_json:
            return column.unique and bool(NUMBERING.search(name))
        counts = Counter(row[name] for row in self.rows if row[name] is not None)
        return sum(n == 1 for n in counts.values()) >= SHARE_OF_RARE_NAMES * len(counts)

    @cached_property
    def name_pairs(self) -> tuple[tuple[str, ...], ...]:
        """Neighbouring text columns, such as first and last names, that together name a row."""
        varied = {
            name
            for name, column in self.columns.items()
            if column.format.kind is Kind.TEXT
            and not column.unique
            and len(column.sample_rows) * 3 > len(self.rows)
        }
        return tuple(p for p in pairwise(self.columns) if varied.issuperset(p) and self.is_key(p))


def some_of(items: list[T], most: int) -> list[T]:
    """Always the same ones. Every nth would miss much of data that repeats itself."""
    return items if len(items) <= most else Random(0).sample(items, most)


def _column(table: Table, name: str, rows: list[Record], domains: Mapping[str, Domain]) -> Column:
    known = [row for row in rows if row[name] is not None]
    sample_rows = {row[name]: row for row in known}
    declared = table.column(name)
    assert declared is not None
    listed = () if known else declared.choices or values_checked(table, name)
    return Column(
        format=format_of(
            list(sample_rows) or listed, base_type(declared.type, domains), declared.structure
        ),
        nullable=len(known) < len(rows),
        unique=(name,) in table.keys or len(sample_rows) == len(known) > 1,
        sample_rows=sample_rows,
        listed=listed,
    )
