"""A trainer's row as a task and a completion. `referee.formats.task_rows` reads the task."""

import json
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any

from msgspec import Struct

from referee.errors import InputError
from referee.formats import ehrsql
from referee.formats.columns import USUAL_NAMES, AmbiguousColumn, column_of, listing, spellings
from referee.formats.records import Record, key_name
from referee.formats.replies.messages import Completion, text_of
from referee.formats.task_rows import OPTIONS, data_set_of, task_fields
from referee.options import Options, checked
from referee.spec import Dialect

FIELDS = (
    *("database", "database_sql", "gold", "question", "hint", "completion"),
    *(*OPTIONS, "hidden_databases", "task_options"),
)

_IN_FILES = {"gold": "gold_sql"}
_SURROGATE = re.compile("[\ud800-\udfff]")


class Place(Struct, frozen=True):
    """`database` is a name, a path or a script. `script` is for when it names no file."""

    database: str
    script: str = ""
    data_set: str = ""
    folder: str = ""
    """Where else to look."""
    dialect: Dialect | None = None
    """The row's own, if it gives one."""


class TaskRow(Struct, frozen=True, cache_hash=True):
    """A value that the row lacks is empty."""

    place: Place
    golds: tuple[str, ...]
    question: str
    hint: str
    options: tuple[tuple[str, Any], ...] = ()
    invariants: tuple[str, ...] = ()
    hidden_databases: tuple[str, ...] = ()


class Row(Struct, frozen=True):
    task: TaskRow
    completion: str


def read_row(row: Mapping[str, Any], columns: Mapping[str, str]) -> Row:
    """Raises `InputError` if the row has no column for its database, gold or completion."""
    if not isinstance(row, Mapping):
        raise InputError(f"a row must be a mapping, such as a dict, and not {type(row).__name__}.")
    values = _by_field(row, columns)
    completion = text_of(values.pop("completion"))
    if ehrsql.OWN_KEY in row:
        values |= {"gold": ehrsql.as_sqlite(_text(values["gold"])), "clock": ehrsql.CLOCK}
        completion = ehrsql.as_sqlite(completion)
    try:
        task = _latest_task_row(data_set_of(row), **values)
    except TypeError:
        task = _task_row(data_set_of(row), **values)
    return Row(task, completion)


def _task_row(data_set: str, **values: Any) -> TaskRow:
    written = {_IN_FILES.get(field, field): _plain(value) for field, value in values.items()}
    try:
        fields = task_fields(written)
    except ValueError as error:
        raise InputError(f"a row's {error}.") from None
    database, script = _text(fields.get("database")), _text(fields.get("database_sql"))
    return TaskRow(
        Place(database, script, data_set, fields.get("folder", ""), fields.get("dialect")),
        _texts(fields["gold_sql"]),
        _text(fields.get("question")),
        _text(fields.get("hint")),
        () if OPTIONS.keys().isdisjoint(fields) else _options(fields),
        _texts(fields.get("invariants")),
        _texts(fields.get("hidden_databases")),
    )


# A task's samples follow each other. A value that cannot be hashed, such as a list, is read anew.
_latest_task_row = lru_cache(maxsize=8, typed=True)(_task_row)


def _options(fields: Mapping[str, Any]) -> tuple[tuple[str, Any], ...]:
    given = {}
    for name, read in OPTIONS.items():
        try:
            if fields.get(name) not in (None, ""):
                given[name] = read(fields[name])
        except ValueError as error:
            raise InputError(
                f"a row's {name} {error}. If the column is your own, pass columns={{{name!r}: ''}}."
            ) from None
    return _checked(*given.items())


@lru_cache(maxsize=256)
def _checked(*options: tuple[str, Any]) -> tuple[tuple[str, Any], ...]:
    return tuple(checked(dict(options), Options, "a row").items())


