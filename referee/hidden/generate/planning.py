"""Working out a plan from the visible database and what the gold asks of it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from random import Random

from referee.engines import ColumnRef, ForeignKey
from referee.facts.evidence import Given
from referee.facts.fact import Fact
from referee.facts.invariants import Invariant
from referee.facts.profile.visible import Visible
from referee.facts.templates.references import Reference
from referee.facts.templates.unique import Unique
from referee.hidden.analysis.boundary_values import boundary_values, exact_values
from referee.hidden.analysis.kept_facts import Relaxation
from referee.hidden.analysis.named_rows import NamedRow
from referee.hidden.analysis.requirements import QueryRequirements
from referee.hidden.analysis.task import TaskAnalysis
from referee.hidden.generate.fixed_rows import RowFixer
from referee.hidden.generate.joins import (
    is_respelt,
    joins_of_gold,
    parents_first,
    with_parents_constants,
)
from referee.hidden.generate.plan import Plan, TablePlan

MOST_ROWS_KEPT = 50


def make_plan(
    analysis: TaskAnalysis, relaxation: Relaxation, rng: Random, more: Sequence[Fact] = ()
) -> Plan:
    """`more` are further facts, which are given up as the database's own are."""
    visible = analysis.visible
    foreign_keys, found = joins_of_gold(visible, analysis.requirements)
    respelt = [fk for fk in foreign_keys if is_respelt(visible, analysis.requirements, fk)]
    wanted = with_parents_constants(analysis.requirements, foreign_keys, respelt)
    facts = [
        replace(f, respelt=True) if isinstance(f, Reference) and f.foreign_key in respelt else f
        for f in analysis.facts(relaxation, wanted, [*found, *more])
    ]
    ruled = [name for fact in facts if _bears_on(fact, wanted) for name in sorted(fact.tables)]
    needed = parents_first([*wanted.tables, *ruled], foreign_keys)
    named = analysis.named_rows if relaxation < Relaxation.NAMES else []
    planner = _Planner(visible, wanted, relaxation, foreign_keys, facts, named, rng)
    order = parents_first([*needed, *visible.tables], foreign_keys)
    tables = {name: planner.table(name) for name in order}
    for name in needed:
        if not (relaxation or name in ruled) and _can_keep(tables[name], tables):
            tables[name] = replace(tables[name], kept=True)
    return Plan(visible, wanted, relaxation, tables, needed, planner.facts)


def _bears_on(fact: Fact, wanted: QueryRequirements) -> bool:
    """Whether a draft needs the fact's tables: a total that the gold reads needs its lines."""
    is_read = fact.table in wanted.tables and not fact.columns.isdisjoint(wanted.used)
    return isinstance(fact, Invariant) or (is_read and not isinstance(fact, Reference))


def _can_keep(table: TablePlan, tables: dict[str, TablePlan]) -> bool:
    """A small table that the gold does not read holds values that a right answer may rely on."""
    profile = table.profile
    return (
        not table.read
        and profile.whole
        and 0 < len(profile.rows) <= MOST_ROWS_KEPT
        and all(tables[fk.parent].kept for fk in table.foreign_keys)
        and not any(table.boundary_values.values())
        and all(
            v in profile.columns[c].sample_rows for c, values in table.exact.items() for v in values
        )
    )


@dataclass
class _Planner:
    visible: Visible
    requirements: QueryRequirements
    relaxation: Relaxation
    foreign_keys: list[ForeignKey]
    facts: list[Fact]
    named: list[NamedRow]
    rng: Random

    def table(self, name: str) -> TablePlan:
        profile, requirements = self.visible.tables[name], self.requirements
        own = [fact for fact in self.facts if fact.table == name]
        references = {fact.foreign_key: fact for fact in own if isinstance(fact, Reference)}
        foreign_keys = {fk: references.get(fk) for fk in self.foreign_keys if fk.child == name}
        refs = [ColumnRef(name, column) for column in profile.columns]
        constrained = [ref for ref in refs if requirements.is_constrained(ref)]
        exact = {f.column: exact_values(self.visible, requirements, f) for f in constrained}
        inherited = {column for fk in foreign_keys for column in fk.columns}
        fixer = RowFixer(self.visible, requirements, self.relaxation, self.named, name)
        fixed_rows = fixer.rows(exact, inherited, self._keys(name))
        # Each of two constants that pick out a row together must be free to repeat by itself.
        shared = {
            (c,) for row in fixed_rows for c in row.fixed if c in exact and c not in inherited
        }
        shared -= {columns for row in fixed_rows for columns in row.exclusive}
        for fact in own:
            if (
                isinstance(fact, Unique)
                and fact.names in shared
                and fact.basis is not Given.DECLARED
            ):
                self.facts.remove(fact)
        limits = defaultdict(list)
        for fact in (fact for fact in own if len(fact.columns) == 1 and fact.limits_values):
            limits[min(fact.columns).column].append(fact)
        return TablePlan(
            profile=profile,
            read=name in requirements.tables,
            foreign_keys=foreign_keys,
            keys=self._keys(name),
            limits=limits,
            nullable=tuple(
                ref.column for ref in refs if self._is_nullable(ref, limits[ref.column])
            ),
            varied=tuple(f.column for f in refs if f.column not in inherited and self._varies(f)),
            exact=exact,
            boundary_values={
                f.column: boundary_values(self.visible, requirements, f, self.rng)
                for f in constrained
            },
            fixed_rows=fixed_rows,
            lookup=fixer.lookup(),
        )

    def _varies(self, ref: ColumnRef) -> bool:
        """Ids are drawn anew so that a hard-coded one fails. A code such as NLD stays."""
        if ref in self.requirements.used or self.requirements.is_constrained(ref):
            return True
        is_referred = any(ref == parent for fk in self.foreign_keys for _, parent in fk.pairs)
        is_key = is_referred or self.visible.schema.tables[ref.table].primary_key == (ref.column,)
        return is_key and any(map(str.isdigit, str(self.visible.column(ref).format.examples[0])))

    def _is_nullable(self, ref: ColumnRef, limits: list[Fact]) -> bool:
        declared = self.visible.schema.tables[ref.table].column(ref.column)
        requirements = self.requirements
        if not declared or declared.not_null or declared.primary_key:
            return False
        if ref in requirements.null_tested:
            return not declared.generated and all(fact.allows(ref, None) for fact in limits)
        # The question does not say if a row that the gold's join drops can win, or is in a share.
        is_joined = any(ref in pair for pair in requirements.joins) and ref not in requirements.used
        if is_joined and requirements.weighs_rows and not requirements.has_outer_join:
            return False
        return self.visible.column(ref).nullable

    def _keys(self, name: str) -> tuple[tuple[str, ...], ...]:
        observed = (f.names for f in self.facts if isinstance(f, Unique) and f.table == name)
        keys = list(dict.fromkeys([*self.visible.schema.tables[name].keys, *observed]))
        return tuple(key for key in keys if not any(set(other) < set(key) for other in keys))
