"""A task as the generator studies it: its requirements, ambiguities and mutants."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from random import Random

from msgspec.structs import replace

from referee.compare import Comparison, Expected, matches, most_rows
from referee.compare.gold import Gold, Runner
from referee.engines import QueryFailed
from referee.engines.write_rule import WriteRule
from referee.facts.evidence import Given
from referee.facts.fact import Fact
from referee.facts.invariants import invariant
from referee.facts.mining import facts_of
from referee.facts.profile.sampling import SEARCH_STEPS
from referee.facts.profile.visible import Visible
from referee.facts.templates.unique import Unique
from referee.hidden.analysis.ambiguity import Probe, group_size_probes, probes
from referee.hidden.analysis.empty_columns import examples_for_empty_columns
from referee.hidden.analysis.functions import unfolded
from referee.hidden.analysis.implicit_constraints import (
    names_as_ids,
    repeats_by_joining,
    rows_beyond,
    surplus_rows,
)
from referee.hidden.analysis.kept_facts import Relaxation, kept_facts
from referee.hidden.analysis.named_rows import NamedRow, named_rows
from referee.hidden.analysis.names import Names
from referee.hidden.analysis.requirements import QueryRequirements, read_requirements
from referee.hidden.analysis.syntax import Node
from referee.hidden.mutants import Mutant, mutants_of
from referee.hidden.mutants.edits import Context
from referee.hidden.mutants.equivalence import Equivalence
from referee.spec import TaskSpec
from referee.wording.cues import Cues

CANDIDATE_STEPS = 2_000_000


@dataclass(frozen=True)
class TaskAnalysis:
    """`answers` holds each gold's result on the visible database."""

    task: TaskSpec
    shared: Visible
    """The visible database as all of its tasks see it."""
    answers: list[Expected]
    seed: str
    cues: Cues

    @cached_property
    def names(self) -> Names:
        return Names.of(self.shared.schema, self.shared.database.engine.sqlglot_dialect)

    @cached_property
    def visible(self) -> Visible:
        examples = examples_for_empty_columns(self.trees, self.shared, self.names)
        return self.shared.for_task(self.task.clock, examples)

    @cached_property
    def golds(self) -> list[Gold]:
        return [Gold(sql, self.task.ordered) for sql in self.task.golds]

    @property
    def write(self) -> WriteRule | None:
        """None unless the task is a write task."""
        return None

    @property
    def queries(self) -> Sequence[str]:
        """The queries that candidates are built for."""
        return self.task.golds

    def reads(self, gold: str) -> list[tuple[str, str]]:
        """The tables and columns that a gold reads, in lower case."""
        return [(ref.table.lower(), ref.column.lower()) for ref in self.shared.columns_read(gold)]

    @cached_property
    def parsed(self) -> list[Node | str]:
        """Each query's tree, or its text if sqlglot cannot read it."""
        trees = ((self.names.read(sql), sql) for sql in self.queries)
        return [unfolded(tree, self.names, self.shared) if tree else sql for tree, sql in trees]

    @cached_property
    def trees(self) -> list[Node]:
        return [tree for tree in self.parsed if not isinstance(tree, str)]

    @cached_property
    def requirements(self) -> QueryRequirements:
        """What candidates are built to test."""
        found = read_requirements(self.parsed, self.visible, self.names)
        found.writes = bool(self.write)
        return found

    @cached_property
    def named_rows(self) -> list[NamedRow]:
        return named_rows(self.visible, self.requirements, self.answers, self.cues.ids)

    def facts(
        self, relaxation: Relaxation, wanted: QueryRequirements, more: Sequence[Fact] = ()
    ) -> list[Fact]:
        """The facts that a candidate keeps: the database's, and those that keep the golds fair."""
        every = [*facts_of(self.shared, self.task.database.invariants), *self._implicit_keys, *more]
        kept = kept_facts(every, self.visible, wanted, self.named_rows, relaxation)
        own = (invariant(self.shared, sql, Given.ASSUMED) for sql in self.implicit_constraints)
        return [*kept, *(own if relaxation < Relaxation.ALL else ())]

    @cached_property
    def repeats_decide(self) -> bool:
        """Whether a hidden database may fail an answer that differs only in repeated rows."""
        shown = any(answer.has_duplicates for answer in self.answers)
        return self.task.duplicates == "count" and (self.cues.repeats or shown)

    @cached_property
    def probes(self) -> list[Probe]:
        return [probe for tree in self.trees for probe in probes(tree)]

    @cached_property
    def enforced_probes(self) -> list[Probe]:
        """Those that no hidden database may fire."""
        visible = self.visible.database, self.task.clock, SEARCH_STEPS
        return [
            p for p in self.probes if not (p.ambiguity.is_fair_if_visible and p.fires(*visible))
        ]

    @cached_property
    def implicit_constraints(self) -> list[str]:
        """Queries for the rows that make the gold ambiguous, which can be deleted."""
        surplus = [sql for tree in self.trees for sql in surplus_rows(tree)]
        if enough := self.cues.enough:
            surplus += [rows_beyond(tree, enough) for tree in self.trees]
        return [*self._repeats, *filter(self._finds_nothing, surplus)]

    @cached_property
    def _repeats(self) -> list[str]:
        trees = self.trees if self.repeats_decide else ()
        found = [sql for tree in trees for sql in repeats_by_joining(tree, self.names)]
        return list(filter(self._finds_nothing, found))

    def _finds_nothing(self, sql: str) -> bool:
        return self.visible.rows(f"SELECT 1 FROM ({sql}) AS found LIMIT 1") == []

    @cached_property
    def _implicit_keys(self) -> list[Fact]:
        """Columns that are kept unique together, since a repeat would make a gold ambiguous."""
        trees, wanted = () if self.cues.distinct else self.trees, self.requirements
        named = [key for tree in trees for key in names_as_ids(tree, self.names, self.visible)]
        ranked = [[ref] for ref in wanted.ranked if self.visible.column(ref).unique]
        return [
            Unique(self.visible, key[0].table, tuple(ref.column for ref in key))
            for key in (*named, *wanted.window_keys, *ranked)
            if all(ref.table == key[0].table for ref in key)
        ]

    @cached_property
    def group_size_probes(self) -> list[str]:
        return [sql for tree in self.trees[:1] for sql in group_size_probes(tree)]

    @cached_property
    def mutants(self) -> list[Mutant]:
        """Of the first readable gold."""
        return [mutant for tree in self.trees[:1] for mutant in self.mutants_of(tree)]

    def mutants_of(self, tree: Node) -> list[Mutant]:
        """Less those that SQLite refuses to compile."""
        context = Context(
            self.visible,
            self.names,
            Equivalence(self.visible, self.names, self.facts(Relaxation.NONE, self.requirements)),
            Random(self.seed),
            ordered=self.golds[0].ordered,
            visible_rows=len(self.answers[0].rows),
            lists_once=bool(self._repeats),
            repeats_decide=self.repeats_decide,
            named_rows=self.named_rows,
            rounds=self.task.decimals is not None,
        )
        found = mutants_of(tree, context)
        return [mutant for mutant in found if self.visible.compiles(mutant.sql)]

    @property
    def comparison(self) -> Comparison:
        return Comparison(self.task.column_order, self.task.decimals)

    def solve(self, database: Runner) -> list[Expected] | None:
        """Each gold's result on a candidate, or None if one fails there."""
        clock = self.task.clock
        try:
            found = [g.expected(database, clock=clock, steps=CANDIDATE_STEPS) for g in self.golds]
        except QueryFailed:
            return None
        return [self.as_hidden(answer) for answer in found]

    def as_hidden(self, answer: Expected) -> Expected:
        """A gold's result, with the rule for repeated rows that holds on a hidden database."""
        return answer if self.repeats_decide else replace(answer, ignores_duplicates=True)

    def golds_missed(
        self, sql: str, database: Runner, answers: list[Expected], steps: int = CANDIDATE_STEPS
    ) -> Iterable[int]:
        """The golds that a query does not match. Raises `QueryFailed` if it gives no result."""
        most = most_rows(answers)
        result = database.run(
            sql, clock=self.task.clock, steps=steps, max_rows=most, write=self.write
        )
        return [
            n for n, answer in enumerate(answers) if not matches(answer, result, self.comparison)
        ]
