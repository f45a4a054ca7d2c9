"""Columns that hold a sum over a row's children, as an order's total does over its lines."""

import math
from collections import defaultdict
from dataclasses import dataclass
from itertools import combinations

from referee.engines import Value
from referee.engines.tokens import quote
from referee.facts.profile.values import Kind, number_in
from referee.hidden.profile.sampling import Record
from referee.hidden.profile.schema import ColumnRef, ForeignKey
from referee.hidden.profile.tables import TableProfile

CONVINCING_TOTALS = 3
MOST_MEASURES = 12


@dataclass(frozen=True)
class Total:
    fk: ForeignKey
    column: str
    factors: tuple[str, ...]
    """The child's columns whose product is summed. With none, the children are counted."""
    decimals: int
    covers: bool
    """Whether every parent has a child."""
    mean_term: float
    """What one child adds to the total, on average."""

    @property
    def ref(self) -> ColumnRef:
        return ColumnRef(self.fk.parent, self.column)

    @property
    def update(self) -> str:
        parent, child = quote(self.fk.parent), quote(self.fk.child)
        own = f"{child}.{quote(self.fk.columns[0])} = {parent}.{quote(self.fk.keys[0])}"
        term = " * ".join(f"{child}.{quote(factor)}" for factor in self.factors) or "1"
        total = f"round(total({term}), {self.decimals})"
        return (
            f"UPDATE OR IGNORE {parent} SET {quote(self.column)}"
            f" = (SELECT {total} FROM {child} WHERE {own})"
        )


def find_totals(fk: ForeignKey, child: TableProfile, parent: TableProfile) -> list[Total]:
    if not child.whole or len(fk.columns) > 1 or child is parent:
        return []
    families: dict[Value, list[Record]] = defaultdict(list)
    for row in child.rows:
        families[row[fk.columns[0]]].append(row)
    pairs = [(row, families.get(row[fk.keys[0]], [])) for row in parent.rows]
    if all(len(children) < 2 for _, children in pairs):
        return []
    measures = _measures(child, fk.columns)
    terms = [*combinations(measures, 2), *combinations(measures, 1), ()]
    covers = all(children for _, children in pairs)
    totals = []
    for column in _measures(parent, fk.keys):
        profiled = parent.columns[column]
        fitting = (t for t in terms if all(_adds_up(row[column], t, rows) for row, rows in pairs))
        if (
            len(profiled.sample_rows) >= CONVINCING_TOTALS
            and (factors := next(fitting, None)) is not None
        ):
            decimals = max(
                profiled.format.decimals, *(child.columns[f].format.decimals for f in factors), 0
            )
            totals.append(
                Total(
                    fk,
                    column,
                    factors,
                    decimals,
                    covers,
                    _sum(factors, child.rows) / len(child.rows),
                )
            )
    return totals


def _measures(profile: TableProfile, keys: tuple[str, ...]) -> list[str]:
    excluded = (*keys, *profile.table.primary_key, *profile.table.generated)
    return [
        name
        for name, column in profile.columns.items()
        if column.format.kind in (Kind.INTEGER, Kind.REAL) and name not in excluded
    ][:MOST_MEASURES]


def _adds_up(total: Value, factors: tuple[str, ...], rows: list[Record]) -> bool:
    return math.isclose(number_in(total) or 0, _sum(factors, rows), abs_tol=0.006)


def _sum(factors: tuple[str, ...], rows: list[Record]) -> float:
    return sum(math.prod(number_in(row[factor]) or 0 for factor in factors) for row in rows)
