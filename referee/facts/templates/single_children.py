"""A parent has at most one child in some state: a copy is on one loan that has not ended."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from referee.engines import ColumnRef, ForeignKey, Value
from referee.engines.tokens import quote
from referee.facts.draft import Draft, Weight
from referee.facts.evidence import Evidence
from referee.facts.fact import STEPS_ACROSS_TABLES, Fact
from referee.facts.joins import family_keys, grouped, listed, sampled_families
from referee.facts.profile.sampling import Record
from referee.facts.profile.visible import Visible

MOST_STATES = 4
PARENTS_SAMPLED = 300


@dataclass(frozen=True, eq=False)
class SingleChild(Fact):
    foreign_key: ForeignKey
    column: str
    state: Value

    steps = STEPS_ACROSS_TABLES

    @property
    def in_state(self) -> str:
        if self.state is None:
            return f"{quote(self.column)} IS NULL"
        return self.visible.among(self.column, [self.state])

    @cached_property
    def violations(self) -> str:
        links = self.foreign_key.columns
        tests = [self.in_state, *(f"{quote(name)} IS NOT NULL" for name in links)]
        several = f"GROUP BY {listed(links)} HAVING count(*) > 1"
        return f"SELECT 1 FROM {self.source} WHERE {' AND '.join(tests)} {several}"

    @cached_property
    def columns(self) -> frozenset[ColumnRef]:
        return self.refs(self.column, *self.foreign_key.columns)

    def mend(self, draft: Draft) -> None:
        """Each further child gets another state."""
        others = [row[self.column] for row in self.profile.spread if row[self.column] != self.state]
        for _, *further in self.families(draft.fixed_first(self.table)):
            for row in further:
                if others and draft.may_insist(row, self.column):
                    value = draft.rng.choice(others)
                    draft.set(self.table, row, self.column, value, Weight.TESTED)
                else:
                    draft.remove(self.table, row)

    def families(self, rows: list[Record]) -> list[list[Record]]:
        """Each parent's children in the state."""
        links = self.foreign_key.columns
        own = [r for r in rows if r[self.column] == self.state and r[links[0]] is not None]
        return list(grouped(own, *links).values())


def find(visible: Visible) -> Iterator[Fact]:
    for fk in family_keys(visible):
        facts = list(_proposed(visible, fk))
        counts = ["count(*)", *(f"count(CASE WHEN {fact.in_state} THEN 1 END)" for fact in facts)]
        sampled = sampled_families(visible, fk, counts, PARENTS_SAMPLED) if facts else ()
        found = [[int(str(count)) for count in own] for _, own in sampled if own]
        for place, fact in enumerate(facts if found else (), 1):
            if max(own[place] for own in found) == 1:
                share = sum(own[place] for own in found) / sum(own[0] for own in found)
                by_chance = sum(_chance_of_several(own[0], share) for own in found)
                yield replace(fact, basis=Evidence(len(found), by_chance))


def _proposed(visible: Visible, fk: ForeignKey) -> Iterator[SingleChild]:
    profile = visible.tables[fk.child]
    for name in profile.table.stored:
        column = profile.columns[name]
        if visible.is_joined(fk.child, name) or {*fk.columns, name} in map(set, profile.table.keys):
            continue
        states = [*column.sample_rows] if len(column.sample_rows) <= MOST_STATES else []
        for state in [*states, *[None] * column.nullable]:
            fact = SingleChild(visible, fk.child, fk, name, state)
            if max(map(len, fact.families(profile.spread)), default=0) == 1:
                yield fact


def _chance_of_several(children: int, share: float) -> float:
    """That more than one of them is in a state, if each is so by chance."""
    return 1 - (1 - share) ** children - children * share * (1 - share) ** (children - 1)
