"""The rules that a visible database keeps, whether it declares them or not."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from copy import copy
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise, permutations, product, tee
from math import comb, prod
from operator import itemgetter
from random import Random
from string import ascii_lowercase, ascii_uppercase

import apsw

from referee.engines import Value
from referee.facts.profile.values import Format, Kind, format_of, number_in
from referee.hidden.profile.checks import values_checked
from referee.hidden.profile.chronology import Chronology, chronology_of
from referee.hidden.profile.sampling import Record, sample
from referee.hidden.profile.schema import Table

NAMING = re.compile("name|title", re.IGNORECASE)
NUMBERING = re.compile(r"(?i:(\b|_)(id|no|nr|num)|code|number)$|[a-z](Id|ID|No)$")
SHARE_OF_RARE_NAMES = 0.95
SHARE_OF_STRAY_REPEATS = 0.01
MOST_MISSES = 20
INVENTED_ROWS = 12
CONVINCING_REPEATS = 12
LONGEST_SCALE = 12
ROWS_FOR_DEPENDENCIES = 400
COLUMNS_FOR_DEPENDENCIES = 40


@dataclass(frozen=True)
class Column:
    format: Format
    nullable: bool
    """Whether a NULL was seen."""
    unique: bool
    sample_rows: dict[Value, Record]
    """A sampled row for each value seen."""

    def passes_guards(self, value: Value) -> bool:
        """Whether a value passes each `IS NOT NULL`, `<> ''` and test of sign that seen ones do."""
        fmt = self.format
        if value is None:
            return self.nullable
        if isinstance(value, str) and not value.strip():
            return value in self.sample_rows
        number = number_in(value) if fmt.kind.is_number else None
        if number is None:
            return True
        return fmt.high > 0 if number > 0 else fmt.low < 0 if number < 0 else 0 in fmt.spellings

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


@dataclass(frozen=True)
class TableProfile:
    table: Table
    rows: list[Record]
    whole: bool
    columns: dict[str, Column]
    _known_keys: dict[tuple[str, ...], bool] = field(default_factory=dict)
    _known_apart: dict[tuple[str, str], bool] = field(default_factory=dict)

    def is_key(self, columns: tuple[str, ...]) -> bool:
        """Whether no two sampled rows share these values."""
        if columns not in self._known_keys:
            seen = (tuple(row[column] for column in columns) for row in self.rows)
            known = [values for values in seen if None not in values]
            self._known_keys[columns] = len(set(known)) == len(known)
        return self._known_keys[columns]

    def always_differ(self, one: str, other: str) -> bool:
        if (one, other) not in self._known_apart:
            self._known_apart[one, other] = all(row[one] != row[other] for row in self.rows)
        return self._known_apart[one, other]

    def hardly_repeats(self, columns: tuple[str, ...]) -> bool:
        """Whether these values come together once, where chance would often repeat them.

        A year has many races and a race is held in many years, but each only once a year.
        """
        rows = [row for row in self.rows if all(row[column] is not None for column in columns)]
        repeats = _equal_pairs(map(itemgetter(*columns), rows))
        if repeats > SHARE_OF_STRAY_REPEATS * len(rows) or not (pairs := comb(len(rows), 2)):
            return False
        by_chance = pairs * prod(_equal_pairs(row[c] for row in rows) / pairs for c in columns)
        return by_chance >= CONVINCING_REPEATS + 4 * repeats

    def has_only_stray_repeats(self, columns: tuple[str, ...]) -> bool:
        """Whether at most one row in a hundred repeats these values. A sample cannot show it."""
        rows = [row for row in self.rows if all(row[column] is not None for column in columns)]
        repeats = _equal_pairs(map(itemgetter(*columns), rows))
        return self.whole and 0 < repeats <= SHARE_OF_STRAY_REPEATS * len(rows)

    @cached_property
    def templates(self) -> list[Record]:
        """What generated rows start from: the sampled rows, or invented ones if there are none."""
        if self.rows:
            return self.rows
        rng, size = Random(self.table.name), INVENTED_ROWS
        columns = [
            rng.choices(column.format.examples, k=size)
            if values_checked(self.table, name)
            else [column.format.invent(rng, 2 * size) for _ in range(size)]
            for name, column in self.columns.items()
        ]
        return [dict(zip(self.columns, row, strict=True)) for row in zip(*columns, strict=True)]

    def is_called_a_name(self, name: str) -> bool:
        """Whether a column is called a name or a title, and most rows have their own."""
        is_varied = len(self.columns[name].sample_rows) * 2 > len(self.rows)
        return is_varied and bool(NAMING.search(name))

    def names_rows(self, name: str) -> bool:
        """Whether a column tells which row is meant, as a title or a serial number does."""
        column = self.columns[name]
        if (name,) in self.table.keys or self.is_called_a_name(name):
            return True
        if column.format.kind is not Kind.TEXT or column.format.layout:
            return column.unique and bool(NUMBERING.search(name))
        counts = Counter(row[name] for row in self.rows if row[name] is not None)
        return sum(n == 1 for n in counts.values()) >= SHARE_OF_RARE_NAMES * len(counts)

    def is_scale(self, name: str) -> bool:
        """Whether a column repeats a few small whole numbers, as a rating or a month does."""
        fmt = self.columns[name].format
        if not 0 <= fmt.low < fmt.high <= LONGEST_SCALE:
            return False
        return fmt.kind.is_number and not fmt.decimals and len(self.rows) >= 4 * len(fmt.examples)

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

    @cached_property
    def chronology(self) -> Chronology:
        kinds = {name: self.columns[name].format.kind for name in self.table.stored}
        dates = [name for name, kind in kinds.items() if kind is Kind.DATE]
        numbers = [n for n, kind in kinds.items() if kind.is_number and not self.columns[n].unique]
        return chronology_of(self.rows, dates, numbers)

    @cached_property
    def companions(self) -> dict[str, tuple[str, ...]]:
        """Columns that must change together, because one decides another: a city, its country."""
        rows = self.rows[:: len(self.rows) // ROWS_FOR_DEPENDENCIES + 1]
        repeating = [name for name, column in self.columns.items() if not column.unique]
        found: dict[str, dict[str, None]] = {name: {} for name in self.columns}
        for cause, effect in permutations(repeating[:COLUMNS_FOR_DEPENDENCIES], 2):
            if _decides(rows, cause, effect):
                found[cause][effect] = found[effect][cause] = None
        return {name: tuple(others) for name, others in found.items()}


def profile_table(connection: apsw.Connection, table: Table) -> TableProfile:
    rows, whole = sample(connection, table)
    return TableProfile(table, rows, whole, {n: _column(table, n, rows) for n in table.types})


def _column(table: Table, name: str, rows: list[Record]) -> Column:
    known = [row for row in rows if row[name] is not None]
    sample_rows = {row[name]: row for row in known}
    return Column(
        format=format_of(list(sample_rows) or values_checked(table, name), table.types[name]),
        nullable=len(known) < len(rows),
        unique=(name,) in table.keys or len(sample_rows) == len(known) > 1,
        sample_rows=sample_rows,
    )


def _equal_pairs(values: Iterable[object]) -> int:
    return sum(comb(count, 2) for count in Counter(values).values())


def _decides(rows: list[Record], cause: str, effect: str) -> bool:
    effects: dict[Value, Value] = {}
    repeats: dict[Value, int] = {}
    for row in rows:
        if row[cause] is not None:
            if row[cause] in effects:
                repeats[row[effect]] = repeats.get(row[effect], 0) + 1
            if effects.setdefault(row[cause], row[effect]) != row[effect]:
                return False
    # Agreeing on the commonest value, which a near-constant column does anyway, shows nothing.
    return sum(repeats.values()) - max(repeats.values(), default=0) >= CONVINCING_REPEATS
