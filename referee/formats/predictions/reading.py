"""A predictions file: one or several answers for each task."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from referee.errors import InputError
from referee.formats import ehrsql, files
from referee.formats.columns import NO_COLUMNS, Columns, check_names
from referee.formats.predictions.entries import FIELDS, EntryReader, check_answer_count
from referee.formats.predictions.matching import Entry, Matcher, Question
from referee.formats.replies import extract_sql
from referee.formats.statements import looks_like_query

SUSPECT_MARKS = {
    "```": "a code fence. If they are whole replies, add --replies.",
    "\N{NO-BREAK SPACE}": "a no-break space, which SQLite does not take for a space.",
    "\x1b[": "a terminal's colour codes. Save the output without them.",
    "\0": "a NUL character, which no query may hold.",
}


@dataclass(frozen=True)
class Predictions:
    answers: dict[str, tuple[str, ...]]
    """By task id, `samples` for each. An empty one is no answer; a task with none is absent."""
    samples: int
    notes: tuple[str, ...]
    """How the file was read, where its owner should know."""


def read_answers(
    content: bytes,
    *,
    filename: str,
    questions: Sequence[Question],
    source_length: int | None,
    source_ids: Sequence[str] = (),
    held_out: bool = False,
    columns: Columns = NO_COLUMNS,
    replies: bool = False,
    max_bytes: int = files.MAX_TEXT_BYTES,
) -> Predictions:
    """`questions` are the suite's tasks, in order. With `replies`, answers are whole replies.

    `source_ids` has the `question_id` at each position of the benchmark's own file, if known.
    """
    name = filename or "predictions"
    files.check_size(len(content), name, max_bytes)
    # `eval` gives one `--column id=…` to the benchmark and to its predictions.
    columns = {"task_id" if field == "id" else field: theirs for field, theirs in columns.items()}
    check_names(columns, FIELDS, "--column", kind="field")
    matcher = Matcher(name, questions, source_length, source_ids, held_out=held_out)
    entries = EntryReader(name, columns, matcher, extract_sql if replies else str).read(
        content, max_bytes
    )
    grouped = _by_task(entries, matcher.match(entries))
    grouped = {id: group for id, group in grouped.items() if id in matcher.tasks}
    if replies:
        grouped = {id: _extracted(group, matcher.tasks[id]) for id, group in grouped.items()}
    answered = {id: group for id, group in grouped.items() if any(any(e.answers) for e in group)}
    if not answered:
        raise InputError(f"{name}: answers none of the suite's {len(questions):,} tasks.")
    _check_queries([entry for group in answered.values() for entry in group])
    answers = {
        id: [_as_sqlite(sql, matcher.tasks[id]) for entry in group for sql in entry.answers]
        for id, group in answered.items()
    }
    return _with_equal_samples(answers, [*matcher.notes, *_likely_damage(answers)], name)


def _by_task(entries: Sequence[Entry], ids: Sequence[str | None]) -> dict[str, list[Entry]]:
    """Repeated entries are samples if every task has as many, or if they say so."""
    grouped: dict[str, list[Entry]] = {}
    for entry, id in zip(entries, ids, strict=True):
        if id is not None:
            grouped.setdefault(id, []).append(entry)
    if len(grouped) == 1 or len({len(group) for group in grouped.values()}) > 1:
        id, group = max(grouped.items(), key=lambda pair: len(pair[1]))
        if len(group) > 1 and not all(entry.is_sample for entry in entries):
            raise InputError(
                f"{group[1].place}: task {id!r} is already answered at {group[0].place}. "
                "Keep one answer, or give every task the same number."
            )
    return grouped


def _extracted(entries: Sequence[Entry], task: Question) -> list[Entry]:
    extract = partial(extract_sql, writes=task.kind == "write")
    return [replace(entry, answers=tuple(map(extract, entry.answers))) for entry in entries]


def _as_sqlite(sql: str, task: Question) -> str:
    return ehrsql.as_sqlite(sql) if ehrsql.TAG in task.tags else sql


def _check_queries(entries: Sequence[Entry]) -> None:
    """So few mean a misread file and not a weak model, and a ranked run would be spent on it."""
    answers = [(entry.place, sql) for entry in entries for sql in entry.answers if sql]
    others = [(place, sql) for place, sql in answers if not looks_like_query(sql)]
    if 10 * len(others) > 9 * len(answers):
        place, sql = others[0]
        raise InputError(
            f"{place}: {sql[:40]!r} does not start like a query "
            f"({len(others):,} of the {len(answers):,} answers do not). Give bare SQL, with no "
            "numbering, quotes, code fences or prose, or add --replies for a model's whole replies."
        )


def _likely_damage(answers: dict[str, list[str]]) -> Iterator[str]:
    """Answers are graded as they stand, so their owner is told of marks that SQLite refuses."""
    for mark, remark in SUSPECT_MARKS.items():
        if marked := [id for id, given in answers.items() if any(mark in sql for sql in given)]:
            yield f"The answers to {len(marked):,} tasks, first {marked[0]!r}, hold {remark}"


def _with_equal_samples(answers: dict[str, list[str]], notes: list[str], name: str) -> Predictions:
    samples = max(map(len, answers.values()))
    check_answer_count(samples * len(answers), name)
    if short := sum(len(given) < samples for given in answers.values()):
        notes = [
            *notes,
            f"{short:,} tasks have fewer than {samples:,} answers. Missing ones count as wrong.",
        ]
    padded = {id: (*given, *[""] * (samples - len(given))) for id, given in answers.items()}
    return Predictions(padded, samples, tuple(notes))
