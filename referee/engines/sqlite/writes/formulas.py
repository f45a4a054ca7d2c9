"""Comparing the expressions in a table's definition by what they do.

`stars BETWEEN 1 AND 5` and `stars > 0 AND stars < 6` are one CHECK on an integer column. Both are
evaluated on rows of the values at and beside their constants. An expression that behaves as one of
the gold's is given the gold's words, so that the two compare equal as text.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import product
from math import prod
from random import Random

import apsw

from referee.engines.result import Row, Value
from referee.engines.sqlite.writes.definitions import Phrase
from referee.engines.tokens import constant_in, literal, name_in, quote

_MOST_ROWS = 2_000
_LONGEST_TEXT = 1_000
_STORED_AS = {"integer": "INTEGER", "number": "REAL", "text": "TEXT"}
_DATE_FUNCTIONS = frozenset({"date", "datetime", "julianday", "strftime", "unixepoch"})
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_DATES = ("1900-01-01", "2024-02-28", "2024-02-29", "2999-12-31")
_WILDCARD = re.compile(r"[%*]|([_?])|\[\^?(.)[^\]]*\]")


@dataclass(frozen=True)
class Formulas:
    """Of one table. `types` has each column's kind of value, and `required` those with no NULL."""

    query: Callable[[str], list[Row]]
    table: str
    types: dict[str, str]
    required: set[str]

    def spelling(self, own: Phrase, known: Sequence[Phrase], test: str = "") -> str:
        """The words of the first known formula that gives the same results, or else its own."""
        for other in known:
            if _text(other) == _text(own):
                break
            if self._columns(other) == self._columns(own):
                mine, theirs = self._results([own, other], test)
                if mine is not None and mine == theirs:
                    return _text(other)
        return _text(own)

    def checks(self, own: Sequence[Phrase], known: Sequence[Phrase]) -> Iterator[str]:
        """As `spelling`, where several checks may together do the work of one."""
        for group in self._sharing_columns([*own, *filter(self._columns, known)]):
            mine, theirs = ([check for check in side if check in group] for side in (own, known))
            if mine and set(mine) != set(theirs):
                mine = self._equivalent(mine, theirs) or mine
            yield from map(_text, mine)

    def _equivalent(self, own: list[Phrase], known: list[Phrase]) -> list[Phrase]:
        """The known checks that refuse only what `own` do, if together they refuse all of that."""
        results = self._results([*own, *known], "IS FALSE")
        refusals = [{n for n, refuses in enumerate(result or ()) if refuses} for result in results]
        refused: set[int] = set().union(*refusals[: len(own)])
        others = zip(known, results[len(own) :], refusals[len(own) :], strict=True)
        implied = {check: rows for check, result, rows in others if result and rows <= refused}
        is_same = all(results[: len(own)]) and refused == set().union(*implied.values())
        return list(implied) if is_same else []

    def _sharing_columns(self, formulas: list[Phrase]) -> list[set[Phrase]]:
        groups: list[tuple[set[str], set[Phrase]]] = []
        for formula in formulas:
            columns, members = self._columns(formula), {formula}
            for group in [group for group in groups if group[0] & columns]:
                groups.remove(group)
                columns, members = columns | group[0], members | group[1]
            groups.append((columns, members))
        return [members for _, members in groups]

    def _columns(self, formula: Phrase) -> set[str]:
        names = {name_in(word.lower()) for word in formula if word[0] != "'"}
        return {column for column in self.types if column.lower() in names}

    def _results(self, formulas: list[Phrase], test: str) -> list[list[Value] | None]:
        """Each formula's results on the same rows, or None for one that fails."""
        columns = sorted(set().union(*map(self._columns, formulas)))
        choices = [self._values(column, formulas) for column in columns]
        rows: Iterator[Sequence[str]] = product(*choices)
        if prod(map(len, choices)) > _MOST_ROWS:
            rng = Random(0)
            rows = ([rng.choice(values) for values in choices] for _ in range(_MOST_ROWS))
        listed = ", ".join(f"({', '.join(row)})" for row in rows)
        named = ", ".join(self._typed(column, n) for n, column in enumerate(columns, 1))
        source = f"(SELECT {named} FROM (VALUES {listed})) AS {quote(self.table)}"
        return [self._run(f"SELECT ({' '.join(each)}) {test} FROM {source}") for each in formulas]

    def _typed(self, column: str, place: int) -> str:
        stored = _STORED_AS.get(self.types[column])
        value = f"CAST(column{place} AS {stored})" if stored else f"column{place}"
        return f"{value} AS {quote(column)}"

    def _run(self, sql: str) -> list[Value] | None:
        with suppress(apsw.SQLError):
            rows = self.query(sql)
            return [float(f"{v:.12g}") if isinstance(v, float) else v for (v,) in rows]
        return None

    def _values(self, column: str, formulas: list[Phrase]) -> list[str]:
        own = [formula for formula in formulas if column in self._columns(formula)]
        words = dict.fromkeys(word for formula in own for word in formula)
        # SQLite reads a quoted name that is no column as text.
        texts = [word[1:-1] for word in words if word[0] == '"' and not self._columns((word,))]
        constants = [*map(constant_in, words), *texts]
        kind = self.types[column]
        found: list[Value] = [] if column in self.required else [None]
        if kind != "text":
            found += _numbers(constants, is_whole=kind == "integer")
        if kind in ("text", "any"):
            is_date = any(map(self._compares_dates, own))
            found += _dates(constants) if is_date else _texts(constants)
        return list(dict.fromkeys(map(literal, found)))

    def _compares_dates(self, formula: Phrase) -> bool:
        """If so, text that is no date would tell `a < b` from `date(a) < date(b)`."""
        has_another = len(self._columns(formula)) > 1 or any(map(_DATE.search, formula))
        return has_another and not _DATE_FUNCTIONS.isdisjoint(map(str.lower, formula))


def _text(formula: Phrase) -> str:
    return " ".join(word if word[0] == "'" else name_in(word.lower()) for word in formula)


def _numbers(constants: list[Value], *, is_whole: bool) -> Iterator[Value]:
    for number in (0, 7, 10**6, *(c for c in constants if isinstance(c, int | float))):
        for value in (number, -number) if abs(number) < 2**53 else ():
            near = (value + step for step in (0, -1, 1, -0.001, 0.001))
            yield from map(int, near) if is_whole else near


def _dates(constants: list[Value]) -> list[str]:
    return [*_DATES, *(c for c in constants if isinstance(c, str) and _DATE.match(c))]


def _texts(constants: list[Value]) -> Iterator[str]:
    yield from ("", " ", "a", "A", "Ab c", "7", *_DATES[1:3])
    for constant in constants:
        if isinstance(constant, str):
            matching = _WILDCARD.sub(lambda m: "a" if m[1] else m[2] or "", constant)
            yield from (constant, matching, matching.swapcase(), f"a{matching}", f"{matching}a")
        elif isinstance(constant, int) and constant < _LONGEST_TEXT:
            yield from ("a" * (constant + step) for step in (-1, 0, 1))
