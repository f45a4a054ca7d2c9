"""The foreign keys that one task's candidates keep, and what follows them from child to parent."""

from dataclasses import replace
from typing import TypeVar

from referee.facts.profile.values import Kind
from referee.hidden.analysis.boundary_values import exact_values
from referee.hidden.analysis.requirements import QueryRequirements
from referee.hidden.generate.plan import Relaxation
from referee.hidden.profile.schema import ColumnRef, ForeignKey, lineage
from referee.hidden.profile.visible import Visible

T = TypeVar("T")


def foreign_keys_of(
    visible: Visible, requirements: QueryRequirements, relaxation: Relaxation
) -> list[ForeignKey]:
    """The database's foreign keys, and one for each join of the gold that they do not explain."""
    foreign_keys = [
        replace(fk, respelt=True) if _is_respelt(visible, requirements, fk) else fk
        for fk in visible.foreign_keys
    ]
    for one, other in requirements.joins:
        roots = [lineage(ref, foreign_keys) for ref in (one, other)]
        if set(roots[0]) & set(roots[1]):
            continue
        ends = [roots[0][-1], roots[1][-1]]
        child, parent = sorted(ends, key=lambda end: _parent_rank(visible, end, ends))
        numeric = [visible.column(end).format.kind.is_number for end in ends]
        if numeric[0] == numeric[1] and child in (one, other):
            always = visible.column(parent).unique and visible.share_found(child, parent) == 1
            foreign_keys.append(
                ForeignKey(
                    child.table, (child.column,), parent.table, (parent.column,), always=always
                )
            )
    if relaxation < Relaxation.ANSWER:
        return foreign_keys
    return [replace(fk, always=_is_enforced(visible, fk)) for fk in foreign_keys]


def _is_respelt(visible: Visible, requirements: QueryRequirements, fk: ForeignKey) -> bool:
    """Whether the child keeps its own spelling of the key, as ' OBN' for 'OBN'.

    It cannot if the gold overlooks the difference, since the gold would then never find a row.
    """
    child, parent = fk.pairs[0]
    own, theirs = visible.column(child), visible.column(parent)
    if len(fk.pairs) > 1 or fk.child == fk.parent or own.format.kind is not Kind.TEXT:
        return False
    form = own.format.text_form
    wanted = map(str, exact_values(visible, requirements, child))
    return (
        form != theirs.format.text_form
        and own.sample_rows.keys().isdisjoint(theirs.sample_rows)
        and not own.format.spellings.keys().isdisjoint(theirs.format.spellings)
        and not any(child in pair for pair in requirements.joins)
        and all(form.applied(text) == text for text in wanted)
    )


def _is_enforced(visible: Visible, fk: ForeignKey) -> bool:
    return fk.declared and all(visible.share_found(*pair) == 1 for pair in fk.pairs)


def _parent_rank(visible: Visible, end: ColumnRef, ends: list[ColumnRef]) -> tuple[bool, float]:
    other = ends[0] if end == ends[1] else ends[1]
    return visible.column(end).unique, visible.share_found(other, end)


def with_parents_constants(
    requirements: QueryRequirements, foreign_keys: list[ForeignKey]
) -> QueryRequirements:
    """A foreign key can only take a value that its parent holds."""

    def lifted(
        constants: dict[ColumnRef, list[T]], along: list[ForeignKey] = foreign_keys
    ) -> dict[ColumnRef, list[T]]:
        result: dict[ColumnRef, list[T]] = {}
        for ref, values in constants.items():
            for member in lineage(ref, along):
                result.setdefault(member, []).extend(values)
        return result

    # A test of a respelt child says nothing of how its parent spells the key.
    as_written = [fk for fk in foreign_keys if not fk.respelt]
    return replace(
        requirements,
        text_tests=lifted(requirements.text_tests, as_written),
        used=[member for ref in requirements.used for member in lineage(ref, foreign_keys)],
        equals=lifted(requirements.equals),
        bounds=lifted(requirements.bounds),
        patterns=lifted(requirements.patterns),
    )


def parents_first(tables: list[str], foreign_keys: list[ForeignKey]) -> tuple[str, ...]:
    order: dict[str, None] = {}

    def visit(name: str, path: tuple[str, ...]) -> None:
        if name not in order and name not in path:
            for fk in foreign_keys:
                if fk.child == name:
                    visit(fk.parent, (*path, name))
            order[name] = None

    for name in tables:
        visit(name, ())
    return tuple(order)
