"""A few rows on which an answer and the gold differ, shrunk from a database that shows it."""

from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from random import Random

import apsw
from msgspec.structs import asdict, replace

from referee.answer_key import AnswerKey, Examination
from referee.compare import Expected, matches
from referee.compare.contrast import contrast
from referee.compare.shown import printable, show
from referee.engines import Column, QueryFailed, Result
from referee.engines.sqlite import Database
from referee.engines.sqlite.connection import allow_heap, connect, in_memory
from referee.errors import InputError
from referee.hidden.analysis.task import TaskAnalysis
from referee.hidden.budget import rows_within
from referee.hidden.examine import dump
from referee.hidden.examine.search import analysis_of
from referee.hidden.examine.shrinking import Shrinker
from referee.hidden.generate.plan import Relaxation
from referee.hidden.generate.planning import make_plan
from referee.limits import Limits
from referee.spec import DatabaseSpec, TaskSpec
from referee.types import Counterexample, TableRows, Verdict
from referee.wording.cues import Cues

ENOUGH_ROWS = 6
"""A counterexample of this size is not worth shrinking another database for."""
MOST_SOURCES = 3
STEPS = 20_000_000
STEPS_A_BYTE = 5
MOST_ROWS = 100_000
LARGEST_VALUE = 1_000_000_000
_COPIES_HELD = 3


def smallest(
    key: AnswerKey,
    visible: Path,
    sql: str,
    golds: Sequence[int],
    sources: Iterable[Path | bytes],
    limits: Limits,
) -> Counterexample:
    """The answer misses `golds` on the last of `sources`, and perhaps on others.

    Raises `InputError` if the difference shows only on a database too large to shrink.
    """
    key = key if key.examination else replace(key, examination=_examination_of(key))
    analysis = analysis_of(key, visible)
    found: list[Counterexample] = []
    for source in sources:
        if found and (len(found) == MOST_SOURCES or source == visible):
            break
        case = _Case(key, analysis, sql, golds, limits, on_visible=source == visible)
        found += filter(None, [case.shrunk(source)])
        if found and found[-1].row_count <= ENOUGH_ROWS:
            break
    if not found:
        raise InputError("no small database shows how this answer differs from the gold.")
    return min(found, key=lambda example: example.row_count)


def _examination_of(key: AnswerKey) -> Examination:
    """What a key of generator 1 tells of its task. It does not hold a curator's invariants."""
    task = TaskSpec(
        id="",
        question="",
        database=DatabaseSpec(name="", sha256=key.databases[0], ddl=""),
        golds=tuple(gold.sql for gold in key.golds),
        ordered=key.golds[0].expected[0].ordered,
        column_order=key.comparison.column_order,
        decimals=key.comparison.decimals,
        clock=key.clock,
    )
    return Examination(task, Cues(ids=(), distinct=True, repeats=True), "", (), (), (), ())


@dataclass(frozen=True)
class _Difference:
    expected: Expected
    outcome: Result | QueryFailed


