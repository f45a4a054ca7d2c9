"""Searching for the few candidates that between them kill the most mutants."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from random import Random

from msgspec.structs import replace

from referee.compare import Expected, matches
from referee.compare.gold import Runner
from referee.engines import Column, QueryFailed, Result
from referee.hidden.analysis.kept_facts import Relaxation
from referee.hidden.analysis.task import TaskAnalysis
from referee.hidden.generate.candidates import Candidate, CandidateBuilder
from referee.hidden.generate.plan import Plan
from referee.hidden.generate.planning import make_plan
from referee.hidden.generate.recipes import Recipe, make_recipe

MOST_DATABASES = 8
MOST_TRIES = 80
MOST_IDLE_TRIES = 10
"""How many fair candidates in a row may add nothing before the search gives up."""


class Goal(Enum):
    """What the hidden databases should show, besides killing each mutant."""

    LISTING_FAILS = auto()
    """The visible answer, written as constants, is wrong on some database."""
    ANOTHER_ANSWER = auto()
    """The gold has rows there too, so that no rows at all is wrong as well."""
    MULTI_ROW_GROUPS = auto()
    """An aggregate by groups is not tested while each group has one row."""
    BREADTH = auto()
    """A mistake that is no mutant may depend on any one value, so one database holds many."""


# A mutant's number with a gold's: a mutant is dead once it has missed every gold somewhere.
Miss = tuple[int, int]
Target = Miss | Goal


@dataclass(frozen=True)
class Evaluated:
    candidate: Candidate
    hits: frozenset[Target]


def misses(
    analysis: TaskAnalysis, database: Runner, answers: list[Expected], mutants: set[int]
) -> set[Miss]:
    """On a hidden database, failing to run is a miss like any other."""
    found: set[Miss] = set()
    for number in sorted(mutants):
        try:
            golds = analysis.golds_missed(analysis.mutants[number].sql, database, answers)
        except QueryFailed:
            golds = range(len(answers))
        found.update((number, gold) for gold in golds)
    return found


def is_another_answer(analysis: TaskAnalysis, answers: list[Expected]) -> bool:
    """Whether neither a listing of the visible answer nor an empty one would pass here."""
    return all(
        answer.rows and not _is_listing(answer, seen, analysis)
        for answer, seen in zip(answers, analysis.answers, strict=True)
    )


def goals_reached(analysis: TaskAnalysis, answers: list[Expected]) -> set[Target]:
    """The goals that the golds' results on one database reach."""
    if is_another_answer(analysis, answers):
        return {Goal.LISTING_FAILS, Goal.ANOTHER_ANSWER}
    pairs = zip(answers, analysis.answers, strict=True)
    return set() if any(_is_listing(*pair, analysis) for pair in pairs) else {Goal.LISTING_FAILS}


def _is_listing(answer: Expected, seen: Expected, analysis: TaskAnalysis) -> bool:
    columns = [Column("", None, None)] * seen.width
    loosened = replace(answer, rows=seen.rows, ordered=False, ties=seen.ties)
    return matches(loosened, Result(columns, answer.rows), analysis.comparison)


def select(
    analysis: TaskAnalysis, builder: CandidateBuilder, already_hit: set[Target]
) -> list[Evaluated]:
    """Nothing, if a listing passes on every candidate, so that the task's strength is 0."""
    mutants, golds = range(len(analysis.mutants)), range(len(analysis.golds))
    targets: set[Target] = {*Goal, *((mutant, gold) for mutant in mutants for gold in golds)}
    search = _Search(analysis, builder, targets - already_hit)
    for plan in search.plans():
        search.run(plan)
    if Goal.LISTING_FAILS in search.wanted:
        return []
    chosen = _fewest(search.pool, targets - already_hit)
    return [Evaluated(c, each.hits) for each in chosen if (c := builder.packed(each.candidate))]


