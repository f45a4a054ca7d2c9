"""A few rows on which an answer and the gold differ, shrunk from a database that shows it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random

from msgspec.structs import asdict, replace

from referee.answer_key import AnswerKey, Examination
from referee.compare import Expected, matches
from referee.compare.display.contrast import contrast
from referee.compare.display.shown import show
from referee.engines import Column, Database, QueryFailed, Result, load_database, open_database
from referee.engines.base import Staging
from referee.engines.result import printable
from referee.engines.tokens import quote, words
from referee.errors import InputError
from referee.facts.check import broken
from referee.facts.draft import Rows
from referee.hidden.analysis.kept_facts import Relaxation
from referee.hidden.analysis.task import TaskAnalysis
from referee.hidden.examine.search import analysis_of
from referee.hidden.examine.shrinking import Shrinker
from referee.hidden.generate.plan import Plan
from referee.hidden.generate.planning import make_plan
from referee.limits import Limits
from referee.spec import DatabaseSpec, TaskSpec
from referee.types import Counterexample, TableRows, Verdict
from referee.wording.cues import Cues

ENOUGH_ROWS = 6
"""A counterexample of this size is not worth shrinking another database for."""
MOST_SOURCES = 3
STEPS = 20_000_000
STEPS_A_ROW = 500
MOST_ROWS = 300_000
LONGEST_SHOWN_CAP = 25
"""No database with fewer rows than an answer's LIMIT shows it, so a larger cap gets a sentence."""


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
    plan = make_plan(analysis, Relaxation.NONE, Random(0))
    found: list[Counterexample] = []
    for source in sources:
        if found and (len(found) == MOST_SOURCES or source == visible):
            break
        case = _Case(key, analysis, plan, sql, golds, limits, on_visible=source == visible)
        opening = (
            open_database(source, limits)
            if isinstance(source, Path)
            else load_database(source, limits)
        )
        with opening as database:
            found += filter(None, [case.shrunk(database)])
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
    plan: Plan
    sql: str
    golds: Sequence[int]
    limits: Limits
    on_visible: bool

    def shrunk(self, source: Database) -> Counterexample | None:
        """None if the source shows no difference, or is too large."""
        if (first := self._difference(source)) is None:
            return None
        if capped := self._as_a_cap(first):
            return capped
        if (rows := self._rows_in(source)) is None:
            return None
        clock = self.key.clock
        with self.analysis.shared.database.staging(self.limits) as staging:
            rows = {table: staging.fill(table, own) for table, own in rows.items()}
            # A database that was not generated may break a fact, and is then not held to it.
            facts = [fact for fact in self.plan.facts if broken([fact], staging, clock) == []]
            if (flaws := self._flaws(staging)) is None:
                return None

            def holds() -> bool:
                return (now := self._flaws(staging)) is not None and now <= flaws

            for table, own in Shrinker(rows, facts, staging, clock, holds).shrink().items():
                staging.fill(table, own)
            with staging.opened() as database:
                return self._written(database)

    def _rows_in(self, source: Database) -> Rows | None:
        rows: Rows = {}
        room = MOST_ROWS
        for name, plan in self.plan.tables.items():
            table = plan.profile.table
            if (room := room - len(own := source.sample(name, room + 1))) < 0:
                return None
            rows[name] = [dict(zip(table.stored, row, strict=True)) for row in own]
        return rows

    def _difference(self, database: Database) -> _Difference | None:
        clock, steps = self.key.clock, STEPS + STEPS_A_ROW * MOST_ROWS * self.on_visible
        try:
            golds = (self.analysis.golds[gold] for gold in self.golds)
            answers = [gold.expected(database, clock=clock, steps=steps) for gold in golds]
        except QueryFailed:
            return None
        rule = self.key.golds[0].expected[0].ignores_duplicates
        answers = [
            replace(a, ignores_duplicates=rule) if self.on_visible else self.analysis.as_hidden(a)
            for a in answers
        ]
        try:
            result = database.run(self.sql, clock=clock, steps=steps, write=self.key.write)
        except QueryFailed as failure:
            return _Difference(answers[0], failure)
        is_right = any(matches(answer, result, self.key.comparison) for answer in answers)
        return None if is_right else _Difference(answers[0], result)

    def _as_a_cap(self, difference: _Difference) -> Counterexample | None:
        """A sentence and two counts, if the answer stops at a large LIMIT of its own."""
        expected, outcome = difference.expected, difference.outcome
        count = len(outcome.rows) if isinstance(outcome, Result) else 0
        tokens = words(self.sql)
        is_cut = "limit" in tokens and str(count) in tokens[tokens.index("limit") :]
        if not (is_cut and LONGEST_SHOWN_CAP < count < len(expected.rows)):
            return None
        columns = self.key.golds[self.golds[0]].columns
        both = contrast(columns, expected, outcome, self.key.comparison, self.limits)
        place = "the visible database" if self.on_visible else "a larger database"
        summary = (
            f"The answer stops at {count:,} rows. On {place} the gold has {len(expected.rows):,}."
        )
        return Counterexample(**asdict(replace(both, summary=summary)), script="", tables=())

    def _flaws(self, staging: Staging) -> set[object] | None:
        """What makes a difference less convincing, or None if there is no difference.

        Shrinking may lose these, and gains none.
        """
        with staging.opened() as database:
            if (difference := self._difference(database)) is None:
                return None
        expected, outcome, probes = (
            difference.expected,
            difference.outcome,
            self.analysis.enforced_probes,
        )
        flaws: set[object] = {
            probe for probe in probes if probe.fires(staging, self.key.clock, STEPS)
        }
        if expected.cuts_a_tie:
            flaws.add("the gold cuts a tie")
        if isinstance(outcome, QueryFailed):
            flaws.add(outcome.verdict)
        elif not (expected.rows or outcome.rows):
            flaws.add("both are empty")
        elif self._depends_on_row_order(staging, expected):
            flaws.add("it depends on the order of the rows")
        return flaws

    def _depends_on_row_order(self, staging: Staging, expected: Expected) -> bool:
        """Whether scanning from the other end makes the answer right, or changes the gold."""
        with staging.opened(backwards=True) as database:
            try:
                gold, answer = (
                    database.run(sql, clock=self.key.clock, steps=STEPS, write=self.key.write)
                    for sql in (self.key.golds[self.golds[0]].sql, self.sql)
                )
            except QueryFailed as failure:
                return failure.verdict != Verdict.TIMEOUT
        comparison = self.key.comparison
        return matches(expected, answer, comparison) or not matches(expected, gold, comparison)

    def _written(self, database: Database) -> Counterexample | None:
        """The results come from the rows that the script inserts, so anyone can repeat them."""
        if (difference := self._difference(database)) is None:
            return None
        whole = replace(self.limits, shown_rows=MOST_ROWS, shown_bytes=self.limits.result_bytes)
        tables = []
        for table in database.schema.tables.values():
            every = f"SELECT {', '.join(map(quote, table.names))} FROM {table.sql_name}"
            if table.names and (rows := database.run(every, max_rows=MOST_ROWS).rows):
                shown = show(
                    Result([Column(name, None, None) for name in table.names], rows), whole
                )
                tables.append(TableRows(printable(table.name), shown.columns, shown.rows))
        columns = self.key.golds[self.golds[0]].columns
        both = contrast(
            columns, difference.expected, difference.outcome, self.key.comparison, whole
        )
        return Counterexample(
            **asdict(both), script=printable(database.dump()), tables=tuple(tables)
        )
