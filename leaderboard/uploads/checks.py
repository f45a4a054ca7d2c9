"""Signs that a file is the wrong one, found without running any answer.

They tell its owner nothing new: a blind task's schema, a gold that is not public and all of a
held-out suite stay out of them.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import ceil

from django.conf import settings
from django.utils.text import Truncator

from episodes.models import Run
from leaderboard import access
from referee.compare.display.shown import legible
from referee.errors import OutOfTime, PlatformError
from referee.formats import Predictions
from referee.sandbox.compiling import count_failures
from referee.spec import TaskSpec
from tasks_app import files
from tasks_app.snapshots import snapshot_of

MOST_CHECKED = 2000
"""Tasks, spread evenly over the file. Each is checked by its first answer."""
DOUBTFUL_SHARE = 0.25
COPIED_SHARE = 0.9
_EXAMPLE_CHARACTERS = 300
_CPU_S = 10
_AT_ONCE = 2
_WAIT_S = 10


@dataclass(frozen=True, slots=True)
class Example:
    task_id: str
    question: str
    sql: str


@dataclass(frozen=True, slots=True)
class Findings:
    examples: list[Example]
    warnings: list[str]


@dataclass(frozen=True, slots=True)
class _Answer:
    task_id: str
    task: TaskSpec
    sql: str


def check(run: Run, predictions: Predictions) -> Findings:
    version, warnings = run.suite_version, list(_fence_warnings(predictions))
    if run.held_out or version.suite.held_out:
        return Findings([], warnings)
    snapshot = snapshot_of(version.pk)
    answered = [at for at, slug in enumerate(snapshot.index.ids) if slug in predictions.answers]
    answers = [
        _Answer(task.slug, task.spec, next(filter(None, predictions.answers[task.slug])))
        for task in snapshot.tasks_at(answered[:: ceil(len(answered) / MOST_CHECKED)])
    ]
    warnings += _compile_warnings(answers)
    if access.may_see_golds(run.owner, version):
        warnings += _gold_warnings(answers)
    examples = [
        Example(answer.task_id, _excerpt(answer.task.question), _excerpt(answer.sql))
        for answer in _first_middle_and_last(answers)
    ]
    return Findings(examples, warnings)


def _fence_warnings(predictions: Predictions) -> Iterator[str]:
    answers = [sql for samples in predictions.answers.values() for sql in samples if sql]
    fenced = sum("```" in sql for sql in answers)
    if fenced > DOUBTFUL_SHARE * len(answers):
        yield f"{fenced:,} of {len(answers):,} answers hold a code fence, and will count as wrong."


def _compile_warnings(answers: Sequence[_Answer]) -> Iterator[str]:
    # A write's later statements may need what its earlier ones make.
    reads = [a for a in answers if a.task.kind == "read" and not a.task.blind]
    try:
        failures = _count_failures(reads) if reads else 0
    except (OutOfTime, PlatformError):
        yield "The answers could not be compiled just now, so a wrong file may go unnoticed."
        return
    if failures > DOUBTFUL_SHARE * len(reads):
        yield (
            f"{failures:,} of the {len(reads):,} answers that were checked do not compile. "
            "Are they bare SQL, for this suite, and in its order?"
        )


def _count_failures(answers: Sequence[_Answer]) -> int:
    by_database = defaultdict(list)
    for answer in answers:
        by_database[answer.task.database.sha256].append(answer.sql)
    for digest in by_database:
        files.fetch(digest)
    queries = {files.local().path(digest): texts for digest, texts in by_database.items()}
    with files.pool("previews", _AT_ONCE).borrow(_WAIT_S) as sandbox:
        return sandbox.call(count_failures, queries, settings.LIMITS, cpu_s=_CPU_S)


def _gold_warnings(answers: Sequence[_Answer]) -> Iterator[str]:
    every_gold = {_text(gold) for answer in answers for gold in answer.task.golds}
    own = sum(_text(answer.sql) in map(_text, answer.task.golds) for answer in answers)
    others = sum(_text(answer.sql) in every_gold for answer in answers) - own
    checked = f"of the {len(answers):,} answers that were checked"
    if own >= COPIED_SHARE * len(answers):
        yield f"{own:,} {checked} are the suite's own golds. Is this the model's file?"
    if others > DOUBTFUL_SHARE * len(answers):
        yield f"{others:,} {checked} are the gold of another task. Are they in the suite's order?"


def _text(sql: str) -> str:
    return " ".join(sql.split()).rstrip("; ")


def _first_middle_and_last(answers: Sequence[_Answer]) -> list[_Answer]:
    """A lost line shifts only the answers after it."""
    return [answers[at] for at in sorted({0, len(answers) // 2, len(answers) - 1})]


def _excerpt(text: str) -> str:
    return Truncator(legible(text)).chars(_EXAMPLE_CHARACTERS)
