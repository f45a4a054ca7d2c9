"""Some rows of one entity: a FROM clause with its joins and conditions, and their description."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

from referee.engines import Value
from referee.synthesis.english import listed, words_of
from referee.synthesis.entities import Entity, EntityColumn, ParentLink, RelatedRows
from referee.synthesis.grammar.draft import TaskDraft, Term, WordedCondition, require
from referee.synthesis.roles import Role

Path = tuple[ParentLink, ...]
"""The foreign keys that lead from a scope's entity to a parent, or to a parent's parent."""

_SAMPLED_VALUES = 1000


@dataclass
class Scope:
    """Only joins towards a parent are made, so there is always one row for each of the entity's."""

    draft: TaskDraft
    entity: Entity
    alias: str
    joins: list[str] = field(default_factory=list)
    conditions: list[WordedCondition] = field(default_factory=list)
    guards: list[str] = field(default_factory=list)
    """Conditions that `ignored` explains, and not the scope's description."""
    needed: list[str] = field(default_factory=list)
    """The nouns of the values without which a guard or a join drops a row."""
    used: set[str] = field(default_factory=set)
    """The nouns that are spoken for, so that no part repeats another."""
    closed: bool = False
    """Whether its condition must be the only one, as "a or b" must, to have one reading."""
    _joined: dict[Path, str] = field(default_factory=dict)

    @classmethod
    def of(cls, draft: TaskDraft, entity: Entity) -> Self:
        return cls(draft, entity, draft.alias(entity.noun))

    def related(self, relation: RelatedRows) -> tuple["Scope", str]:
        """A scope of the related rows, and its column that leads back to this one's."""
        inner = Scope.of(self.draft, relation.other)
        if relation.link is None:
            inner.used.add(relation.back.noun)
            return inner, inner.column(relation.back.column)
        table, forward = relation.link
        alias = self.draft.alias(f"{self.entity.noun} {relation.other.noun}")
        on = f"{alias}.{self.draft.name(forward.column)} = {inner.column(forward.key)}"
        inner.joins.append(f"JOIN {self.draft.table(table)} AS {alias} ON {on}")
        self.draft.uses("join")
        return inner, f"{alias}.{self.draft.name(relation.back.column)}"

    def without_conditions(self) -> "Scope":
        return replace(
            self,
            joins=list(self.joins),
            conditions=[],
            used=set(),
            closed=False,
            _joined=dict(self._joined),
        )

    def column(self, name: str, path: Path = ()) -> str:
        return f"{self._alias_at(path)}.{self.draft.name(name)}"

    def term(self, attribute: EntityColumn, path: Path = ()) -> Term:
        return Term(
            self.column(attribute.column, path),
            _noun(attribute, path),
            _role(attribute, path),
            attribute.nullable,
            attribute.unique and not path,
        )

    def pick(self, roles: Collection[Role], *, depth: int = 2, complete: bool = False) -> Term:
        """An unused attribute, of the entity or of a parent up to `depth` joins away.

        With `complete`, only by joins that drop no row.
        """
        term, _ = self._pick(roles, depth, complete)
        return term

    def pick_known(self, roles: Collection[Role], *, depth: int = 2) -> Term:
        """As `pick`, for grouping or sorting: rows without the value are left out."""
        term, path = self._pick(roles, depth, complete=False)
        if term.nullable:
            self.guards.append(f"{term.sql} IS NOT NULL")
        if term.nullable or any(reference.nullable for reference in path):
            self.needed.append(term.noun)
        return replace(term, nullable=False)

    def paths(self, depth: int) -> Iterator[Path]:
        yield ()
        for first in self.entity.references if depth > 0 else ():
            if first.noun not in self.used:
                yield (first,)
                for second in first.parent.references if depth > 1 else ():
                    if second.parent is not self.entity:
                        yield (first, second)

    def values(self, term: Term) -> list[Value]:
        """The term's values in the rows so far, repeats included."""
        sql = self.select([term.sql], f"{term.sql} IS NOT NULL")
        return [value for (value,) in self.draft.rows(f"{sql} LIMIT {_SAMPLED_VALUES}")]

    def size(self, *more: str) -> int:
        return self.draft.count(self.select(["1"], *more))

    def narrow(self, condition: WordedCondition) -> None:
        """A condition must keep some rows and drop some, or the question need not ask for it."""
        require(not (self.closed and self.conditions))
        require(not (condition.ends_open and any(c.ends_open for c in self.conditions)))
        require(0 < self.size(condition.sql) < self.size())
        self.conditions.append(condition)
        self.conditions.sort(key=lambda condition: condition.ends_open)

    def select(self, outputs: Sequence[str], *more: str) -> str:
        where = " AND ".join([*more, *(c.sql for c in self.conditions), *self.guards])
        source = " ".join([f"{self.draft.table(self.entity.table)} AS {self.alias}", *self.joins])
        return f"SELECT {', '.join(outputs)} FROM {source}" + (f" WHERE {where}" if where else "")

    @property
    def is_complete(self) -> bool:
        """Whether its joins drop no row."""
        return not any(reference.nullable for path in self._joined for reference in path)

    @property
    def looks_at_other_rows(self) -> bool:
        """Whether a condition has a subquery on the entity's own table."""
        source = f"FROM {self.draft.table(self.entity.table)} AS "
        return any(source in condition.sql for condition in self.conditions)

    @property
    def one(self) -> str:
        """ "track whose genre is "Jazz"", to follow "each"."""
        return f"{self.entity.noun} {' and '.join(c.one for c in self.conditions)}".strip()

    @property
    def many(self) -> str:
        return self.entity.plural + self.described

    @property
    def described(self) -> str:
        """What follows the plural: nothing, or the conditions after a space."""
        return " and".join(f" {condition.many}" for condition in self.conditions)

    @property
    def introduced(self) -> str:
        """A sentence to which "them" can then refer."""
        return (
            f"Consider only the {self.many}." if self.conditions else f"Consider all {self.many}."
        )

    @property
    def ignored(self) -> str:
        """A sentence on the rows that are left out for want of a value, if any are."""
        if not self.needed:
            return ""
        return f"Ignore {self.entity.plural} whose {listed(self.needed, 'or')} is missing."

    def _pick(self, roles: Collection[Role], depth: int, complete: bool) -> tuple[Term, Path]:
        options = [
            (attribute, path)
            for path in self.paths(min(depth, self.draft.effort + self.draft.chance(0.2)))
            if not (complete and any(reference.nullable for reference in path))
            for attribute in (path[-1].parent if path else self.entity).attributes
            if _role(attribute, path) in roles
            and _noun(attribute, path) not in self.used
            and _is_worth_asking(self.entity, attribute, path)
        ]
        require(options)
        # A parent is mostly known by its name, and a wide parent must not outweigh the entity.
        weights = [
            1 if not path or attribute.role is Role.NAME else 0.3 / len(path)
            for attribute, path in options
        ]
        [(attribute, path)] = self.draft.rng.choices(options, weights)
        self.used.add(_noun(attribute, path))
        return self.term(attribute, path), path

    def _alias_at(self, path: Path) -> str:
        if path and path not in self._joined:
            last = path[-1]
            child = self.column(last.column, path[:-1])
            self._joined[path] = alias = self.draft.alias(last.noun)
            on = f"{alias}.{self.draft.name(last.key)} = {child}"
            self.joins.append(f"JOIN {self.draft.table(last.parent.table)} AS {alias} ON {on}")
            self.draft.uses("join")
        return self._joined[path] if path else self.alias


