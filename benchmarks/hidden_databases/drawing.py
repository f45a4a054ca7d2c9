"""The queries that are tried on one task. They are drawn in the sandbox's child."""

from pathlib import Path

from msgspec import Struct

from benchmarks.hidden_databases.fair_additions import fair_additions
from benchmarks.hidden_databases.fresh_mutants import fresh_mutants
from benchmarks.hidden_databases.rewrites import rewrites
from referee.answer_key import AnswerKey
from referee.hidden.mutants.shortcuts import listing
from referee.spec import TaskSpec
from referee.store import Store
from referee.tasks.hashing import seed_of
from referee.tasks.hidden_databases import analyse


class Drawn(Struct, frozen=True):
    rewrites: dict[str, str]
    """Right answers, by the name of the change."""
    mutants: dict[str, str]
    """Wrong answers, each with its kind."""
    listing: str
    """The visible answer as constants."""


def draw(task: TaskSpec, key: str, folder: Path, digests: list[str]) -> Drawn:
    store = Store(folder)
    analysis = analyse(task, AnswerKey.load(store, key), seed_of(task), store)
    answer = analysis.answers[0]
    return Drawn(
        rewrites(task.golds[0]) | fair_additions(analysis),
        fresh_mutants(analysis, digests),
        listing(answer.rows, answer.width),
    )
