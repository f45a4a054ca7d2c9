"""One column says whether another is NULL, or which form it has.

A pending order has no date of shipping. A lap's time and speed are NULL together. Only the winner
has a time like '1:31:18.555'.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

from referee.engines import Value
from referee.engines.tokens import quote
from referee.facts.draft import Draft
from referee.facts.evidence import Evidence
from referee.facts.fact import FEWEST_ROWS, Fact, RowFact
from referee.facts.profile.likeness import Likeness, punctuation
from referee.facts.profile.sampling import Record
from referee.facts.profile.tables import TableProfile
from referee.facts.profile.values import Kind
from referee.facts.profile.visible import Visible
from referee.facts.templates.choices import Choices
from referee.facts.templates.copies import copied_columns

MOST_FORMS = 6
MOST_LISTED = 8
MOST_CHOICES = 12
MOST_VALUES = 80
ROWS_A_LISTED_VALUE = 3
SHARE_ON_ONE_SIDE = 0.9
SHARE_FOR_A_STATUS = 0.2
MOST_FOR_ONE_WAY = 8
"""With more columns that can be NULL, only those that are NULL together are of use."""


@dataclass(frozen=True)
class Test:
    """A condition on one column, which is never NULL itself."""

    column: str
    sql: str
    passes: Callable[[Value], bool]

    def __invert__(self) -> "Test":
        return Test(self.column, f"NOT ({self.sql})", lambda value: not self.passes(value))


@dataclass(frozen=True, eq=False)
class Implication(RowFact):
    when: Test
    then: Test
    both_ways: bool

    @property
    def broken(self) -> str:
        joint = "<>" if self.both_ways else "AND NOT"
        return f"({self.when.sql}) {joint} ({self.then.sql})"

    def holds(self, row: Record) -> bool:
        when, then = self.when.passes(row[self.when.column]), self.then.passes(row[self.names[0]])
        return when == then or (then and not self.both_ways)

    def repair(self, row: Record, draft: Draft) -> None:
        name, weight = self.weakest(row, draft)
        other = self.when if name == self.then.column else self.then
        passes, is_null = other.passes(row[other.column]), row[name] is None
        # Other facts may turn on whether it is NULL, so that stays if it can.
        values = self._examples[name, passes, is_null] or self._examples[name, passes, not is_null]
        if values:
            draft.set(self.table, row, name, draft.rng.choice(values), weight)

    @cached_property
    def _examples(self) -> dict[tuple[str, bool, bool], list[Value]]:
        """Each column's visible values, by whether they pass its test and whether they are NULL."""
        found = defaultdict(list)
        for row in self.profile.spread:
            for test in (self.when, self.then):
                value = row[test.column]
                found[test.column, test.passes(value), value is None].append(value)
        return found


def find(visible: Visible) -> Iterator[Fact]:
    for table, profile in visible.tables.items():
        names = [n for n in profile.table.stored if (table, n) not in copied_columns(visible)]
        nulls = _telling(profile, [_is_null(n) for n in names if profile.columns[n].nullable])
        yield from _between_nulls(visible, table, nulls)
        tests = [*nulls, *_telling(profile, list(_forms(profile, names)))]
        # Only in a list of names does a parent keep its key.
        moving = {
            column
            for fk in visible.foreign_keys
            if fk.child == table and len(visible.tables[fk.parent].columns) > 2
            for column in fk.columns
        }
        for name in (name for name in names if tests and name not in moving):
            rows: dict[Value, int] = defaultdict(int)
            for place, row in enumerate(profile.spread):
                rows[row[name]] |= 1 << place
            for test, passing in tests if 1 < len(rows) <= MOST_VALUES else ():
                if test.column != name:
                    yield from _by_value(visible, table, name, rows, test, passing)


def _implication(
    visible: Visible, table: str, when: Test, then: Test, *, both_ways: bool
) -> list[Implication]:
    names = then.column, when.column
    return list(Implication(visible, table, names, when, then, both_ways).if_seen())


