"""The values and row counts at which an answer's added clauses change their result.

For `name <> 'Okafor'`: a row named Okafor. For `length(name) < 12`: names of 11 to 13 letters. For
`LIMIT 20`: a result of more than 20 rows.
"""

import re
import string
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice, permutations, product
from math import inf
from random import Random

from referee.engines import ColumnRef, Database, QueryFailed, Row, Value
from referee.engines.tokens import literal, quote
from referee.facts.profile.documents import paths_in, with_value
from referee.facts.profile.values import CLOCK, Format, Kind, normalized, number_in
from referee.hidden.analysis.names import ROWID_NAMES
from referee.hidden.analysis.patterns import around
from referee.hidden.analysis.requirements import TESTED
from referee.hidden.analysis.task import TaskAnalysis
from referee.hidden.examine.additions import AnalysedAnswer
from referee.hidden.examine.clauses import COMPARISONS, SUBQUERY, Clause
from referee.hidden.examine.fairness import LONGEST_VALUE, Fairness
from referee.hidden.generate.plan import Plan

MOST_EVALUATIONS = 300
EVALUATION_STEPS = 200_000
MOST_PAIRS = 20_000
NEAR_KEYS = 10
UNKNOWN_LIMIT = 60
"""Stands for a LIMIT that is not a constant."""

INEQUALITIES = frozenset({"<", "<=", ">", ">=", "between"})
NEGATIONS = frozenset({"<>", "!=", "not", "!~", "!~*", "!~~", "!~~*"})
_PATTERNS = frozenset({"like", "glob", "ilike", "similar", "~~", "~~*", "!~~", "!~~*"})
_KEEP_VALUE_WHOLE = _PATTERNS | {"case", "char", "collate", "iif", "lower", "trim", "upper", "||"}
_ROW_COUNTS = frozenset({"count", "over", *ROWID_NAMES})
_ENDS_OPERAND = COMPARISONS | {"not", "and", "or", "then", "else", "case", "end", "escape"}
_WILDCARD = re.compile(r"[%*]|([_?])|\[\^?(.)[^\]]*\]")
_VALUES_EACH_SIDE = 3
_EXAMPLES_TRIED = 12
_SOUGHT_MODELS = 4
_MOST_INSIDE = 120
_INSIDE_KEPT = 6


@dataclass
class Targets:
    values: dict[ColumnRef, list[Value]] = field(default_factory=dict)
    """The columns that an added clause reads, each with the values to put in it, if any."""
    guessed: dict[ColumnRef, list[Value]] = field(default_factory=dict)
    """The constants of clauses that name no column, for each column that could hold them."""
    compared: list[tuple[ColumnRef, ColumnRef]] = field(default_factory=list)
    row_counts: list[int] = field(default_factory=list)
    """The numbers of rows that a result or a group should exceed."""
    limits: set[int] = field(default_factory=set)
    """Those of them that only the final result should."""
    narrowed: set[ColumnRef] = field(default_factory=set)
    """The columns that a clause bounds, or from which it excludes values."""
    is_harmless: bool = True
    """Whether every added clause is a fair guard."""
    is_complete: bool = True
    """False if the answer has more clauses or constants than are worked through."""

    def of(self, ref: ColumnRef) -> list[Value]:
        return list(dict.fromkeys([*self.values.get(ref, ()), *self.guessed.get(ref, ())]))

    @property
    def columns(self) -> list[ColumnRef]:
        """Those that have a value to try."""
        return [ref for ref in {**self.values, **self.guessed} if self.of(ref)]


