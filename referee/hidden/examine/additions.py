"""What an answer uses that its task's databases were not built to test.

Against `SELECT name FROM boat WHERE crew > 5`, the answer
`SELECT b.name FROM boat b WHERE 5 < b.crew AND name <> 'Okafor' LIMIT 20` adds two clauses.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from referee.answer_key import AnswerKey, Read
from referee.engines import Value
from referee.engines.tokens import words
from referee.hidden.examine.clauses import SUBQUERY, Clause, read_clauses

_Signature = tuple[bool, frozenset[object]]
_AGGREGATES = frozenset({"avg", "count", "max", "min", "sum", "total"})
_EQUALS = frozenset({"=", "=="})


@dataclass(frozen=True, slots=True)
class Usage:
    """What one query reads, and its clauses."""

    reads: frozenset[Read]
    clauses: list[Clause]

    @classmethod
    def of(cls, sql: str, reads: Iterable[Read]) -> "Usage":
        reads = frozenset(reads)
        return cls(reads, read_clauses(words(sql), {column for _, column in reads}))

    @property
    def tables(self) -> set[str]:
        return {table for table, _ in self.reads}

    @property
    def joins_by_name(self) -> bool:
        """If so, `tables` may be short: SQLite does not report what USING or NATURAL reads."""
        return any("using" in c.tokens or "natural" in c.tokens for c in self.clauses)

    @property
    def constants(self) -> set[Value]:
        return {_folded(value) for clause in self.clauses for value in clause.constants}

    @property
    def sort_keys(self) -> list[Clause]:
        return [c for c in self.clauses if c.section == "order" and not c.depth]


@dataclass(frozen=True, slots=True)
class AnalysedAnswer:
    """An answer, and what it adds to the first of the golds that it has matched so far."""

    sql: str
    golds: Sequence[int]
    usage: Usage
    added: Sequence[Clause] = ()
    """Empty if it adds nothing to any one of those golds."""
    has_new_tables: bool = False
    needs_own_databases: bool = False
    """Whether it adds a value, a number of rows or a table, which candidates must be made for."""
    keeps_constants: bool = True
    """Whether it has every constant of the gold. If not, it may reach the same rows another way."""
    adds_constants: bool = False

    @classmethod
    def of(
        cls, key: AnswerKey, sql: str, reads: Iterable[Read], golds: Sequence[int]
    ) -> "AnalysedAnswer":
        source = key.examination
        assert source is not None
        usage = Usage.of(sql, reads)
        coverages = [
            _coverage(key.golds[n].sql, source.reads[n], source.joins, source.keys) for n in golds
        ]
        added = [coverage.added_by(usage) for coverage in coverages]
        if not all(added):
            return cls(sql, golds, usage)
        first = coverages[0]
        has_new_tables = not usage.tables <= first.gold.tables or usage.joins_by_name
        needs_own = has_new_tables or any(map(first.needs_values, added[0]))
        keeps_constants = first.gold.constants <= usage.constants
        adds = not usage.constants <= first.gold.constants
        return cls(sql, golds, usage, added[0], has_new_tables, needs_own, keeps_constants, adds)


class _Coverage:
    """What a task's databases test of one gold."""

    def __init__(self, gold: Usage, joins: Sequence[tuple[str, str]], keys: Sequence[str]) -> None:
        self.gold = gold
        self._joins = {frozenset(pair) for pair in joins}
        self._keys = {*keys, *(column for pair in joins for column in pair)}
        self._operations = {word for clause in gold.clauses for word in clause.operations}
        self._signatures = Counter(map(self._signature, gold.clauses))
        self._sort_keys = len(gold.sort_keys)

    def added_by(self, answer: Usage) -> list[Clause]:
        """The answer's clauses that need a search. None of them is a join or a tie-breaker."""
        new_columns = {column for _, column in answer.reads - self.gold.reads} - self._keys
        unmatched = dict(self._signatures)
        is_cut = any(clause.section == "limit" and not clause.depth for clause in answer.clauses)
        needed = self._sort_keys or is_cut * len(answer.sort_keys)
        tie_breakers = {id(clause) for clause in answer.sort_keys[needed:]}
        added = []
        for clause in answer.clauses:
            if id(clause) in tie_breakers or self._is_join(clause):
                continue
            if not new_columns.isdisjoint(clause.columns):
                added.append(clause)
            elif self._is_plain(clause):
                if not self._operations.issuperset(clause.operations):
                    added.append(clause)
            elif unmatched.get(signature := self._signature(clause)):
                unmatched[signature] -= 1
            else:
                added.append(clause)
        return added

    def needs_values(self, clause: Clause) -> bool:
        """Whether an added clause turns on a value that the gold's own plan does not make."""
        constants = set(map(_folded, clause.constants))
        if clause.section == "limit":
            return bool(clause.operations) or not constants or not constants <= {0, 1, 2}
        if not clause.columns or "count" in clause.operations:
            constants -= {0, 1}
        alike = [
            other
            for other in self.gold.clauses
            if not {*other.columns}.isdisjoint(clause.columns)
            or "count" in {*other.operations} & {*clause.operations}
        ]
        known = (value for other in alike for value in (*other.constants, *other.factors))
        if not constants <= set(map(_folded, known)):
            return True
        if not clause.is_condition:
            return False
        columns = set(clause.columns) - self._keys
        functions = set(clause.operations) - _AGGREGATES
        return (
            len(clause.columns) > 1
            or not columns <= {column for _, column in self.gold.reads}
            or not functions <= {word for other in alike for word in other.operations}
        )

    def _is_join(self, clause: Clause) -> bool:
        if len(clause.columns) != 2 or clause.constants or clause.operations:
            return False
        names = frozenset(clause.columns)
        return not _EQUALS.isdisjoint(clause.tokens) and (len(names) == 1 or names in self._joins)

    def _is_plain(self, clause: Clause) -> bool:
        """Whether it tests no value: it is an output or a key, or it only holds a subquery."""
        if clause.section == "limit":
            return False
        if not clause.is_condition:
            is_position = clause.section in ("order", "group") and len(clause.tokens) == 1
            return is_position or all(constant == 1 for constant in clause.constants)
        holds_subquery = SUBQUERY in clause.tokens and not {"in", "exists"}.isdisjoint(
            clause.tokens
        )
        return holds_subquery and not clause.constants

    def _signature(self, clause: Clause) -> _Signature:
        """What is left when aliases, order and the kind of comparison are ignored.

        The hidden databases hold each constant of the gold and the values beside it, so they test
        every comparison with it.
        """
        columns = clause.columns
        if "count" in clause.operations:
            columns = [column for column in columns if column not in self._keys]
        constants = [(_folded(constant),) for constant in (*clause.constants, *clause.factors)]
        return clause.section == "limit", frozenset([*columns, *constants, *clause.operations])


@lru_cache(maxsize=4096)
def _coverage(
    gold: str, reads: tuple[Read, ...], joins: tuple[tuple[str, str], ...], keys: tuple[str, ...]
) -> _Coverage:
    return _Coverage(Usage.of(gold, reads), joins, keys)


def _folded(constant: Value) -> Value:
    """A constant without its letter case, or the quotes around a whole number."""
    if not isinstance(constant, str):
        return constant
    is_number = constant.isascii() and constant.isdigit() and len(constant) < 19
    return int(constant) if is_number else constant.casefold()
