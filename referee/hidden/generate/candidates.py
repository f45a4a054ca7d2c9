"""Building a candidate, and checking that it is fair to every right answer."""

import re
from contextlib import ExitStack, closing
from dataclasses import dataclass
from typing import Self

import apsw

from referee.compare import Expected, matches
from referee.compare.gold import Runner
from referee.engines import Column, Result, Row
from referee.engines.sqlite import Database
from referee.hidden.analysis.ambiguity import Ambiguity
from referee.hidden.analysis.task import CANDIDATE_STEPS, TaskAnalysis
from referee.hidden.budget import check_memory, rows_within
from referee.hidden.generate.filling import empty_database, fill
from referee.hidden.generate.plan import Plan, Relaxation
from referee.hidden.generate.recipes import Recipe
from referee.hidden.generate.workspace import Workspace
from referee.hidden.profile.sampling import Record
from referee.hidden.profile.schema import Table
from referee.limits import Limits

# These follow the order of the rows on any data, so reversing it would discard every candidate.
ORDER_DEPENDENT = re.compile(r"group_concat|string_agg|jsonb?_group_|random", re.IGNORECASE)
ALLOWED_FROM = {Ambiguity.MISSING_TERM: Relaxation.GROUPS, Ambiguity.NO_ROWS: Relaxation.ANSWER}
"""A gold may have a condition that no generated row meets, so these give way."""


@dataclass(frozen=True)
class Candidate:
    """A database that keeps the rules, with each gold's result on it."""

    content: bytes
    answers: list[Expected]
    has_multi_row_groups: bool
    """Whether each of the gold's groupings makes some group of several rows."""
    plan: Plan
    recipe: Recipe


class CandidateBuilder:
    def __init__(self, analysis: TaskAnalysis, limits: Limits) -> None:
        self._analysis = analysis
        self._limits = limits
        self._draft = self._blank()
        self._workspace = Workspace(self._draft)
        self._made: tuple[Plan, Recipe, dict[str, list[Record]]] | None = None
        self._opened = ExitStack()
        self.latest: Runner = self._workspace
        """The latest candidate, open for the task's own queries until the next one is built."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._draft.close()
        self._opened.close()

    def draft(self, plan: Plan, recipe: Recipe) -> Candidate | None:
        """Enough of a candidate to see what it is worth: the tables that the gold needs.

        A write needs them all, since foreign keys may carry it to any table. A gold's result on a
        draft may still depend on the order of the rows.
        """
        self._opened.close()
        return self._build(self._draft, plan, recipe, whole=bool(self._analysis.write))

    def drafted_rows(self, draft: Candidate) -> list[tuple[Table, list[Row]]] | None:
        """What the latest draft's tables store, unless a gold depends on their order."""
        if self._depends_on_row_order(self._draft, draft.answers):
            return None
        tables = (draft.plan.tables[name].profile.table for name in draft.plan.needed)
        return [(table, table.rows_in(self._draft, table.stored)) for table in tables]

    def finish(self, plan: Plan, recipe: Recipe) -> Candidate | None:
        """The same candidate with every table filled, in a file that held nothing before."""
        self._opened.close()
        connection = self._opened.enter_context(closing(self._blank()))
        candidate = self._build(connection, plan, recipe, whole=True)
        if candidate is None or self._depends_on_row_order(connection, candidate.answers):
            return None
        if not self._analysis.write:
            self.latest = Workspace(connection)
        return candidate

    def _blank(self) -> apsw.Connection:
        return empty_database(self._analysis.visible.schema, self._limits.value_bytes)

    def _build(
        self, connection: apsw.Connection, plan: Plan, recipe: Recipe, *, whole: bool
    ) -> Candidate | None:
        """None if the rules cannot be kept, or a gold is ambiguous or fails."""
        if not (self._made and self._made[0] is plan and self._made[1] == recipe):
            self._made = plan, recipe, {}
        try:
            if not fill(connection, plan, recipe, whole=whole, made=self._made[2]):
                return None
        except (apsw.Error, MemoryError) as error:
            check_memory(error)
            return None
        if self._is_ambiguous(connection, plan.relaxation):
            return None
        content = connection.serialize("main")
        self.latest = self._workspace
        # A gold must also keep the sandbox's limits on a database that may be stored.
        if whole:
            self.latest = self._opened.enter_context(Database.load(content, self._limits))
        answers = self._analysis.solve(self.latest)
        if answers is None or any(answer.cuts_a_tie for answer in answers):
            return None
        probes = self._analysis.group_size_probes
        groups = (rows_within(connection, sql, steps=CANDIDATE_STEPS) for sql in probes)
        return Candidate(content, answers, [] not in groups, plan, recipe)

    def _is_ambiguous(self, connection: apsw.Connection, relaxation: Relaxation) -> bool:
        return any(
            probe.fires(connection, CANDIDATE_STEPS)
            for probe in self._analysis.enforced_probes
            if probe.ambiguity not in ALLOWED_FROM or relaxation < ALLOWED_FROM[probe.ambiguity]
        )

    def _depends_on_row_order(self, connection: apsw.Connection, answers: list[Expected]) -> bool:
        """Scanning backwards finds what no probe can: in a view, say, or a correlated subquery."""
        if self._analysis.write:
            content = connection.serialize("main")
            with Database.load(content, self._limits, backwards=True) as database:
                return self._analysis.solve(database) != answers
        connection.pragma("reverse_unordered_selects", True)
        try:
            for gold, answer in zip(self._analysis.golds, answers, strict=True):
                if ORDER_DEPENDENT.search(gold.sql):
                    continue
                rows = rows_within(connection, gold.sql, steps=CANDIDATE_STEPS)
                result = Result([Column("", None, None)] * answer.width, rows or [])
                if rows is None or not matches(answer, result, self._analysis.comparison):
                    return True
            return False
        finally:
            connection.pragma("reverse_unordered_selects", False)
