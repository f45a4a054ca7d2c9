"""Composing tasks on a stored database. This runs in the sandbox's child."""

from functools import lru_cache
from pathlib import Path
from random import Random

from referee.facts.profile.visible import Visible, open_visible
from referee.spec import TaskKind
from referee.synthesis.entities import Entity, read_entities
from referee.synthesis.grammar import Composed, compose

_LEAST_STEPS = 400_000
_STEPS_A_ROW = 40
_MOST_STEPS = 50_000_000


def propose(
    database: Path, notes: dict[str, str], seed: str, kind: TaskKind, numbers: range
) -> list[Composed]:
    """Each number has a random stream of its own, so the size of a batch changes nothing."""
    visible, entities, steps = _read(database, tuple(notes.items()))
    composed = (
        compose(visible.database, entities, Random(f"{seed}:{n}"), steps, kind) for n in numbers
    )
    return [task for task in composed if task]


@lru_cache(maxsize=1)
def _read(database: Path, notes: tuple[tuple[str, str], ...]) -> tuple[Visible, list[Entity], int]:
    """A gold may take a few scans of the largest table, but not one for each of its rows."""
    visible = open_visible(database)
    entities = read_entities(visible, dict(notes))
    counts = (f"SELECT COUNT(*) FROM {visible.source(entity.table)}" for entity in entities)
    sizes = [visible.rows(sql, _MOST_STEPS) or [(0,)] for sql in counts]
    largest = max((int(str(rows[0][0])) for rows in sizes), default=0)
    return visible, entities, min(_LEAST_STEPS + _STEPS_A_ROW * largest, _MOST_STEPS)
