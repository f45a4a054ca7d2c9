"""A few generated databases without corner cases, on which a gold has an answer.

They are for a task whose visible result shows nothing. They keep the database's facts, and also
all that its visible rows keep with too little evidence: a column that never repeats there does not
repeat here, and where every parent has a child, it has one here. No value lies exactly on one of
the gold's bounds. These rules are given up in turn until the gold has an answer.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, islice
from pathlib import Path
from random import Random

from referee.compare import Expected
from referee.engines import Row
from referee.facts.fact import Fact
from referee.facts.profile.visible import open_visible
from referee.facts.templates.children import HasChild
from referee.facts.templates.domains import Excluded
from referee.facts.templates.unique import Unique
from referee.hidden.analysis.ambiguity import Probe
from referee.hidden.analysis.kept_facts import Relaxation
from referee.hidden.analysis.task import TaskAnalysis
from referee.hidden.generate.candidates import Candidate, CandidateBuilder
from referee.hidden.generate.joins import parents_first
from referee.hidden.generate.planning import make_plan
from referee.hidden.generate.recipes import small_recipe
from referee.limits import Limits
from referee.spec import TaskSpec
from referee.wording.cues import cues_of

TRIES = 12
FIRST_SCALE = 3


class _Unprobed(TaskAnalysis):
    """A probe fires on any tie. Without them, only one that changes the result is refused."""

    @cached_property
    def enforced_probes(self) -> list[Probe]:
        return []


def plain_databases(
    task: TaskSpec, visible: Path, seed: str, limits: Limits, count: int = 3
) -> list[dict[str, list[Row]]]:
    """Up to `count` databases on which each gold has rows, and not only zeros or NULLs.

    If there are none, some on which it has no answer. Each is every table's rows, as
    `Staging.fill` takes them, with parents before their children.
    """
    parts = task, open_visible(visible), list[Expected](), seed, cues_of(task)
    analysis, unprobed = TaskAnalysis(*parts), _Unprobed(*parts)
    bounds = list(_off_the_bounds(analysis))
    every = [*_unrepeated(analysis), *_with_children(analysis), *bounds]
    ways = [
        *(_Way(analysis, level, facts) for level in Relaxation for facts in (every, bounds)),
        *(_Way(unprobed, level, bounds, least=1) for level in Relaxation),
        _Way(unprobed, Relaxation.NONE, bounds, needs_an_answer=False),
    ]
    attempts = (list(islice(way.candidates(limits), count)) for way in ways)
    found = next(filter(None, attempts), []) if analysis.requirements.tables else []
    stored = {name: table.stored for name, table in analysis.shared.schema.tables.items()}
    return [
        {name: [tuple(map(row.get, stored[name])) for row in rows] for name, rows in c.rows.items()}
        for c in found
    ]


@dataclass(frozen=True)
class _Way:
    analysis: TaskAnalysis
    relaxation: Relaxation
    facts: list[Fact]
    least: int = FIRST_SCALE
    needs_an_answer: bool = True

    def candidates(self, limits: Limits) -> Iterator[Candidate]:
        seed = self.analysis.seed
        plan = make_plan(self.analysis, self.relaxation, Random(seed), self.facts)
        with CandidateBuilder(self.analysis, limits) as builder:
            for number in range(TRIES):
                recipe = small_recipe(plan, seed, number, self.least)
                if self._serves(builder.draft(plan, recipe)):
                    whole = builder.finish(plan, recipe)
                    yield from [whole] if whole and self._serves(whole) else []

    def _serves(self, candidate: Candidate | None) -> bool:
        if candidate is None or not self.needs_an_answer:
            return candidate is not None
        has_rows = all(any(any(row) for row in answer.rows) for answer in candidate.answers)
        return has_rows and bool(candidate.has_multi_row_groups or self.relaxation)


def _unrepeated(analysis: TaskAnalysis) -> Iterator[Fact]:
    """An empty table is not taken to have one row for each parent, unless it only links two."""
    visible, wanted = analysis.visible, analysis.requirements
    for table, profile in visible.tables.items():
        links = [fk.columns for fk in visible.foreign_keys if fk.child == table]
        read = [
            (ref.column,)
            for ref in wanted.used
            if ref.table == table and ref.column in profile.table.stored
            if not wanted.is_constrained(ref) and ref not in wanted.grouped
            if len(visible.column(ref).format.examples) > 2 and (ref.column,) not in links
        ]
        pairs = [one + other for one, other in combinations(links, 2)]
        keys = [*links, *pairs] if profile.rows else pairs if len(pairs) == 1 else []
        for names in filter(profile.is_key, [*keys, *read]):
            yield Unique(visible, table, names)


def _with_children(analysis: TaskAnalysis) -> Iterator[Fact]:
    """Not around a cycle, where each new child would be a parent with none."""
    visible = analysis.visible
    keys = list(visible.foreign_keys)
    order = parents_first([*analysis.requirements.tables, *visible.tables], keys)
    for fk in keys:
        (child, parent), is_below = fk.pairs[0], order.index(fk.child) > order.index(fk.parent)
        if len(fk.pairs) == 1 and is_below and visible.share_found(parent, child) == 1:
            yield HasChild(visible, fk.parent, fk)


def _off_the_bounds(analysis: TaskAnalysis) -> Iterator[Fact]:
    visible, wanted = analysis.visible, analysis.requirements
    for ref, bounds in wanted.bounds.items():
        fmt, stored = visible.column(ref).format, visible.schema.tables[ref.table].stored
        values = [value for bound in bounds for value in fmt.values_for(bound, Random(0))[:1]]
        if values and ref.column in stored and ref not in wanted.equals:
            condition = visible.among(ref.column, values).replace("{", "{{").replace("}", "}}")
            yield Excluded(visible, ref.table, (ref.column,), condition, values.__contains__)
