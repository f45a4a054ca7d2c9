"""What a list needs of every task of a version. Whole tasks would not fit a large suite's page."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from django.db.models.fields.json import KeyTextTransform

from tasks_app.models import SuiteVersion


@dataclass(frozen=True, slots=True)
class Outline:
    position: int
    slug: str
    question: str
    difficulty: str
    strength: float
    database: str
    kind: str
    tags: Sequence[str]
    warnings: Sequence[str]
    """Their codes. A message may quote the gold."""


def outlines(version: SuiteVersion) -> Iterator[Outline]:
    doubtful = version.entries.filter(task_version__doubtful=True)
    warned = dict(doubtful.values_list("position", "task_version__built__warnings"))
    own = (f"task_version__{name}" for name in ("slug", "question", "difficulty", "strength"))
    name = KeyTextTransform("name", "task_version__authored__database")
    authored = (f"task_version__authored__{key}" for key in ("kind", "tags"))
    rows = version.entries.values_list(*own, name, *authored)
    for position, (slug, question, difficulty, strength, database, kind, tags) in enumerate(rows):
        codes = [warning["code"] for warning in warned.get(position, ())]
        # The first release stored no kind.
        kind, tags = kind or "read", tags or ()
        yield Outline(position, slug, question, difficulty, strength, database, kind, tags, codes)
