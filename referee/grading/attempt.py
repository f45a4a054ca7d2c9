"""One query against one answer key: running it, and describing its result for a rubric."""

from collections.abc import Sequence
from itertools import chain

from msgspec.structs import replace

from referee.answer_key import AnswerKey, GoldKey, Read
from referee.compare import as_compared, matches, shared_rows
from referee.compare.display.shown import show, show_failure
from referee.compare.lists import open_separators
from referee.compare.numbers import loses_a_value, uses_single_precision, with_rounding
from referee.engines import Database, QueryFailed, Result, engine_for
from referee.engines.tokens import selects_star, words
from referee.grading import query_features
from referee.grading.official import OFFICIAL_RULES
from referee.limits import Limits
from referee.rules.rubrics import RUBRICS, Needs
from referee.types import Fit, Graded, Intent, Query, QueryFeatures, Verdict

Golds = Sequence[int]
"""Places in a key's golds."""

_SETS_CASE = frozenset({"upper", "lower", "initcap"})


class Attempt:
    def __init__(self, query: Query, key: AnswerKey, limits: Limits) -> None:
        self.digest, self.key = query.key, key
        self.limits = key.limits_within(limits)
        self.golds: Golds = range(len(key.golds))
        self._intent = query.intent
        self._explores = query.intent == Intent.EXPLORE
        self._write = None if self._explores else key.write
        self._too_long = len(query.sql) > limits.sql_bytes
        self._sent = "" if self._too_long else query.sql.decode("utf-8", "surrogateescape")
        self.sql = engine_for(key.dialect).plain(self._sent)
        """What is read for its words. The task's own databases run it as it was sent."""
        self._needs = Needs.NOTHING if self._explores else RUBRICS[query.rubric].needs
        self.comparison = key.comparison
        """The key's, and once the answer has run, with what it may have rounded to."""
        self.on_visible: Result | None = None
        self.reads: list[Read] = []
        """The columns that the answer names, once it has matched on the visible database."""

    def is_only_classified(self, visible: Database) -> bool:
        """Whether the query is an attempt that is not to be run yet."""
        return self._intent == Intent.CLASSIFY and not self._is_about_the_schema(visible)

    def run(self, database: Database, deadline: float, most: int | None = None) -> Result:
        if self._too_long:
            size = f"{self.limits.sql_bytes:,}"
            raise QueryFailed(Verdict.TOO_LARGE, f"the query is over {size} bytes long", False)
        if self._write and self._is_about_the_schema(database):
            self._explores, self._write = True, None
        return database.run(
            self._sent,
            clock=self.key.clock,
            deadline=deadline,
            max_rows=most,
            limits=self.limits,
            write=self._write,
        )

    def explores(self, visible: Database) -> bool:
        """For the query that has just run there."""
        return self._explores or (not self._write and self._only_reads_catalogue(visible))

    def matching(self, index: int, golds: Golds, result: Result) -> Golds:
        """Those of `golds` that allow this result on the key's database `index`."""
        keys = self.key.golds
        if result.caseless and any(not _SETS_CASE.isdisjoint(words(gold.sql)) for gold in keys):
            result = replace(result, caseless=())
        if index == 0:
            if self.key.dialect == "postgres":
                columns = chain(result.columns, *(gold.columns for gold in keys))
                if uses_single_precision(columns, [self.sql, *(gold.sql for gold in keys)]):
                    self.comparison = replace(self.comparison, single_precision=True)
                if separators := {each for gold in keys for each in open_separators(gold.sql)}:
                    self.comparison = replace(self.comparison, separators=tuple(sorted(separators)))
            rounding = with_rounding(self.comparison, self.sql, " ".join(gold.sql for gold in keys))
            if rounding.rounded and not loses_a_value(keys[0].expected[0].rows, result.rows):
                self.comparison = rounding
        return [n for n in golds if matches(keys[n].expected[index], result, self.comparison)]

    def restates(self, golds: Golds) -> bool:
        """Whether it is one of them word for word. Generator 1 did not check its golds."""
        key = self.key
        if key.examination is None and len(key.databases) > 1 and key.wording is None:
            return False
        if key.write:
            # The schema keeps the text of a CREATE, layout and all.
            return any(self.sql == key.golds[gold].sql for gold in golds)
        return any(query_features.restates(self.sql, key.golds[gold].sql) for gold in golds)

    def pays_for_rows(self, fit: Fit) -> bool:
        """Whether the rubric would pay for rows of it that may be only listed."""
        return (
            self._needs is Needs.LISTING
            and fit.reads_table
            and bool(fit.shared_rows and not self._write)
        )

    def explored(self, result: Result, cpu_s: float) -> Graded:
        return Graded(None, show(result, self.limits), cpu_ms=_ms(cpu_s))

    def failed(self, failure: QueryFailed, cpu_s: float) -> Graded:
        """The outcome of a failure on the visible database."""
        shown = show_failure(failure)
        if self._explores:
            return Graded(None, shown, cpu_ms=_ms(cpu_s))
        official = False if self.key.official else None
        written = replace(self._wording(), parses=failure.parses, writes=bool(self._write))
        return Graded(failure.verdict, shown, official, _ms(cpu_s), None, written)

    def described(self, visible: Database, result: Result, golds: Golds, cpu_s: float) -> Graded:
        """The outcome if it is wrong, for a result on the visible database that matches `golds`."""
        key, shown = self.key, show(result, self.limits)
        self.on_visible, self.reads = result, visible.reads if golds else []
        if self._write:
            # A write that changes nothing has no fit, and so no partial credit.
            fit = self._closest(result, golds, reads_table=True)[1] if result.rows else None
            return Graded(Verdict.WRONG, shown, None, _ms(cpu_s), fit, QueryFeatures(writes=True))
        reads_table = visible.reads_a_table(self.sql)
        gold, fit = self._closest(result, golds, reads_table)
        rule = OFFICIAL_RULES.get(key.official)
        official = any(rule(gold, result) for gold in key.golds) if rule else None
        if self._needs is Needs.STAR:
            written = QueryFeatures(star=selects_star(self.sql))
        elif fit.matches and reads_table:
            written = QueryFeatures()  # It earns a fixed reward, whatever other data shows.
        elif self._needs is Needs.SOURCES:
            written = query_features.sources(self.sql, result, visible.tables_read(self.sql), gold)
        else:
            written = self._wording()
        return Graded(Verdict.WRONG, shown, official, _ms(cpu_s), fit, written)

    def _closest(self, result: Result, golds: Golds, reads_table: bool) -> tuple[GoldKey, Fit]:
        keys = [self.key.golds[gold] for gold in golds or self.golds]
        fits = [(gold, self._fit(gold, result, reads_table, bool(golds))) for gold in keys]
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

    def _fit(self, gold: GoldKey, result: Result, reads_table: bool, matched: bool) -> Fit:
        expected, result = as_compared(gold.expected[0], result)
        rows = len(result.rows)
        shared = rows if matched else shared_rows(expected, result, self.comparison)
        width = len(result.columns)
        return Fit(width, expected.width, rows, len(expected.rows), shared, reads_table, matched)


def _closeness(fit: Fit) -> tuple[float, int]:
    total = fit.rows + fit.gold_rows
    return fit.shared_rows / total if total else 0.5, -abs(fit.columns - fit.gold_columns)


def _ms(seconds: float) -> float:
    return round(seconds * 1000, 3)
