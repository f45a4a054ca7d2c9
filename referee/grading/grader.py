"""Grading one query: on the visible database, then on each hidden one until they disagree."""

from collections.abc import Sequence

from msgspec.structs import replace

from referee.answer_key import AnswerKey, GoldKey, Read
from referee.compare import as_compared, matches, most_rows, shared_rows
from referee.compare.shown import show, show_failure
from referee.engines import Database, QueryFailed, Result
from referee.engines.tokens import selects_star
from referee.grading import query_features
from referee.grading.official import OFFICIAL_RULES
from referee.limits import Limits
from referee.rules.rubrics import RUBRICS, Needs
from referee.types import Fit, Graded, Intent, Query, QueryFeatures, Verdict


class Grading:
    """One query against one key. The caller opens the databases and keeps the time."""

    def __init__(self, query: Query, key: AnswerKey, limits: Limits) -> None:
        self.key = key
        self.limits = key.limits_within(limits)
        self._intent = query.intent
        self._explores = query.intent == Intent.EXPLORE
        self._write = None if self._explores else key.write
        self._too_long = len(query.sql) > limits.sql_bytes
        self.sql = "" if self._too_long else query.sql.decode("utf-8", "surrogateescape")
        self._needs = Needs.NOTHING if self._explores else RUBRICS[query.rubric].needs
        self.golds: Sequence[GoldKey] = key.golds
        """The golds that the answer has matched on every database so far."""
        self.reads: list[Read] = []
        """The columns that the answer names, once it has matched on the visible database."""
        self.is_a_gold = False
        """Whether it has matched a gold on one database, and is that gold word for word."""

    @property
    def gold_numbers(self) -> list[int]:
        """The places of `golds` in the key."""
        return [n for n, gold in enumerate(self.key.golds) if any(gold is g for g in self.golds)]

    def failed(self, failure: QueryFailed, cpu_s: float) -> Graded:
        """The outcome of a failure on the visible database."""
        shown = show_failure(failure)
        if self._explores:
            return Graded(None, shown, cpu_ms=_ms(cpu_s))
        official = False if self.key.official else None
        written = replace(self._wording(), parses=failure.parses, writes=bool(self._write))
        return Graded(failure.verdict, shown, official, _ms(cpu_s), None, written)

    def is_put_off(self, visible: Database) -> bool:
        """Whether the query is only to be classified, and is an attempt. It is not run."""
        if self._intent != Intent.CLASSIFY:
            return False
        return not self._is_about_the_schema(visible)

    def run(self, database: Database, deadline: float, most: int | None = None) -> Result:
        if self._too_long:
            size = f"{self.limits.sql_bytes:,}"
            raise QueryFailed(Verdict.TOO_LARGE, f"the query is over {size} bytes long", False)
        if self._write and self._is_about_the_schema(database):
            self._explores, self._write = True, None
        return database.run(
            self.sql,
            clock=self.key.clock,
            deadline=deadline,
            max_rows=most,
            limits=self.limits,
            write=self._write,
        )

    def judge(self, visible: Database, result: Result, cpu_s: float) -> Graded:
        """The outcome unless the answer also holds on every hidden database: never `correct`."""
        key = self.key
        shown = show(result, self.limits)
        if self._explores or (not self._write and self._only_reads_catalogue(visible)):
            self.golds = ()
            return Graded(None, shown, cpu_ms=_ms(cpu_s))
        self.golds = [g for g in self.golds if matches(g.expected[0], result, key.comparison)]
        self.is_a_gold = self._repeats_a_gold()
        self.reads = visible.reads if self.golds and not self.is_a_gold else []
        if self._write:
            return Graded(Verdict.WRONG, shown, None, _ms(cpu_s), *self._of_changes(result))
        reads_table = visible.reads_a_table(self.sql)
        gold, fit = self._closest(result, reads_table)
        rule = OFFICIAL_RULES.get(key.official)
        official = any(rule(gold, result) for gold in key.golds) if rule else None
        if self._needs is Needs.STAR:
            written = QueryFeatures(star=selects_star(self.sql))
        elif fit.matches and reads_table:
            written = QueryFeatures()  # It earns a fixed reward, whatever the hidden databases say.
        elif self._needs is Needs.SOURCES:
            written = query_features.sources(self.sql, result, visible.tables_read(self.sql), gold)
        else:
            written = self._wording()
        return Graded(Verdict.WRONG, shown, official, _ms(cpu_s), fit, written)

    def check(self, index: int, hidden: Database, deadline: float) -> None:
        """Keep the golds that the answer matches on the key's database `index`."""
        key = self.key
        most = most_rows(gold.expected[index] for gold in self.golds)
        try:
            result = self.run(hidden, deadline, most)
        except QueryFailed:
            self.golds = ()
            raise
        self.golds = [g for g in self.golds if matches(g.expected[index], result, key.comparison)]
        if index == 1 and self._intent == Intent.VERDICT:
            self.is_a_gold = self._repeats_a_gold()

    def _repeats_a_gold(self) -> bool:
        """Only a key that can be examined comes from a build that checked its golds."""
        if self.key.examination is None:
            return False
        if self.key.write:
            # The schema keeps the text of a CREATE, layout and all.
            return any(self.sql == gold.sql for gold in self.golds)
        return any(query_features.restates(self.sql, gold.sql) for gold in self.golds)

    def _of_changes(self, changes: Result) -> tuple[Fit | None, QueryFeatures]:
        """A write that changes nothing has no fit, and so no partial credit."""
        fit = self._closest(changes, reads_table=True)[1] if changes.rows else None
        return fit, QueryFeatures(writes=True)

    def _closest(self, result: Result, reads_table: bool) -> tuple[GoldKey, Fit]:
        fits = [(g, self._fit(g, result, reads_table)) for g in self.golds or self.key.golds]
        return fits[0] if len(fits) == 1 else max(fits, key=lambda pair: _closeness(pair[1]))

    def _is_about_the_schema(self, visible: Database) -> bool:
        """As `_only_reads_catalogue`, for a query that has not run."""
        return (
            self._intent in (Intent.STEP, Intent.CLASSIFY)
            and visible.compiles(self.sql)
            and self._only_reads_catalogue(visible)
        )

    def _wording(self) -> QueryFeatures:
        return (
            query_features.wording(self.sql, self.key.golds)
            if self._needs is Needs.WORDING
            else QueryFeatures()
        )

    def _only_reads_catalogue(self, visible: Database) -> bool:
        return (
            self._intent in (Intent.STEP, Intent.CLASSIFY)
            and visible.saw_catalogue
            # A question about the schema itself could otherwise never be answered.
            and not any(gold.reads_catalogue and not gold.tables for gold in self.key.golds)
            and not visible.tables_read(self.sql)
        )

    def _fit(self, gold: GoldKey, result: Result, reads_table: bool) -> Fit:
        expected, result = as_compared(gold.expected[0], result)
        matched = bool(self.golds)
        rows = len(result.rows)
        shared = rows if matched else shared_rows(expected, result, self.key.comparison)
        width = len(result.columns)
        return Fit(width, expected.width, rows, len(expected.rows), shared, reads_table, matched)


def _closeness(fit: Fit) -> tuple[float, int]:
    total = fit.rows + fit.gold_rows
    return fit.shared_rows / total if total else 0.5, -abs(fit.columns - fit.gold_columns)


def _ms(seconds: float) -> float:
    return round(seconds * 1000, 3)
