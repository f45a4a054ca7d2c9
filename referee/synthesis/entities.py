"""A database as a question sees it: kinds of thing, their attributes, and how they are related."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from referee.engines import ForeignKey
from referee.facts.profile.tables import Column
from referee.facts.profile.visible import Visible
from referee.synthesis.english import (
    PREPOSITIONS,
    as_noun,
    is_plural,
    names_things,
    noun_of_date,
    noun_of_table,
    plural,
    words_of,
)
from referee.synthesis.notes import labels_of
from referee.synthesis.roles import IDENTIFIERS, MEASURES, PERSONAL_NAMES, Role, role_of

_FLAGS = ({"0", "1"}, {"y", "n"}, {"t", "f"}, {"yes", "no"}, {"true", "false"})


@dataclass(frozen=True)
class EntityColumn:
    column: str
    label: str
    """Its name, or what its note calls it."""
    noun: str
    role: Role
    nullable: bool
    unique: bool


@dataclass(frozen=True)
class ParentLink:
    """A foreign key, seen from its child. `noun` is what the parent is to it: "eye colour"."""

    column: str
    parent: "Entity"
    key: str
    noun: str
    nullable: bool


@dataclass(frozen=True)
class RelatedRows:
    """The rows of `other` that belong to one row, through a foreign key or a link table.

    `back` is the foreign key that leads to that row. `link` is the link table, with its foreign
    key to `other`.
    """

    other: "Entity"
    back: ParentLink
    link: tuple[str, ParentLink] | None = None


@dataclass(eq=False)
class Entity:
    table: str
    noun: str
    rows: int
    """How many were sampled."""
    attributes: list[EntityColumn]
    key: EntityColumn | None
    references: list[ParentLink] = field(default_factory=list, repr=False)
    relations: list[RelatedRows] = field(default_factory=list, repr=False)

    @property
    def plural(self) -> str:
        return plural(self.noun)

    @property
    def names(self) -> list[EntityColumn]:
        """What tells a reader which row is meant: a name, first and last names, or else the id."""
        named = [a for a in self.attributes if a.role is Role.NAME and not a.nullable]
        personal = [a for noun in PERSONAL_NAMES for a in named if a.noun.endswith(noun)]
        return personal[:2] or named[:1] or ([self.key] if self.key else [])

    @property
    def is_named(self) -> bool:
        return any(attribute.role is Role.NAME for attribute in self.attributes)


def read_entities(visible: Visible, notes: Mapping[str, str]) -> list[Entity]:
    """Every table with rows, but for link tables, which become relations."""
    foreign_keys = list(visible.foreign_keys)
    labels = {
        name: labels_of(name, profile.table.sql, list(profile.columns), notes)
        for name, profile in visible.tables.items()
    }
    # Where a virtual table's module is absent, the tables that hold its data look like any other.
    storage = tuple(f"{t.name}_" for t in visible.schema.relations if t.virtual and not t.columns)
    entities = {
        name: _entity(visible, name, labels[name], foreign_keys)
        for name, profile in visible.tables.items()
        if profile.rows and not profile.table.virtual and not name.startswith(storage)
    }
    keys = [fk for fk in foreign_keys if _is_usable(fk, visible, entities)]
    siblings = Counter((fk.child, fk.parent) for fk in keys)
    for fk in keys:
        parent = entities[fk.parent]
        is_only = siblings[fk.child, fk.parent] == 1 and fk.child != fk.parent
        if noun := _noun_of_reference(labels[fk.child][fk.columns[0]], parent, is_only):
            nullable = visible.column(fk.pairs[0][0]).nullable
            reference = ParentLink(fk.columns[0], parent, fk.keys[0], noun, nullable)
            entities[fk.child].references.append(reference)
    links = [entity for entity in entities.values() if _is_link(entity, visible)]
    for entity in entities.values():
        for relation in _through(entity) if entity in links else _from(entity, visible):
            relation.back.parent.relations.append(relation)
    return [entity for entity in entities.values() if entity not in links]


def _entity(
    visible: Visible, name: str, labels: dict[str, str], foreign_keys: list[ForeignKey]
) -> Entity:
    profile, noun = visible.tables[name], noun_of_table(name)
    foreign = {column for fk in foreign_keys if fk.child == name for column in fk.columns}
    nouns = _nouns_of_columns(labels, noun)
    attributes, key = [], None
    for column, facts in profile.columns.items():
        role = None if column in foreign else role_of(column, labels[column], profile, noun)
        if role is None:
            continue
        is_key = profile.key == column
        role = Role.DETAIL if is_key and role is not Role.NAME else role
        is_not_a_name = nouns[column] == "name" and role is not Role.NAME
        words = words_of(labels[column]) if is_not_a_name else nouns[column].split()
        attribute = EntityColumn(
            column, labels[column], _called(words, role, facts), role, facts.nullable, facts.unique
        )
        if is_key:
            key = attribute
        if not is_key or role is Role.NAME:
            attributes.append(attribute)
    # A question could not say which of two columns with one noun it means.
    uses = Counter(attribute.noun for attribute in attributes)
    return Entity(name, noun, len(profile.rows), [a for a in attributes if uses[a.noun] == 1], key)


def _called(words: list[str], role: Role, facts: Column) -> str:
    noun, values = " ".join(words), {str(value).lower() for value in facts.sample_rows}
    if values in _FLAGS:
        return noun if noun.endswith("flag") else f"{noun} flag"
    if role is Role.DATE:
        return noun_of_date(words, has_time=any(":" in value for value in values))
    if role in MEASURES and names_things(words):
        return f"number of {noun}"
    return noun if role in MEASURES and is_plural(words[-1]) else as_noun(noun)


def _nouns_of_columns(labels: dict[str, str], entity: str) -> dict[str, str]:
    """`superhero_name` is a superhero's "name", unless another column would be called so too."""
    whole = {column: " ".join(words_of(label)) for column, label in labels.items()}
    names = [column for column, noun in whole.items() if noun == entity or noun.endswith("name")]
    is_sole = len(names) == 1 and whole[names[0]] in (entity, f"{entity} name")
    return whole | {names[0]: "name"} if is_sole else whole


