"""The options of `Referee.task` and `Reward`, and the one way from them to a task."""

from collections.abc import Iterable, Mapping
from typing import Annotated, Any, Literal, TypedDict, get_args

import msgspec

from referee.errors import InputError
from referee.formats.columns import check_names
from referee.formats.statements import split_golds
from referee.rules.clock import moment_of
from referee.spec import DEFAULT_CLOCK, DatabaseSpec, Dialect, Duplicates, TaskKind, TaskSpec


class Options(TypedDict, total=False):
    """As in a suite file."""

    dialect: Dialect
    kind: TaskKind
    exact_gold: bool
    duplicates: Duplicates
    ordered: bool | None
    column_order: bool
    decimals: int | None
    clock: str
    timeout_s: Annotated[float, msgspec.Meta(gt=0, le=86_400)] | None
    official: Literal["spider", "bird", "spider2"]


class TaskOptions(Options, total=False):
    question: str
    hint: str


def checked(options: Mapping[str, Any], shape: type[Options], place: str) -> dict[str, Any]:
    """The options that are given, as plain values. Raises `InputError`."""
    kinds: dict[str, Any] = shape.__annotations__
    check_names(options, list(kinds), place, kind="option")
    values = {}
    for name, value in options.items():
        if name == "official" and not value:
            continue
        try:
            # A data frame gives numpy's scalars.
            plain = value.item() if hasattr(value, "item") else value
            values[name] = msgspec.convert(plain, kinds[name], strict=False)
        except msgspec.ValidationError as error:
            if getattr(kinds[name], "__origin__", None) is Literal:
                choices = ", ".join(get_args(kinds[name]))
                raise InputError(f"{place}: {name} must be one of {choices}.") from None
            raise InputError(f"{place}: {name} is not valid. {error}.") from None
    moment_of(values.get("clock", DEFAULT_CLOCK))
    return values


def task_of(
    database: DatabaseSpec,
    golds: Iterable[str],
    options: Mapping[str, Any],
    hidden_databases: tuple[DatabaseSpec, ...] = (),
) -> TaskSpec:
    """Queries joined by semicolons are alternatives. A write's statements are one gold."""
    if options.get("kind") == "write":
        options = {**options, "exact_gold": True}
    else:
        golds = (gold for text in golds for gold in split_golds(text))
    if not (golds := tuple(golds)):
        raise InputError("a task needs at least one gold.")
    fields = {"id": "task", "question": "", **options}
    fields.pop("dialect", None)  # It is the database's.
    return TaskSpec(database=database, golds=golds, hidden_databases=hidden_databases, **fields)
