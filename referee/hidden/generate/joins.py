"""The foreign keys that one task's candidates keep, and what follows them from child to parent."""

from dataclasses import replace
from typing import TypeVar

from referee.engines import ColumnRef, ForeignKey
from referee.facts.fact import Fact
from referee.facts.profile.foreign_keys import lineage
from referee.facts.profile.values import Kind
from referee.facts.profile.visible import Visible
from referee.facts.templates.references import Reference
from referee.facts.templates.unique import Unique
from referee.hidden.analysis.boundary_values import exact_values
from referee.hidden.analysis.requirements import QueryRequirements

T = TypeVar("T")


def joins_of_gold(
    visible: Visible, requirements: QueryRequirements
) -> tuple[list[ForeignKey], list[Fact]]:
    """The database's foreign keys, and one for each join of the gold that they do not explain.

    Beside them, a fact for each of those joins that always finds exactly one parent.
    """
    foreign_keys, facts = list(visible.foreign_keys), list[Fact]()
    for one, other in requirements.joins:
        if fk := visible.guesser.for_join(one, other, foreign_keys):
            foreign_keys.append(fk)
            child, parent = fk.pairs[0]
            if visible.column(parent).unique and visible.share_found(child, parent) == 1:
                facts += [Reference(visible, fk.child, fk), Unique(visible, fk.parent, fk.keys)]
    return foreign_keys, facts


def is_respelt(visible: Visible, requirements: QueryRequirements, fk: ForeignKey) -> bool:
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


def with_parents_constants(
    requirements: QueryRequirements, foreign_keys: list[ForeignKey], respelt: list[ForeignKey]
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
    as_written = [fk for fk in foreign_keys if fk not in respelt]
    return replace(
        requirements,
        text_tests=lifted(requirements.text_tests, as_written),
        used=[member for ref in requirements.used for member in lineage(ref, foreign_keys)],
        equals=lifted(requirements.equals),
        bounds=lifted(requirements.bounds),
        patterns=lifted(requirements.patterns),
        formulas={
            member: [replace(f, refs=(member,)) if len(f.refs) == 1 else f for f in formulas]
            for ref, formulas in requirements.formulas.items()
            for member in lineage(ref, foreign_keys)
            if member == ref or all(len(f.refs) == 1 for f in formulas)
        },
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