def _is_worth_asking(entity: Entity, attribute: EntityColumn, path: Path) -> bool:
    """A sale may be asked of by its customer's city, but a customer not by its agent's birthday."""
    if not path or (
        attribute.role is Role.NAME and attribute.unique and _is_sole_name(attribute, path)
    ):
        return True
    is_near = len(path) == 1 and attribute.role is not Role.NAME
    return is_near and (attribute.role is Role.CATEGORY or not entity.is_named)


def _is_sole_name(attribute: EntityColumn, path: Path) -> bool:
    return path[-1].parent.names == [attribute]


def _role(attribute: EntityColumn, path: Path) -> Role:
    """A parent's name is shared by all its children, and so is a category to them."""
    return Role.CATEGORY if path and attribute.role is Role.NAME else attribute.role


def _noun(attribute: EntityColumn, path: Path) -> str:
    """ "composer", "album title", "album's artist name", "eye colour", "customer's city"."""
    owners = "'s ".join(reference.noun for reference in path)
    if not path:
        return attribute.noun
    if not _is_sole_name(attribute, path):
        own = attribute.noun.removeprefix(f"{path[-1].parent.noun} ")
        return f"{owners}'s {own}"
    last = words_of(attribute.label)[-1]
    if not owners.endswith(last):
        return f"{owners} {last}"
    # A foreign key that is itself called "colour" could be taken for the colour that is meant.
    return f"{owners} name" if words_of(path[-1].column)[-1] == last else owners
