"""The answer ignores or moves a condition that the gold has and the question states.

For "boats with a crew of more than 5", every boat gets a crew far below 5, then one of 5, then one
of 6. An answer fails if it then gives what the gold would give with that condition the other way.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import product

from sqlglot import exp

from referee.engines import Row, Value
from referee.grading.question import stand_ins
from referee.grading.question.case import Case, Reaction, Rejection
from referee.grading.question.redundancy import are_names
from referee.grading.question.series import reactions
from referee.grading.question.task import PERCENT, QuestionTask, Variant
from referee.hidden.edits.conditions import Condition
from referee.hidden.edits.reading import Reading
from referee.hidden.edits.rows import Rows, replaced
from referee.hidden.edits.sides import Sides
from referee.hidden.edits.values import Scale, number_in, shifted
from referee.types import Ground
from referee.wording.mentions import Mentions

MOST_CONDITIONS = 24
MOST_ALTERNATIVES = 8
_KEYS_TRIED = 3
_ROWS_TRIED = 16
_MONTH = re.compile(r"\d{4}-\d\d")
_PART_OF_A_TEXT = {
    (True, True): re.compile(r"\b(contain|substring|in (its|their|the) \w+)", re.IGNORECASE),
    (False, True): re.compile(r"\b(start|begin|prefix)", re.IGNORECASE),
    (True, False): re.compile(r"\b(end(s|ing)? (with|in)|suffix)", re.IGNORECASE),
}
"""What settles a pattern, by whether it has a wildcard at its start and at its end."""


def ignored_or_moved(case: Case, gold: Reading, base: Variant) -> Iterator[Rejection]:
    for condition in gold.value_conditions[:MOST_CONDITIONS]:
        yield from _of_a_value(case, gold, base, condition)


def _of_a_value(
    case: Case, gold: Reading, base: Variant, condition: Condition
) -> Iterator[Rejection]:
    task = case.task
    sides = base.remembered(condition, lambda: task.sides(condition, base.rows, task.rows_of))
    if sides is None:
        return
    test = _Test(case, gold, base, sides)
    plain = base.remembered(sides, partial(_plain_values, task, gold, sides))
    reaction, edited = next(filter(None, map(test.with_value, plain)), (Reaction.UNTESTED, base))
    if reaction is Reaction.IGNORES or (reaction is Reaction.DIFFERS and test.reverses(edited)):
        is_unfair = _is_stated(case, gold, base, sides) and not test.follows_single_rows(edited)
        if is_unfair and not stand_ins.for_condition(case, base, sides):
            reason = f"It ignores the condition {condition.text}."
            yield Rejection(Ground.CONDITION, reason, edited.rows)
        return
    for value in base.remembered((sides, "ends"), partial(_beyond_stated_ends, task, sides)):
        reaction, edited = test.with_value(value, is_edge=True) or (Reaction.UNTESTED, base)
        is_ignored = reaction is Reaction.IGNORES and sides.ref in case.reads
        if (
            is_ignored
            and _is_stated(case, gold, base, sides)
            and not stand_ins.for_part(case, sides)
        ):
            reason = f"It ignores part of the condition {condition.text}."
            yield Rejection(Ground.CONDITION, reason, edited.rows)
    for value, control in base.remembered((sides, "edges"), lambda: list(_edges(task, sides))):
        reaction, edited = test.with_value(value, is_edge=True) or (Reaction.UNTESTED, base)
        if reaction is Reaction.IGNORES:
            # It must differ for this value, and not for any on that side.
            other = test.with_value(control, is_edge=True)
            if other is None or other[0] in (Reaction.AGREES, Reaction.FOLLOWS):
                reason = f"It moves the condition {condition.text}, which is stated."
                yield Rejection(Ground.BOUND, reason, edited.rows)


def _beyond_stated_ends(task: QuestionTask, sides: Sides) -> list[Value]:
    """Of a range, a year or a month. `> 0` is fair for `= 1`, and `<= 10` for "from 1 to 10"."""
    condition, statement = sides.condition, task.statement
    if isinstance(condition.test, exp.Between):
        is_stated = not statement.is_read or all(map(statement.mentions, sides.constants))
    else:
        is_period = condition.is_equality and sides.candidates.are_times
        is_stated = is_period and not statement.may_be_open_ended
    is_whole = PERCENT in sides.constants and PERCENT in task.wholes(condition)
    is_guard = is_whole or bool({0, 1} & {*sides.constants})
    has_month = any(_MONTH.match(str(c)) and statement.mentions(c) for c in sides.constants)
    ends = sides.beyond_both_ends() if is_stated and not is_guard else []
    return [*ends, *(sides.in_other_years() if has_month else ())]


def _is_about_a_missing_row(task: QuestionTask, sides: Sides) -> bool:
    """Only an outer join makes the column NULL, so its rows are deleted and not set to NULL."""
    place, rows = task.editor.place(sides.ref), task.real.spread(sides.ref.table)
    return sides.condition.tests_an_outer_join and all(row[place] is not None for row in rows)


def _plain_values(task: QuestionTask, gold: Reading, sides: Sides) -> list[Value]:
    """One for which the condition is false, and that no other looks for; then a true one."""
    if _is_about_a_missing_row(task, sides):
        return [None]
    sought = {value for condition in gold.value_conditions for value in condition.literals}
    texts = [text.strip("%").casefold() for text in sought if isinstance(text, str)]

    def nearness(value: Value) -> tuple[bool, bool]:
        holds_one = isinstance(value, str) and any(text in value.casefold() for text in texts)
        return value in sought, holds_one and not sides.candidates.scale

    false = sides.plainly(False)
    if sides.condition.is_equality:
        false.sort(key=nearness)
    return [*false[:1], *sides.plainly(True)[:1]]


@dataclass(frozen=True)
class _Test:
    case: Case
    gold: Reading
    base: Variant
    sides: Sides

    def with_value(self, value: Value, is_edge: bool = False) -> tuple[Reaction, Variant] | None:
        """For the first way to put the value in the rows that makes a difference to the gold."""
        base, condition = self.base, self.sides.condition
        truth = not self.sides.holds_for(value)

        def mistaken() -> str:
            if truth and condition.is_alternative:
                # With this one false, an answer that needs both of them finds nothing.
                either = condition.node.find_ancestor(exp.Or)
                return self.gold.rewritten([(either, exp.false())] if either else [])
            return self.gold.with_truths({condition: truth})

        mistake = partial(base.remembered, (condition, truth), mistaken)

        name = condition, value, is_edge
        for edited in base.remembered(
            name, lambda: list(map(Variant, self._edits(value, is_edge)))
        ):
            if (reaction := self.case.reaction(base, edited, mistake)) is not Reaction.UNTESTED:
                return reaction, edited
        return None

    def reverses(self, edited: Variant) -> bool:
        """Whether it gives what the gold would with NOT, both before the edit and after it."""
        case, condition = self.case, self.sides.condition
        node, statement = condition.node, case.task.statement
        signs = [sign for sign, _ in condition.bounds] or ["="] * condition.is_equality
        ways = list(product(signs, self.sides.constants)) if node is condition.test else []
        # Where the real result is the same either way, the gold's may be the one that is reversed.
        if statement.is_read and not any(statement.settles_direction(*way) for way in ways):
            return False
        opposite = self.gold.rewritten([(node, exp.Not(this=exp.Paren(this=node.copy())))])
        return case.differs(self.base) and all(
            case.task.allows(each, case.result(each), opposite) for each in (self.base, edited)
        )

    def follows_single_rows(self, emptied: Variant) -> bool:
        """Whether it keeps up when one row at a time meets the condition again.

        `ORDER BY sum(kind = 'web')` has a first row even where no row is of that kind.
        """
        case, editor, ref = self.case, self.case.task.editor, self.sides.ref
        if case.task.has_answer(emptied) or self.sides.condition.is_alternative:
            return False
        value, rows, place = self.sides.plainly(True)[0], emptied.rows, editor.place(ref)

        def meeting(row: Row) -> Rows:
            if editor.is_key(ref):
                return editor.exchanged(rows, ref, row[place], value)
            new = (replaced(r, {place: value}) if r is row else r for r in rows[ref.table])
            return {**rows, ref.table: list(new)}

        some = rows[ref.table][:: 1 + len(rows[ref.table]) // _ROWS_TRIED]
        edits = [partial(meeting, row) for row in some]
        seen = reactions(case, emptied, "single rows", edits, len(edits) + 1)
        is_missed = seen[Reaction.IGNORES] or seen[Reaction.DIFFERS]
        return bool(seen[Reaction.FOLLOWS]) and not is_missed

    def _edits(self, value: Value, is_edge: bool) -> Iterator[Rows]:
        """In all the rows, and then in only some, as far as the keys allow."""
        editor, sides, rows, ref = self.case.task.editor, self.sides, self.base.rows, self.sides.ref
        holds, held = sides.holds_for(value), editor.values(rows, ref)
        meeting = [each for each in held if sides.holds_for(each)]
        # A row that is named keeps its name, which an answer may take to be unique.
        is_added = bool(holds) and not sides.condition.bounds and not self._is_pattern(is_edge)
        old = [each for each in held if each not in meeting] if is_added or not meeting else meeting
        if value is None and _is_about_a_missing_row(self.case.task, sides):
            yield {**rows, ref.table: []}
            return
        is_key = editor.is_key(ref) or (is_added and is_edge and are_names(self.case.task, [ref]))
        if not is_key or value is None:
            if not (is_added or self._shares_its_column()):
                yield editor.filled(sides.aligned(), ref, value)
            yield editor.changed(
                rows,
                ref,
                lambda each: value if each in old or (each is None and is_added) else each,
            )
        elif holds or is_edge:
            yield from (editor.exchanged(rows, ref, each, value) for each in old[:_KEYS_TRIED])
        else:
            # Every row that meets the condition gets a key of its own that does not.
            others = [value, *(shifted(value, by + 1) for by in range(len(old)))]
            others += sides.plainly(False)
            spare = [v for v in dict.fromkeys(others) if v is not None and v not in held]
            new = dict(zip(old, (v for v in spare if sides.holds_for(v) is False), strict=False))
            yield editor.renamed(rows, ref, new)

    def _shares_its_column(self) -> bool:
        """As in "both ash and tin pots", where the rows that meet the other must stay."""
        own, ref = self.sides.condition, self.sides.ref
        return any(
            (own.is_equality and c.is_equality)
            or c.node.parent_select is not own.node.parent_select
            for c in self.gold.value_conditions
            if ref in c.columns and c.literals != own.literals and not c.is_alternative
        )

    def _is_pattern(self, is_edge: bool) -> bool:
        return is_edge and isinstance(self.sides.condition.test, exp.Like)


def _is_stated(case: Case, gold: Reading, base: Variant, sides: Sides) -> bool:
    """One that the gold needs on the real rows counts as stated: the gold was checked there."""
    task, condition = case.task, sides.condition
    if case.reading is None or not task.statement.is_read:
        return True
    names = [ref.column for ref in condition.columns]
    paths = [str(text) for text in condition.literals if str(text).startswith("$.")]
    constants = sides.constants or ([] if paths else condition.literals)
    is_guard = not any(constants) and not paths and _is_used_otherwise(gold, sides)
    if is_guard or stand_ins.follows_the_hint(case, base, names, constants):
        return False
    is_shown = not any(constants) and sides.ref in gold.outputs
    may_be_stated = not is_shown or task.statement.states_absence()
    if may_be_stated and task.statement.states_condition(paths or names, list(constants)):
        return True
    return stand_ins.is_needed(task, gold.without(condition))


def _is_used_otherwise(gold: Reading, sides: Sides) -> bool:
    """Whether the wording has another reason to name the column than this test for NULL or 0."""
    others = (c for c in gold.value_conditions if c is not sides.condition and any(c.literals))
    tested = {ref.column.lower() for each in others for ref in each.columns}
    is_tested = not sides.condition.bounds and sides.ref.column.lower() in tested
    is_joined_by = any(sides.ref in pair for pair in gold.joins) and not sides.holds_for(None)
    return sides.ref in gold.ranks(True) or is_tested or is_joined_by


def _edges(task: QuestionTask, sides: Sides) -> Iterator[tuple[Value, Value]]:
    """Each value on which the wording settles the condition, with a plain one on the same side."""
    condition, values = sides.condition, list[Value]()
    if _settles_a_length(task, sides) or (task.settles(condition) and not _is_coarser(sides)):
        values += [value for turn in sides.turns for value in turn] or sides.documents_at_bounds()
    elif isinstance(condition.test, exp.Like) and len(sides.constants) == 1:
        values += _around(str(sides.constants[0]), task)
    elif condition.test.find(exp.JSONPath):
        # Real documents may differ at every path at once, and these differ at only this one.
        invented = [v for v in sides.truths if v not in sides.real_values and v is not None]
        values += invented[:MOST_ALTERNATIVES] if not condition.bounds else []
    elif isinstance(condition.test, exp.In) and condition.is_equality:
        for value in sides.constants[:MOST_ALTERNATIVES]:
            others = Mentions(" ".join(str(each) for each in sides.constants if each != value))
            values += [value] if task.statement.mentions(value) and not others.has(value) else []
    for value in values:
        if (holds := sides.holds_for(value)) is not None:
            yield from [(value, other) for other in sides.plainly(holds) if other != value][:1]


def _settles_a_length(task: QuestionTask, sides: Sides) -> bool:
    """As "more than 45 minutes" does for `took > interval '45 minutes'`. An age is left open."""
    amounts = [
        (sign, number_in(node.name) if isinstance(node, exp.Interval) else None)
        for sign, node in (sides.condition.bounds if sides.candidates.are_intervals else ())
    ]
    return bool(amounts) and all(n and task.statement.settles(sign, n) for sign, n in amounts)


def _is_coarser(sides: Sides) -> bool:
    """Whether the bound is a day for a day and a time, or a year or a month for a bare date.

    `born > '1990'` lets in 1990 itself, so that period is in doubt.
    """
    scale, condition = Scale.of(list(sides.real_values[:1]) or [None]), sides.condition
    days = (Scale.of([constant]) for constant in sides.constants)
    if scale and scale.has_time and any(day and day.steps_a_day == 1 for day in days):
        return True
    pairs = product(sides.constants, sides.real_values[:1])
    is_shorter = any(len(str(c)) < len(str(v)) and not isinstance(v, float) for c, v in pairs)
    # `< '1990'` and `>= '1990'` part the dates at the year's start, as they seem to.
    is_at_its_end = any(sign in (">", "<=") for sign, _ in condition.bounds)
    return condition.is_bare and is_at_its_end and is_shorter and sides.candidates.are_times


def _around(pattern: str, task: QuestionTask) -> list[Value]:
    """A text with the pattern's own in its middle, if the wording says where that must stand."""
    core, wording = pattern.strip("%"), task.key.wording
    cue = _PART_OF_A_TEXT.get((pattern.startswith("%"), pattern.endswith("%")))
    is_plain = core.replace(" ", "").isalnum()
    if (
        cue
        and wording
        and is_plain
        and (cue.search(wording.question) or not task.statement.is_read)
    ):
        return [f"Qq {core} qq"]
    return []
