"""A date is a fixed number of days from another, in its row or its parent: a bill is due in 30."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations, product

from referee.engines import ColumnRef, ForeignKey, Value
from referee.engines.tokens import quote
from referee.facts.draft import Draft
from referee.facts.evidence import Evidence, nearly_all
from referee.facts.fact import Fact
from referee.facts.joins import join_parent, pairs_in, parent_keys, sampled_pairs
from referee.facts.profile.ordering import DAY_LENGTH
from referee.facts.profile.sampling import Record
from referee.facts.profile.values import day_in
from referee.facts.profile.visible import Visible


@dataclass(frozen=True, eq=False)
class DateGap(Fact):
    foreign_key: ForeignKey | None
    """None if both dates are in one row."""
    own: ColumnRef
    other: ColumnRef
    days: int

    @cached_property
    def violations(self) -> str:
        fk, seconds = self.foreign_key, self.visible.database.engine.spellings.seconds
        dates = f"c.{quote(self.own.column)}", f"{'p' if fk else 'c'}.{quote(self.other.column)}"
        days = (seconds.format(f"substr(CAST({date} AS TEXT), 1, {DAY_LENGTH})") for date in dates)
        join = join_parent(self.visible, fk, "p") if fk else ""
        differs = f"{' - '.join(days)} <> {self.days * 86_400}"
        return f"SELECT 1 FROM {self.source} AS c {join} WHERE {differs}"

    @cached_property
    def subject(self) -> frozenset[ColumnRef]:
        return frozenset({self.own, self.other})

    @cached_property
    def columns(self) -> frozenset[ColumnRef]:
        return self.subject | self.refs(*self.foreign_key.columns if self.foreign_key else ())

    def holds(self, row: Record, other: Record) -> bool:
        return _gap(row[self.own.column], other[self.other.column]) in (None, self.days)

    def mend(self, draft: Draft) -> None:
        """The date that matters less to the gold moves."""
        fk, rows = self.foreign_key, draft.rows[self.table]
        for row, other in pairs_in(draft, fk) if fk else zip(rows, rows, strict=True):
            if self.holds(row, other):
                continue
            short = self.days - (_gap(row[self.own.column], other[self.other.column]) or 0)
            ends = [(self.own, row, short), (self.other, other, -short)]
            weights = [draft.weight(ref.table, each, ref.column) for ref, each, _ in ends]
            ref, moving, days = ends[weights[0] > weights[1]]
            value = self.visible.column(ref).format.shifted(moving[ref.column], days, draft.rng)
            draft.set(ref.table, moving, ref.column, value, max(weights))


def find(visible: Visible) -> Iterator[Fact]:
    for table, profile in visible.tables.items():
        for other, own in combinations(visible.dates(table), 2):
            pairs = [(row, row) for row in profile.spread]
            yield from _if_seen(DateGap(visible, table, None, own, other, 0), pairs)
    for fk in parent_keys(visible):
        for own, other in product(visible.dates(fk.child), visible.dates(fk.parent)):
            fact = DateGap(visible, fk.child, fk, own, other, 0)
            yield from _if_seen(fact, sampled_pairs(visible, fk))


def _if_seen(fact: DateGap, pairs: Sequence[tuple[Record, Record]]) -> Iterator[Fact]:
    """With the usual gap. Dates on the same day are left to the facts about order and copies."""
    gaps = Counter(_gap(row[fact.own.column], other[fact.other.column]) for row, other in pairs)
    del gaps[None]
    if gaps and (days := gaps.most_common(1)[0][0]):
        fact = replace(fact, days=days)
        if nearly_all((gap == days for gap in gaps.elements()), gaps.total()):
            yield replace(fact, basis=Evidence.by_pairing_anew(pairs, fact.holds))


def _gap(one: Value, other: Value) -> int | None:
    late, early = day_in(one), day_in(other)
    return (late - early).days if late and early else None
