"""A few generated databases without corner cases, on which a gold has an answer.

They are for a task whose visible result shows nothing. They keep the database's facts, and also
all that its visible rows keep with too little evidence: a column that never repeats there does not
repeat here, and where every parent has a child, it has one here. Empty tables keep all such rules.
No value lies exactly on one of the gold's bounds.
"""

from collections.abc import Iterator
from itertools import combinations
from pathlib import Path
from random import Random

from referee.engines import ColumnRef, Row, Value
from referee.facts.fact import Fact
from referee.facts.profile.visible import open_visible
from referee.facts.templates.children import HasChild
from referee.facts.templates.domains import Excluded
from referee.facts.templates.unique import Unique
from referee.hidden.analysis.kept_facts import Relaxation
from referee.hidden.analysis.task import TaskAnalysis
from referee.hidden.generate.candidates import Candidate, CandidateBuilder
from referee.hidden.generate.planning import make_plan
from referee.hidden.generate.recipes import small_recipe
from referee.limits import Limits
from referee.spec import TaskSpec
from referee.wording.cues import cues_of

TRIES = 24
FIRST_SCALE = 3


def plain_databases(
    task: TaskSpec, visible: Path, seed: str, limits: Limits, count: int = 3
) -> list[dict[str, list[Row]]]:
    """Up to `count` databases on which each gold has rows, and not only zeros or NULLs.

    Each is every table's rows, as `Scratch.fill` takes them, with parents before their children.
    """
    analysis = TaskAnalysis(task, open_visible(visible), [], seed, cues_of(task))
    more, found = list(_plain_facts(analysis)), list[Candidate]()
    with CandidateBuilder(analysis, limits) as builder:
        for relaxation in Relaxation if analysis.requirements.tables else ():
            plan = make_plan(analysis, relaxation, Random(seed), more)
            recipes = (small_recipe(plan, seed, n, least=FIRST_SCALE) for n in range(TRIES))
            for recipe in recipes:
                if _shows_something(builder.draft(plan, recipe)):
                    found += filter(_shows_something, filter(None, [builder.finish(plan, recipe)]))
                if len(found) == count:
                    break
            if found:
                break
    stored = {name: table.stored for name, table in analysis.shared.schema.tables.items()}
    return [
        {name: [tuple(map(row.get, stored[name])) for row in rows] for name, rows in c.rows.items()}
        for c in found
    ]


def _shows_something(candidate: Candidate | None) -> bool:
    if candidate is None or not (candidate.has_multi_row_groups or candidate.plan.relaxation):
        return False
    return all(any(any(row) for row in answer.rows) for answer in candidate.answers)


def _plain_facts(analysis: TaskAnalysis) -> Iterator[Fact]:
    visible, wanted = analysis.visible, analysis.requirements
    for table, profile in visible.tables.items():
        links = [fk.columns for fk in visible.foreign_keys if fk.child == table]
        read = [
            (ref.column,)
            for ref in wanted.used
            if ref.table == table and ref.column in profile.table.stored
            if not wanted.is_constrained(ref) and ref not in wanted.grouped
            if len(visible.column(ref).format.examples) > 2
        ]
        pairs = [one + other for one, other in combinations(links, 2)]
        for names in filter(profile.is_key, [*links, *pairs, *read]):
            yield Unique(visible, table, names)
    for fk in visible.foreign_keys:
        child, parent = fk.pairs[0]
        if len(fk.pairs) == 1 and fk.child != fk.parent and visible.share_found(parent, child) == 1:
            yield HasChild(visible, fk.parent, fk)
    for ref, bounds in wanted.bounds.items():
        yield from _off_the_bounds(analysis, ref, bounds) if ref not in wanted.equals else ()


def _off_the_bounds(analysis: TaskAnalysis, ref: ColumnRef, bounds: list[Value]) -> Iterator[Fact]:
    visible, fmt = analysis.visible, analysis.visible.column(ref).format
    values = [value for bound in bounds for value in fmt.values_for(bound, Random(0))[:1]]
    if values and ref.column in visible.schema.tables[ref.table].stored:
        condition = visible.among(ref.column, values).replace("{", "{{").replace("}", "}}")
        yield Excluded(visible, ref.table, (ref.column,), condition, values.__contains__)
