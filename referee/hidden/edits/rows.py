"""Changing, copying and deleting a few rows, so that every key still matches."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from itertools import chain, count, product, takewhile
from string import ascii_uppercase

from referee.engines import ColumnRef, Row, Schema, Value
from referee.engines.tokens import name_in
from referee.facts.profile.checks import checks_in
from referee.hidden.edits.values import shifted

Rows = Mapping[str, Sequence[Row]]
"""A small database, by table. An edit shares the tables that it does not change."""
Joined = Sequence[tuple[str, Row]]
"""The rows, each with its table, that a query joins into one."""


class Editor:
    """`links` are the pairs of columns that rows are matched by: foreign keys and joins."""

    def __init__(self, schema: Schema, links: Iterable[tuple[ColumnRef, ColumnRef]]) -> None:
        self.schema = schema
        self._linked: dict[ColumnRef, frozenset[ColumnRef]] = {}
        for pair in links:
            if all(map(self.is_stored, pair)) and pair[0] != pair[1]:
                merged = self.linked(pair[0]) | self.linked(pair[1])
                self._linked.update(dict.fromkeys(merged, merged))

    def linked(self, ref: ColumnRef) -> frozenset[ColumnRef]:
        """The column, and all that hold the same keys."""
        return self._linked.get(ref) or frozenset({ref})

    def is_stored(self, ref: ColumnRef) -> bool:
        table = self.schema.tables.get(ref.table)
        return table is not None and ref.column in table.stored

    def is_key(self, ref: ColumnRef) -> bool:
        """Whether its values can only be exchanged: they match other rows, or may not repeat."""
        return ref in self._linked or self.is_unique(ref)

    def is_unique(self, ref: ColumnRef) -> bool:
        """Alone or together with other columns."""
        return any(ref.column in key for key in self.schema.tables[ref.table].keys)

    def checks(self, ref: ColumnRef) -> list[str]:
        """The CHECK constraints that name the column."""
        found = checks_in(self.schema.tables[ref.table].sql)
        return [" ".join(check) for check in found if ref.column.lower() in map(name_in, check)]

    def place(self, ref: ColumnRef) -> int:
        return self.schema.tables[ref.table].stored.index(ref.column)

    def values(self, rows: Rows, ref: ColumnRef) -> list[Value]:
        """The column's different values, without NULL."""
        place = self.place(ref)
        found = dict.fromkeys(row[place] for row in rows.get(ref.table, ()))
        return [value for value in found if value is not None]

    def changed(self, rows: Rows, ref: ColumnRef, change: Callable[[Value], Value]) -> Rows:
        """With a new value in each row, in this column alone."""
        place = self.place(ref)
        new = [(*row[:place], change(row[place]), *row[place + 1 :]) for row in rows[ref.table]]
        return {**rows, ref.table: new}

    def filled(self, rows: Rows, ref: ColumnRef, value: Value) -> Rows:
        """With this value in every row."""
        return self.changed(rows, ref, lambda _: value)

    def renamed(self, rows: Rows, ref: ColumnRef, new: Mapping[Value, Value]) -> Rows:
        """With new values for these old ones, here and in every linked column."""
        for each in sorted(self.linked(ref)):
            if each.table in rows:
                rows = self.changed(rows, each, lambda value: new.get(value, value))
        return rows

    def exchanged(self, rows: Rows, ref: ColumnRef, one: Value, other: Value) -> Rows:
        return self.renamed(rows, ref, {one: other, other: one})

    def unused(self, rows: Rows, ref: ColumnRef, model: Value) -> Iterator[Value]:
        """Values like `model` that neither this column nor a linked one holds.

        They may run out: an enum has few, and there is none like `[]` or infinity.
        """
        used = {value for each in self.linked(ref) for value in self.values(rows, each)}
        column = self.schema.tables[ref.table].column(ref.column)
        choices = column.choices if column else ()
        repeats = len(used)
        new = (shifted(model, by) for by in count(1))
        for value in choices or _no_longer_than(column.longest if column else 0, new):
            if value not in used:
                yield value
            elif (repeats := repeats - 1) < 0:
                return

    def copies(self, rows: Rows, joined: Joined, fresh: Set[ColumnRef], copies: int) -> Joined:
        """Copies of some joined rows, in which the `fresh` columns have values that `rows` lacks.

        A row is copied only if it has such a column, or is the only one. Linked columns get the
        same new value, so each copy joins as the original does, and unique keys are kept.
        """
        fresh = {each for ref in fresh for each in self.linked(ref)}
        supplies: dict[tuple[frozenset[ColumnRef], Value], list[Value]] = {}
        made: list[tuple[str, Row]] = []
        for table, row in dict.fromkeys(joined):
            refs = [ColumnRef(table, name) for name in self.schema.tables[table].stored]
            if len(joined) > 1 and fresh.isdisjoint(refs):
                continue
            renewed = fresh | self._to_keep_unique(table, fresh)
            columns: list[Iterable[Value]] = []
            for ref, value in zip(refs, row, strict=True):
                if ref in renewed and value is not None:
                    name = self.linked(ref), value
                    if name not in supplies:
                        taken = {v for key, vs in supplies.items() if key[0] == name[0] for v in vs}
                        unused = (v for v in self.unused(rows, ref, value) if v not in taken)
                        supplies[name] = [v for v, _ in zip(unused, range(copies), strict=False)]
                    columns.append(supplies[name])
                else:
                    columns.append([value] * copies)
            made += ((table, copy) for copy in zip(*columns, strict=False))
        return made

    def keys_of(self, tables: Iterable[str]) -> set[ColumnRef]:
        refs = (ColumnRef(t, name) for t in tables for name in self.schema.tables[t].stored)
        return set(filter(self.is_key, refs))

    def _to_keep_unique(self, table: str, fresh: Set[ColumnRef]) -> set[ColumnRef]:
        """One column of each unique key that has no fresh one: if possible, one that joins none."""
        found = set()
        for key in self.schema.tables[table].keys:
            refs = [ColumnRef(table, name) for name in key]
            if fresh.isdisjoint(refs):
                found.add(min(reversed(refs), key=self._linked.__contains__))
        return found


def _no_longer_than(size: int, values: Iterator[Value]) -> Iterator[Value]:
    """Once they no longer fit, codes of capitals take their place. A size of 0 is no limit."""
    if not size:
        return values
    fitting = takewhile(lambda value: len(str(value)) <= size, values)
    return chain(fitting, map("".join, product(ascii_uppercase, repeat=min(size, 8))))


def with_rows(rows: Rows, new: Joined) -> Rows:
    added: dict[str, list[Row]] = {}
    for table, row in new:
        added.setdefault(table, []).append(row)
    return {**rows, **{table: [*rows.get(table, ()), *more] for table, more in added.items()}}


def without(rows: Rows, table: str, gone: Iterable[Row]) -> Rows:
    gone = set(gone)
    return {**rows, table: [row for row in rows[table] if row not in gone]}


def replaced(row: Row, values: Mapping[int, Value]) -> Row:
    """With these values at these places."""
    return tuple(values.get(place, value) for place, value in enumerate(row))
