"""The answer adds a condition whose constant neither the question, the hint nor the gold has.

For `AND name <> 'Okafor'`, the rows are named Okafor. The answer fails if it then differs from the
gold, and would not without that condition.
"""

import re
from collections.abc import Iterator
from itertools import product

from sqlglot import exp

from referee.engines import Value
from referee.engines.tokens import quote
from referee.grading.question import stand_ins
from referee.grading.question.case import Case, Rejection
from referee.grading.question.redundancy import FEWEST_ALIKE, FEWEST_ROWS, are_names, is_implied
from referee.grading.question.task import QuestionTask, Variant
from referee.hidden.analysis.syntax import render
from referee.hidden.edits.candidates import MOST_CONSTANTS
from referee.hidden.edits.conditions import Condition
from referee.hidden.edits.reading import Reading
from referee.hidden.edits.rows import Rows
from referee.hidden.edits.sides import Sides
from referee.types import Ground
from referee.wording.mentions import words_of
from referee.wording.statement import may_be_one_value

VALUES_TRIED = 4
KEYS_TRIED = 40
_NO_VALUE = frozenset({"n/a", "null", "none", "nan", "unknown", "0000-00-00"})
_LAYOUT = re.compile(r"(?=.*[^%_*?])(\[\^?0-9\]|[^\w\[]|_)+")
"""A pattern with punctuation or places for digits, and no letter or digit of its own."""


def unasked(case: Case, gold: Reading, base: Variant) -> Iterator[Rejection]:
    if not case.may_add_constants or (answer := case.reading) is None:
        return
    added = {c: new for c in answer.value_conditions if (new := case.added_constants(c))}
    if not added:
        return
    neutral = answer.with_truths({c: _neutral_truth(case, answer, c) for c in added})
    is_needed = not case.task.are_same(case.on_visible, case.run(case.task.real.visible, neutral))
    for condition, constants in added.items():
        sides = case.task.sides(condition, base.rows, case.rows_of)
        if sides and not _is_fair(case, answer, sides, constants, is_needed):
            yield from _shown_by(case, base, sides, constants, neutral, is_needed)
            for alone in _one_joined_row(case, gold, base) if not is_needed else ():
                own = case.task.sides(condition, alone.rows, case.rows_of) or sides
                yield from _shown_by(case, alone, own, constants, neutral, is_needed)


def _one_joined_row(case: Case, gold: Reading, base: Variant) -> Iterator[Variant]:
    """Among many rows, the loss of one may not show in a ranking or in distinct values."""
    for joined in case.joined(base, gold)[:1]:
        others: Rows = {**base.rows, **{table: () for table, _ in joined}}
        rows = case.task.real.with_parents(
            others, [*dict.fromkeys(joined)], case.task.editor, case.rows_of
        )
        yield from filter(case.task.has_answer, [Variant(rows)])


def _neutral_truth(case: Case, answer: Reading, condition: Condition) -> bool:
    """The one with which the condition does nothing. In a CASE, that may be either."""
    if not isinstance(condition.node.parent, exp.If):
        return not condition.is_alternative
    always = case.run(case.task.real.visible, answer.with_truths({condition: True}))
    return case.task.are_same(case.on_visible, always)


def _is_fair(
    case: Case, answer: Reading, sides: Sides, constants: list[Value], is_needed: bool
) -> bool:
    """Another spelling of a stated value, or part of another way to the gold's rows."""
    task, condition, ref = case.task, sides.condition, sides.ref
    stated = task.reading.value_conditions if task.reading else []
    spelt = [value for each in stated if ref in each.columns for value in each.literals]
    spread = [row[task.editor.place(ref)] for row in task.real.spread(ref.table)]
    is_alternative = condition.is_equality and condition.is_alternative
    if (is_alternative or isinstance(condition.test, exp.In)) and spelt:
        is_absent = not task.real.where(
            ref.table, task.real.among(quote(ref.column), constants), 1, task.rows_of
        )
        if is_absent and any(may_be_one_value(*pair) for pair in product(constants, spelt)):
            return True
    if _guards_the_format(case, sides, constants):
        return True
    if not is_needed:
        return condition.is_equality and _is_redundant(case, answer, sides)
    alone = answer.with_truths({condition: _neutral_truth(case, answer, condition)})
    if task.are_same(case.on_visible, case.run(task.real.visible, alone)):
        return False
    values = set(spread) - {None}
    are_kinds = len(values) == 2 or not are_names(task, [ref])
    is_the_rest = are_kinds and values <= {*constants, *spelt} and not condition.bounds
    is_category = all(spread.count(c) >= FEWEST_ALIKE for c in constants)
    is_common = is_category and len(spread) >= FEWEST_ROWS
    if case.has_stand_in or is_common or (is_the_rest and bool(spelt)):
        return True
    found = {value for value in sides.holding(True) if value in sides.real_values}
    is_short_for = isinstance(condition.test, exp.Like) and found and found <= {*spelt}
    return bool(is_short_for) or stand_ins.for_part(case, sides)


