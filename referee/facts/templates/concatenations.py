"""A text is two others of its row, joined: a full name is a first name, a space and a last."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import permutations

from referee.engines.tokens import quote
from referee.facts.draft import Draft
from referee.facts.fact import Fact, RowFact
from referee.facts.profile.sampling import Record
from referee.facts.profile.values import Kind
from referee.facts.profile.visible import Visible

MOST_TEXTS = 12
LONGEST_JOINT = 3


@dataclass(frozen=True, eq=False)
class Concatenation(RowFact):
    """`names` are the whole, then its two parts."""

    joint: str

    @property
    def broken(self) -> str:
        whole, first, second = map(quote, self.names)
        return f"{whole} <> {first} || {self.visible.literal(self.joint)} || {second}"

    def holds(self, row: Record) -> bool:
        whole, first, second = (row[name] for name in self.names)
        return None in (whole, first, second) or whole == f"{first!s}{self.joint}{second!s}"

    def repair(self, row: Record, draft: Draft) -> None:
        whole, *parts = self.names
        own, *theirs = (draft.weight(self.table, row, name) for name in self.names)
        pieces = str(row[whole]).split(self.joint, 1) if self.joint else []
        if own > max(theirs) and len(pieces) == len(parts):
            for name, piece in zip(parts, pieces, strict=True):
                draft.set(self.table, row, name, piece, own)
        else:
            joined = self.joint.join(str(row[name]) for name in parts)
            draft.set(self.table, row, whole, joined, max(theirs))


def find(visible: Visible) -> Iterator[Fact]:
    for table, profile in visible.tables.items():
        texts = visible.of_kind(table, Kind.TEXT)[:MOST_TEXTS]
        row = max(profile.spread[:20], key=lambda r: sum(bool(r[n]) for n in texts), default={})
        known = {name: text for name in texts if isinstance(text := row[name], str) and text}
        for (whole, text), (first, start) in permutations(known.items(), 2):
            for second, end in known.items() if text.startswith(start) else ():
                gap = len(text) - len(start) - len(end)
                if text.endswith(end) and 0 <= gap <= LONGEST_JOINT:
                    names, joint = (whole, first, second), text[len(start) : len(start) + gap]
                    yield from Concatenation(visible, table, names, joint).if_seen()
