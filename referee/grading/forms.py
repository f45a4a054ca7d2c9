"""Telling from their compiled programs that two queries differ only in how they are written.

`SELECT b.name FROM boat AS b INNER JOIN …` and `select name from boat join …` have one program.
Compiling takes a hundredth of the time of a search.
"""

from dataclasses import dataclass
from typing import Self

from referee.engines import Database
from referee.engines.sqlite.grammar import KEYWORDS
from referee.engines.tokens import words

_OPTIONAL = frozenset({"as", "inner", "asc", "."})


@dataclass(frozen=True)
class Form:
    program: bytes | None
    """An answer that has its gold's gives the gold's result on any rows."""
    without_names: bytes
    """Equal for queries that differ only in aliases, qualifiers, letter case and layout."""

    @classmethod
    def of(cls, sql: str, database: Database) -> Self:
        if (program := database.program(sql)) is None:
            return cls(None, sql.encode("utf-8", "surrogatepass"))
        # A program leaves out dead code, which a search may have to look at.
        kept = [word for word in words(sql) if not _is_name(word) and word not in _OPTIONAL]
        return cls(program, program + ascii((sorted(set(database.reads)), kept)).encode())


def _is_name(word: str) -> bool:
    """A word in double quotes may be a string."""
    return word[0] in "`[" or (word.isidentifier() and word not in KEYWORDS)
