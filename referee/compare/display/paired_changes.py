"""A write's changes as people read them. The verdict compares the rows removed and added.

    boat | row removed | {"crew": 4, "id": 1, "name": "Wren"}
    boat | row added   | {"crew": 5, "id": 1, "name": "Wren"}

is shown as

    boat | row changed | {"id": 1, "crew": {"old": 4, "new": 5}}
"""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from referee.engines import Row

Keys = Mapping[str, Sequence[str]]
_Record = dict[str, object]
_REMOVED, _ADDED, _CHANGED = "row removed", "row added", "row changed"
_UNKNOWN_KEY = "new"


def paired(changes: Iterable[Row], keys: Keys) -> list[Row]:
    """Changes to the schema, then each table's rows: changed, removed and added."""
    rows: list[Row] = []
    tables: dict[str, dict[str, list[_Record]]] = defaultdict(lambda: {_REMOVED: [], _ADDED: []})
    for table, change, detail in changes:
        if change in (_REMOVED, _ADDED):
            tables[str(table)][str(change)].append(json.loads(str(detail)))
        else:
            rows.append((table, change, detail))
    for table, records in tables.items():
        found = _of_table(records[_REMOVED], records[_ADDED], keys.get(table, ()))
        rows += [(table, change, _text(record)) for change, record in found]
    return rows


def counts(rows: Iterable[Row]) -> list[Row]:
    """For each table of `paired` rows, as in `boat | summary | 2 rows changed, 1 row added`."""
    tables: dict[str, Counter[str]] = defaultdict(Counter)
    for table, change, _ in rows:
        if change in (_CHANGED, _REMOVED, _ADDED):
            tables[str(table)][str(change)] += 1
    return [
        (table, "summary", ", ".join(_counted(change, n) for change, n in counted.items()))
        for table, counted in tables.items()
    ]


def _counted(change: str, count: int) -> str:
    return f"{count:,} {change if count == 1 else change.replace('row', 'rows')}"


def _of_table(
    removed: list[_Record], added: list[_Record], key: Sequence[str]
) -> Iterator[tuple[str, _Record]]:
    if not key or any(record.get(key[0], _UNKNOWN_KEY) == _UNKNOWN_KEY for record in removed):
        key = _unchanged_columns(removed, added)
    removed, added = (sorted(side, key=lambda r: _order(r, key)) for side in (removed, added))
    waiting: dict[str, list[_Record]] = defaultdict(list)
    for record in reversed(added):
        waiting[_identity(record, key)].append(record)
    gone = []
    for old in removed:
        if key and (successors := waiting.get(_identity(old, key))):
            new = successors.pop()
            differing = {c: {"old": old[c], "new": new[c]} for c in new if old[c] != new[c]}
            yield _CHANGED, {column: old[column] for column in key} | differing
        else:
            gone.append(old)
    fresh = sorted((r for left in waiting.values() for r in left), key=lambda r: _order(r, key))
    for change, records in ((_REMOVED, gone), (_ADDED, fresh)):
        yield from ((change, {c: r[c] for c in key if c in r} | r) for r in records)


def _unchanged_columns(removed: list[_Record], added: list[_Record]) -> list[str]:
    """What stands in for a key: the columns that hold the same values before and after."""

    def values(records: list[_Record], column: str) -> Counter[str]:
        return Counter(_text(record[column]) for record in records)

    columns = removed[0] if removed else ()
    return [column for column in columns if values(removed, column) == values(added, column)]


def _identity(record: _Record, key: Sequence[str]) -> str:
    return _text([record.get(column) for column in key])


def _order(record: _Record, key: Sequence[str]) -> list[tuple[float, str]]:
    values = map(record.get, key)
    return [(v, "") if isinstance(v, int | float) else (0, str(v)) for v in values]


def _text(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
