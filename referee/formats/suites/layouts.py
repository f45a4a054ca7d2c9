"""The three ways in which a record's columns become a task's fields."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import lru_cache
from pathlib import Path
from typing import Any

from referee.errors import InputError
from referee.formats import ehrsql
from referee.formats.columns import USUAL_NAMES, Columns, column_of, listing
from referee.formats.records import Record, key_name
from referee.formats.suites import spider_hardness, values
from referee.formats.suites.fields import TaskFields
from referee.formats.task_rows import task_fields
from referee.wording.cues import asks_for_distinct

FIELDS = (*TaskFields.model_fields, "database_sql", "task_options")
LIST_FIELDS = ("gold_sql", "tags", "hidden_databases", "expected_results")
_OWN_NAMES = ("id", "question", "gold_sql")
_TRAINING_FILE = re.compile(r"(?<![a-z])train(ing)?(?![a-z])", re.IGNORECASE)
_USUAL = frozenset(name for names in USUAL_NAMES.values() for name in names)


class DataSet:
    """Records under their usual names. Without an id column, a task's id is its position."""

    official = ""
    is_sheet = False
    """A curator can mend a sheet, so one bad row refuses it. Elsewhere that row is skipped."""

    def __init__(self, path: Path, columns: Columns) -> None:
        self.columns = columns
        self.defaults: dict[str, Any] = (
            {"split": "train"} if _TRAINING_FILE.search(path.stem) else {}
        )
        self.notes: dict[str, str] = {}
        """What to report, by the column that it is about."""

    def column(self, row: Record, field: str) -> str | None:
        return column_of(row, field, self.columns)

    def label(self, row: Record) -> str:
        """What to call a record that cannot be read, if not by its position."""
        return ""

    def written(self, row: Record) -> dict[str, Any]:
        """The fields that the record has a column for."""
        names = {field: name for field in FIELDS if (name := self.column(row, field))}
        written = {field: row.get(name) for field, name in names.items()}
        if row.header:
            written |= {f: _listed(written[f], f, row.place) for f in LIST_FIELDS if f in written}
        knowledge = written.get("hint")
        if isinstance(knowledge, list) and not all(isinstance(item, str) for item in knowledge):
            self.notes.setdefault(
                "hint",
                f"{row.place}: {names['hint']} lists ids or objects, which are left out of "
                "the hints. Put their text in a column, and add --column hint=NAME.",
            )
        try:
            written = task_fields(written)
        except ValueError as error:
            raise InputError(f"{row.place}: {error}.") from None
        if "question" not in written and (prompt := _last_user_message(row)):
            written["question"] = prompt
        # Curators have a column of their own under this name.
        if written.get("gold_sql") and not isinstance(written.get("expected_results"), list):
            written.pop("expected_results", None)
        level = str(written.get("difficulty") or "").strip().lower()
        is_strict = (self.is_sheet or self.official) and names.get("difficulty") == "difficulty"
        if level and level not in values.DIFFICULTIES and not is_strict:
            written["difficulty"] = None
            self.notes.setdefault(
                "difficulty",
                f"{row.place}: {level[:40]!r} under {names['difficulty']} is no level of "
                "difficulty. Such tasks are medium.",
            )
        return written


class Sheet(DataSet):
    """A curator's table, with a `gold_sql` column. Other columns may be their own notes."""

    is_sheet = True

    def __init__(self, path: Path, columns: Columns, first: Record, *, has_database: bool) -> None:
        super().__init__(path, columns)
        self._usual: Sequence[str] = FIELDS
        if all(name in first.values for name in _OWN_NAMES):
            # It is written in our names, so a column called `evidence` is not taken for the hint.
            has_database |= "database" in first.values
            self._usual = () if has_database else ("database", "database_sql")
            self.defaults = {}
            self._note_ignored(first)

    def column(self, row: Record, field: str) -> str | None:
        if field in self._usual or field in self.columns:
            return super().column(row, field)
        return field if field in row.values and field != "database_sql" else None

    def written(self, row: Record) -> dict[str, Any]:
        check_spelling(row, self.columns)
        return super().written(row)

    def _note_ignored(self, first: Record) -> None:
        for field in ("hint", "difficulty"):
            ignored = [name for name in USUAL_NAMES[field] if name in first.values]
            if ignored and field not in self.columns and field not in first.values:
                self.notes[field] = (
                    f"The column {ignored[0]} is not used. "
                    f"If it is the {field}, add --column {field}={ignored[0]}."
                )


@dataclass(frozen=True)
class Publication:
    title: str
    gold_key: str
    credit: str
    timeout_s: float | None = None


BENCHMARKS = {
    "spider": Publication("Spider", "query", "Spider: Yu et al., Yale, 2018. CC BY-SA 4.0."),
    "bird": Publication("BIRD", "SQL", "BIRD: Li et al., 2023. CC BY-SA 4.0.", timeout_s=30),
    "spider2": Publication("Spider 2.0", "", "Spider 2.0: Lei et al., 2025. MIT.", timeout_s=30),
}