def _guards_the_format(case: Case, sides: Sides, constants: list[Value]) -> bool:
    """It takes 'N/A' for NULL, or asks for a type or for punctuation that every real value has."""
    task, condition, ref = case.task, sides.condition, sides.ref
    if all(str(constant).strip().casefold() in _NO_VALUE for constant in constants):
        return condition.is_equality == condition.is_alternative and not condition.bounds
    is_pattern = isinstance(condition.test, exp.Like | exp.Glob) and condition.is_bare
    is_denied = condition.node is not condition.test or bool(condition.test.args.get("negate"))
    # `NOT GLOB '*[^0-9]*'` asks for digits, but `NOT LIKE '%-%'` rules values out.
    is_layout = is_pattern and all(
        _LAYOUT.fullmatch(text) and ("^" in text) == is_denied for text in map(str, constants)
    )
    is_of_form = is_layout or isinstance(condition.operands[0], exp.Typeof)
    if condition.is_alternative or not (is_of_form and (test := condition.of_one_row(ref, {}))):
        return False
    unmet = task.real.where(ref.table, f"NOT ({render(test)})", FEWEST_ROWS, case.rows_of)
    texts = map(str, task.editor.values({ref.table: unmet}, ref))
    return all(text.casefold() in _NO_VALUE or not words_of(text) for text in texts)


def _is_redundant(case: Case, answer: Reading, sides: Sides) -> bool:
    """Many real rows do not meet the condition. Its joins, or another condition, leave all out."""
    task, condition, ref = case.task, sides.condition, sides.ref
    if not (test := condition.of_one_row(ref, {})):
        return False
    others = task.real.where(ref.table, f"NOT ({render(test)})", FEWEST_ROWS, case.rows_of)
    if len(others) < FEWEST_ROWS:
        return False
    if is_implied(case, answer, condition, ref, by_a_name=False):
        return True
    rest = [each for each in answer.value_conditions if each is not condition]
    loosened = (
        answer.with_truths(dict.fromkeys(some, True)) for some in (rest, [*rest, condition])
    )
    return task.are_same(*(case.run(task.real.visible, sql) for sql in loosened))


def _shown_by(
    case: Case, base: Variant, sides: Sides, constants: list[Value], neutral: str, is_needed: bool
) -> Iterator[Rejection]:
    task, condition = case.task, sides.condition
    for edited in map(Variant, _edits(case, base.rows, sides, constants)):
        has_effect = not task.are_same(case.result(edited), case.result(edited, neutral))
        if not (has_effect and case.differs(edited)):
            continue
        is_unmoved = is_needed and case.agrees(base) and task.allows(edited, task.result(base))
        is_to_blame = is_unmoved or case.agrees(edited, neutral)
        if is_to_blame and _keeps_invariants(task, base, edited):
            text = condition.text
            reason = f"It adds the condition {text}, which the question does not ask for."
            yield Rejection(Ground.ADDITION, reason, edited.rows)


def _keeps_invariants(task: QuestionTask, base: Variant, edited: Variant) -> bool:
    """An answer may rely on them. A sample of the rows may break some before it is edited."""
    before, after = task.broken_invariants(base), task.broken_invariants(edited)
    return before is not None and after is not None and after <= before


def _edits(case: Case, rows: Rows, sides: Sides, constants: list[Value]) -> Iterator[Rows]:
    """The rows with values on which the condition drops a row, or lets another in."""
    editor, ref = case.task.editor, sides.ref
    # The 1980 of a test of a date's year is no date, and the pattern '3_' is no number.
    scale = sides.candidates.scale
    own = [v for v in constants[:MOST_CONSTANTS] if not scale or scale.place(v) is not None]
    own = [value for value in own if sides.holds_for(value) is not None]
    turns = [value for turn in sides.turns for value in turn] if sides.condition.bounds else []
    wanted = sides.condition.is_alternative
    values = [v for v in (*own, *turns) if sides.holds_for(v) == wanted] + sides.holding(wanted)
    turning = [v for v in dict.fromkeys(values) if v is not None][:VALUES_TRIED]
    for value in (*turning, *sides.holding(not wanted)[-1:], *own[:VALUES_TRIED]):
        if not editor.is_key(ref):
            yield editor.filled(rows, ref, value)
        for old in editor.values(rows, ref)[:KEYS_TRIED]:
            if sides.holds_for(old) != sides.holds_for(value):
                is_key = editor.is_key(ref)
                yield (
                    editor.exchanged(rows, ref, old, value)
                    if is_key
                    else editor.renamed(rows, ref, {old: value})
                )
