"""The facts that a task's databases keep. One is given up only if it leaves nothing to tell.

With every singer in one row, `HAVING count(*) > 1` finds nobody on any database, so it cannot be
told from a query that finds nothing. That is plain at once where the gold asks about the very
fact. Otherwise it shows when no candidate gives a new answer, and the next `Relaxation` is tried.
"""

from collections.abc import Iterator, Sequence
from enum import IntEnum

from referee.engines import ColumnRef, ForeignKey
from referee.facts.evidence import Given
from referee.facts.fact import Fact
from referee.facts.profile.visible import Visible
from referee.facts.templates.children import having_children
from referee.facts.templates.references import Reference
from referee.facts.templates.unique import Unique
from referee.hidden.analysis.boundary_values import exact_values
from referee.hidden.analysis.named_rows import NamedRow
from referee.hidden.analysis.requirements import QueryRequirements


class Relaxation(IntEnum):
    """Which facts are given up, beside those of the level before. Declared ones never are."""

    NONE = 0
    GROUPS = 1
    """That a column which the gold groups or joins by does not repeat."""
    COLUMNS = 2
    """Any about a column that it reads, but for joins and the names of its named rows."""
    NAMES = 3
    """Those names too: one may match several rows, and a named row may get another key."""
    ALL = 4
    """Any about a table that it reads. A constant may find no row, and an aggregate none."""


def kept_facts(
    facts: Sequence[Fact],
    visible: Visible,
    wanted: QueryRequirements,
    named: Sequence[NamedRow],
    relaxation: Relaxation,
) -> list[Fact]:
    asked = set(_subjects(visible, wanted))
    constants = {ref: exact_values(visible, wanted, ref) for ref in wanted.equals}
    for ref in (ref for ref, bounds in wanted.bounds.items() if 0 in bounds):
        constants[ref] = [*constants.get(ref, ()), 0]
    names = {ColumnRef(row.table, column) for row in named for column in row.name}
    referring = {child for fk in visible.foreign_keys for child, _ in fk.pairs}
    joined = {ref for pair in wanted.joins for ref in pair}
    groups = referring & joined | {
        ref for ref in wanted.grouped if len(wanted.tables) == 1 or ref in referring
    }

    def is_tested(ref: ColumnRef) -> bool:
        return wanted.is_constrained(ref) or ref in wanted.null_tested

    def gives_way(fact: Fact) -> bool:
        own = fact.columns
        if fact.subject in asked or not all(
            fact.allows(ref, value) for ref in own & constants.keys() for value in constants[ref]
        ):
            return True
        if fact.limits_values and not any(map(is_tested, own)):
            return False
        if relaxation is Relaxation.ALL or isinstance(fact, Reference):
            return relaxation is Relaxation.ALL and not fact.tables.isdisjoint(wanted.tables)
        if isinstance(fact, Unique) and own & names and relaxation < Relaxation.NAMES:
            return False
        if isinstance(fact, Unique) and own & groups:
            return relaxation >= Relaxation.GROUPS
        return relaxation >= Relaxation.COLUMNS and not own.isdisjoint(wanted.used)

    return [fact for fact in facts if fact.basis is Given.DECLARED or not gives_way(fact)]


def _subjects(visible: Visible, wanted: QueryRequirements) -> Iterator[frozenset[ColumnRef]]:
    """What the gold asks about: how two columns compare, or which parents have children."""
    yield from map(frozenset, (*wanted.compared, *wanted.joins))
    for fk in visible.foreign_keys:
        if wanted.writes or _asks_for_a_child(visible, wanted, fk):
            yield having_children(fk)


def _asks_for_a_child(visible: Visible, wanted: QueryRequirements, fk: ForeignKey) -> bool:
    """Whether the gold seeks parents with no child, or reads the children only to find parents."""
    if fk.child not in wanted.tables:
        return False
    # Where links go both ways, a child along one foreign key implies one along the other.
    alike = (k for k in visible.foreign_keys if (k.child, k.parent) == (fk.child, fk.parent))
    links = {column for other in alike for column in other.columns}
    read = [*wanted.used, *(ref for pair in wanted.joins for ref in pair)]
    if fk.parent not in wanted.tables and {ColumnRef(fk.child, n) for n in links}.isdisjoint(read):
        return False
    is_read_for_itself = fk.child in wanted.counted or any(
        ref.table == fk.child and ref.column not in links for ref in read
    )
    return wanted.has_outer_join or wanted.seeks_absence or not is_read_for_itself
