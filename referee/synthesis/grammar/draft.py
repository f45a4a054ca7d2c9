"""A task while it is being composed, and the parts that carry SQL and English together."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count
from random import Random
from typing import TypeVar

from referee.engines import Database, Row, Value
from referee.engines.spellings import Spellings
from referee.facts.profile.sampling import rows_within
from referee.synthesis.roles import TIMES, Role

_T = TypeVar("_T")
_LONGEST_CONSTANT = 40


class DeadEnd(Exception):
    """The choices made so far lead to no sensible question. The draft is given up."""


@dataclass(frozen=True)
class Term:
    """A value that each row, or each group, has. `noun` reads after "the" or "whose"."""

    sql: str
    noun: str
    role: Role
    nullable: bool = False
    unique: bool = False
    rounded: bool = False
    note: str = ""
    """What a question that shows it must add."""

    def extreme(self, descending: bool) -> str:
        words = ("earliest", "latest") if self.role in TIMES else ("lowest", "highest")
        return words[descending]


@dataclass(frozen=True)
class WordedCondition:
    """`one` follows a singular noun and `many` a plural: "that has…", "that have…"."""

    sql: str
    one: str
    many: str
    ends_open: bool = False
    """Whether words that follow could be read as part of it, so that it must come last."""


@dataclass
class TaskDraft:
    """`effort` is how many parts to aim for, from 0 to 3; `points` is how hard it turned out."""

    database: Database
    steps: int
    rng: Random
    effort: int
    points: int = 0
    tags: set[str] = field(default_factory=set)
    premises: list[str] = field(default_factory=list)
    """Sentences that go before the request, such as a definition."""
    notes: list[str] = field(default_factory=list)
    """Sentences that go after it, on ties, repeats, missing values and rounding."""
    _aliases: set[str] = field(default_factory=set)

    @property
    def spellings(self) -> Spellings:
        return self.database.engine.spellings

    def name(self, name: str) -> str:
        """Quoted only where it must be."""
        return self.database.engine.identifier(name)

    def table(self, name: str) -> str:
        return self.database.engine.table_name(self.database.schema.tables[name])

    def uses(self, tag: str, points: int = 1) -> None:
        self.tags.add(tag)
        self.points += points

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def pick(self, options: Sequence[_T]) -> _T:
        require(options)
        return self.rng.choice(options)

    def rule(self, rules: Mapping[Callable[..., _T], tuple[int, float]]) -> Callable[..., _T]:
        """One of the rules, each given with the least effort that it needs and its weight."""
        weights = [weight * (least <= self.effort) for least, weight in rules.values()]
        return self.rng.choices(list(rules), weights)[0]

    def alias(self, noun: str) -> str:
        initials = "".join(word[0] for word in noun.split() if "a" <= word[0] <= "z") or "t"
        spellings = (initials + (str(number) if number > 1 else "") for number in count(1))
        keywords = self.database.engine.keywords
        alias = next(a for a in spellings if a not in self._aliases and a not in keywords)
        self._aliases.add(alias)
        return alias

    def rows(self, sql: str) -> list[Row]:
        """A query that fails or is slow on the visible database is a dead end."""
        rows = rows_within(self.database, sql, steps=self.steps)
        if rows is None:
            raise DeadEnd
        return rows

    def count(self, sql: str) -> int:
        return int(str(self.rows(f"SELECT COUNT(*) FROM ({sql}) AS t")[0][0]))

    def threshold(self, values: Sequence[Value], term: Term) -> int | float:
        """A round number near one of the values, and away from both ends."""
        numbers = sorted({value for value in values if isinstance(value, int | float)})
        number = self.pick(numbers[len(numbers) // 5 or 1 : len(numbers) * 4 // 5 + 1])
        if term.role is not Role.YEAR and len(numbers) > 5:
            number = float(f"{number:.2g}")
        return int(number) if number == int(number) else round(number, 2)


def require(condition: object) -> None:
    if not condition:
        raise DeadEnd


def is_quotable(value: Value) -> bool:
    """Whether a question can hold the value, and a reader copy it without doubt."""
    if not isinstance(value, str):
        return isinstance(value, int)
    is_tidy = value == " ".join(value.split()) and value.isprintable() and '"' not in value
    return is_tidy and len(value) <= _LONGEST_CONSTANT and any(map(str.isalnum, value))


def spoken(value: Value) -> str:
    return f'"{value}"' if isinstance(value, str) else str(value)
