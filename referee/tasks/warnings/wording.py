"""Warnings about a gold that contradicts its question."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from sqlglot import exp

from referee.engines import ColumnRef
from referee.engines.result import printable
from referee.facts.profile.values import Kind, number_in
from referee.facts.profile.visible import Visible
from referee.hidden.analysis.requirements import INEQUALITIES, QueryRequirements, read_requirements
from referee.hidden.analysis.spellings import spellings
from referee.hidden.analysis.syntax import Node, render
from referee.hidden.analysis.task import TaskAnalysis
from referee.tasks.result import GoldWarning
from referee.wording.bounds import stated_bounds
from referee.wording.mentions import NUMBER_WORDS

WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[^\W\d_]+|\d+")
SHORTEST_VALUE = 3
MOST_WORDS = 6
MOST_PLAIN_VALUES = 50
COMMON_WORDS = frozenset(
    WORD.findall(
        "all and any are average both count each first for full high last list low many max min"
        " more most new none not number old other show the top total who with yes"
    )
).union(NUMBER_WORDS)
SIGNS = dict(zip(INEQUALITIES, (">", ">=", "<", "<="), strict=True))
MIRRORED = {">": "<", ">=": "<=", "<": ">", "<=": ">="}
# `>= 10` and `< 10` cut the numbers at one place, and a gold may use either under a NOT.
CUTS_BELOW = (">=", "<")

Words = tuple[str, ...]


def wording_warnings(question: str, analysis: TaskAnalysis) -> list[GoldWarning]:
    """With several golds, each is one reading of the question, so only the first is checked."""
    if isinstance(tree := analysis.parsed[0], str):
        return []
    visible, requirements = analysis.visible, analysis.requirements
    if len(analysis.parsed) > 1:
        requirements = read_requirements([tree], visible, analysis.names)
    check = _Check(question, visible, tree, requirements)
    return list(dict.fromkeys([*check.bounds(), *check.constants(), *check.ignored_values()]))


@dataclass(frozen=True)
class _Check:
    question: str
    visible: Visible
    gold: Node
    requirements: QueryRequirements

    def bounds(self) -> Iterator[GoldWarning]:
        """The question says "at least 10" and the gold `> 10`."""
        stated = stated_bounds(self.question)
        for phrase, _, number in stated:
            cuts = {sign in CUTS_BELOW for _, sign, other in stated if other == number}
            written = [(n, sign) for n, sign, other in _comparisons(self.gold) if other == number]
            if written and not any((sign in CUTS_BELOW) in cuts for _, sign in written):
                yield GoldWarning(
                    "wrong-bound",
                    f'The question says "{printable(phrase)}", but the gold has'
                    f" {printable(render(written[0][0]))}. Correct one of them.",
                )

    def constants(self) -> Iterator[GoldWarning]:
        """The gold says `kind = 'Dog'`, and the question's "dog" is what the rows hold."""
        for ref, constants in self.requirements.equals.items():
            texts = [constant for constant in constants if isinstance(constant, str)]
            named = [value for value in self._named_values(ref) if value not in texts]
            for constant in texts if named else ():
                if self._is_in_no_row(ref, constant):
                    meant = max(named, key=lambda value: _words(value) == _words(constant))
                    yield GoldWarning(
                        "missing-constant",
                        f"No row has {_shown(ref, constant)}, but the question names"
                        f" '{printable(meant)}', which is stored there. Correct the constant.",
                    )

    def ignored_values(self) -> Iterator[GoldWarning]:
        """The question asks for "the youngest dog", and the gold for the youngest pet."""
        for ref in self._unread_columns():
            named = self._named_values(ref)
            for value in named:
                is_part = any({*_words(value)} < {*_words(other)} for other in named)
                if not (is_part or self._explained.issuperset(_words(value))):
                    yield GoldWarning(
                        "ignored-value",
                        f"The question names {_shown(ref, value)}, but the gold does not look for"
                        " it. Add the condition if it is meant.",
                    )

    def _unread_columns(self) -> Iterator[ColumnRef]:
        """Those of the gold's tables, and of the lists such as `gender` that these refer to."""
        read, visible = self.requirements, self.visible
        lists = [
            fk.parent
            for fk in visible.foreign_keys
            if fk.child in read.tables and fk.pairs[0][0] not in read.used
            if len(visible.tables[fk.parent].columns) <= 2
        ]
        for table in dict.fromkeys([*read.tables, *lists]):
            refs = [ColumnRef(table, column) for column in visible.tables[table].columns]
            # A row that the gold picks by another column may be what the question names.
            if not any(ref in read.equals and visible.column(ref).unique for ref in refs):
                for ref in refs:
                    is_used = read.is_constrained(ref) or ref in read.grouped
                    if not is_used and len(visible.column(ref).sample_rows) > 1:
                        yield ref

    def _named_values(self, ref: ColumnRef) -> list[str]:
        """The sampled texts of a column that stand in the question, as whole words."""
        column = self.visible.column(ref)
        if column.format.kind is not Kind.TEXT:
            return []
        letters = self.question.casefold()
        # Among many names, some are also ordinary words. Those count only with their capitals.
        has_many = len(column.sample_rows) > MOST_PLAIN_VALUES
        return [
            value
            for value in column.sample_rows
            if isinstance(value, str) and len(value.strip()) >= SHORTEST_VALUE
            if value.strip()[:SHORTEST_VALUE].casefold() in letters
            if _words(value) in self._phrases and not COMMON_WORDS.issuperset(_words(value))
            if any(map(str.isalpha, value))
            if not has_many or len(_words(value)) > 1 or value.strip() in self.question[1:]
        ]

    @cached_property
    def _phrases(self) -> set[Words]:
        words = _words(self.question)
        sizes = range(1, MOST_WORDS + 1)
        return {words[start : start + size] for start in range(len(words)) for size in sizes}

    @cached_property
    def _explained(self) -> frozenset[str]:
        """The words that the question may use for the gold's constants, or for the schema."""
        tables = self.visible.schema.tables.values()
        names = [name for table in tables for name in (table.name, *table.names)]
        texts = [literal.name for literal in self.gold.find_all(exp.Literal)]
        return COMMON_WORDS.union(*map(_words, [*names, *texts]))

    def _is_in_no_row(self, ref: ColumnRef, constant: str) -> bool:
        values = spellings(self.visible, ref, constant, self.requirements.text_tests.get(ref, ()))
        equal = self.visible.among(ref.column, values[:1])
        sql = f"SELECT 1 FROM {self.visible.source(ref.table)} WHERE {equal} LIMIT 1"
        return self.visible.rows(sql) == []


def _comparisons(gold: Node) -> Iterator[tuple[Node, str, float]]:
    """Each inequality with a number, and its sign as if the number stood on the right."""
    for node in gold.find_all(*INEQUALITIES):
        sign = SIGNS[type(node)]
        for side, seen in ((node.expression, sign), (node.this, MIRRORED[sign])):
            if isinstance(side, exp.Literal) and (number := number_in(side.name)) is not None:
                yield node, seen, number


def _words(text: str) -> Words:
    """In lower case, without a plural's s. `PetType` and `pet_type` are two words each."""
    words = (word.casefold() for word in WORD.findall(text))
    return tuple(word.removesuffix("s") if len(word) > SHORTEST_VALUE else word for word in words)


def _shown(ref: ColumnRef, value: str) -> str:
    return printable(f"{ref.table}.{ref.column} = '{value}'")
