"""One column decides another: a city is always in the same country."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from referee.engines import ColumnRef, Value
from referee.engines.tokens import quote
from referee.facts.draft import Draft, Weight
from referee.facts.evidence import Evidence, nearly_all
from referee.facts.fact import Fact
from referee.facts.joins import grouped
from referee.facts.profile.sampling import Record
from referee.facts.profile.tables import some_of
from referee.facts.profile.visible import Visible
from referee.facts.templates.copies import copied_columns

MOST_COLUMNS = 40
MOST_REPEATS = 300


@dataclass(frozen=True, eq=False)
class Dependency(Fact):
    cause: str
    effect: str

    mends_more = True

    @cached_property
    def violations(self) -> str:
        cause, effect = quote(self.cause), quote(self.effect)
        pairs = f"SELECT DISTINCT {cause}, {effect} FROM {self.source} WHERE {cause} IS NOT NULL"
        split = f"SELECT {cause} FROM ({pairs}) AS pairs GROUP BY {cause} HAVING count(*) > 1"
        return f"SELECT 1 FROM {self.source} WHERE {cause} IN ({split})"

    @cached_property
    def columns(self) -> frozenset[ColumnRef]:
        return self.refs(self.cause, self.effect)

    @cached_property
    def follows_visible_rows(self) -> bool:
        """A foreign key's values stand for other parents than in the visible rows."""
        referring = {child for fk in self.visible.foreign_keys for child, _ in fk.pairs}
        return referring.isdisjoint(self.columns)

    def mend(self, draft: Draft) -> None:
        """A visible cause keeps its visible effect, and a new one takes that of its first row.

        If the effect matters more, or follows another link already, the row gets another cause.
        """
        table, cause, effect = self.table, self.cause, self.effect
        is_free = self.follows_visible_rows
        seen = self.profile.columns[cause].sample_rows if is_free else {}
        first: dict[Value, Record] = {}
        rows = draft.rows[table]
        if all(
            (seen.get(r[cause]) or first.setdefault(r[cause], r))[effect] == r[effect] for r in rows
        ):
            return
        first.clear()
        causes: dict[Value, Value] = {}
        # Two causes of one effect agree on which value wins, or each would undo the other's work.
        ranks = {id(row): (int(draft.weight(table, row, effect)), str(row[effect])) for row in rows}
        for row in sorted(rows, key=lambda row: ranks[id(row)], reverse=True):
            if row[cause] is None:
                continue
            model = seen.get(row[cause]) or first.setdefault(row[cause], row)
            if model[effect] == row[effect]:
                causes[row[effect]] = row[cause]
                continue
            own, theirs = draft.weight(table, row, effect), draft.weight(table, row, cause)
            other = None
            if own > theirs and is_free:
                other = self._cause_of(row, first, draft)
            elif not is_free and (int(own) > int(theirs) or draft.was_set(row, effect)):
                other = causes.get(row[effect]) or self._new_parent(draft)
                causes[row[effect]] = other
            if other is not None:
                draft.set(table, row, cause, other, own if is_free else theirs)
                first.setdefault(other, row)
            elif own < Weight.FIXED:
                draft.set(table, row, effect, model[effect], max(own, theirs * is_free))
            else:
                draft.remove(table, row)

    def _cause_of(self, row: Record, first: dict[Value, Record], draft: Draft) -> Value:
        if models := self._by_effect.get(row[self.effect]):
            return draft.rng.choice(models)[self.cause]
        unseen = self.profile.columns[self.cause].unseen_values()
        return next((v for v in unseen if first.get(v, row)[self.effect] == row[self.effect]), None)

    def _new_parent(self, draft: Draft) -> Value:
        """Its key, if the cause is a link to a table that the gold does not read."""
        links = (fk for fk in self.visible.foreign_keys if fk.child == self.table)
        fk = next((fk for fk in links if fk.columns == (self.cause,)), None)
        if not fk or fk.parent in (self.table, *draft.read) or fk.parent not in draft.rows:
            return None
        return parent[fk.keys[0]] if (parent := draft.add(fk.parent, {})) else None

    @cached_property
    def _by_effect(self) -> dict[Value, list[Record]]:
        return grouped(list(self.profile.columns[self.cause].sample_rows.values()), self.effect)


def find(visible: Visible) -> Iterator[Fact]:
    for table, profile in visible.tables.items():
        columns = profile.columns
        names = [name for name in profile.table.stored if not columns[name].unique]
        names = [name for name in names if (table, name) not in copied_columns(visible)]
        names = [name for name in names if columns[name].sample_rows][:MOST_COLUMNS]
        for cause in names:
            models = columns[cause].sample_rows
            pairs = [
                (row, m) for row in profile.rows if (m := models.get(row[cause], row)) is not row
            ]
            pairs = some_of(pairs, MOST_REPEATS)
            for effect in names:
                agree = (row[effect] == model[effect] for row, model in pairs)
                if effect != cause and pairs and nearly_all(agree, len(pairs)):
                    # A near-constant column agrees on its commonest value anyway.
                    commonest = max(Counter(row[effect] for row, _ in pairs).values())
                    evidence = Evidence(len(pairs), len(pairs) - commonest)
                    yield Dependency(visible, table, cause, effect, basis=evidence)