@dataclass
class _Search:
    analysis: TaskAnalysis
    builder: CandidateBuilder
    wanted: set[Target]
    pool: list[Evaluated] = field(default_factory=list)

    def plans(self) -> Iterator[Plan]:
        analysis = self.analysis
        for relaxation in Relaxation if analysis.requirements.tables else ():
            if relaxation is Relaxation.COLUMNS and not analysis.named_rows:
                continue  # The next level keeps the same rules.
            vacuous = Goal.ANOTHER_ANSWER in self.wanted
            single_rows = Goal.MULTI_ROW_GROUPS in self.wanted and relaxation is Relaxation.GROUPS
            if vacuous or single_rows or relaxation is Relaxation.NONE:
                yield make_plan(analysis, relaxation, Random(analysis.seed))

    def run(self, plan: Plan) -> None:
        """A relaxed plan's candidates are discarded unless one of them reaches a goal."""
        wanted, pool, idle = set(self.wanted), list(self.pool), 0
        for number in range(MOST_TRIES):
            most_idle = MOST_IDLE_TRIES * (4 if Goal.ANOTHER_ANSWER in self.wanted else 1)
            if not self.wanted or idle >= most_idle:
                break
            recipe = make_recipe(plan, self.analysis.seed, number)
            # The first candidate is nearly always kept, so a draft of it would be wasted.
            is_first = not (number or self.pool)
            build = self.builder.finish if is_first else self.builder.draft
            if not self._is_worth_trying(recipe, number) or not (draft := build(plan, recipe)):
                continue
            idle += 1
            if is_first:
                self._keep(draft)
                idle = 0
            elif self._adds_something(draft) and (candidate := self.builder.finish(plan, recipe)):
                self._keep(candidate)
                idle = 0
        reached = (wanted - self.wanted) & {Goal.ANOTHER_ANSWER, Goal.MULTI_ROW_GROUPS}
        if plan.relaxation and not reached:
            self.wanted, self.pool = wanted, pool

    def _keep(self, candidate: Candidate) -> None:
        hits = frozenset(self._hits(candidate, set(range(len(self.analysis.mutants)))))
        self.pool.append(Evaluated(candidate, hits))
        self.wanted -= hits

    def _is_worth_trying(self, recipe: Recipe, number: int) -> bool:
        """Broad candidates are slow: one is enough, and some golds are ambiguous on them all."""
        if recipe.is_broad:
            return Goal.BREADTH in self.wanted and number < MOST_TRIES // 3
        return self.wanted != {Goal.BREADTH}

    def _hits(self, candidate: Candidate, mutants: set[int]) -> Iterator[Target]:
        """Of the builder's latest candidate. The goals come first, since they cost no query."""
        goals = goals_reached(self.analysis, candidate.answers)
        yield from goals
        if Goal.ANOTHER_ANSWER in goals and candidate.has_multi_row_groups:
            yield Goal.MULTI_ROW_GROUPS
        if Goal.ANOTHER_ANSWER in goals and candidate.recipe.is_broad:
            yield Goal.BREADTH
        for number in sorted(mutants):
            yield from misses(self.analysis, self.builder.latest, candidate.answers, {number})

    def _adds_something(self, draft: Candidate) -> bool:
        alive = {target[0] for target in self.wanted if isinstance(target, tuple)}
        return any(hit in self.wanted for hit in self._hits(draft, alive))


def _fewest(pool: list[Evaluated], targets: set[Target]) -> list[Evaluated]:
    """Greedy set cover, goals first. The first chosen kills most, so grading stops soonest."""
    chosen: list[Evaluated] = []
    left = set(targets)
    while len(chosen) < MOST_DATABASES and any(evaluated.hits & left for evaluated in pool):
        best = max(pool, key=lambda p: (len(p.hits & left & {*Goal}), len(p.hits & left)))
        chosen.append(best)
        left -= best.hits
    for evaluated in list(chosen):
        others = [other.hits for other in chosen if other is not evaluated]
        if evaluated.hits & targets <= frozenset().union(*others):
            chosen.remove(evaluated)
    return chosen
