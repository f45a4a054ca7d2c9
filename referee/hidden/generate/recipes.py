"""The shapes of candidate that are tried: how many rows, and how many hold the gold's constants."""

from dataclasses import dataclass, replace
from math import isqrt
from random import Random

from referee.engines import ColumnRef
from referee.hidden.generate.chance import QuickRandom
from referee.hidden.generate.plan import Plan, TablePlan

MOST_ROWS = 50
MOST_BROAD_ROWS = 100
LARGEST_GROUP = 1_000
LARGEST_LIMIT = 250
MOST_EXTRA_ROWS = 12_000
UNREAD_ROWS = 4
BROAD_SCALE = 16


@dataclass(frozen=True)
class Recipe:
    seed: str
    scale: int
    """About how many rows a table without parents gets."""
    bias: float
    """The chance that a value is one the gold's conditions look for."""
    variety: float
    """How many different values a column has, for each row."""
    group_size: int = 0
    """If set, groups are made of about this many rows."""
    few_children: bool = False
    """Whether a table has fewer rows than its parent, so that many parents have one or none."""
    extra_rows: int = 0
    """Rows added to each table that the gold reads, to pass an answer's LIMIT."""

    @property
    def is_broad(self) -> bool:
        """Whether it is large enough for most visible values to bear on the answer."""
        return self.scale >= BROAD_SCALE

    @property
    def is_sparse(self) -> bool:
        return self.bias <= 0.5

    @property
    def is_tight(self) -> bool:
        return self.variety <= 0.2


# Large candidates come first, since one of them kills most mutants. Small ones show mistakes about
# missing rows, and are the only ones on which some golds are not ambiguous.
SHAPES = (
    (BROAD_SCALE, 0.55, 1.0),
    (8, 0.6, 0.5),
    (6, 0.75, 0.3),
    (4, 0.5, 0.8),
    (8, 0.4, 0.3),
    (3, 0.7, 0.2),
    (6, 0.55, 1.5),
    (2, 0.6, 1.0),
    (BROAD_SCALE, 0.7, 1.0),
    (5, 0.9, 0.5),
    (4, 0.3, 0.2),
    (1, 0.8, 1.0),
)

# In a small candidate, any one row is likely to matter.
SMALL_SHAPES = (
    (4, 0.7, 0.8),
    (2, 0.7, 1.0),
    (6, 0.55, 0.4),
    (1, 0.85, 1.0),
    (3, 0.5, 0.2),
    (2, 0.9, 0.5),
    (3, 0.8, 1.5),
    (1, 0.6, 1.0),
)


def make_recipe(plan: Plan, seed: str, number: int) -> Recipe:
    scale, bias, variety = SHAPES[number % len(SHAPES)]
    counts = [count for count in plan.requirements.counts if 1 < count <= LARGEST_GROUP]
    grouping = counts and number % 3 != 2
    group_size = Random(f"{seed} {number}").choice(counts) if grouping else 0
    few_children = number % 5 == 4 and not group_size
    return Recipe(
        f"{seed} {plan.relaxation} {number}", scale, bias, variety, group_size, few_children
    )


def small_recipe(plan: Plan, seed: str, number: int, least: int = 1) -> Recipe:
    scale, bias, variety = SMALL_SHAPES[number % len(SMALL_SHAPES)]
    recipe = make_recipe(plan, f"{seed} small", number)
    return replace(recipe, scale=max(scale, least), bias=bias, variety=variety)


def sizes(plan: Plan, recipe: Recipe, *, whole: bool = False) -> dict[str, int]:
    """Of the tables that the gold needs, which come first, or of them all."""
    rng = QuickRandom(recipe.seed)
    tables = [table for table in plan.tables.values() if whole or table.name in plan.needed]
    wanted: dict[str, int] = {}
    for table in tables:
        wanted[table.name] = _size(plan, table, recipe, wanted, rng)
    for table in (table for table in reversed(tables) if table.name in plan.needed):
        for fk in table.foreign_keys:
            if fk.columns in table.keys:
                childless = 1 + recipe.scale // 3 + recipe.extra_rows * recipe.is_sparse
                wanted[fk.parent] = max(wanted[fk.parent], wanted[table.name] + childless)
            elif (
                recipe.group_size and grouping_columns(plan, table) and len(table.foreign_keys) > 1
            ):
                wanted[fk.parent] = max(wanted[fk.parent], recipe.group_size + 3)
            if recipe.extra_rows and table.is_bounded_by(fk):
                wanted[fk.parent] = max(wanted[fk.parent], 2 * isqrt(wanted[table.name]))
    return wanted


