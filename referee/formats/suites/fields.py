"""The fields of a suite, a database and a task, whichever file they are written in."""

from collections.abc import Iterable, Mapping
from typing import Annotated, Any, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError

from referee.errors import InputError
from referee.formats.columns import check_names
from referee.formats.records import by_key_name
from referee.formats.suites import values
from referee.spec import DEFAULT_CLOCK, DatabaseSpec, Difficulty, TaskSpec

EXPECTED = {
    "dict": "a mapping of names to values",
    "finite": "a finite number",
    "float": "a number",
    "int": "a whole number",
    "list": "a list",
}


class Fields(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)

    @classmethod
    def read(cls, written: object, place: str) -> Self:
        if not isinstance(written, dict):
            raise InputError(f"{place}: expected keys and values, such as {cls._example()}.")
        named = by_key_name(written.items(), place)
        check_names(named, cls.model_fields, place, kind="key")
        try:
            return cls(**{key: value for key, value in named.items() if value not in (None, "")})
        except ValidationError as error:
            raise InputError(f"{place}: {_explain(error.errors()[0])}.") from None

    @classmethod
    def _example(cls) -> str:
        return " and ".join(f"`{name}:`" for name in list(cls.model_fields)[:2])


class SuiteFields(Fields):
    name: values.Name = ""
    tasks: list[Any]
    databases: dict[values.Name, Any] = {}
    description: values.Text = ""
    credit: values.Text = ""
    rubric: values.Rubric = "arena"
    max_attempts: values.Attempts = 3
    official: values.Official = ""
    source_length: values.Length | None = None


def _flat_notes(notes: object) -> object:
    """Notes are keyed by `table.column`, or nested by table."""
    if not isinstance(notes, dict):
        return notes
    flat: dict[str, object] = {}
    for key, note in notes.items():
        if isinstance(note, dict):
            flat |= {f"{key}.{column}": text for column, text in note.items()}
        else:
            flat[key] = note
    return flat


class DatabaseFields(Fields):
    file: values.Text = ""
    sql: values.Text = ""
    dialect: values.DialectName | None = None
    notes: Annotated[dict[values.Filled, values.Filled], BeforeValidator(_flat_notes)] = {}
    invariants: values.Queries = ()


class TaskFields(Fields):
    id: values.Name
    question: values.Filled
    database: values.Name
    gold_sql: values.Queries = ()
    kind: values.Kind = "read"
    exact_gold: values.Truth | None = None
    difficulty: values.Level = Difficulty.MEDIUM
    split: values.Label = "test"
    tags: values.Tags = ()
    hint: values.Text = ""
    broken_query: values.Text = ""
    blind: values.Truth = False
    max_attempts: values.Attempts | None = None
    timeout_s: values.Seconds | None = None
    ordered: values.Truth | None = None
    column_order: values.Truth = False
    duplicates: values.Duplicates = "count"
    decimals: values.Decimals | None = None
    clock: values.Clock = DEFAULT_CLOCK
    official: values.Official | None = None
    hidden_databases: Annotated[list[Any], BeforeValidator(values.listed)] = []
    expected_results: values.ExpectedResults = ()

    @classmethod
    def read(cls, written: object, place: str) -> Self:
        task = super().read(written, place)
        if not task.gold_sql and not task.expected_results:
            fault = "must not be empty" if "gold_sql" in task.model_fields_set else "is missing"
            raise InputError(f"{place}: gold_sql {fault}.")
        return task

    def spec(
        self,
        database: DatabaseSpec,
        hidden: Iterable[DatabaseSpec] = (),
        *,
        official: str = "",
        exact_gold: bool = True,
    ) -> TaskSpec:
        """`official` and `exact_gold` are for a task that does not give its own."""
        others = {"database", "gold_sql", "hidden_databases", "official", "exact_gold"}
        is_exact = exact_gold if self.exact_gold is None else self.exact_gold
        plain = {name: value for name, value in self if name not in others}
        return TaskSpec(
            database=database,
            golds=self.gold_sql,
            hidden_databases=tuple(hidden),
            official=official if self.official is None else self.official,
            exact_gold=is_exact or self.kind == "write",
            **plain,
        )


def check_new_id(task: TaskFields, place: str, places: dict[str, str]) -> None:
    """`places` has the place of each id so far, and gains this one."""
    if task.id in places:
        raise InputError(
            f"{place}: the id {task.id!r} is already used at {places[task.id]}. "
            "Give each task its own."
        )
    places[task.id] = place


def _explain(error: Mapping[str, Any]) -> str:
    field = error["loc"][0]
    if error["type"] == "missing":
        return f"{field} is missing"
    if error["type"] == "value_error":
        return f"{field} {error['ctx']['error']}"
    expected = EXPECTED.get(error["type"].partition("_")[0])
    expected = expected or error["msg"].removeprefix("Input should be ")
    given = error["input"]
    shown = {list: "a list", dict: "a mapping"}
    kind = next((name for kind, name in shown.items() if isinstance(given, kind)), None)
    return f"{field} must be {expected}, not {kind or repr(given)[:40]}"
