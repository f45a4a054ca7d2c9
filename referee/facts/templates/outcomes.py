"""A label says how two values of its row compare: a match is a draw if its scores are equal."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

from referee.engines import ColumnRef, Value
from referee.engines.tokens import quote
from referee.facts.draft import Draft
from referee.facts.fact import Fact, RowFact
from referee.facts.profile.ordering import Ordering
from referee.facts.profile.sampling import Record
from referee.facts.profile.values import Kind
from referee.facts.profile.visible import Visible
from referee.facts.templates.order import MOST_DATES

MOST_LABELS = 4
ROWS_A_SIDE = 10
OPERATORS = {-1: "<", 0: "=", 1: ">"}


@dataclass(frozen=True, eq=False)
class Outcome(RowFact):
    """`names` are the label, then the two values."""

    ordering: Ordering
    labels: dict[int, list[Value]]
    """By how the first value compares with the second. A tie that was never seen has any."""

    @property
    def broken(self) -> str:
        one, other = (self.ordering.sql(quote(name)) for name in self.names[1:])
        return " OR ".join(
            f"({one} {OPERATORS[sign]} {other} AND NOT {self.visible.among(self.names[0], own)})"
            for sign, own in self.labels.items()
        )

    @property
    def subject(self) -> frozenset[ColumnRef]:
        """It leaves the two values free to compare in any way."""
        return frozenset()

    def holds(self, row: Record) -> bool:
        own = self._labels_for(row)
        return not own or row[self.names[0]] is None or row[self.names[0]] in own

    def repair(self, row: Record, draft: Draft) -> None:
        (label, one, other), (name, weight) = self.names, self.weakest(row, draft)
        value = None
        if name != label:
            fixed, way = (other, 1) if name == one else (one, -1)
            signs = [way * sign for sign, own in self.labels.items() if row[label] in own]
            fmt = self.profile.columns[name].format
            value = self.ordering.value_beside(row[fixed], signs, fmt, draft.rng)
        if value is None:
            name, value = label, draft.rng.choice(self._labels_for(row))
        draft.set(self.table, row, name, value, weight)

    def _labels_for(self, row: Record) -> list[Value]:
        sign = self.ordering.sign(row[self.names[1]], row[self.names[2]])
        return [] if sign is None else self.labels.get(sign, [])


@dataclass(frozen=True, eq=False)
class NoTie(RowFact):
    """Nothing says which label two equal values would get, so only a gold may ask for them."""

    ordering: Ordering

    @property
    def broken(self) -> str:
        return " = ".join(self.ordering.sql(quote(name)) for name in self.names)

    def holds(self, row: Record) -> bool:
        return self.ordering.sign(row[self.names[0]], row[self.names[1]]) != 0


def find(visible: Visible) -> Iterator[Fact]:
    for table, profile in visible.tables.items():
        labels = [
            name
            for name in profile.table.stored
            if 1 < len(profile.columns[name].sample_rows) <= MOST_LABELS
            if not visible.is_joined(table, name)
            if len(profile.columns[name].sample_rows) == 2 or name not in visible.measures(table)
        ]
        kinds = visible.of_kind(table, Kind.DATE)[:MOST_DATES], visible.measures(table)
        for pair in (pair for names in kinds if labels for pair in combinations(names, 2)):
            ordering = Ordering.of(*(profile.columns[name].format for name in pair))
            sides = defaultdict(list)
            for row in profile.spread:
                if (sign := ordering.sign(row[pair[0]], row[pair[1]])) is not None:
                    sides[sign].append(row)
            if sum(len(rows) >= ROWS_A_SIDE for rows in sides.values()) < 2:
                continue
            for label in (label for label in labels if label not in pair):
                if seen := _labels_apart(sides, label):
                    for fact in Outcome(visible, table, (label, *pair), ordering, seen).if_seen():
                        yield fact
                        if 0 not in seen:
                            yield NoTie(visible, table, pair, ordering, basis=fact.basis)


def _labels_apart(sides: dict[int, list[Record]], label: str) -> dict[int, list[Value]]:
    """Each side's labels, if the two largest sides share none."""
    first, second, *_ = sorted(sides.values(), key=len, reverse=True)
    taken = {row[label] for row in first} - {None}
    if any(row[label] in taken for row in second):
        return {}
    found = {
        sign: list(dict.fromkeys(row[label] for row in rows if row[label] is not None))
        for sign, rows in sides.items()
    }
    return found if all(found.values()) else {}