def _is_usable(fk: ForeignKey, visible: Visible, entities: dict[str, Entity]) -> bool:
    """One column that always finds exactly one parent, so a join neither drops nor repeats."""
    if len(fk.columns) > 1 or not {fk.child, fk.parent} <= entities.keys():
        return False
    child, parent = fk.pairs[0]
    values, keys = visible.column(child).sample_rows, visible.column(parent)
    is_found = all(value in keys.sample_rows for value in values)
    if not visible.tables[fk.parent].whole:
        is_found = visible.share_found(child, parent) == 1
    return bool(values) and keys.unique and is_found


def _noun_of_reference(column: str, parent: Entity, is_only: bool) -> str:
    """Empty if the name is no noun, as `ReportsTo` is not."""
    words = [word for word in words_of(column) if word not in IDENTIFIERS]
    if not words or words[-1] in PREPOSITIONS:
        return parent.noun if is_only else ""
    noun = " ".join(words)
    says_more = len(words) > 1 and not parent.noun.endswith(noun) and words[-1] != "name"
    return noun if says_more or not is_only else parent.noun


def _is_link(entity: Entity, visible: Visible) -> bool:
    columns = tuple(reference.column for reference in entity.references)
    is_pair = len(columns) == 2 and visible.tables[entity.table].is_key(columns)
    return is_pair and not entity.attributes and not _is_referred_to(entity, visible)


def _is_referred_to(entity: Entity, visible: Visible) -> bool:
    return any(fk.parent == entity.table for fk in visible.foreign_keys)


def _through(link: Entity) -> Iterator[RelatedRows]:
    first, second = link.references
    if first.parent is not second.parent:
        yield RelatedRows(second.parent, first, (link.table, second))
        yield RelatedRows(first.parent, second, (link.table, first))


def _from(child: Entity, visible: Visible) -> Iterator[RelatedRows]:
    for reference in child.references:
        if visible.tables[child.table].table.primary_key != (reference.column,):
            yield RelatedRows(child, reference)
