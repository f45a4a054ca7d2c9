"""The grounds on which an answer that fits the visible rows fails the default standard.

A data set's gold was checked on its own database and nowhere else, so a difference on other data
shows nothing by itself. Each ground edits a few real rows in one way, and asks whether the answer
then goes against something that the question states.

A new ground is one file here and a line in `GROUNDS`. Its function takes the answer's `Case`, the
gold's parts and the rows to edit, and yields `Rejection`s. `referee.grading.question` has what the
grounds share, and `referee.hidden.edits` the edits. A rejection names a `referee.types.Ground`.
Verdicts change with it, so see `referee.version`.
"""

from collections.abc import Callable, Iterator
from itertools import chain

from referee.grading.grounds import (
    additions,
    aggregates,
    arbitrary,
    caps,
    comparisons,
    conditions,
    constants,
    counts,
    links,
    listed,
    no_answer,
    outputs,
    ranks,
    repeats,
    rows,
)
from referee.grading.question.bases import base_of
from referee.grading.question.case import Case, Rejection
from referee.grading.question.task import Variant
from referee.hidden.edits.reading import Reading

GROUNDS: tuple[Callable[[Case, Reading, Variant], Iterator[Rejection]], ...] = (
    listed.as_constants,
    conditions.ignored_or_moved,
    counts.ignored_or_moved,
    comparisons.moved,
    outputs.not_followed,
    ranks.not_followed,
    rows.not_followed,
    aggregates.of_another_kind,
    links.ignored,
    additions.unasked,
    constants.unasked,
    caps.unasked,
    repeats.unwanted,
    arbitrary.on_real_rows,
    no_answer.other_result,
)
"""`additions` comes after those that may find a stand-in, which excuses a constant."""


def first_rejection(case: Case) -> Rejection | None:
    gold = case.task.reading
    base = base_of(case) if gold else None
    if gold is None or base is None:
        return next(chain(listed.without_parts(case), no_answer.on_generated_rows(case)), None)
    return next((each for ground in GROUNDS for each in ground(case, gold, base)), None)
