"""Where the gold gives no rows, or only 0 or NULL, matching it shows nothing.

The other grounds then edit generated rows on which the gold has an answer. If the real tables are
empty or tiny, the answer must also give the gold's result on those rows as they are. If they are
well filled, the gold is likely at fault, and nothing more is asked.
"""

from collections.abc import Iterator

from referee.grading.question.bases import generated
from referee.grading.question.case import Case, Rejection
from referee.grading.question.task import Variant, shows_nothing
from referee.hidden.edits.reading import Reading
from referee.types import Ground


def other_result(case: Case, _: Reading, base: Variant) -> Iterator[Rejection]:
    yield from on_generated_rows(case)
    if not shows_nothing(case.task.on_visible.rows):
        return
    if not case.has_answer(base) and _has_its_rows(case, base):
        yield Rejection(Ground.DATA, "It finds nothing where the gold has an answer.", base.rows)


def on_generated_rows(case: Case) -> Iterator[Rejection]:
    task = case.task
    if shows_nothing(task.on_visible.rows) and all(map(task.real.is_small, case.gold_tables)):
        reason = "The visible rows give the gold no answer, and on other rows the two differ."
        for variant in filter(case.differs, generated(case)):
            yield Rejection(Ground.RESULT, reason, variant.rows)


def _has_its_rows(case: Case, base: Variant) -> bool:
    """Whether only the answer's own conditions can be why it finds nothing there."""
    if case.tables <= case.gold_tables or not (answer := case.reading):
        return True
    loosened = answer.loosened()
    if (there := case.result(base, loosened)) and not shows_nothing(there.rows):
        return True
    # Its joins match no real rows either.
    real = case.rows_of(case.task.real.visible, f"SELECT * FROM ({loosened}) AS t LIMIT 1")
    return real is not None and shows_nothing(real)