def _between_nulls(visible: Visible, table: str, nulls: list[tuple[Test, int]]) -> Iterator[Fact]:
    followers: set[str] = set()
    for (one, _), (other, _) in combinations(nulls, 2):
        if followers.isdisjoint((one.column, other.column)):
            found = _implication(visible, table, one, other, both_ways=True)
            found = found or _implication(visible, table, ~one, other, both_ways=True)
            if found:
                followers.add(other.column)
            elif len(nulls) <= MOST_FOR_ONE_WAY:
                for when, then in ((one, other), (other, one), (~one, other)):
                    found += _implication(visible, table, when, then, both_ways=False)
            yield from found


def _by_value(
    visible: Visible, table: str, name: str, rows: dict[Value, int], test: Test, passing: int
) -> Iterator[Fact]:
    """`rows` has a bit for each sampled row with a value, and `passing` for each that passes."""
    is_few = len(rows) <= MOST_CHOICES
    # Among many values, a rare one is more likely a stray row's than part of the rule.
    fewest = 1 if is_few else ROWS_A_LISTED_VALUE
    common = {value: own for value, own in rows.items() if own.bit_count() >= fewest}

    def nearly_always(bits: int) -> list[Value]:
        shares = ((v, (own & bits).bit_count() / own.bit_count()) for v, own in common.items())
        return [value for value, share in shares if share >= SHARE_ON_ONE_SIDE]

    sides = [(nearly_always(passing), test), (nearly_always(~passing), ~test)]

    def proposed(values: Sequence[Value], then: Test, *, both_ways: bool) -> list[Implication]:
        # The values were picked to fit, so each must have been seen several times.
        seen = sum(rows[value].bit_count() for value in values)
        if None in values or not 0 < len(values) <= min(MOST_LISTED, seen / ROWS_A_LISTED_VALUE):
            return []
        listed = Test(name, f"({visible.among(name, values)}) IS TRUE", values.__contains__)
        return _implication(visible, table, listed, then, both_ways=both_ways)

    for values, then in sorted(sides, key=lambda side: len(side[0])):
        for fact in proposed(values, then, both_ways=True):
            yield fact
            column, evidence = visible.tables[table].columns[name], fact.basis
            assert isinstance(evidence, Evidence)
            is_status = is_few and column.format.kind is Kind.TEXT
            if is_status and evidence.by_chance >= SHARE_FOR_A_STATUS * evidence.cases:
                # Where both sides are common, nothing says on which a new status would be.
                yield Choices(visible, table, (name,), tuple(column.sample_rows), basis=evidence)
            return
    for (values, then), bits in zip(sides, (passing, ~passing), strict=True) if is_few else ():
        for value in values:
            if not rows[value] & ~bits:
                yield from proposed([value], then, both_ways=False)


def _is_null(name: str) -> Test:
    return Test(name, f"{quote(name)} IS NULL", lambda value: value is None)


def _forms(profile: TableProfile, names: list[str]) -> Iterator[Test]:
    """For a column of figures that are written in a few ways: one test for each."""
    for name in names:
        fmt = profile.columns[name].format
        if fmt.shapes and not (profile.columns[name].unique and profile.whole):
            forms = sorted({punctuation(str(value)) for value in fmt.examples} - {""})
            for form in (Likeness("", marks) for marks in forms if len(forms) <= MOST_FORMS):
                yield Test(name, f"({form.sql(name)}) IS TRUE", form.fits)


def _telling(profile: TableProfile, tests: list[Test]) -> list[tuple[Test, int]]:
    """The tests that some rows pass and some fail, each with a bit for each row that passes."""
    rows, found = profile.spread, []
    for test in tests:
        bits = sum(1 << place for place, row in enumerate(rows) if test.passes(row[test.column]))
        if FEWEST_ROWS <= bits.bit_count() <= len(rows) - FEWEST_ROWS:
            found.append((test, bits))
    return found
