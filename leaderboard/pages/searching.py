"""Searching names and questions, whatever their letter case, accents and punctuation."""

import re
import unicodedata
from collections.abc import Callable

# A combining accent is no word character either.
_IGNORED = re.compile(r"[^\w\s]|_")


def matcher(query: str) -> Callable[[str], bool]:
    """Whether a text holds every word of the query. `gpt-4` finds `GPT4` and `GPT 4` too."""
    words = [
        re.compile(r"\s*".join(filter(None, _IGNORED.split(word))))
        for word in _folded(query).split()
    ]

    def matches(text: str) -> bool:
        plain = _IGNORED.sub("", _folded(text))
        return all(word.search(plain) for word in words)

    return matches


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKD", text).casefold()
