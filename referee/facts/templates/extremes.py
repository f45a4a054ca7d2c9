"""A column holds the largest or smallest value of its row's children: a patient's last visit."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Any

from referee.engines import ColumnRef, ForeignKey
from referee.engines.tokens import quote
from referee.facts.draft import Draft, Weight
from referee.facts.evidence import Evidence
from referee.facts.fact import STEPS_ACROSS_TABLES, Fact
from referee.facts.joins import families_in, family_keys, sampled_families, with_aggregate
from referee.facts.profile.values import Kind
from referee.facts.profile.visible import Visible

MOST_COLUMNS = 8
AGGREGATES = {"max": max, "min": min}


@dataclass(frozen=True, eq=False)
class Extreme(Fact):
    foreign_key: ForeignKey
    column: str
    aggregate: str
    theirs: str
    """The children's column."""

    steps = STEPS_ACROSS_TABLES
    needs_rows = True

    @cached_property
    def violations(self) -> str:
        found = f"{self.aggregate}({quote(self.theirs)})"
        joined = with_aggregate(self.visible, self.foreign_key, found)
        return f"SELECT 1 FROM {joined} WHERE p.{quote(self.column)} IS DISTINCT FROM c.found"

    @cached_property
    def columns(self) -> frozenset[ColumnRef]:
        fk = self.foreign_key
        return self.refs(self.column) | {ColumnRef(fk.child, n) for n in (*fk.columns, self.theirs)}

    def mend(self, draft: Draft) -> None:
        """It follows the children, unless the gold tests it: then they are brought to it."""
        child, pick = self.foreign_key.child, AGGREGATES[self.aggregate]
        for parent, children in families_in(draft, self.foreign_key):
            own, weight = parent[self.column], draft.weight(self.table, parent, self.column)
            known = [row for row in children if row[self.theirs] is not None]
            top = pick(known, key=lambda row: _rank(row[self.theirs]), default=None)
            insists = draft.may_insist(parent, self.column) and weight >= Weight.TESTED
            if top is None or own is None or not insists:
                value = top[self.theirs] if top else None
                draft.set(self.table, parent, self.column, value, Weight.TESTED)
                continue
            for row in known:
                if row is top or pick(own, row[self.theirs], key=_rank) != own:
                    draft.set(child, row, self.theirs, own, weight)


def _rank(value: Any) -> tuple[bool, bool, Any]:
    """As SQLite sorts a column that holds several types."""
    return isinstance(value, bytes), isinstance(value, str), value


def find(visible: Visible) -> Iterator[Fact]:
    for fk in family_keys(visible):
        own, theirs = (
            [*visible.of_kind(table, Kind.DATE), *visible.measures(table)][:MOST_COLUMNS]
            for table in (fk.parent, fk.child)
        )
        if not (own and theirs):
            continue
        tried = list(product(AGGREGATES, theirs))
        sampled = sampled_families(visible, fk, [f"{f}({quote(name)})" for f, name in tried])
        for column in own if sampled else ():
            fitting = [
                each
                for place, each in enumerate(tried)
                if all(row[column] == (found and found[place]) for row, found in sampled)
            ]
            # Where the largest and the smallest both fit, the children only copy the column.
            if len(fitting) == 1:
                evidence = Evidence.of_matches([row[column] for row, found in sampled if found])
                yield Extreme(visible, fk.parent, fk, column, *fitting[0], basis=evidence)
