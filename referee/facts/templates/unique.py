"""No two rows share a value, or a pair of values: a driver starts once in a race."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, combinations
from math import comb, inf, prod
from operator import itemgetter

from referee.engines import ColumnRef
from referee.engines.tokens import quote
from referee.facts.draft import Draft
from referee.facts.evidence import (
    CONVINCING,
    SHARE_OF_SAMPLED_EXCEPTIONS,
    SUGGESTIVE,
    Evidence,
    Given,
    chance_of_a_match,
)
from referee.facts.fact import Fact
from referee.facts.profile.sampling import Record
from referee.facts.profile.tables import NAMING, NUMBERING
from referee.facts.profile.values import Kind, day_in
from referee.facts.profile.visible import Visible

MOST_PAIRED = 24
MOST_PAIRS = 6
MOST_LINKS = 4
ROWS_FOR_PAIRS = 1_000


@dataclass(frozen=True, eq=False)
class Unique(Fact):
    names: tuple[str, ...]

    @cached_property
    def violations(self) -> str:
        listed = list(map(quote, self.names))
        known = " AND ".join(f"{name} IS NOT NULL" for name in listed)
        groups = f"GROUP BY {', '.join(listed)} HAVING count(*) > 1"
        return f"SELECT 1 FROM {self.source} WHERE {known} {groups}"

    @cached_property
    def columns(self) -> frozenset[ColumnRef]:
        return self.refs(*self.names)

    def mend(self, draft: Draft) -> None:
        first: dict[object, Record] = {}
        for row in draft.fixed_first(self.table):
            values = tuple(map(row.get, self.names))
            if None not in values and first.setdefault(values, row) is not row:
                draft.remove(self.table, row)


def find(visible: Visible) -> Iterator[Fact]:
    for table, profile in visible.tables.items():
        declared = profile.table.keys
        referred = [fk.keys for fk in visible.schema.foreign_keys if fk.parent == table]
        found = dict.fromkeys(filter(profile.is_key, referred), Given.DECLARED)
        assumed = [*profile.name_pairs, *filter(profile.is_key, [profile.table.stored])]
        single = [
            Unique(
                visible, table, (name,), basis=found.get((name,)) or _basis(visible, table, name)
            )
            for name in profile.table.stored
            if (profile.columns[name].unique or (name,) in found) and (name,) not in declared
        ]
        yield from single
        sure = [*declared, *(fact.names for fact in single if isinstance(fact.basis, Given))]
        for names, basis in (dict.fromkeys(assumed, Given.ASSUMED) | found).items():
            if len(names) > 1 and not any({*key} <= {*names} for key in sure):
                yield Unique(visible, table, names, basis=basis)
        yield from _combinations(visible, table)


def _basis(visible: Visible, table: str, name: str) -> Evidence | Given:
    """For a column in which no value was seen twice. Twelve different amounts are no surprise."""
    profile, ref = visible.tables[table], ColumnRef(table, name)
    fmt, count = profile.columns[name].format, len(profile.columns[name].sample_rows)
    pairs = [pair for fk in visible.foreign_keys for pair in fk.pairs]
    if name == profile.key or any(ref == parent for _, parent in pairs):
        return Given.ASSUMED
    if parents := [parent for child, parent in pairs if child == ref]:
        possible: float = visible.size(parents[0].table)
    elif fmt.is_json:
        possible = inf
    elif NAMING.search(name) or NUMBERING.search(name):
        return Given.ASSUMED
    elif fmt.kind.is_number:
        possible = (fmt.high - fmt.low) / fmt.step + 1
    elif fmt.kind is Kind.DATE:
        days = sorted(filter(None, map(day_in, fmt.examples)))
        possible = (days[-1] - days[0]).days + 1 if len(str(fmt.examples[0])) == 10 else inf
    else:
        # A table of ids and texts lists its texts.
        return (
            Given.ASSUMED if profile.key and len(profile.columns) == 2 else Evidence.of_count(count)
        )
    different = count if possible > 1e12 else possible * (1 - (1 - 1 / max(possible, 1)) ** count)
    return Evidence(count, count - different)


def _combinations(visible: Visible, table: str) -> list[Fact]:
    """A year has many races and a race is held in many years, but each only once a year.

    Three columns are tried where two are foreign keys: a team is at home to another once a season.
    """
    profile, found = visible.tables[table], list[tuple[Evidence, tuple[str, ...]]]()
    rows = profile.rows[:ROWS_FOR_PAIRS]
    names = [n for n in profile.table.stored if not profile.columns[n].unique][:MOST_PAIRED]
    known = {name: [row for row in rows if row[name] is not None] for name in names}
    match = {name: chance_of_a_match(map(itemgetter(name), known[name])) for name in names}
    links = [name for name in names if visible.is_joined(table, name)][:MOST_LINKS]
    triples = (t for t in combinations(names, 3) if sum(name in links for name in t) > 1)
    keys = [{*key} for key in profile.table.keys]
    for some in chain(combinations(names, 2), triples if len(links) > 1 else ()):
        if any(key <= {*some} for key in keys):
            continue
        read, whole = itemgetter(*some), min((known[name] for name in some), key=len)
        values = [each for each in map(read, whole) if None not in each]
        by_chance = min(comb(len(values), 2) * prod(match[name] for name in some), len(values))
        repeats = len(values) - len(set(values))
        if by_chance >= SUGGESTIVE and repeats <= SHARE_OF_SAMPLED_EXCEPTIONS * len(values):
            found.append((Evidence(len(values), by_chance), some))
            keys += [{*some}] if by_chance >= CONVINCING and not repeats else []
    found.sort(key=lambda each: (len(each[1]), -each[0].by_chance))
    return [Unique(visible, table, some, basis=evidence) for evidence, some in found[:MOST_PAIRS]]
