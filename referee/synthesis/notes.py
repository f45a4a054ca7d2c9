"""What to call a column whose name is cryptic: the first phrase of its note."""

import re
from collections.abc import Mapping

from referee.engines.tokens import name_in
from referee.synthesis.english import words_of

_COMMENTED = re.compile(
    r"""^[ \t,(]*+("[^"\n]++"|`[^`\n]++`|\[[^\]\n]++\]|\w++)[^\n]*?(?:--|/\*)([^\n*]++)""",
    re.MULTILINE,
)
_END_OF_PHRASE = re.compile(r"[;:,(]|\.(?:\s|$)| - | (?:that|which|where|when|if|e\.g)\b")
_PHRASE = re.compile(r"[^\W\d_]++(?:[ '-][^\W_]++){0,6}")
_SENTENCE = re.compile(r"\b(?:is|are|was|means|refers|see|not|useful|unused|todo)\b")
_SHORT_WORDS = frozenset(
    {"age", "sex", "day", "fee", "tax", "pay", "job", "url", "zip", "end", "key", "id", "row"}
    | {"of", "in", "to", "by", "at", "on", "is", "has", "per", "for", "min", "max", "top", "net"}
)


def labels_of(
    table: str, definition: str, columns: list[str], notes: Mapping[str, str]
) -> dict[str, str]:
    """Each column's name or, for `A11` with the note "The average salary.", "average salary".

    `notes` is keyed by `table.column`. A comment on a column's line of `definition` is one too.
    """
    known = {name_in(name.lower()): text for name, text in _COMMENTED.findall(definition)}
    own = f"{table.lower()}."
    known |= {key.lower().removeprefix(own): note for key, note in notes.items()}
    phrases = {column: _phrase(known.get(column.lower(), "")) for column in columns}
    return {
        column: phrase if phrase and _is_cryptic(column, phrase) else column
        for column, phrase in phrases.items()
    }


def _phrase(note: str) -> str:
    """Empty unless the note begins with a short noun phrase."""
    text = re.sub(r"\bno\. of\b", "number of", " ".join(note.lower().split()))
    phrase = _END_OF_PHRASE.split(text)[0].strip()
    phrase = re.sub(r"^(?:the|an?) | of (?:the|this|each) \w+$", "", phrase)
    return phrase if _PHRASE.fullmatch(phrase) and not _SENTENCE.search(phrase) else ""


def _is_cryptic(name: str, phrase: str) -> bool:
    """Whether the name has a word that the phrase lacks, and that is a code or a contraction."""
    said = words_of(phrase)
    return any(
        len(word) < 4
        or not (word.isalpha() and re.search("[aeiouy\x80-\U0010ffff]", word))
        or _is_contraction(word, said)
        for word in words_of(name)
        if not {word, f"{word}s"} & {*said} and word not in _SHORT_WORDS
    )


def _is_contraction(word: str, said: list[str]) -> bool:
    """`acctbal` is one of "account balance", which has its letters in that order."""
    for place, first in enumerate(said):
        letters = iter("".join(said[place:]))
        if first[0] == word[0] and all(letter in letters for letter in word):
            return True
    return False
