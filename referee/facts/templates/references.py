"""Every child finds its parent, along a foreign key that is declared or guessed."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from operator import itemgetter

from referee.engines import ColumnRef, ForeignKey, Value
from referee.engines.tokens import quote
from referee.facts.draft import Draft
from referee.facts.evidence import Given
from referee.facts.fact import STEPS_ACROSS_TABLES, Fact
from referee.facts.profile.sampling import Record
from referee.facts.profile.values import normalized, number_in
from referee.facts.profile.visible import Visible


@dataclass(frozen=True, eq=False)
class Reference(Fact):
    foreign_key: ForeignKey
    respelt: bool = False
    """Whether the child writes the key in its own letter case and padding, as ' OBN' for 'OBN'."""

    steps = STEPS_ACROSS_TABLES
    needs_rows = True

    @cached_property
    def violations(self) -> str:
        fk, spelt = self.foreign_key, "lower(trim({}))" if self.respelt else "{}"
        (own, has_own), (keys, has_keys) = (
            (
                ", ".join(spelt.format(quote(name)) for name in names),
                " AND ".join(f"{quote(name)} IS NOT NULL" for name in names),
            )
            for names in (fk.columns, fk.keys)
        )
        parents = f"SELECT {keys} FROM {self.visible.source(fk.parent)} WHERE {has_keys}"
        return f"SELECT 1 FROM {self.source} WHERE {has_own} AND ({own}) NOT IN ({parents})"

    @cached_property
    def columns(self) -> frozenset[ColumnRef]:
        return frozenset(ref for pair in self.foreign_key.pairs for ref in pair)

    def mend(self, draft: Draft) -> None:
        """An orphan goes, unless another fact chose its value: that one gets a new parent."""
        fk = self.foreign_key
        own, exact = itemgetter(*fk.columns), set(map(itemgetter(*fk.keys), draft.rows[fk.parent]))
        unmatched = [row for row in draft.rows[fk.child] if own(row) not in exact]
        held = {self._key(row, fk.keys) for row in draft.rows[fk.parent] if unmatched}
        lost = {self._key(row, fk.keys) for row in draft.gone[fk.parent] if unmatched}
        for row in unmatched:
            if (key := self._key(row, fk.columns)) in held or None in key:
                continue
            wanted = {parent.column: row[child.column] for child, parent in fk.pairs}
            if (
                key not in lost
                and draft.was_set(row, fk.columns[0])
                and draft.add(fk.parent, wanted)
            ):
                held.add(key)
            else:
                draft.remove(fk.child, row)

    def _key(self, row: Record, names: tuple[str, ...]) -> tuple[Value, ...]:
        return tuple([self._compared(row[name]) for name in names])

    def _compared(self, value: Value) -> Value:
        is_loose = isinstance(value, str) and (self.respelt or number_in(value) is not None)
        return normalized(value) if is_loose else value


def find(visible: Visible) -> Iterator[Fact]:
    """A declared key that the visible rows break is kept too, but may be given up."""
    for fk in visible.foreign_keys:
        is_kept = all(visible.share_found(*pair) == 1 for pair in fk.pairs)
        is_declared = is_kept and fk in visible.schema.foreign_keys
        yield Reference(
            visible, fk.child, fk, basis=Given.DECLARED if is_declared else Given.ASSUMED
        )
