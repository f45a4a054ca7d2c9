"""What a whole question asks for, and the parts that all kinds of question share."""

from collections.abc import Sequence
from dataclasses import dataclass

from referee.synthesis.english import listed
from referee.synthesis.grammar.draft import TaskDraft, Term, require

_LIMITS = (2, 3, 3, 5, 5, 10)


@dataclass(frozen=True)
class Request:
    sql: str
    words: str


def shown(draft: TaskDraft, terms: Sequence[Term]) -> list[str]:
    """The select list, with its notes."""
    draft.notes += [term.note for term in terms]
    if any(term.rounded for term in terms):
        draft.notes.append("Round to 2 decimal places.")
    return [draft.spellings.rounded.format(t.sql) if t.rounded else t.sql for t in terms]


def nouns(terms: Sequence[Term]) -> str:
    """ "the name, the price and the genre name"."""
    return listed([f"the {term.noun}" for term in terms])


def sorted_by(draft: TaskDraft, key: Term, keys: str) -> Request:
    """An ORDER BY, perhaps with a LIMIT that cuts no tie. `keys` selects the key of each row."""
    descending = draft.chance(0.7)
    leading = draft.rows(f"{keys} ORDER BY 1{' DESC' * descending} LIMIT {max(_LIMITS) + 1}")
    require(len(set(leading)) > 1)
    sql = f" ORDER BY {key.sql}{' DESC' * descending}"
    words = f" Sort by {key.noun}, {key.extreme(descending)} first"
    cuts = [n for n in _LIMITS if n < len(leading) and leading[n - 1] != leading[n]]
    if not cuts or draft.chance(0.4):
        draft.uses("order")
        return Request(sql, f"{words}.")
    count = draft.pick(cuts)
    draft.uses("top-k")
    return Request(f"{sql} LIMIT {count}", f"{words}, and give only the first {count}.")
