"""The values of a column on which a gold's conditions change their result."""

from random import Random

from referee.engines import Value
from referee.engines.tokens import quote
from referee.facts.profile.values import Format, Kind, number_in
from referee.hidden.analysis.patterns import WILDCARDS, around
from referee.hidden.analysis.requirements import CONSTANT_STEPS, QueryRequirements
from referee.hidden.analysis.spellings import in_own_form, spellings
from referee.hidden.budget import rows_within
from referee.hidden.profile.sampling import find
from referee.hidden.profile.schema import ColumnRef
from referee.hidden.profile.visible import Visible

MATCHES_KEPT = 4


def exact_values(visible: Visible, requirements: QueryRequirements, ref: ColumnRef) -> list[Value]:
    """The constants that the column must equal, in the column's own form."""
    fmt, rng = visible.column(ref).format, Random(0)
    found: list[Value] = []
    for constant in requirements.equals.get(ref, ()):
        if isinstance(constant, str) and fmt.kind is Kind.TEXT and not fmt.layout:
            found += spellings(visible, ref, constant, requirements.text_tests.get(ref, ()))
        else:
            found += fmt.values_for(constant, rng)[:1] or [constant]
    return list(dict.fromkeys(found))


def boundary_values(
    visible: Visible, requirements: QueryRequirements, ref: ColumnRef, rng: Random
) -> list[Value]:
    """Values at each boundary and on both sides of it. One that is listed twice is likelier.

    For `crew > 5` on an integer column: 5 three times, 4, 6, and one further off on each side.
    """
    fmt = visible.column(ref).format
    turns = [v for bound in requirements.bounds.get(ref, ()) for v in fmt.values_for(bound, rng)]
    found: list[Value] = []
    for formula in requirements.formulas.get(ref, ()):
        turns += _turning_point(visible, ref, formula, rng)
        if fmt.kind is Kind.TEXT or fmt.layout:
            equality = ") = (".join(formula.rsplit(") >= (", 1))
            found += _matches(visible, ref, equality) * 2
    for pattern in requirements.patterns.get(ref, ()):
        found += _matches(visible, ref, f"{quote(ref.column)} LIKE ?", pattern)
        values, edges = _of_pattern(pattern, fmt, rng)
        found += values
        turns += edges
    for turn in turns:
        reach = 3 if fmt.is_dated else max(3, round((fmt.high - fmt.low) / fmt.step / 4))
        steps = (0, 0, 0, -1, 1, -rng.randint(2, reach), rng.randint(2, reach))
        # The same day of another year catches an answer that looks at the month alone.
        years = (rng.choice((-365, 365)),) if fmt.kind is Kind.DATE else ()
        found += [fmt.shifted(turn, step, rng) for step in (*steps, *years)]
    found = [value for value in found if _keeps_sign(value, fmt, turns)]
    if fmt.kind is Kind.TEXT and (tests := requirements.text_tests.get(ref)):
        found = [in_own_form(visible, ref, v, tests) if isinstance(v, str) else v for v in found]
    # A gold that nothing in the column's format could meet would be left vacuous.
    return list(filter(fmt.admits, found)) or (found if ref in requirements.patterns else [])


def _of_pattern(pattern: str, fmt: Format, rng: Random) -> tuple[list[Value], list[Value]]:
    """Values that match or nearly do, and boundaries: '2024%' has its year's two ends."""
    bare = WILDCARDS.sub("", pattern)
    days = fmt.values_for(bare, rng) if fmt.is_dated else []
    if days and fmt.kind is Kind.DATE:
        return [], days
    values = around(pattern, fmt, rng)
    if values or fmt.is_dated or fmt.kind is Kind.TEXT:
        return values, days
    return [], fmt.values_for(bare, rng)


def _keeps_sign(value: Value, fmt: Format, turns: list[Value]) -> bool:
    numbers = [number_in(turn) or 0 for turn in turns]
    return (number_in(value) or 0) >= 0 or min([fmt.low, *numbers]) < 0


def _matches(visible: Visible, ref: ColumnRef, condition: str, *bindings: Value) -> list[Value]:
    table = visible.schema.tables[ref.table]
    rows = find(visible.connection, table, condition, bindings, limit=MATCHES_KEPT)
    return [row[ref.column] for row in rows]


def _turning_point(visible: Visible, ref: ColumnRef, formula: str, rng: Random) -> list[Value]:
    """Bisect for the value at which a condition on a function of the column changes its result."""
    fmt = visible.column(ref).format
    if not fmt.kind.is_number and fmt.kind is not Kind.DATE:
        return []
    sql = f"SELECT {formula} FROM (SELECT ? AS {quote(ref.column)})"

    def holds(steps: int) -> object:
        value = fmt.shifted(fmt.examples[0], steps, rng)
        return rows_within(visible.connection, sql, [value], steps=CONSTANT_STEPS)

    reach = 40_000 if fmt.kind is Kind.DATE else round((abs(fmt.high) + 100) / fmt.step) * 4
    if fmt.layout:
        reach = 20_000 if "%d" in fmt.layout.pattern else 600
    low, high = -reach, reach
    if (at_low := holds(low)) == holds(high):
        return []
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if holds(middle) == at_low else (low, middle)
    return [fmt.shifted(fmt.examples[0], high, rng)]
