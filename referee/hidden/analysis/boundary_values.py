"""The values of a column on which a gold's conditions change their result."""

from itertools import islice
from random import Random

from referee.engines import ColumnRef, Value
from referee.engines.tokens import quote
from referee.facts.profile.documents import with_value
from referee.facts.profile.values import Format, Kind, number_in
from referee.facts.profile.visible import Visible
from referee.hidden.analysis.formulas import Formula, far_end, turning_point
from referee.hidden.analysis.inner_tests import InnerTest
from referee.hidden.analysis.patterns import WILDCARDS, around
from referee.hidden.analysis.requirements import QueryRequirements
from referee.hidden.analysis.spellings import in_own_form, spellings, stored

MATCHES_KEPT = 4
MOST_INSIDE = 200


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
        if point := turning_point(visible, formula):
            value = point[1][formula.refs.index(ref)]
            turns += [value] * (ref == point[0])
            found += [fmt.nudged(value, step * (ref == point[0]), rng) for step in (0, 0, -1, 1)]
            if ref == point[0] and (end := far_end(visible, formula)) is not None:
                found += [fmt.nudged(end, step, rng) for step in (0, 0, -1, -1, 1, 1)]
            if formula.is_sum and ref == point[0] and (number := number_in(value)):
                # Two rows reach a sum as well as one does.
                half = fmt.number(number / 2)
                found += [half, half, fmt.shifted(half, 1, rng), fmt.shifted(half, 1, rng)]
        if fmt.is_json and not (fmt.structure and visible.column(ref).sample_rows):
            found += _documents(visible, formula, fmt, rng)
        if (fmt.kind is Kind.TEXT or fmt.layout) and len(formula.refs) == 1:
            column = f"SELECT {quote(ref.column)} AS v0 FROM {visible.source(ref.table)}"
            equal = f"({formula.left}) = ({formula.right}) LIMIT {MATCHES_KEPT}"
            rows = visible.rows(f"SELECT v0 FROM ({column}) AS own WHERE {equal}")
            found += [value for (value,) in rows or ()] * 2
    for test in requirements.inside.get(ref, ()):
        found += _inside(visible, ref, test, rng)
    for pattern in requirements.patterns.get(ref, ()):
        like = f"{quote(ref.column)} LIKE {visible.literal(pattern)}"
        found += [row[ref.column] for row in visible.find(ref.table, like, limit=MATCHES_KEPT)]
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


def _inside(visible: Visible, ref: ColumnRef, test: InnerTest, rng: Random) -> list[Value]:
    """Visible values that meet the test, and new ones around its constants."""
    fmt = visible.column(ref).format
    assert fmt.structure is not None
    meeting = stored(visible, ref, test.sql) if test.sql else []
    models = [*meeting[:MATCHES_KEPT], *rng.sample(fmt.examples, len(fmt.examples))]
    known = [model for model in models if model is not None]
    return [*meeting, *islice(fmt.structure.around(test.constants, known), MOST_INSIDE)]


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


def _documents(visible: Visible, formula: Formula, fmt: Format, rng: Random) -> list[Value]:
    """Documents with the formula's constant, and the numbers beside it, where it looks."""
    constant = formula.compared(visible, "", [None] * len(formula.refs))
    if constant is None or not formula.path:
        return []
    amount = constant if isinstance(constant, int | float) and constant not in (0, 1) else None
    beside = [amount + step for step in (-1, 1, 4)] if amount else []
    values = (*[constant] * 4, *beside)
    return [with_value(str(fmt.invent(rng)), formula.path, value) for value in values]
