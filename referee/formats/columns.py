"""Which of a file's columns holds a field: the user's choice, our name, or a usual one."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from difflib import get_close_matches
from types import MappingProxyType
from typing import Any

from referee.errors import InputError
from referee.formats.records import Record, key_name

Columns = Mapping[str, str]
"""The file's name for each of our fields. An empty one says that the file has no such column."""

NO_COLUMNS: Columns = MappingProxyType({})

# A dot leads into a nested object.
USUAL_NAMES: Mapping[str, tuple[str, ...]] = {
    "question": ("nlq", "nl_question", "utterance", "sql_prompt", "extra_info.question"),
    "gold_sql": (
        *("gold", "gold_query", "ground_truth", "gt_sql", "query", "sql", "sql_query"),
        *("reward_model.ground_truth", "reward_model.ground_truth.sql", "reward_spec.ground_truth"),
    ),
    "database": (
        *("db", "db_id", "db_name", "database_id", "database_name"),
        *("reward_model.ground_truth.db_id", "extra_info.db_id"),
    ),
    "database_sql": ("sql_context",),
    "hint": (
        *("evidence", "external_knowledge", "instructions"),
        *("extra_info.evidence", "extra_info.external_knowledge"),
    ),
    "difficulty": ("sql_complexity", "hardness"),
    "exact_gold": ("extra_info.exact_gold", "reward_model.ground_truth.exact_gold"),
    "task_options": ("extra_info.task_options",),
}


class MissingColumn(InputError):
    """The user named a column for `field`, and the file has none of that name."""

    def __init__(self, field: str, message: str) -> None:
        super().__init__(message)
        self.field = field


class AmbiguousColumn(InputError):
    """Two columns could hold a field. It stops the whole file, and not only one record."""


def parse_columns(choices: Iterable[str]) -> dict[str, str]:
    """From `NAME=THEIRS`, as `--column` takes it."""
    columns: dict[str, str] = {}
    for choice in filter(str.strip, choices):
        ours, equals, theirs = choice.partition("=")
        if not equals or not (field := key_name(ours)):
            raise InputError(
                f"the column {choice[:100]!r} is not written as NAME=THEIRS, like question=prompt."
            )
        if columns.setdefault(field, theirs.strip()) != theirs.strip():
            raise InputError(f"two columns are given for {field[:100]}. Keep one.")
    return columns


def check_columns(columns: Columns, rows: Sequence[Record], name: str) -> None:
    """`rows` is empty for a file that has no columns at all."""
    for field, theirs in columns.items():
        if theirs and not any(row.has(theirs) for row in rows):
            names = listing(dict.fromkeys(key[:100] for row in rows for key in row.names))
            raise MissingColumn(
                field, f"{name}: there is no column {theirs[:100]!r} for {field}. It has {names}."
            )


def spellings(field: str, columns: Columns) -> set[str]:
    """The headings under which a table could hold the field."""
    if field in columns:
        return {key_name(columns[field])} - {""}
    return {field, *USUAL_NAMES.get(field, ())}


def column_of(row: Record, field: str, columns: Columns) -> str | None:
    """A usual name counts only where ours is absent, and only if no other one contradicts it."""
    if field in columns:
        return columns[field] or None
    if field in row.values:
        return field
    found = {
        name: value
        for name in USUAL_NAMES.get(field, ())
        if name.partition(".")[0] in row.values and _is_text(value := row.get(name))
    }
    filled = [name for name, value in found.items() if value]
    if any(found[name] != found[filled[0]] for name in filled):
        raise AmbiguousColumn(
            f"{row.place}: {field} could be under {' or '.join(filled)}. "
            f"Say which, as in --column {field}={filled[0]}."
        )
    return next(iter(filled or found), None)


def check_names(names: Iterable[str], known: Collection[str], place: str, *, kind: str) -> None:
    for name in names:
        if name not in known:
            close = get_close_matches(name[:100], known, n=1)
            remedy = f"Did you mean {close[0]}?" if close else f"Known: {listing(known)}."
            raise InputError(f"{place}: unknown {kind} {name[:100]!r}. {remedy}")


def listing(names: Collection[str]) -> str:
    return ", ".join(list(names)[:20]) + (", …" if len(names) > 20 else "") or "none"


def _is_text(value: Any) -> bool:
    """Spider keeps a parse tree under `sql`, which is no gold."""
    return isinstance(value, str | int | list)