@dataclass
class _Case:
    key: AnswerKey
    analysis: TaskAnalysis
    sql: str
    golds: Sequence[int]
    limits: Limits
    on_visible: bool

    def shrunk(self, source: Path | bytes) -> Counterexample | None:
        """None if the source shows no difference."""
        size = source.stat().st_size if isinstance(source, Path) else len(source)
        if size * _COPIES_HELD > self.limits.ceilings.heap_bytes:
            return None
        self.limits = replace(self.limits, heap_bytes=self.limits.heap_bytes + size * _COPIES_HELD)
        allow_heap(self.limits.heap_bytes)
        with closing(_blank()) as connection:
            content = source.read_bytes() if isinstance(source, Path) else source
            connection.deserialize("main", in_memory(content))
            if (first := self._difference(connection)) is None:
                return None
            flaws = self._flaws(connection, first)

            def holds() -> bool:
                difference = self._difference(connection)
                return difference is not None and self._flaws(connection, difference) <= flaws

            plan = make_plan(self.analysis, Relaxation.NONE, Random(0))
            Shrinker(connection, plan, holds).shrink()
            return self._written(connection, False) or self._written(connection, True)

    def _difference(self, connection: apsw.Connection) -> _Difference | None:
        content, clock = connection.serialize("main"), self.key.clock
        steps = STEPS + STEPS_A_BYTE * len(content)
        with Database.load(content, self.limits) as database:
            try:
                answers = [
                    self.analysis.golds[gold].expected(database, clock=clock, steps=steps)
                    for gold in self.golds
                ]
            except QueryFailed:
                return None
            rule = self.key.golds[0].expected[0].ignores_duplicates
            answers = [
                replace(a, ignores_duplicates=rule)
                if self.on_visible
                else self.analysis.as_hidden(a)
                for a in answers
            ]
            try:
                result = database.run(self.sql, clock=clock, steps=steps, write=self.key.write)
            except QueryFailed as failure:
                return _Difference(answers[0], failure)
        is_right = any(matches(answer, result, self.key.comparison) for answer in answers)
        return None if is_right else _Difference(answers[0], result)

    def _flaws(self, connection: apsw.Connection, difference: _Difference) -> set[object]:
        """What makes a difference less convincing. Shrinking may lose these, and gains none."""
        analysis, expected, outcome = self.analysis, difference.expected, difference.outcome
        invariants = (*analysis.task.database.invariants, *analysis.implicit_constraints)
        flaws: set[object] = {
            *(probe for probe in analysis.enforced_probes if probe.fires(connection, STEPS)),
            *(sql for sql in invariants if rows_within(connection, sql, steps=STEPS)),
        }
        if expected.cuts_a_tie:
            flaws.add("the gold cuts a tie")
        if isinstance(outcome, QueryFailed):
            flaws.add(outcome.verdict)
        elif not (expected.rows or outcome.rows):
            flaws.add("both are empty")
        elif self._depends_on_row_order(connection, expected):
            flaws.add("it depends on the order of the rows")
        return flaws

    def _depends_on_row_order(self, connection: apsw.Connection, expected: Expected) -> bool:
        """Whether scanning from the other end makes the answer right, or changes the gold."""
        with Database.load(connection.serialize("main"), self.limits, backwards=True) as database:
            try:
                gold, answer = (
                    database.run(sql, clock=self.key.clock, steps=STEPS, write=self.key.write)
                    for sql in (self.key.golds[self.golds[0]].sql, self.sql)
                )
            except QueryFailed as failure:
                return failure.verdict != Verdict.TIMEOUT
        comparison = self.key.comparison
        return matches(expected, answer, comparison) or not matches(expected, gold, comparison)

    def _written(self, shrunk: apsw.Connection, with_rowids: bool) -> Counterexample | None:
        """The results come from the database that the script builds, so anyone can repeat them."""
        schema = self.analysis.visible.schema
        script = dump.script(shrunk, schema, with_rowids=with_rowids)
        whole = replace(self.limits, shown_rows=MOST_ROWS, shown_bytes=self.limits.result_bytes)
        with closing(_blank()) as connection:
            try:
                connection.execute(script)
            except apsw.Error:
                return None
            if (difference := self._difference(connection)) is None:
                return None
            tables = []
            for table in schema.tables.values():
                columns = [Column(name, None, None) for name in table.types]
                if rows := table.rows_in(connection, table.types):
                    shown = show(Result(columns, rows), whole)
                    tables.append(TableRows(printable(table.name), shown.columns, shown.rows))
        columns = self.key.golds[self.golds[0]].columns
        expected, outcome = difference.expected, difference.outcome
        both = contrast(columns, expected, outcome, self.key.comparison, whole)
        return Counterexample(**asdict(both), script=printable(script), tables=tuple(tables))


def _blank() -> apsw.Connection:
    connection = connect(":memory:", apsw.SQLITE_OPEN_READWRITE, LARGEST_VALUE)
    connection.config(apsw.SQLITE_DBCONFIG_ENABLE_TRIGGER, 0)
    connection.pragma("temp_store", "memory")
    return connection
