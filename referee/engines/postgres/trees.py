"""Reading a compiled query, as the server prints it for `debug_print_rewritten`.

Its views are expanded and its names resolved. A plan would not do: that lists columns which are
fetched only because it is quicker. In a name, the printer puts a backslash before a space or brace.
"""

import hashlib
import re

_RANGE_TABLE = re.compile(rb":relid\s+(\d+)|:selectedCols\s+\(b([\d\s]*)\)")
_COLUMN_OFFSET = 7
"""The server numbers a set of columns from its lowest system column, which is -6."""
_ESCAPED = re.compile(rb"\\.", re.DOTALL)
_SPELLINGS = (
    re.compile(rb"\{ALIAS[^}]*+\}"),
    re.compile(rb":(?:[a-z_]*location|stmt_len|resname)\s++[^\s}]++|:alias\s++<>"),
)


def relations_named(tree: bytes) -> dict[int, set[int]]:
    """By each relation's number, those of its columns that are named. 0 is the whole row."""
    named: dict[int, set[int]] = {}
    columns: set[int] = set()
    for relation, numbers in _RANGE_TABLE.findall(tree):
        if relation:
            columns = named.setdefault(int(relation), set())
        columns.update(int(number) - _COLUMN_OFFSET for number in numbers.split())
    named.pop(0, None)
    return named


def without_spelling(tree: bytes) -> str:
    """The same for queries that differ only in aliases, qualifiers, brackets and layout."""
    tree = _ESCAPED.sub(lambda escaped: b"\\%02x" % escaped[0][1], tree)
    for spelling in _SPELLINGS:
        tree = spelling.sub(b"", tree)
    return hashlib.sha256(b" ".join(tree.replace(b":alias", b"").split())).hexdigest()