class TargetReader:
    """`scratch` is an empty database, on which parts of the answer are evaluated."""

    def __init__(
        self, analysis: TaskAnalysis, plan: Plan, answer: AnalysedAnswer, scratch: Database
    ) -> None:
        self._plan, self._answer, self._scratch = plan, answer, scratch
        self._clock, self._parts = analysis.task.clock, analysis.cues.parts
        self._fair = Fairness(plan, self._parts)
        self._rng = Random(0)
        self._evaluations = self._pairs = 0
        self._targets = Targets()
        self._refs: dict[str, list[ColumnRef]] = {}
        named = {column for clause in answer.usage.clauses for column in clause.columns}
        for name, lowered in sorted(answer.usage.reads):
            table = plan.visible.schema.table(name)
            if table and lowered in named and (column := table.column(lowered)):
                self._refs.setdefault(lowered, []).append(ColumnRef(table.name, column.name))
        tables = map(plan.visible.schema.tables.get, plan.requirements.tables)
        self._written_keys = [
            ColumnRef(table.name, key)
            for table in filter(None, tables if analysis.write else ())
            for key in table.primary_key
        ]

    def read(self) -> Targets:
        clauses = {(clause.section, *clause.tokens): clause for clause in self._answer.added}
        # Padding comes in short clauses of constants, and must not use up the evaluations.
        for clause in sorted(clauses.values(), key=lambda c: not c.columns and c.is_condition):
            self._read(clause)
        targets = self._targets
        counted = set(targets.row_counts)
        targets.row_counts = sorted(counted | targets.limits)
        targets.limits -= counted
        return targets

    def _read(self, clause: Clause) -> None:
        targets = self._targets
        refs = [ref for name in dict.fromkeys(clause.columns) for ref in self._refs.get(name, ())]
        is_constant = not refs and clause.is_condition and not _holds_a_name(clause)
        if refs and all(self._fair.is_guard(ref, clause) for ref in refs):
            return
        targets.is_harmless = False
        if is_constant and SUBQUERY not in clause.tokens:
            return
        constants = list(dict.fromkeys([*self._evaluated(clause), *clause.constants]))
        numbers = [int(n) for n in map(number_in, constants) if n is not None and n >= 0]
        if clause.section == "limit":
            counts = [*numbers, sum(numbers)] if numbers else [UNKNOWN_LIMIT]
            wanted = self._plan.requirements
            if clause.depth or wanted.writes:
                targets.row_counts += counts
            else:
                targets.limits.update(count for count in counts if count < wanted.most_rows)
            return
        if not refs or not _ROW_COUNTS.isdisjoint(clause.tokens):
            targets.row_counts += [n for n in numbers if not self._stands_in(n)]
        if not refs and "count" not in clause.operations:
            unusual = [constant for constant in constants if constant not in (0, 1)]
            for ref in (ref for named in self._refs.values() for ref in named):
                targets.guessed.setdefault(ref, []).extend(self._near(ref, clause, unusual))
        for ref in self._written_keys if clause.section == "select" else ():
            # A new row may be given the next key, which another database has in use already.
            reach = NEAR_KEYS * (self._plan.visible.column(ref).format.high + NEAR_KEYS)
            near = self._near(ref, clause, [number for number in numbers if 0 < number <= reach])
            targets.guessed.setdefault(ref, []).extend(near)
        is_join = len(set(clause.columns)) == 2 and "=" in clause.tokens and not constants
        for ref in () if is_join and len({ref.table for ref in refs}) > 1 else refs:
            found = [*self._near(ref, clause, constants), *self._turning(ref, clause, constants)]
            targets.values.setdefault(ref, []).extend(found)
            if found and not (NEGATIONS | INEQUALITIES).isdisjoint(clause.tokens):
                targets.narrowed.add(ref)
        if clause.is_condition and len(clause.columns) == 2 and not constants and not is_join:
            targets.compared += [(a, b) for a in refs[:2] for b in refs[:2] if a != b]

    def _stands_in(self, count: int) -> bool:
        """Whether it is the gold's bound on a column that the answer counts rows in place of."""
        read = {ref for refs in self._refs.values() for ref in refs}
        return any(
            ref not in read and not {count - 1, count, count + 1}.isdisjoint(bounds)
            for ref, bounds in self._plan.requirements.bounds.items()
        )

    def _evaluated(self, clause: Clause) -> Iterator[Value]:
        """The operands that are computed from constants alone, such as `'Oka' || 'for'`."""
        if not clause.operations:
            return
        for operand in _operands(clause.tokens):
            is_computed = len(operand) > 1 and any(word in operand for word in clause.operations)
            if is_computed and not any(quote(name) in operand for name in set(clause.columns)):
                yield from (row[0] for row in self._run(f"SELECT {' '.join(operand)}") if row[0])

    def _near(self, ref: ColumnRef, clause: Clause, constants: list[Value]) -> list[Value]:
        """The constants in the column's form, and the values beside them for an inequality."""
        self._pairs += len(constants)
        if self._pairs > MOST_PAIRS:
            self._targets.is_complete = False
            return []
        column, found = self._plan.visible.column(ref), []
        fmt, tokens = column.format, set(clause.tokens)
        if fmt.structure:
            return self._inside(ref, clause, constants)
        # No fair answer excludes a whole value that is in no row, so that may have any form.
        is_whole = _KEEP_VALUE_WHOLE.issuperset(clause.operations)
        is_plain_text = fmt.kind is Kind.TEXT and not (fmt.layout or fmt.is_json)
        is_excluded = is_plain_text and is_whole and tokens & NEGATIONS
        for constant in self._fair.not_the_golds(ref, constants):
            if isinstance(constant, str) and tokens & _PATTERNS:
                values = [*_matching(constant, fmt), *around(constant[:100], fmt, self._rng)]
            elif alike := fmt.spellings.get(normalized(constant)):
                values = alike[:1]
            else:
                values = fmt.values_for(constant, self._rng) or self._retyped(ref, constant)
            if tokens & INEQUALITIES:
                moves = product((fmt.shifted, fmt.nudged), values, (1, -1))
                values += dict.fromkeys(move(v, step, self._rng) for move, v, step in moves)
            found += [value for value in values if is_excluded or fmt.admits(value)]
        narrows = tokens & NEGATIONS or (tokens & INEQUALITIES and fmt.kind.is_number)
        is_added = is_whole and narrows and clause.columns and self._answer.keeps_constants
        opens = bool(is_added) and self._fair.opens(ref, constants)
        return [value for value in found if self._fair.may_hold(ref, value, opens=opens)]

    def _retyped(self, ref: ColumnRef, constant: Value) -> list[Value]:
        visible = self._plan.visible
        if not visible.is_retyped(ref, constant):
            return []
        return [row[0] for row in self._run(f"SELECT {visible.typed(ref, constant)}")]

    def _inside(self, ref: ColumnRef, clause: Clause, constants: list[Value]) -> list[Value]:
        """For a column whose values have parts. Some models are values that the gold looks for."""
        fmt = self._plan.visible.column(ref).format
        assert fmt.structure is not None
        if not (constants and self._can_evaluate()):
            return []
        sought = self._plan.tables[ref.table].boundary_values.get(ref.column, [])
        models = [*self._rng.sample(sought, min(len(sought), _SOUGHT_MODELS)), *fmt.examples]
        near = dict.fromkeys(islice(fmt.structure.around(constants, models), _MOST_INSIDE))
        tried: list[Value] = [value for value in near if self._fair.may_hold(ref, value)]
        self._evaluations += 1
        rare = self._with_rarer_result(ref, clause, tried) if _is_formula(clause) else []
        # A clause may name the parts by an alias, or differ from the gold's on its usual side.
        met = self._meeting_the_gold(ref, tried)
        kinds = [v for v in met if v in rare], [v for v in met if v not in rare], rare or tried
        spread = (value for kind in kinds for value in kind[:: 1 + len(kind) // _INSIDE_KEPT])
        return [*tried[:_INSIDE_KEPT], *spread]

    def _meeting_the_gold(self, ref: ColumnRef, values: list[Value]) -> list[Value]:
        tests = [test.sql for test in self._plan.requirements.inside.get(ref, ()) if test.sql]
        if not (tests and values):
            return []
        listed = self._listed(ref, TESTED, values)
        return [
            row[0] for row in self._run(f"SELECT * FROM {listed} WHERE ({') AND ('.join(tests)})")
        ]

    def _listed(self, ref: ColumnRef, name: str, values: list[Value]) -> str:
        """A FROM item with one column, which has these values."""
        rows = ", ".join(f"({literal(value)})" for value in values)
        column = self._plan.visible.schema.tables[ref.table].column(ref.column)
        value = self._scratch.engine.typed("column1", column)
        return f"(SELECT {value} AS {quote(name)} FROM (VALUES {rows}) AS listed) AS t"

    def _turning(self, ref: ColumnRef, clause: Clause, constants: list[Value]) -> list[Value]:
        """For a condition on a function of one column: values that give it its rarer result."""
        fmt = self._plan.visible.column(ref).format
        if fmt.structure or not (_is_formula(clause) and self._can_evaluate()):
            return []
        own = self._fair.not_the_golds(ref, constants[:4])
        if self._parts and constants and not own:
            return []
        # No fair answer caps the length of a code, so one that is too long may have any form.
        is_capped = clause.operations == ["length"] and not INEQUALITIES.isdisjoint(clause.tokens)
        longest = max(len(str(value)) for value in fmt.examples) + 1 if is_capped else inf
        tried = [
            value
            for value in dict.fromkeys(_variants(fmt, own, self._rng))
            if fmt.admits(value) or len(str(value)) > longest
            if self._fair.may_hold(ref, value)
        ]
        return self._with_rarer_result(ref, clause, tried)[:_VALUES_EACH_SIDE]

    def _with_rarer_result(self, ref: ColumnRef, clause: Clause, tried: list[Value]) -> list[Value]:
        if not tried:
            return []
        examples = self._plan.visible.column(ref).format.examples[:_EXAMPLES_TRIED]
        seen = [value for value in examples if len(str(value)) <= LONGEST_VALUE]
        condition = " ".join(_balanced(clause.tokens))
        listed = self._listed(ref, clause.columns[0], [*seen, *tried])
        results = [row[0] for row in self._run(f"SELECT ({condition}) FROM {listed}")]
        if len(results) != len(seen) + len(tried):
            return []
        usual = max(results, key=results[: len(seen)].count)
        pairs = zip(tried, results[len(seen) :], strict=True)
        return [value for value, result in pairs if result != usual]

    def _can_evaluate(self) -> bool:
        self._targets.is_complete &= self._evaluations < MOST_EVALUATIONS
        return self._evaluations < MOST_EVALUATIONS

    def _run(self, sql: str) -> list[Row]:
        if self._can_evaluate():
            self._evaluations += 1
            with suppress(QueryFailed):
                return self._scratch.run(sql, clock=self._clock, steps=EVALUATION_STEPS).rows
        return []


def _is_formula(clause: Clause) -> bool:
    """Whether it is a condition on a function of one column."""
    is_computed = bool(clause.operations) and len(set(clause.columns)) == 1
    return is_computed and clause.is_condition and SUBQUERY not in clause.tokens


def _holds_a_name(clause: Clause) -> bool:
    """Whether a clause that names no column has an alias or a count of rows."""
    words = (token for token in clause.tokens if token[0].isalpha() or token[0] in '_"`[')
    known = _ENDS_OPERAND | {"null"} | (set(clause.operations) - _ROW_COUNTS)
    return any(word not in known and not word.startswith("x'") for word in words)


def _operands(tokens: list[str]) -> Iterator[list[str]]:
    """What stands between a clause's comparisons, and each item of an IN list."""
    operand: list[str] = []
    calls: list[bool] = []
    for before, token in zip(["", *tokens], [*tokens, "and"], strict=False):
        if token == "(":
            calls.append(before[:1].isalpha() and before not in _ENDS_OPERAND)
        elif token == ")" and calls:
            calls.pop()
        if token in _ENDS_OPERAND or (token == "," and not (calls and calls[-1])):
            yield _balanced(operand)
            operand = []
        else:
            operand.append(token)


def _balanced(tokens: list[str]) -> list[str]:
    """Without the brackets that are closed or opened in another clause."""
    unclosed: list[int] = []
    dropped = set()
    for position, token in enumerate(tokens):
        if token == "(":
            unclosed.append(position)
        elif token == ")" and unclosed:
            unclosed.pop()
        elif token == ")":
            dropped.add(position)
    dropped.update(unclosed)
    return [token for position, token in enumerate(tokens) if position not in dropped]


def _matching(pattern: str, fmt: Format) -> list[Value]:
    """The shortest text that matches a LIKE or GLOB pattern, if the column holds text."""
    text = _WILDCARD.sub(lambda match: "a" if match[1] else match[2] or "", pattern[:LONGEST_VALUE])
    return [text] if fmt.kind is Kind.TEXT else fmt.values_for(text, Random(0))


def _variants(fmt: Format, constants: list[Value], rng: Random) -> Iterator[Value]:
    """Values of many sorts, those that are nearest to the clause's constants first."""
    model = fmt.examples[0]
    numbers = [number for number in map(number_in, constants) if number is not None]
    if fmt.is_dated:
        yield from (value for constant in constants for value in fmt.values_for(constant, rng))
        steps = (*range(1, 32), *range(45, 380, 30), *(2**power for power in range(9, 15)))
        yield from (fmt.shifted(model, sign * step, rng) for step in steps for sign in (1, -1))
        if isinstance(model, str) and CLOCK.match(model[11:]):
            yield from (
                f"{model[:11]}{hour:02}:{hour * 59 // 23:02}{model[16:]}" for hour in range(24)
            )
    elif fmt.kind.is_number:
        for a, b in permutations(numbers, 2):
            numbers += [a + b, a - b, a * b, a / b if b else 0]
        near = (number + step for number in numbers for step in (0, 1, -1))
        wide = (*range(1, 130), *(3**power for power in range(5, 26)))
        yield from (fmt.number(number) for number in (*near, *wide) if abs(number) < 2**53)
    elif fmt.is_json:
        beside = [number + step for number in numbers for step in (1, -1)]
        for text in map(str, fmt.examples[:_VALUES_EACH_SIDE]):
            for path, value in product(islice(paths_in(text), 30), [*constants, *beside, None]):
                yield with_value(text, path, value)
    elif fmt.kind is Kind.TEXT and isinstance(model, str):
        model = model[:40] or "a"
        for text in (constant for constant in constants if isinstance(constant, str)):
            with suppress(ValueError):
                yield from filter(str.isprintable, [bytes.fromhex(text).decode()])
            yield from (text, text + model, model + text, model[0] + text + model[1:])
        for size in (int(number) + step for number in numbers for step in (0, 1, -1)):
            if 0 < size <= LONGEST_VALUE:
                yield (model[0] + model[:2][-1] * (size - len(model)) + model[1:])[:size].strip()
        yield from (first + model[1:] for first in string.ascii_uppercase + "7É")
        yield from (model + last for last in (*string.ascii_lowercase, "7", "é", " x", "-x", "."))
