"""A column of search terms is made from its row's texts, as a trigger keeps a `tsvector`."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import combinations

from referee.engines import ColumnRef, Value
from referee.engines.structure import TextIndex
from referee.engines.tokens import quote
from referee.facts.draft import Draft
from referee.facts.evidence import Evidence
from referee.facts.fact import Fact
from referee.facts.profile.sampling import Record
from referee.facts.profile.visible import Visible

MOST_TEXTS = 8
MOST_JOINED = 3
ROWS_TRIED = 20


@dataclass(frozen=True, eq=False)
class IndexedText(Fact):
    column: str
    texts: tuple[str, ...]
    index: TextIndex
    formula: str
    has_places: bool
    """Whether the terms also have the formula's places, by which a phrase is found."""

    @cached_property
    def violations(self) -> str:
        return f"SELECT 1 FROM {self.source} WHERE {self.differs}"

    @cached_property
    def columns(self) -> frozenset[ColumnRef]:
        return self.refs(self.column, *self.texts)

    @property
    def differs(self) -> str:
        sides = quote(self.column), self.formula
        return " <> ".join(sides) if self.has_places else self.index.differs(*sides)

    def mend(self, draft: Draft) -> None:
        """Terms that were drawn for the gold get a text that has them. Then all follow theirs."""
        for row, _ in self._unkept(draft.rows[self.table]):
            own, text = (draft.weight(self.table, row, n) for n in (self.column, self._longest))
            if own > text and not draft.was_set(row, self.column):
                seen = self.profile.columns[self.column].sample_rows.get(row[self.column])
                words = seen[self._longest] if seen else self.index.text_of(row[self.column])
                draft.set(self.table, row, self._longest, words)
        for row, terms in self._unkept(draft.rows[self.table]):
            draft.set(self.table, row, self.column, terms)

    def _unkept(self, rows: list[Record]) -> list[tuple[Record, Value]]:
        """Each with the terms that it should have."""
        refs = [ColumnRef(self.table, name) for name in (self.column, *self.texts)]
        listed = ", ".join(
            f"({place}, {', '.join(self.visible.typed(ref, row[ref.column]) for ref in refs)})"
            for place, row in enumerate(rows)
        )
        names = ", ".join(quote(ref.column) for ref in refs)
        source = f"(VALUES {listed}) AS own (row_place, {names})"
        sql = f"SELECT row_place, {self.formula} FROM {source} WHERE {self.differs}"
        found = self.visible.rows(sql) if rows else ()
        return [(rows[int(str(place))], terms) for place, terms in found or ()]

    @cached_property
    def _longest(self) -> str:
        examples = {name: self.profile.columns[name].format.examples for name in self.texts}
        return max(self.texts, key=lambda name: max(len(str(text)) for text in examples[name]))


def find(visible: Visible) -> Iterator[Fact]:
    for table, profile in visible.tables.items():
        stored = [column for column in profile.table.columns if not column.generated]
        texts = [column.name for column in stored if column.kind == "text"][:MOST_TEXTS]
        for column in stored:
            if isinstance(index := column.structure, TextIndex):
                known = sum(row[column.name] is not None for row in profile.rows)
                fact = partial(
                    IndexedText, visible, table, column.name, basis=Evidence.of_count(known)
                )
                tried = (
                    fact(some, index, sql, has_places=False)
                    for count in range(1, MOST_JOINED + 1 if known else 0)
                    for some in combinations(texts, count)
                    for sql in index.formulas(list(map(quote, some)))
                )
                if found := next(filter(_fits_the_first_rows, tried), None):
                    exact = replace(found, has_places=True)
                    yield exact if visible.rows(f"{exact.violations} LIMIT 1") == [] else found


def _fits_the_first_rows(fact: IndexedText) -> bool:
    first = f"SELECT * FROM {fact.source} LIMIT {ROWS_TRIED}"
    return fact.visible.rows(f"SELECT 1 FROM ({first}) AS own WHERE {fact.differs}") == []
