"""Building a candidate, and checking that it is fair to every right answer."""

import re
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from typing import Self

from referee.compare import Expected
from referee.compare.gold import Runner
from referee.compare.lists import open_separators
from referee.engines import QueryFailed
from referee.facts.draft import Rows
from referee.hidden.analysis.ambiguity import Ambiguity
from referee.hidden.analysis.kept_facts import Relaxation
from referee.hidden.analysis.task import CANDIDATE_STEPS, TaskAnalysis
from referee.hidden.generate.filling import Filler
from referee.hidden.generate.plan import Plan
from referee.hidden.generate.recipes import Recipe
from referee.limits import Limits

# These follow the order of the rows on any data, so reversing it would discard every candidate.
ORDER_DEPENDENT = re.compile(r"group_concat|string_agg|jsonb?_group_|random", re.IGNORECASE)
ALLOWED_FROM = {Ambiguity.MISSING_TERM: Relaxation.GROUPS, Ambiguity.NO_ROWS: Relaxation.ALL}
"""A gold may have a condition that no generated row meets, so these give way."""


@dataclass(frozen=True)
class Candidate:
    """Rows that keep the facts, with each gold's result on them."""

    rows: Rows
    answers: list[Expected]
    has_multi_row_groups: bool
    """Whether each of the gold's groupings makes some group of several rows."""
    plan: Plan
    recipe: Recipe
    content: bytes = b""
    """Its file, once `CandidateBuilder.packed` has made one."""


class CandidateBuilder:
    def __init__(self, analysis: TaskAnalysis, limits: Limits) -> None:
        self._analysis, self._limits, self._clock = analysis, limits, analysis.task.clock
        self._drafted: Filler | None = None
        self._opened = ExitStack()
        self.staging = analysis.shared.database.staging(limits)
        """It holds the latest candidate."""
        self.latest: Runner = self.staging
        """The same, open for the task's own queries. A write needs a copy to change."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.staging.close()
        self._opened.close()

    def draft(self, plan: Plan, recipe: Recipe) -> Candidate | None:
        """Enough of a candidate to see what it is worth: the tables that the gold needs.

        A write needs them all, since foreign keys may carry it to any table. A gold's result on a
        draft may still depend on the order of the rows.
        """
        self._drafted = Filler(plan, recipe)
        return self._build(self._drafted, whole=bool(self._analysis.write))

    def finish(self, plan: Plan, recipe: Recipe) -> Candidate | None:
        """The same candidate with every table filled."""
        filler, self._drafted = self._drafted, None
        if not (filler and filler.plan is plan and filler.recipe == recipe):
            filler = Filler(plan, recipe)
        candidate = self._build(filler, whole=True)
        return None if not candidate or self._depends_on_row_order(candidate) else candidate

    def packed(self, candidate: Candidate) -> Candidate | None:
        """With a file that held nothing before. None if a gold breaks a sandbox's limit there."""
        with self._analysis.shared.database.staging(self._limits) as staging:
            for table, rows in candidate.rows.items():
                staging.fill(table, rows)
            with staging.opened() as database:
                answers = self._analysis.solve(database)
            return (
                answers and replace(candidate, answers=answers, content=staging.content())
            ) or None

    def _build(self, filler: Filler, *, whole: bool) -> Candidate | None:
        """None if the facts cannot be kept, or a gold is ambiguous or fails."""
        self._opened.close()
        plan, staging = filler.plan, self.staging
        if not filler.fill(staging, self._clock, whole=whole) or self._is_ambiguous(
            plan.relaxation
        ):
            return None
        if self._analysis.write:
            self.latest = self._opened.enter_context(staging.opened())
        answers = self._analysis.solve(self.latest)
        if answers is None or any(answer.cuts_a_tie for answer in answers):
            return None
        is_grouped = not any(map(self._finds_nothing, self._analysis.group_size_probes))
        return Candidate(filler.draft.rows, answers, is_grouped, plan, filler.recipe)

    def _finds_nothing(self, sql: str) -> bool:
        with suppress(QueryFailed):
            return not self.staging.run(sql, clock=self._clock, steps=CANDIDATE_STEPS).rows
        return False

    def _is_ambiguous(self, relaxation: Relaxation) -> bool:
        return any(
            probe.fires(self.staging, self._clock, CANDIDATE_STEPS)
            for probe in self._analysis.enforced_probes
            if probe.ambiguity not in ALLOWED_FROM or relaxation < ALLOWED_FROM[probe.ambiguity]
        )

    def _depends_on_row_order(self, candidate: Candidate) -> bool:
        """Scanning backwards finds what no probe can: in a view, say, or a correlated subquery."""
        analysis = self._analysis
        if analysis.write:
            with self.staging.opened(backwards=True) as database:
                return analysis.solve(database) != candidate.answers
        with self.staging.backwards(), suppress(QueryFailed):
            return any(
                analysis.golds_missed(gold.sql, self.staging, [answer])
                for gold, answer in zip(analysis.golds, candidate.answers, strict=True)
                if not (ORDER_DEPENDENT.search(gold.sql) or open_separators(gold.sql))
            )
        return True
