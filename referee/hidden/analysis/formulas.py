"""Comparisons of a computed value, and the column values at which they change their result.

For `julianday(shipped) - julianday(ordered) > 7`: a visible date of order, and the moment exactly
seven days later.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from random import Random

from sqlglot import exp

from referee.engines import ColumnRef, Value
from referee.facts.profile.documents import Path
from referee.facts.profile.values import Kind
from referee.facts.profile.visible import Visible
from referee.hidden.analysis.names import Names
from referee.hidden.analysis.syntax import Node, is_aggregate, render

CONSTANT_STEPS = 10_000
MOST_COLUMNS = 4
MOST_STARTS = 6
DEEPEST = 4
FURTHEST_DAYS = 40_000
FURTHEST_STEPS = 2**36


@dataclass(frozen=True)
class Formula:
    """Its two sides as SQL, in which the columns are called v0, v1 and so on."""

    left: str
    right: str
    refs: tuple[ColumnRef, ...]
    path: Path
    """Where it looks inside a JSON document, if it does."""
    is_sum: bool

    def compared(self, visible: Visible, sign: str, values: list[Value]) -> Value:
        """The result of a comparison of the two sides. With no sign, the right side's value."""
        named = zip(self.refs, values, strict=True)
        row = ", ".join(f"{visible.typed(*pair)} AS v{n}" for n, pair in enumerate(named))
        output = f"({self.left}) {sign} ({self.right})" if sign else self.right
        rows = visible.rows(f"SELECT {output} FROM (SELECT {row}) AS one", CONSTANT_STEPS)
        return rows[0][0] if rows else None


def formula_of(left: Node, right: Node, names: Names) -> Formula | None:
    """None if neither side is computed. An aggregate stands for its value on a group of one row."""
    refs: list[ColumnRef] = []

    def inlined(node: Node, depth: int) -> Node:
        def replaced(part: Node) -> Node:
            if isinstance(part, exp.Query | exp.Window | exp.Count | exp.Star) or depth > DEEPEST:
                raise LookupError
            if is_aggregate(part):
                return exp.paren(inlined(originals[id(part)].this, depth + 1), copy=False)
            if not isinstance(part, exp.Column):
                return part
            origin = next(iter(names.origins(originals[id(part)])), None)
            if isinstance(origin, ColumnRef):
                refs.extend([origin] * (origin not in refs))
                return exp.column(f"v{refs.index(origin)}")
            if origin is None:
                raise LookupError
            return exp.paren(inlined(origin, depth + 1), copy=False)

        if not isinstance(node, Node):
            raise LookupError
        copy = node.copy()
        originals = {id(twin): part for twin, part in zip(copy.dfs(), node.dfs(), strict=True)}
        return copy.transform(replaced, copy=False)

    is_plain = all(names.column_ref(side) or not side.find(exp.Column) for side in (left, right))
    try:
        sides = [] if is_plain else [inlined(side, 0) for side in (left, right)]
    except LookupError:
        return None
    if not 0 < len(refs) <= MOST_COLUMNS or any(isinstance(side, exp.Null) for side in sides):
        return None
    sides.sort(key=lambda side: not side.find(exp.Column))
    path = path_in(sides[0])
    one, other = (render(side, spent=True, dialect=names.dialect) for side in sides)
    return Formula(one, other, tuple(refs), path, bool(left.find(exp.Sum) or right.find(exp.Sum)))


def path_in(node: Node) -> Path:
    """The keys and positions by which an expression looks inside a JSON document."""
    parts = (
        part for path in reversed(list(node.find_all(exp.JSONPath))) for part in path.expressions
    )
    return tuple(step for part in parts if isinstance(step := part.args.get("this"), str | int))


@lru_cache(maxsize=64)
def turning_point(visible: Visible, formula: Formula) -> tuple[ColumnRef, list[Value]] | None:
    """Values for the formula's columns at which its sides meet, and the column that was moved.

    Values at which they are exactly equal are preferred, since only those tell `>` from `>=`.
    """
    nearest = None
    for place, start in islice(_starts(visible, formula), MOST_STARTS):
        if values := _bisected(visible, formula, place, start):
            if formula.compared(visible, "=", values):
                return formula.refs[place], values
            nearest = nearest or (formula.refs[place], values)
    return nearest


@lru_cache(maxsize=64)
def far_end(visible: Visible, formula: Formula) -> Value:
    """The last value at which the sides are still equal, if they are so beyond the turning point.

    For `strftime('%Y', at, 'unixepoch') = '2022'`: the last second of that year.
    """
    if not (point := turning_point(visible, formula)):
        return None
    ref, start = point
    place, fmt = formula.refs.index(ref), visible.column(ref).format

    def moved(steps: int) -> Value:
        return fmt.nudged(start[place], steps, Random(0))

    def is_equal(steps: int) -> bool:
        values = [*start[:place], moved(steps), *start[place + 1 :]]
        return bool(formula.compared(visible, "=", values))

    for near in filter(is_equal, (1, -1)):
        while abs(near) < FURTHEST_STEPS and is_equal(near * 2):
            near *= 2
        far = near * 2
        while abs(far - near) > 1 and abs(near) < FURTHEST_STEPS:
            middle = (near + far) // 2
            near, far = (middle, far) if is_equal(middle) else (near, middle)
        return moved(near) if abs(near) < FURTHEST_STEPS else None
    return None


def _starts(visible: Visible, formula: Formula) -> Iterator[tuple[int, list[Value]]]:
    """Each column that can be moved, with visible values for all; then with round ones."""
    formats = [visible.column(ref).format for ref in formula.refs]
    movable = [n for n, fmt in enumerate(formats) if fmt.kind.is_number or fmt.kind is Kind.DATE]
    lows, middles = [max(f.low, 1) for f in formats], [(f.low + f.high) / 2 for f in formats]
    starts = [[fmt.examples[0] for fmt in formats]]
    for numbers in (lows, middles) if len(formats) > 1 else ():
        pairs = zip(formats, numbers, strict=True)
        starts.append([f.number(round(n)) if f.kind.is_number else f.examples[0] for f, n in pairs])
    return ((place, start) for start in starts for place in movable)


def _bisected(
    visible: Visible, formula: Formula, place: int, start: list[Value]
) -> list[Value] | None:
    fmt, rng = visible.column(formula.refs[place]).format, Random(0)

    def moved(steps: int) -> list[Value]:
        return [*start[:place], fmt.nudged(start[place], steps, rng), *start[place + 1 :]]

    reach = round((abs(fmt.high) + 100) / fmt.step) * 4
    if fmt.layout:
        reach = 20_000 if "%d" in fmt.layout.pattern else 600
    elif fmt.kind is Kind.DATE:
        reach = FURTHEST_DAYS * (86_400 // fmt.tick_s if fmt.tick_s else 1)
    # Each side in turn, since a distance such as `abs(a - b)` is large at both ends.
    at_start = formula.compared(visible, ">=", start)
    for far in (reach, -reach, -round(fmt.high / fmt.step) // 2):
        near = 0
        if formula.compared(visible, ">=", moved(far)) in (at_start, None):
            continue
        while abs(far - near) > 1:
            middle = (near + far) // 2
            is_same = formula.compared(visible, ">=", moved(middle)) == at_start
            near, far = (middle, far) if is_same else (near, middle)
        return moved(near if at_start else far)
    return None
