"""A LIKE pattern for the start and the punctuation of a text."""

import re
import string
from dataclasses import dataclass

from referee.engines import Value
from referee.engines.tokens import literal, quote

_NOT_PUNCTUATION = re.compile(f"[^{re.escape(string.punctuation)}]+")
_SPECIAL = re.compile("[!%_]")


def punctuation(text: str) -> str:
    return _NOT_PUNCTUATION.sub("", text)


@dataclass(frozen=True)
class Likeness:
    """`Likeness("TR", "_")` fits 'TR001_7', and `Likeness("", "::.")` fits '1:31:18.555'."""

    start: str
    marks: str

    def fits(self, value: Value) -> bool:
        if not (isinstance(value, str) and value.startswith(self.start)):
            return False
        rest = iter(value[len(self.start) :])
        return all(mark in rest for mark in self.marks)

    def sql(self, column: str) -> str:
        pattern = "%".join(_SPECIAL.sub(r"!\g<0>", part) for part in (self.start, *self.marks, ""))
        return f"CAST({quote(column)} AS TEXT) LIKE {literal(pattern)} ESCAPE '!'"
