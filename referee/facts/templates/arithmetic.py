"""A number is worked out from others of its row: a price is a cost and a margin."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, permutations, product
from math import log
from typing import NamedTuple

from referee.engines import Value
from referee.engines.tokens import quote
from referee.facts.draft import Draft
from referee.facts.fact import Fact, RowFact
from referee.facts.profile.sampling import Record
from referee.facts.profile.values import number_in
from referee.facts.profile.visible import Visible

MOST_FOR_LONG_FORMULAS = 8
ROUNDING = 0.501
"""In steps of the result's column."""


class Formula(NamedTuple):
    """It can be solved for each operand in which it is linear."""

    sql: str
    compute: Callable[..., float]


FORMULAS = (
    Formula("{} + {}", lambda a, b: a + b),
    Formula("{} * {}", lambda a, b: a * b),
    Formula("{} * (1 - {})", lambda a, b: a * (1 - b)),
    Formula("{} * (1 + {})", lambda a, b: a * (1 + b)),
    Formula("{} + {} + {}", lambda a, b, c: a + b + c),
    Formula("{} + {} - {}", lambda a, b, c: a + b - c),
    Formula("{} * {} + {}", lambda a, b, c: a * b + c),
    Formula("{} * {} - {}", lambda a, b, c: a * b - c),
    Formula("{} * {} * (1 - {})", lambda a, b, c: a * b * (1 - c)),
)
IN_OTHER_UNITS = (
    Formula("{} * {}", lambda a, b: a * b),
    Formula("{} / nullif({}, 0)", lambda a, b: a / b),
    Formula("{0} / nullif(1.0 * {1} * {1}, 0)", lambda a, b: a / b / b),
)
"""Each may have a factor. A rounded quotient does not give its operands back by a product."""
UNITS = (*(10.0**power for power in range(-3, 7)), 60.0, 3_600.0, 1 / 60)
HEAVIEST_TERM = 100


@dataclass(frozen=True, eq=False)
class Arithmetic(RowFact):
    """`names` are the result, then the operands."""

    formula: Formula

    @cached_property
    def _tolerance(self) -> float:
        return self.profile.columns[self.names[0]].format.step * ROUNDING

    @property
    def broken(self) -> str:
        result, *operands = map(quote, self.names)
        return f"abs({result} - ({self.formula.sql.format(*operands)})) > {self._tolerance}"

    def holds(self, row: Record) -> bool:
        result, computed = number_in(row[self.names[0]]), self._computed(row)
        return result is None or computed is None or abs(result - computed) <= self._tolerance

    def repair(self, row: Record, draft: Draft) -> None:
        result, *operands = self.names
        weights = {name: draft.weight(self.table, row, name) for name in self.names}
        lighter = [
            n for n in sorted(operands, key=weights.__getitem__) if weights[n] < weights[result]
        ]
        # Whole operands give exact results, which `price - cost > 20` needs at its boundary.
        whole = {name: self._rounded(name, row) for name in lighter}
        trials = [self._solved(row | start, name) for start in ({}, whole) for name in lighter]
        exact = (each for each in trials if each and self._computed(each) == row[result])
        near = (each for each in trials if each and self.holds(each))
        solved = next(chain(exact, near, filter(None, trials)), None)
        for name in lighter if solved else ():
            draft.set(self.table, row, name, (solved or row)[name], weights[result])
        if not self.holds(row):
            value = self.profile.columns[result].format.number(self._computed(row) or 0)
            draft.set(self.table, row, result, value, max(weights.values()))

    def _computed(self, row: Record) -> float | None:
        try:
            return self.formula.compute(*(number_in(row[name]) for name in self.names[1:]))
        except (TypeError, ZeroDivisionError):
            return None

    def _rounded(self, name: str, row: Record) -> Value:
        number = number_in(row[name]) or 0
        return self.profile.columns[name].format.number(round(number) or number)

    def _solved(self, row: Record, name: str) -> Record | None:
        """The row with the operand that gives its result, if that is of the column's sign."""
        fmt, wanted = self.profile.columns[name].format, number_in(row[self.names[0]]) or 0
        at_0, at_1 = self._computed(row | {name: 0}), self._computed(row | {name: 1})
        if at_0 is None or at_1 is None or at_0 == at_1:
            return None
        value = fmt.number((wanted - at_0) / (at_1 - at_0))
        return row | {name: value} if (number_in(value) or 0) >= min(fmt.low, fmt.step) else None


def find(visible: Visible) -> Iterator[Fact]:
    for table, profile in visible.tables.items():
        measures, found = visible.measures(table), list[set[str]]()
        # A row of different numbers that are not zero fits the fewest formulas by luck.
        row = max(
            profile.spread[:50], key=lambda r: len({r[n] for n in measures} - {0, None}), default={}
        )
        numbers = {name: n for name in measures if (n := number_in(row[name])) is not None}
        steps = {name: profile.columns[name].format.step for name in numbers}
        for names, formula in _fitting(numbers, steps):
            if not any(simpler <= {*names} for simpler in found):
                for fact in Arithmetic(visible, table, names, formula).if_seen():
                    found.append({*names})
                    yield fact


def _fitting(
    numbers: dict[str, float], steps: dict[str, float]
) -> Iterator[tuple[tuple[str, ...], Formula]]:
    """The formulas that one row keeps, the simplest first."""
    # The larger number first: seconds are exactly minutes times 60, and the reverse is rounded.
    for result, operand in permutations(sorted(numbers, key=lambda name: -abs(numbers[name])), 2):
        if numbers[result] and numbers[operand]:
            yield (result, operand), _times(float(f"{numbers[result] / numbers[operand]:.3g}"))
    for names, formula in _tried(numbers):
        computed = formula.compute(*(numbers[name] for name in names[1:]))
        if abs(numbers[names[0]] - computed) <= steps[names[0]] * ROUNDING:
            yield names, formula


def _tried(numbers: dict[str, float]) -> Iterator[tuple[tuple[str, ...], Formula]]:
    """Each result with its operands and a formula, the simplest formulas first."""
    short, long = ([f for f in FORMULAS if f.sql.count("{}") == count] for count in (2, 3))
    yield from product(permutations(numbers, 3), short)
    for names in permutations(numbers, 3):
        yield from product([names], _with_factors(*(numbers[name] for name in names)))
    yield from product(permutations(list(numbers)[:MOST_FOR_LONG_FORMULAS], 4), long)


def _with_factors(result: float, one: float, other: float) -> Iterator[Formula]:
    """With the factor that fits best: 10,000 for a body mass index, 3 for the points of a win."""
    if min(result, one, other) <= 0:
        return
    for formula in IN_OTHER_UNITS:
        wanted = log(result / formula.compute(one, other))
        yield _scaled(formula, min(UNITS, key=lambda unit: abs(log(unit) - wanted)))
    if 1 < (weight := round((result - other) / one)) <= HEAVIEST_TERM:
        yield Formula(f"{weight} * {{}} + {{}}", lambda a, b: weight * a + b)


def _scaled(formula: Formula, factor: float) -> Formula:
    return Formula(f"{factor!r} * {formula.sql}", lambda a, b: factor * formula.compute(a, b))


def _times(factor: float) -> Formula:
    """A change of unit, or a tax at a fixed rate."""
    return Formula(f"{{}} * {factor!r}", lambda a: a * factor)
