"""The grounds on which an answer that fits the visible rows fails the default standard.

A data set's gold was checked on its own database and nowhere else, so a difference on other data
shows nothing by itself. Each ground edits a few real rows in one way, and asks whether the answer
then goes against something that the question states.

A ground is one file with a function from a `Case` to its `Rejection`s, and a line in `GROUNDS`.
`case` has what they share, and `stand_ins` what excuses an answer that reads other columns.
"""

from collections.abc import Callable, Iterator

from referee.grading.grounds import (
    additions,
    arbitrary,
    caps,
    conditions,
    counts,
    data,
    links,
    listed,
    no_answer,
    repeats,
)
from referee.grading.grounds.case import Case, Rejection

GROUNDS: tuple[Callable[[Case], Iterator[Rejection]], ...] = (
    listed.as_constants,
    conditions.ignored_or_moved,
    counts.ignored_or_moved,
    data.not_followed,
    links.ignored,
    additions.unasked,
    caps.unasked,
    repeats.unwanted,
    arbitrary.on_real_rows,
    no_answer.other_result,
)


def first_rejection(case: Case) -> Rejection | None:
    found = (rejection for ground in GROUNDS for rejection in ground(case))
    return next(found, None)