class Benchmark(DataSet):
    """Spider's or BIRD's records. Only their own keys are read, and ids are positions."""

    def __init__(self, path: Path, columns: Columns, official: str) -> None:
        super().__init__(path, {**self.keys(official), **columns})
        self.official = official
        self.defaults["timeout_s"] = BENCHMARKS[official].timeout_s

    @staticmethod
    def keys(official: str) -> dict[str, str]:
        gold_key = BENCHMARKS[official].gold_key
        optional = {"hint": "evidence", "difficulty": "difficulty", "exact_gold": "exact_gold"}
        return {"question": "question", "database": "db_id", "gold_sql": gold_key, **optional}

    def column(self, row: Record, field: str) -> str | None:
        return name if (name := self.columns.get(field)) and row.has(name) else None

    def written(self, row: Record) -> dict[str, Any]:
        if not isinstance(row.written, dict):
            raise InputError(f"{row.place}: expected a JSON object, in braces.")
        written = super().written(row)
        if not written.get("difficulty") and (level := spider_hardness.of(row.get("sql"))):
            written["difficulty"] = level
        # BIRD's golds were written for a rule that compares sets, so their DISTINCTs are arbitrary.
        if self.official == "bird" and not written.get("duplicates"):
            question, hint = (str(written.get(field) or "") for field in ("question", "hint"))
            written["duplicates"] = "count" if asks_for_distinct(question, hint) else "ignore"
        return written


class Ehrsql(Benchmark):
    """Spider's keys, with golds that mean what EHRSQL's script makes of them."""

    def __init__(self, path: Path, columns: Columns) -> None:
        super().__init__(path, columns, "spider")
        self.defaults |= {"clock": ehrsql.CLOCK, "tags": [ehrsql.TAG]}

    def written(self, row: Record) -> dict[str, Any]:
        written = super().written(row)
        if str(row.get(ehrsql.OWN_KEY)).lower() == "true":
            raise InputError(f"{row.place}: EHRSQL marks it as having no answer.")
        if isinstance(gold := written.get("gold_sql"), str):
            written["gold_sql"] = ehrsql.as_sqlite(gold)
        return written


def identify(
    rows: Sequence[Record], path: Path, columns: Columns, *, format: str, has_database: bool
) -> DataSet:
    """The layout of a file that starts with `rows`."""
    if any(row.has(ehrsql.OWN_KEY) and _fits(row, Benchmark.keys("spider")) for row in rows):
        return Ehrsql(path, columns)
    if format in BENCHMARKS:
        if not any(_fits(row, {**Benchmark.keys(format), **columns}) for row in rows):
            raise InputError(
                f"{path.name}: no question has db_id, question, and a gold in `query` "
                "(format spider) or `SQL` (format bird). Leave the format out for any other file."
            )
        return Benchmark(path, columns, format)
    official, is_sheet = _benchmark_of(rows), rows[0].has("gold_sql")
    if official and (format == "json" or not is_sheet):
        return Benchmark(path, columns, official)
    layout = (
        Sheet(path, columns, rows[0], has_database=has_database)
        if is_sheet
        else DataSet(path, columns)
    )
    objects = [row for row in rows if isinstance(row.written, dict)] or rows
    for field in ("question", "gold_sql"):
        if not any(field in layout.written(row) for row in objects):
            check_spelling(first := objects[0], columns)
            raise InputError(
                f"{first.header or first.place}: the column {field} is missing. Say which of "
                f"{listing([key[:100] for key in first.names])} holds it, "
                f"as in --column {field}=NAME."
            )
    return layout


def check_spelling(row: Record, columns: Columns) -> None:
    """A column of the curator's own is ignored, but not one that looks like a typo for ours."""
    chosen = {*columns, *map(key_name, columns.values())}
    if typo := _typo(frozenset(row.values), frozenset(chosen)):
        place = row.header or row.place
        raise InputError(f"{place}: unknown column {typo[0]!r}. Did you mean {typo[1]}?")


@lru_cache(maxsize=64)
def _typo(names: frozenset[str], chosen: frozenset[str]) -> tuple[str, str] | None:
    # Curators have columns such as `is_duplicate` and `alt_gold` of their own.
    unchecked = {*names, *chosen, "duplicates", "kind", "expected_results"}
    absent = [field for field in TaskFields.model_fields if field not in unchecked]
    for name in sorted(names.difference(FIELDS, chosen, _USUAL)):
        close = get_close_matches(name[:100], absent, n=1, cutoff=0.75)
        if close and (close != ["exact_gold"] or name.startswith("exact")):
            return name, close[0]
    return None


def _benchmark_of(rows: Sequence[Record]) -> str | None:
    """SynSQL has BIRD's keys but for the case of `sql`, and has no `evidence`."""
    bird = [row for row in rows if _fits(row, Benchmark.keys("bird"))]
    if any("SQL" in row.written for row in bird):
        return "bird"
    if any(_fits(row, Benchmark.keys("spider")) for row in rows):
        return "spider"
    return "bird" if any(row.has("evidence") for row in bird) else None


def _fits(row: Record, keys: Columns) -> bool:
    has_gold = isinstance(row.get(keys["gold_sql"]), str | list)
    return has_gold and row.has(keys["question"]) and row.has(keys["database"])


def _last_user_message(row: Record) -> object:
    """A trainer's rows may hold the question only inside a chat prompt."""
    messages = row.get("prompt")
    for message in reversed(messages) if isinstance(messages, list) else ():
        if isinstance(message, dict) and message.get("role") == "user":
            return message.get("content")
    return None


def _listed(cell: object, field: str, place: str) -> object:
    if not (isinstance(cell, str) and cell.startswith("[")):
        return cell
    try:
        return json.loads(cell, strict=False)
    except (ValueError, RecursionError):
        raise InputError(
            f'{place}: {field} starts with [ but is no JSON list. Write it as ["one", "two"].'
        ) from None