def verl_row(source: object, solution: str, ground_truth: Any, extra_info: Any) -> dict[str, Any]:
    """The ground truth is the gold alone, or a record that has it, which may be written as JSON."""
    if isinstance(ground_truth, str) and ground_truth.startswith("{"):
        with suppress(ValueError):
            ground_truth = json.loads(ground_truth)
    truth = ground_truth if isinstance(ground_truth, Mapping) else {"gold": ground_truth}
    return {"data_source": source, **(extra_info or {}), **truth, "completion": solution}


def trl_rows(
    completions: Sequence[Completion], columns: Mapping[str, Any]
) -> Iterator[dict[str, Any]]:
    """TRL passes each column of the data set as a list, beside keywords of its own."""
    lists = {
        name: list(values)
        for name, values in columns.items()
        if isinstance(values, Collection)
        and not isinstance(values, str | Mapping)
        and len(values) == len(completions)
    }
    for index, completion in enumerate(completions):
        yield {**{name: values[index] for name, values in lists.items()}, "completion": completion}


def _by_field(row: Mapping[str, Any], columns: Mapping[str, str]) -> dict[str, Any]:
    obvious, doubtful = _fields_among(tuple(row), *columns.items())
    values = {field: row[column] for field, column in obvious}
    if doubtful:
        record = Record("a row", dict(row))
        for field in doubtful:
            column = columns.get(field) or _usual_column(record, field)
            if column and record.has(column):
                values[field] = record.get(column)
            elif field in columns:
                raise _no_column(row, field, columns)
    for field in ("database_sql" if "database_sql" in values else "database", "gold", "completion"):
        if field not in values:
            raise _no_column(row, field, columns)
    return values


@lru_cache(maxsize=64)
def _fields_among(
    names: tuple[str, ...], *given: tuple[str, str]
) -> tuple[list[tuple[str, str]], list[str]]:
    """Each field that has one of these columns, and the fields whose values must choose."""
    obvious, doubtful, told = [], [], dict(given)
    if "database" in told:
        told.setdefault("database_sql", "")
    present = {key_name(name): name for name in names}
    for field in FIELDS:
        if field in told or field in names:
            found = [column] if (column := told.get(field, field)) else []
        else:
            usual = spellings(_IN_FILES.get(field, field), {})
            found = [present.get(name, "") for name in usual if name.partition(".")[0] in present]
        if len(found) == 1 and found[0] in names:
            obvious.append((field, found[0]))
        elif found:
            doubtful.append(field)
    return obvious, doubtful


def _no_column(row: Mapping[str, Any], field: str, columns: Mapping[str, str]) -> InputError:
    return InputError(
        f"a row has no column {columns.get(field) or field!r}. It has {listing(row)}. "
        f"Say which holds it, as in columns={{{field!r}: ...}}."
    )


def _usual_column(record: Record, field: str) -> str | None:
    ours = _IN_FILES.get(field, field)
    try:
        column = column_of(record, ours, {})
    except AmbiguousColumn as error:
        cause = str(error).partition(" Say which")[0]
        raise InputError(f"{cause} Say which, as in columns={{{field!r}: ...}}.") from None
    # A column whose value is missing in this row is still the column.
    return column or next(filter(record.has, USUAL_NAMES.get(ours, ())), None)


def _plain(value: Any) -> Any:
    """As JSON would give it. A data frame has numpy's arrays and scalars, and NaN for no value."""
    if value is None or type(value) is str:
        return value
    if hasattr(value, "__iter__") and not isinstance(value, str):
        return list(value)
    value = value.item() if hasattr(value, "item") else value
    return None if value != value else value


def _texts(value: Any) -> tuple[str, ...]:
    if value is None:
        return ()
    return tuple(filter(None, map(_text, value if isinstance(value, list | tuple) else [value])))


def _text(value: Any) -> str:
    if type(value) is not str:
        value = "" if value is None or value != value else str(value)
    return value if value.isascii() else _SURROGATE.sub("\ufffd", value)
