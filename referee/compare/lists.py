"""Lists in a cell whose order the gold leaves open.

PostgreSQL gives `array_agg(name)` in whatever order its plan meets the rows, so two right queries
may give `{Tern,Skua}` and `{Skua,Tern}`.
"""

import json
from contextlib import suppress
from functools import lru_cache
from itertools import pairwise
from typing import Any

from referee.engines.tokens import constant_in, outermost, tokens

_OF_ARRAYS = ("array_agg", "json_agg", "jsonb_agg")


@lru_cache(maxsize=64)
def open_separators(sql: str) -> tuple[str, ...]:
    """None if anything but the whole result is sorted, since that may be what orders a list."""
    if "_agg" not in sql.lower():
        return ()
    found, outer = list(tokens(sql)), set(outermost(sql))
    if any(token.text == "order" and token not in outer for token in found):
        return ()
    separators = {"," for token in found if token.text in _OF_ARRAYS}
    calls = (a for a, b in pairwise(found) if (a.text, b.text) == ("string_agg", "("))
    for call in calls:
        _, closing, *_ = outermost(sql[call.end :])
        last = [token.text for token in found if token.end <= call.end + closing.start][-1]
        if (separator := constant_in(last)) and isinstance(separator, str):
            separators.add(separator)
    return tuple(sorted(separators))


def with_sorted_items(separators: tuple[str, ...], cell: Any) -> Any:
    """The same for a JSON array, an array or a text, whatever the order of its items."""
    if type(cell) is not str:
        return cell
    if cell[:1] == "[":
        with suppress(ValueError, RecursionError):
            return str(sorted(map(json.dumps, json.loads(cell))))
    if cell[:1] + cell[-1:] == "{}":
        return f"{{{','.join(sorted(cell[1:-1].split(',')))}}}"
    separator = max((each for each in separators if each in cell), key=len, default=None)
    return separator.join(sorted(cell.split(separator))) if separator else cell
