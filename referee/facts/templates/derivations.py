"""A column is worked out from one text of its row: a date's year, a code's start, a length."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import permutations

from referee.engines import Value
from referee.engines.spellings import Spellings
from referee.engines.tokens import quote
from referee.facts.draft import Draft, Weight
from referee.facts.fact import Fact, RowFact
from referee.facts.profile.moments import seconds_in, with_seconds
from referee.facts.profile.sampling import Record
from referee.facts.profile.values import Kind, number_in
from referee.facts.profile.visible import Visible

MOST_COLUMNS = 40
LONGEST_TEXT = 1_000
LAST_PLACE = 30
SEPARATORS = "@ -_/:,"


@dataclass(frozen=True)
class Function:
    sql: str
    """With `{}` for the text."""
    compute: Callable[[str], Value]
    solve: Callable[[str, Value], Value]
    """A text like the given one, changed to have the given result."""


@dataclass(frozen=True, eq=False)
class Derivation(RowFact):
    """`names` are the result, then the text."""

    function: Function

    @property
    def broken(self) -> str:
        result, text = map(quote, self.names)
        if self.profile.columns[self.names[0]].format.kind is Kind.REAL:
            result = f"CAST({result} AS BIGINT)"
        sides = result, self.function.sql.format(f"CAST({text} AS TEXT)")
        return " <> ".join(f"ltrim(CAST({side} AS TEXT), '0')" for side in sides)

    def holds(self, row: Record) -> bool:
        result, text = row[self.names[0]], row[self.names[1]]
        if result is None or text is None or (found := self.function.compute(str(text))) is None:
            return True
        return _written(result).lstrip("0") == str(found).lstrip("0")

    def repair(self, row: Record, draft: Draft) -> None:
        """A key stays, unless the gold names the row's text. No date moves to the year 0001."""
        (result, text), (name, weight) = self.names, self.weakest(row, draft)
        is_joined = partial(self.visible.is_joined, self.table)
        is_usual = len(_written(row[result])) >= self._shortest
        stays = is_joined(result) and weight < Weight.FIXED
        if (name == text or stays) and is_usual and not is_joined(text):
            solved = self.function.solve(str(row[text]), row[result])
            fmt = self.profile.columns[text].format
            solved = number_in(solved) if fmt.kind is Kind.INTEGER else solved
            if solved is not None and fmt.admits(solved) and self.holds(row | {text: solved}):
                draft.set(self.table, row, text, solved, weight)
                return
        found, fmt = self.function.compute(str(row[text])), self.profile.columns[result].format
        is_number = fmt.kind in (Kind.INTEGER, Kind.REAL) and str(found).isdecimal()
        value = fmt.number(int(str(found))) if is_number else str(found)
        draft.set(self.table, row, result, value, weight)

    @cached_property
    def _shortest(self) -> int:
        """Of the visible results, if they fill a fixed place in their text."""
        examples = self.profile.columns[self.names[0]].format.examples
        is_part = self.function.sql.startswith("substr({},")
        return min(len(_written(value)) for value in examples) if is_part else 0


def find(visible: Visible) -> Iterator[Fact]:
    spellings = visible.database.engine.spellings
    moment = Function(
        spellings.seconds, seconds_in, lambda t, n: with_seconds(t, number_in(n) or 0)
    )
    for table, profile in visible.tables.items():
        names = [n for n in profile.table.stored if len(profile.columns[n].sample_rows) > 1]
        for result, text in permutations(names[:MOST_COLUMNS], 2):
            own, fmt = profile.columns[result].format, profile.columns[text].format
            is_free = not all(visible.is_joined(table, name) for name in (result, text))
            if not (is_free and (fmt.is_dated or fmt.kind is Kind.TEXT)):
                continue
            known = (r for r in profile.spread if r[result] and r[text])
            row = next(known, {})
            if all(other[result] == row[result] for other in known):
                continue
            tried = list(_parts(_written(row[result]), str(row[text]), own.kind.is_number))
            tried += _sides(str(row[text]), spellings) if own.kind is Kind.TEXT else ()
            if own.kind is Kind.INTEGER:
                tried.append(moment if fmt.kind is Kind.DATE else LENGTH)
            facts = (Derivation(visible, table, (result, text), function) for function in tried)
            seen = (each for fact in facts if fact.holds(row) for each in fact.if_seen())
            yield from filter(None, [next(seen, None)])


def _parts(part: str, text: str, is_number: bool) -> Iterator[Function]:
    """For each place at which the text has this part. Month 3 stands there as 03."""
    for written in dict.fromkeys((part.zfill(2), part) if is_number else (part,)):
        for start in range(LAST_PLACE) if len(written) < len(text) else ():
            if text.startswith(written, start):
                yield _part(start, start + len(written))


def _part(start: int, end: int) -> Function:
    return Function(
        f"substr({{}}, {start + 1}, {end - start})",
        lambda text: text[start:end],
        lambda text, part: text[:start] + _written(part).zfill(end - start) + text[end:],
    )


def _sides(text: str, spellings: Spellings) -> Iterator[Function]:
    """What stands before and after the first of each separator, as in an email address."""
    for mark in filter(text.__contains__, SEPARATORS):
        yield from _sides_of(mark, f"{spellings.position}({{0}}, '{mark}')")


def _sides_of(mark: str, place: str) -> Iterator[Function]:
    yield Function(
        f"substr({{0}}, 1, nullif({place}, 0) - 1)",
        lambda text: text.partition(mark)[0] if mark in text else None,
        lambda text, part: f"{_written(part)}{mark}{text.partition(mark)[2]}",
    )
    yield Function(
        f"substr({{0}}, nullif({place}, 0) + 1)",
        lambda text: text.partition(mark)[2] if mark in text else None,
        lambda text, part: f"{text.partition(mark)[0]}{mark}{_written(part)}",
    )


def _written(value: Value) -> str:
    return f"{value:.0f}" if isinstance(value, float) and value.is_integer() else str(value)


def _of_length(text: str, length: Value) -> Value:
    size = min(int(number_in(length) or 0), LONGEST_TEXT)
    return (f"{text} " * size)[:size].strip().ljust(size, "s")


LENGTH = Function("length({})", len, _of_length)