def grouping_columns(plan: Plan, table: TablePlan) -> list[str]:
    """The columns whose repeats make up the groups that the gold counts."""
    grouped = plan.requirements.grouped or [ref for pair in plan.requirements.joins for ref in pair]
    tables = {ref.table for ref in grouped}
    by_parent = [fk.columns[0] for fk in table.foreign_keys if fk.parent in tables]
    own = [ref.column for ref in grouped if ref.table == table.name]
    joined = {ref for pair in plan.requirements.joins for ref in pair}
    columns = [*own, *(column for column in by_parent if ColumnRef(table.name, column) in joined)]
    return [column for column in columns if (column,) not in table.keys] if table.read else []


def _is_shown_by_a_child(plan: Plan, table: TablePlan) -> bool:
    foreign_keys = (fk for other in plan.tables.values() for fk in other.foreign_keys)
    return any(
        fk.parent == table.name and plan.requirements.shows(fk.pairs[0][0]) for fk in foreign_keys
    )


def _size(plan: Plan, table: TablePlan, recipe: Recipe, above: dict[str, int], rng: Random) -> int:
    constants = max((len(values) for values in table.exact.values()), default=0)
    if not table.read:
        floor = UNREAD_ROWS + constants
        if recipe.extra_rows and _is_shown_by_a_child(plan, table):
            floor += recipe.extra_rows
        # A table that is needed below one that is read holds the terms of its totals.
        read = [above.get(fk.parent, 0) for fk in table.foreign_keys if plan.tables[fk.parent].read]
        return (
            max(floor, recipe.scale + 1, *(size * 3 // 2 for size in read))
            if table.name in plan.needed
            else floor
        )
    others = [other for other in plan.tables.values() if other.read and other is not table]
    has_children = any(
        fk.parent == table.name and fk.columns not in other.keys
        for other in others
        for fk in other.foreign_keys
    )
    parents = [
        above.get(fk.parent, 0)
        for fk in table.foreign_keys
        if plan.tables[fk.parent].read and fk.columns not in table.keys
    ]
    size = recipe.scale * (1 if has_children else 3)
    if recipe.scale > 1:
        conditions = len(table.exact) + len(parents)
        size = max(size + recipe.scale * conditions // 2, max(parents, default=0) * 2)
    if recipe.few_children and parents and not recipe.is_broad:
        size = max(parents) // 2
    seen = len(table.profile.rows)
    is_list = has_children and bool(table.exact) and not table.foreign_keys
    if is_list and seen == 2 and not plan.relaxation:
        # A list of two genders gets no third.
        return seen
    if not recipe.is_broad:
        size = min(size, MOST_ROWS)
    elif is_list:
        size = min(seen + 2, MOST_ROWS)
    else:
        size = min(max(size, seen * 2), max(seen * 4, MOST_ROWS), MOST_BROAD_ROWS)
        size = size // 2 if has_children and not table.foreign_keys else size
    size += constants + rng.randint(0, min(recipe.scale, 6) // 2 + 1)
    if 2 < plan.requirements.rows <= LARGEST_LIMIT and recipe.scale > 2:
        size += plan.requirements.rows * (2 if has_children or not plan.requirements.grouped else 5)
    if recipe.group_size and grouping_columns(plan, table):
        size = max(size, recipe.group_size * 3 + 3)
    counts = [count for count in plan.requirements.counts if count <= LARGEST_GROUP]
    if recipe.extra_rows and counts and grouping_columns(plan, table):
        # Each further row of the result is a whole group.
        return size + min(recipe.extra_rows * (max(counts) * 3 // 2 + 2), MOST_EXTRA_ROWS)
    return size + recipe.extra_rows
