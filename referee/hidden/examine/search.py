"""The search for a database that keeps the task's facts and tells an answer from the gold.

Every choice is seeded by the task, and all work is counted in candidates and in SQLite's steps.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from random import Random

from msgspec.structs import replace as replace_fields

from referee.answer_key import AnswerKey
from referee.engines import ColumnRef, Value, load_database
from referee.hidden.analysis.kept_facts import Relaxation
from referee.hidden.analysis.task import TaskAnalysis
from referee.hidden.examine import plans
from referee.hidden.examine.fairness import LONGEST_VALUE
from referee.hidden.examine.screening import suspects, worth_screening
from referee.hidden.examine.targets import (
    INEQUALITIES,
    NEGATIONS,
    UNKNOWN_LIMIT,
    TargetReader,
    Targets,
)
from referee.hidden.examine.timer import TooSlow
from referee.hidden.examine.trial import Trial
from referee.hidden.generate.candidates import Candidate, CandidateBuilder
from referee.hidden.generate.plan import Plan
from referee.hidden.generate.planning import make_plan
from referee.hidden.generate.recipes import (
    LARGEST_GROUP,
    MOST_EXTRA_ROWS,
    Recipe,
    sizes,
    small_recipe,
)
from referee.hidden.writes.analysis import analysis_for

PLAIN_CANDIDATES = 4
"""How many fair candidates an answer faces that only looks a value up."""
MATCHING_CANDIDATES = 12
"""For one that adds no value, or asks for a visible one in another column."""
PLANTED_CANDIDATES = 64
TRIES_A_CANDIDATE = 2
MOST_TARGETS = 24
"""With more values than this, a try for each would take too long."""
VALUES_A_CANDIDATE = 3
JOINED_CHANCE = 0.6
"""That children seek out the rows with those values. A gold may want the rows that have none."""
NAMED_CHANCE = 0.5
"""That such a value is put into a row that the gold names."""
MOST_SUSPECTS = 4
SCREENED_BYTES = 30_000_000
"""The length of the answer, times the number of values that are screened."""
MOST_SCREENED = 2_000
MOST_VALUES_AT_ONCE = 500
LARGE_WITH_VALUES = 2
LARGEST_ROW_COUNT = 5_000
MOST_ROW_COUNTS = 3
GROWTH = ((2, 0.9), (3, 0.5), (3, 0.1), (8, 0.9), (8, 0.3), (30, 0.6))
"""Extra rows for each row wanted, and a bias: a gold may want the rows that match, or the rest."""
SMALLEST_ESTIMATED = 400
"""For a LIMIT from here on, a failed try costs more than a few smaller ones that show the size."""
LEAST_GROWTH = 1.3
"""Of a result, when its tables grow threefold."""
MARGINS = (1.2, 2, 4)
SMALL_ROWS = 100
"""Any fair answer finishes on a database whose tables have at most this many rows."""

_MOST_PLANNED = 64
_PLANNED: dict[tuple[Path, str], tuple[TaskAnalysis, list[Plan]]] = {}
_Values = dict[ColumnRef, list[Value]]


def analysis_of(key: AnswerKey, visible: Path) -> TaskAnalysis:
    """The analysis that the key was built from."""
    source = key.examination
    assert source is not None
    return analysis_for(source.task, key, visible, source.seed, source.cues)


def search(trial: Trial, visible: Path) -> None:
    """Go on until the trial is over or the candidates are. Raises `TooSlow`."""
    key = trial.key
    analysis, gold_plans = _planned(key, visible)
    targets = Targets(is_harmless=False)
    if trial.answer.needs_own_databases:
        small = replace_fields(trial.limits, value_bytes=2 * LONGEST_VALUE)
        with (
            analysis.shared.database.without_rows(small) as scratch,
            trial.timer.running_the_answer(),
        ):
            targets = TargetReader(analysis, gold_plans[-1], trial.answer, scratch).read()
    if targets.is_harmless and not trial.answer.has_new_tables:
        return
    bases = [plans.varying(plan, targets, trial.answer) for plan in gold_plans]
    with CandidateBuilder(analysis, trial.limits) as builder:
        _Search(trial, analysis, builder, targets, bases).run()


def _planned(key: AnswerKey, visible: Path) -> tuple[TaskAnalysis, list[Plan]]:
    """Kept for the latest few tasks, since a trainer sends many answers to one task together."""
    assert key.examination is not None
    name = visible, key.examination.seed
    if name not in _PLANNED:
        analysis = analysis_of(key, visible)
        levels = map(Relaxation, key.examination.relaxations or (0,))
        _PLANNED[name] = analysis, [make_plan(analysis, n, Random(analysis.seed)) for n in levels]
        if len(_PLANNED) > _MOST_PLANNED:
            del _PLANNED[next(iter(_PLANNED))]
    return _PLANNED[name]


@dataclass
class _Search:
    trial: Trial
    analysis: TaskAnalysis
    builder: CandidateBuilder
    targets: Targets
    bases: list[Plan]
    """A plan for each level of relaxation that the task's own databases needed."""

    def __post_init__(self) -> None:
        self._values = {ref: self.targets.of(ref) for ref in self.targets.columns}
        self._recipes = 0
        self._is_large = False
        """Of the latest candidate."""
        usage, schema = self.trial.answer.usage, self.analysis.visible.schema
        tables = {table.name for name in usage.tables if (table := schema.table(name))}
        self._needs_every_table = usage.joins_by_name or not tables <= {*self.bases[0].needed}

    def run(self) -> None:
        trial = self.trial
        for draft in self._candidates():
            whole: Candidate | None = draft
            missed = self._missed(draft)
            if missed and not self._needs_every_table:
                whole = self.builder.finish(draft.plan, draft.recipe)
                # An answer that has spent its steps on the draft has none left to run again.
                missed = self._missed(whole) if whole and not trial.is_over else missed
            if whole and missed:
                trial.rule_out(missed, self.builder.staging.content(), whole.answers)
            if trial.is_over:
                return

    def _missed(self, candidate: Candidate) -> list[int]:
        """Of the latest candidate."""
        content = self.builder.staging.content()
        return self.trial.missed(content, candidate.answers, is_large=self._is_large)

    def _candidates(self) -> Iterator[Candidate]:
        """The likeliest first, since a costly answer may run out of steps."""
        targets = self.targets
        counts = [count for count in targets.row_counts if 2 < count <= LARGEST_ROW_COUNT]
        is_padded = sum(map(len, self._values.values())) > MOST_TARGETS
        if len(counts) > MOST_ROW_COUNTS or not targets.is_complete:
            self.trial.is_full = False
            counts = sorted({UNKNOWN_LIMIT, *counts[-1:]})
        self.trial.is_full &= not is_padded
        small = self._small(self._values, self._small_count())
        yield from islice(small, PLAIN_CANDIDATES)
        for count in counts:
            yield from self._large(count, {})
        if is_padded:
            for ref, value in islice(self._suspects(), MOST_SUSPECTS):
                yield from self._small({ref: [value]}, PLANTED_CANDIDATES)
            most = min(max(map(len, self._values.values())), MOST_VALUES_AT_ONCE)
            yield from islice(self._large(most, self._values), LARGE_WITH_VALUES)
        yield from small
        for count in counts if self.analysis.requirements.grouped else ():
            if count <= LARGEST_GROUP and count not in targets.limits:
                yield from self._grouped(count)

    def _small_count(self) -> int:
        """An answer that only swaps the gold's constants for visible ones has looked them up."""
        answer, values = self.trial.answer, self._values
        is_new = any(plans.has_new(self.bases[0], ref, values[ref]) for ref in values)
        words = {word for clause in answer.added for word in clause.tokens}
        if not (values or self.targets.compared):
            is_rare = "null" in words and any(map(self._may_be_null, self.targets.values))
            return PLANTED_CANDIDATES if is_rare else MATCHING_CANDIDATES
        if (is_new and answer.adds_constants) or words & NEGATIONS:
            return PLANTED_CANDIDATES
        if not answer.keeps_constants:
            return PLAIN_CANDIDATES
        # One more value beside the gold's own shows only where its row decides the result.
        is_alternative = any(map(self.analysis.requirements.is_constrained, values))
        return PLANTED_CANDIDATES if is_alternative or words & INEQUALITIES else MATCHING_CANDIDATES

    def _may_be_null(self, ref: ColumnRef) -> bool:
        return ref.column in self.bases[0].tables[ref.table].nullable

    def _small(self, values: _Values, count: int) -> Iterator[Candidate]:
        """Every other one holds values for all the columns, and the rest for one column each."""
        refs, rng = list(values), Random(self.analysis.seed)

        def tries() -> Iterator[Candidate | None]:
            for number in range(count * TRIES_A_CANDIDATE):
                chosen = [refs[number // 2 % len(refs)]] if refs and number % 2 else refs
                size = rng.randint(1, VALUES_A_CANDIDATE)
                sample = {r: rng.sample(values[r], min(size, len(values[r]))) for r in chosen}
                base = self.bases[-1 - number // 2 % len(self.bases)]
                joined = rng.random() < JOINED_CHANCE
                plan = plans.planting(base, sample, joined=joined)
                if rng.random() < NAMED_CHANCE:
                    plan = plans.in_named_rows(plan, sample, rng)
                recipe = self._recipe(plan)
                is_sparse = bool(sample) and not (joined or recipe.group_size) and number % 3 > 0
                yield self._build(plan, replace(recipe, few_children=True) if is_sparse else recipe)

        return islice(filter(None, tries()), count)

    def _large(self, count: int, values: _Values) -> Iterator[Candidate]:
        """Larger and larger, until a gold has more than `count` rows or clearly never will."""
        base, single_rows, built = plans.planting(self.bases[-1], values, joined=True), 0, 0
        may_be_single = len(self.analysis.answers[self.trial.golds[0]].rows) <= 1
        tries = [(count * factor + 5, bias) for factor, bias in GROWTH]
        if count >= SMALLEST_ESTIMATED and count in self.targets.limits:
            tries = self._estimated(base, count)
        for extra, bias in tries:
            if candidate := self._grown(base, extra := min(extra, MOST_EXTRA_ROWS), bias):
                yield candidate
                rows = self._result_rows(candidate)
                single_rows += rows == 1
                # A write lists an updated row twice, as removed and as added.
                wanted = 2 * count if self.analysis.write else count
                if rows > wanted or (may_be_single and single_rows == 2):
                    return
            if (built := built + extra) > 2 * MOST_EXTRA_ROWS:
                return

    def _estimated(self, base: Plan, count: int) -> list[tuple[int, float]]:
        """The extra rows and the bias for a result of `count` rows, going by smaller candidates.

        There are none if the result stops growing, as one with a row for each month does, or if
        it would take too many.
        """
        small, rows = SMALLEST_ESTIMATED // 2, dict[float, int]()
        for _, bias in GROWTH[:3]:
            if 2 * max(rows.values(), default=0) < small:
                rows[bias] = self._result_rows(self._grown(base, small, bias))
        bias = max(rows, key=rows.__getitem__)
        more = self._result_rows(larger := self._grown(base, 3 * small, bias))
        if not larger or more <= rows[bias] * LEAST_GROWTH:
            return []
        if max(map(len, larger.rows.values())) * count / more > 2 * MOST_EXTRA_ROWS:
            return []
        return [(round(margin * count * 3 * small / more), bias) for margin in MARGINS]

    def _grown(self, base: Plan, extra: int, bias: float) -> Candidate | None:
        plan = plans.growing(base, extra, Random(self.analysis.seed))
        recipe = replace(self._recipe(plan), scale=6, bias=bias, variety=1.5, extra_rows=extra)
        return self._build(plan, recipe)

    def _result_rows(self, candidate: Candidate | None) -> int:
        return len(candidate.answers[self.trial.golds[0]].distinct().rows) if candidate else 0

    def _grouped(self, count: int) -> Iterator[Candidate]:
        plan = plans.counting(self.bases[-1], count)
        for _ in range(PLAIN_CANDIDATES):
            recipe = replace(self._recipe(plan), group_size=count)
            yield from filter(None, [self._build(plan, recipe)])

    def _suspects(self) -> Iterator[tuple[ColumnRef, Value]]:
        fair = self._small({}, PLANTED_CANDIDATES)
        base = next((c for c in fair if all(answer.rows for answer in c.answers)), None)
        if base is None:
            return iter(())
        answer = self.trial.answer
        most = min(MOST_SCREENED, SCREENED_BYTES // len(answer.sql))
        screened = worth_screening(self._values, answer.added)[:most]
        return suspects(base, screened, self._differs, self.trial.limits)

    def _differs(self, content: bytes) -> bool:
        trial = self.trial
        trial.timer.check()
        with load_database(content, trial.limits) as database:
            answers = self.analysis.solve(database)
        return bool(answers and not trial.is_over and trial.missed(content, answers, is_large=True))

    def _recipe(self, plan: Plan) -> Recipe:
        self._recipes += 1
        return small_recipe(plan, self.analysis.seed, self._recipes - 1)

    def _build(self, plan: Plan, recipe: Recipe) -> Candidate | None:
        timer = self.trial.timer
        timer.check()
        self._is_large = max(sizes(plan, recipe).values(), default=0) > SMALL_ROWS
        if self._is_large and timer.is_short:
            raise TooSlow
        build = self.builder.finish if self._needs_every_table else self.builder.draft
        return build(plan, recipe)
