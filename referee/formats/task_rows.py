"""What one row says of its task, whether a file holds it or a trainer passes it to `Reward`.

`columns` finds each field's column, `task_fields` reads their values, and `database_folders`
finds the database. What only a whole file can tell, such as that it is BIRD's, is in `suites/`.
"""

import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Any, get_args

import msgspec
from msgspec import Struct

from referee.formats import field_values
from referee.spec import TaskKind

OPTIONS: Mapping[str, Callable[[Any], Any]] = {
    "kind": field_values.kind,
    "exact_gold": field_values.truth,
    "duplicates": field_values.duplicates,
    "ordered": field_values.truth,
    "column_order": field_values.truth,
    "decimals": field_values.number,
    "clock": field_values.clock,
    "timeout_s": field_values.number,
}
"""The task keys that say how an answer is graded, each with the reader of its value."""
OF_THE_DATABASE = ("dialect", "invariants", "folder")

_KINDS = get_args(TaskKind)


class PackedOptions(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """A row's `task_options`, as JSON: the rest of a task that `generate` or an export wrote."""

    options: dict[str, Any] = {}
    invariants: tuple[str, ...] = ()
    hidden_databases: tuple[str, ...] = ()
    folder: str = ""
    """Where its databases were written. Only `Reward` looks there."""


def task_fields(written: Mapping[str, Any]) -> dict[str, Any]:
    """From the values of a row's columns, by field. Raises `ValueError`.

    `task_options` stands for the columns that the row lacks, and may add `OF_THE_DATABASE`.
    """
    fields = dict(written)
    packed = _unpacked(str(fields.pop("task_options", None) or ""))
    for name in ("gold_sql", "hidden_databases"):
        if name in fields:
            fields[name] = _as_list(fields[name])
    if isinstance(knowledge := fields.get("hint"), list):
        # Knowledge may be a list of sentences. LiveSQLBench's holds only their ids.
        fields["hint"] = "\n".join(item for item in knowledge if isinstance(item, str))
    # Curators have a column of their own under this name.
    if (kind := fields.get("kind")) and str(kind).strip().lower() not in _KINDS:
        del fields["kind"]
    return fields | {name: kept for name, kept in packed.items() if fields.get(name) in (None, "")}


def data_set_of(row: Mapping[str, Any]) -> str:
    """The name that tells apart the folders of several data sets, as SkyRL-SQL keeps them."""
    for column in ("data", "data_source"):
        if isinstance(name := row.get(column), str) and name:
            return name
    return ""


def _as_list(value: object) -> object:
    """A table's cell holds a list as JSON, and no query starts with a bracket."""
    if isinstance(value, str) and value.startswith("["):
        with suppress(ValueError, RecursionError):
            return json.loads(value, strict=False)
    return value


@lru_cache(maxsize=256)
def _unpacked(text: str) -> dict[str, Any]:
    try:
        packed = msgspec.json.decode(text or "{}", type=PackedOptions)
        fields: dict[str, Any] = msgspec.to_builtins(packed)
        fields |= fields.pop("options", {})
        if unknown := packed.options.keys() - {*OPTIONS, "dialect"}:
            raise ValueError(f"there is no option {min(unknown)[:100]!r}")
        if "dialect" in fields:
            fields["dialect"] = field_values.dialect(fields["dialect"])
        if packed.invariants:
            fields["invariants"] = tuple(map(field_values.text, packed.invariants))
    except ValueError as error:
        raise ValueError(f"task_options are not valid: {error}") from None
    return fields
