"""A small grammar that writes a query and its question together. Start at `compose`.

Every part carries its SQL and its words, so the gold is right by construction:

    scope       rows of one table        FROM Track AS t          tracks
    condition   narrows a scope          g.Name = 'Jazz'          whose genre name is "Jazz"
    aggregate   sums a scope up          AVG(t.UnitPrice)         average unit price
    request     what is asked of it      SELECT … GROUP BY …      For each …, give …

`conditions` and `filters` narrow a scope, `aggregates` sum it up, and `rows`, `groups`,
`outer_joins` and `writes` hold the requests. Parts nest: a filter on related rows has a scope of
its own. A part that finds nothing sensible to say raises `DeadEnd`, and the draft is begun again.
"""

from collections.abc import Sequence
from random import Random

from msgspec import Struct

from referee.engines import Database
from referee.spec import Difficulty, TaskKind
from referee.synthesis.entities import Entity
from referee.synthesis.grammar import groups, outer_joins, rows, writes
from referee.synthesis.grammar.draft import DeadEnd, TaskDraft, require
from referee.synthesis.grammar.filters import narrow
from referee.synthesis.grammar.scope import Scope

MOST_ROWS = 300
_TRIES = 40
_CONDITIONS = ([0, 1, 1], [0, 1, 1, 2], [0, 1, 1, 2], [1, 1, 2, 2, 3])
"""How many conditions a scope gets, by effort."""
_LEAST_POINTS = {7: Difficulty.EXPERT, 5: Difficulty.HARD, 3: Difficulty.MEDIUM, 0: Difficulty.EASY}
_REQUESTS = {
    rows.listing: (0, 5.0),
    rows.summary: (0, 4.0),
    rows.best: (0, 1.5),
    rows.different_values: (0, 1.0),
    rows.set_operation: (2, 2.0),
    rows.ranking: (2, 1.2),
    rows.best_of_each: (3, 2.0),
    outer_joins.with_any_parent: (1, 1.0),
    outer_joins.with_any_children: (1, 2.0),
    groups.per_group: (0, 5.0),
    groups.best_group: (1, 2.0),
    groups.share_of_total: (2, 1.0),
    groups.over_time: (3, 1.5),
    groups.across_groups: (2, 1.5),
}


class Composed(Struct, frozen=True):
    question: str
    gold: str
    difficulty: Difficulty
    tags: tuple[str, ...]
    rounds: bool


def compose(
    database: Database, entities: Sequence[Entity], rng: Random, steps: int, kind: TaskKind
) -> Composed | None:
    """None if the effort and the request that were drawn fit none of the tables that were tried."""
    effort = rng.randrange(len(_CONDITIONS))
    request_of = TaskDraft(database, steps, rng, effort).rule(
        writes.RULES if kind == "write" else _REQUESTS
    )
    weights = [_interest(entity) for entity in entities]
    for _ in range(_TRIES if any(weights) else 0):
        draft = TaskDraft(database, steps, rng, effort)
        scope = Scope.of(draft, rng.choices(entities, weights)[0])
        try:
            # A change to every row would need no WHERE, which is the commonest mistake.
            conditions = max(rng.choice(_CONDITIONS[effort]), kind == "write")
            request = request_of(narrow(scope, conditions))
            # A reader could not tell whether the ignored rows count among all of them.
            require(not (scope.ignored and scope.looks_at_other_rows))
            query = scope.select(["1"]) if kind == "write" else request.sql
            answer = draft.rows(f"SELECT * FROM ({query}) AS t LIMIT {MOST_ROWS + 1}")
            require(0 < len(answer) <= MOST_ROWS)
            require(all(any(column) for column in zip(*answer, strict=True)))
        except DeadEnd:
            continue
        sentences = [scope.ignored, *draft.premises, request.words, *draft.notes]
        return Composed(
            question=" ".join(filter(None, dict.fromkeys(sentences))),
            gold=request.sql,
            difficulty=next(d for least, d in _LEAST_POINTS.items() if draft.points >= least),
            tags=tuple(sorted(draft.tags)),
            rounds="ROUND(" in request.sql,
        )
    return None


def _interest(entity: Entity) -> float:
    """A table with more to say, and enough rows to say it of, is asked about more."""
    parts = min(len(entity.attributes), 8) + 2 * len(entity.references) + len(entity.relations)
    return parts * min(entity.rows - 1, 30)
