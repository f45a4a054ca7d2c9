"""Guessing the foreign keys that a schema does not declare, from names and sampled rows."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from referee.engines import ColumnRef, ForeignKey
from referee.engines.naming import is_named_after, stem
from referee.facts.profile.tables import Column, TableProfile
from referee.facts.profile.values import Kind

FEWEST_CODES = 4


@dataclass(frozen=True)
class KeyGuesser:
    tables: Mapping[str, TableProfile]
    share_found: Callable[[ColumnRef, ColumnRef], float]
    """How many of one column's values another column holds."""

    def with_guesses(self, declared: Sequence[ForeignKey]) -> list[ForeignKey]:
        """The declared foreign keys, then each other column that always finds a parent."""
        found = list(declared)
        refs = [ColumnRef(t, name) for t, table in self.tables.items() for name in table.columns]
        keys = [ref for ref in refs if self._column(ref).unique]
        for child in refs:
            is_taken = any(fk.child == child.table and child.column in fk.columns for fk in found)
            if not is_taken and (parent := self._parent(child, keys, found)):
                found.append(ForeignKey.between(child, parent))
        return found

    def for_join(
        self, one: ColumnRef, other: ColumnRef, known: Sequence[ForeignKey]
    ) -> ForeignKey | None:
        """The foreign key behind a query's join, unless the known ones explain it."""
        lineages = lineage(one, known), lineage(other, known)
        if set(lineages[0]) & set(lineages[1]):
            return None
        a, b = lineages[0][-1], lineages[1][-1]
        ranks = [(self._column(x).unique, self.share_found(y, x)) for x, y in ((a, b), (b, a))]
        child, parent = (a, b) if ranks[0] <= ranks[1] else (b, a)
        is_alike = self._column(a).format.kind.is_number == self._column(b).format.kind.is_number
        return ForeignKey.between(child, parent) if is_alike and child in (one, other) else None

    def _column(self, ref: ColumnRef) -> Column:
        return self.tables[ref.table].columns[ref.column]

    def _parent(
        self, child: ColumnRef, keys: list[ColumnRef], known: list[ForeignKey]
    ) -> ColumnRef | None:
        its_children = {c for fk in known for c, parent in fk.pairs if parent == child}
        # A text that only looks like a key of a table that is already joined is a copy of it.
        joined = {fk.parent for fk in known if fk.child == child.table != fk.parent}
        rated = [
            (rating, key)
            for key in keys
            if key != child and key not in its_children
            if (rating := self._likelihood(child, key)) > (key.table in joined)
        ]
        rated.sort(key=lambda pair: -pair[0])
        return next((key for _, key in rated if self.share_found(child, key) == 1), None)

    def _likelihood(self, child: ColumnRef, key: ColumnRef) -> int:
        """How strongly names and formats suggest a join. Small numbers alone fit any id."""
        own, other = self._column(child), self._column(key)
        if own.format.kind.is_number != other.format.kind.is_number and own.sample_rows:
            return 0
        name, key_name, entity = stem(child.column), stem(key.column), stem(key.table)
        is_id = self.tables[key.table].key == key.column or key_name in ("id", entity + "id")
        if child.table == key.table:
            return int(is_id and name.endswith("id") and own.nullable and bool(own.sample_rows))
        if is_id and is_named_after(child.column, key.table, key.column):
            return 4
        if self.tables[child.table].key == child.column or not own.sample_rows:
            return 0
        if is_id and name == key_name != "id":
            return 3
        if is_id and name.endswith("id") and len(name) > 4 and name[:-2] in entity:
            return 2
        is_code = own.format.kind is Kind.TEXT and len(own.sample_rows) >= FEWEST_CODES
        return int(is_code and not own.unique and self.tables[key.table].whole)


def lineage(ref: ColumnRef, foreign_keys: Sequence[ForeignKey]) -> list[ColumnRef]:
    """A column, the column of its parent that it takes its values from, and so on."""
    parents = {child: parent for fk in reversed(foreign_keys) for child, parent in fk.pairs}
    found = [ref]
    while (parent := parents.get(found[-1])) and parent not in found:
        found.append(parent)
    return found
