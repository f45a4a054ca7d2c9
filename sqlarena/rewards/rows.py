"""Reading a data set's rows as they come."""

import json
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from referee.errors import InputError
from referee.formats import ehrsql
from referee.formats.columns import USUAL_NAMES, AmbiguousColumn, column_of, hint_of, listing
from referee.formats.records import Record, key_name
from referee.formats.replies.messages import Completion, text_of
from referee.options import Options, checked
from referee.spec import Dialect

FIELDS = ("database", "gold", "question", "hint", "completion", "exact_gold", "task_options")

_IN_FILES = {"gold": "gold_sql", "script": "database_sql"}
"""The field of a suite's file whose usual names stand for one of ours."""
_OF_THE_TASK = ("database", "script", "gold", "question", "hint", "exact_gold", "task_options")
_SURROGATE = re.compile("[\ud800-\udfff]")
_TRUTHS = {"": None, "true": True, "1": True, "1.0": True, "false": False, "0": False, "0.0": False}


class Place(Struct, frozen=True):
    """`database` is a name, a path or a script. `script` is for when it names no file."""

    database: str
    script: str = ""
    data_set: str = ""
    folder: str = ""
    """Where else to look."""
    dialect: Dialect | None = None
    """The row's own, if it gives one."""


class OwnOptions(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """A row's `task_options`, as JSON: the rest of a task that `generate` or an export wrote."""

    options: dict[str, Any] = {}
    invariants: tuple[str, ...] = ()
    hidden_databases: tuple[str, ...] = ()
    folder: str = ""
    """Where its databases were written."""


class TaskRow(Struct, frozen=True, cache_hash=True):
    """A value that the row lacks is empty."""

    place: Place
    golds: tuple[str, ...]
    question: str
    hint: str
    exact_gold: bool | None
    task_options: str = ""

    @property
    def own(self) -> OwnOptions:
        return _own_options(self.task_options)


class Row(Struct, frozen=True):
    task: TaskRow
    completion: str


def read_row(row: Mapping[str, Any], columns: Mapping[str, str]) -> Row:
    """Raises `InputError` if the row has no column for its database, gold or completion."""
    if not isinstance(row, Mapping):
        raise InputError(f"a row must be a mapping, such as a dict, and not {type(row).__name__}.")
    data_set = row.get("data")
    if not isinstance(data_set, str):
        data_set = source if isinstance(source := row.get("data_source"), str) else ""
    is_ehrsql = ehrsql.OWN_KEY in row
    if chosen := _obvious_columns(tuple(row), *columns.items()):
        row = {field: row[column] for field, column in chosen}
    else:
        row = _under_own_names(row, columns)
    if is_ehrsql:
        row = _as_ehrsql_runs_it(row)
    values: tuple[Any, ...] = data_set, *map(row.get, _OF_THE_TASK)
    try:
        task = _latest_task_row(*values)
    except TypeError:
        task = _task_row(*values)
    return Row(task, text_of(row["completion"]))


def _task_row(data_set: str, *values: Any) -> TaskRow:
    database, script, gold, question, hint, exact_gold, task_options = values
    options = _text(task_options)
    own = _own_options(options)
    place = Place(_text(database), _text(script), data_set, own.folder, own.options.get("dialect"))
    golds = tuple(filter(None, map(_text, _items(gold))))
    hint = _text(hint_of(_items(hint)))
    return TaskRow(place, golds, _text(question), hint, _truth(exact_gold), options)


# A task's samples follow each other. A value that cannot be hashed, such as a list, is read anew.
_latest_task_row = lru_cache(maxsize=8, typed=True)(_task_row)


def _as_ehrsql_runs_it(row: Mapping[str, Any]) -> dict[str, Any]:
    gold, completion = map(ehrsql.as_sqlite, (_text(row["gold"]), text_of(row["completion"])))
    options = json.dumps({"options": {"clock": ehrsql.CLOCK}})
    return {**row, "gold": gold, "completion": completion, "task_options": options}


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


@lru_cache(maxsize=64)
def _obvious_columns(names: tuple[str, ...], *given: tuple[str, str]) -> list[tuple[str, str]]:
    """Each field with its column, or nothing if it takes a row's values to choose one."""
    chosen, told = {}, dict(given)
    present = {key_name(name): name for name in names}
    for field in _fields(told):
        if field in told or (field in names and field in FIELDS):
            found = [told.get(field) or field]
        else:
            ours = _IN_FILES.get(field, field)
            usual = (ours, *USUAL_NAMES.get(ours, ()))
            found = [present.get(name, "") for name in usual if name.partition(".")[0] in present]
        if len(found) == 1 and found[0] in names:
            chosen[field] = found[0]
        elif found:
            return []
    return [] if _lacking(chosen) else list(chosen.items())


def _under_own_names(row: Mapping[str, Any], columns: Mapping[str, str]) -> dict[str, Any]:
    record = Record("a row", dict(row))
    values = {}
    for field in _fields(columns):
        is_named = field in row and field in FIELDS
        column = columns.get(field) or (field if is_named else _usual_column(record, field))
        if column and record.has(column):
            values[field] = record.get(column)
    for field in [*(field for field in columns if field not in values), *_lacking(values)]:
        raise InputError(
            f"a row has no column {columns.get(field, field)!r}. It has {listing(row)}. "
            f"Say which holds it, as in columns={{{field!r}: ...}}."
        )
    return values


def _fields(columns: Mapping[str, str]) -> tuple[str, ...]:
    return FIELDS if "database" in columns else (*FIELDS, "script")


def _lacking(found: Collection[str]) -> list[str]:
    needed = ("script" if "script" in found else "database", "gold", "completion")
    return [field for field in needed if field not in found]


def _usual_column(record: Record, field: str) -> str | None:
    ours = _IN_FILES.get(field, field)
    try:
        column = column_of(record, ours, {})
    except AmbiguousColumn as error:
        cause = str(error).partition(" Say which")[0]
        raise InputError(f"{cause} Say which, as in columns={{{field!r}: ...}}.") from None
    # A column whose value is missing in this row is still the column.
    return column or next(filter(record.has, USUAL_NAMES.get(ours, ())), None)


@lru_cache(maxsize=256)
def _own_options(text: str) -> OwnOptions:
    try:
        own = msgspec.json.decode(text or "{}", type=OwnOptions)
    except msgspec.DecodeError as error:
        raise InputError(f"a row's task_options are not valid: {error}.") from None
    return replace(own, options=checked(own.options, Options, "a row's task_options"))


def _items(value: Any) -> Iterable[Any]:
    return [value] if isinstance(value, str) or not hasattr(value, "__iter__") else value


def _truth(value: Any) -> bool | None:
    try:
        return _TRUTHS[_text(value).strip().lower()]
    except KeyError:
        raise InputError(f"a row's exact_gold must be true or false, and not {value!r}.") from None


def _text(value: Any) -> str:
    # numpy has a subclass of its own, and a data frame writes NaN for a missing value.
    if type(value) is not str:
        value = "" if value is None or value != value else str(value)
    return value if value.isascii() else _SURROGATE.sub("\ufffd", value)
