"""What a predictions file says, entry by entry, before any entry is matched to a task."""

import ast
import io
import re
import warnings
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import PurePath
from typing import Any

from referee.errors import InputError
from referee.formats import files
from referee.formats.columns import Columns, check_columns, column_of, spellings
from referee.formats.predictions import answer_columns, json_shapes
from referee.formats.predictions.answer_lines import queries_on
from referee.formats.predictions.matching import Entry, Matcher
from referee.formats.records import (
    BINARY_KINDS,
    MAX_RECORDS,
    NoHeader,
    Record,
    key_name,
    read_records,
    tables,
)
from referee.formats.records.json_files import line_records, list_records, parse_json
from referee.formats.replies.messages import is_chat, text_of
from referee.formats.statements import looks_like_query

FIELDS = ("sql", "task_id", "question", "database")
MAX_ANSWERS = 2_000_000
ID_NAMES = ("task_id", "task", "id")
NUMBER_NAMES = ("question_id", "qid", "idx", "index", "instance_id", "custom_id")
_BIRD_SUFFIX = re.compile(r"-----\sbird\s-----")
_JSON_LINES = re.compile(r"\s*\{[^\n]*\}[ \t]*\n\s*\{")
_OTHER_JSON_LINES = re.compile(r'\s*(?:\[[^\n]*\]|"[^\n]*"|null)[ \t]*\n\s*[\["n]')


class EntryReader:
    """`extract` takes the query out of an answer, to tell answers from other text."""

    def __init__(
        self, name: str, columns: Columns, matcher: Matcher, extract: Callable[[str], str]
    ) -> None:
        self._name = name
        self._columns = columns
        self._matcher = matcher
        self._extract = extract
        self._answers = 0

    def read(self, content: bytes, max_bytes: int) -> list[Entry]:
        # The content counts as much as the name, because a raw request body has none.
        file, suffix = io.BytesIO(content), PurePath(self._name).suffix.lower()
        kind = BINARY_KINDS.get(content[:4])
        if kind is None:
            text = files.text(file, self._name)
            ends = text.lstrip()[:1] + text.rstrip()[-1:]
            if suffix in (".json", ".jsonl", ".ndjson") or ends in ("{}", "[]"):
                if _OTHER_JSON_LINES.match(text):
                    rows = islice(line_records(file, self._name), MAX_RECORDS + 1)
                    return self._json([row.written for row in rows])
                if not _JSON_LINES.match(text):
                    return self._json(parse_json(text, self._name))
                kind = "jsonl"
            elif suffix in (".csv", ".tsv") or tables.csv_header(text[:100_000], self._is_header):
                kind = "csv"
            else:
                return self._lines(text)
        # The surest kind of header is looked for first, since a title may read `Predictions`.
        for is_header in (self._is_header, self._is_header_without_ids, self._is_lone_heading):
            with suppress(NoHeader):
                return self._records(
                    read_records(
                        file, self._name, kind=kind, is_header=is_header, max_bytes=max_bytes
                    )
                )
        if kind == "csv" and looks_like_query(text.lstrip('"')):
            if suffix == ".tsv":
                return self._lines(text)
            if column := tables.only_column(file, self._name):
                return self._json(column)
        raise InputError(
            f"{self._name}: no header. Its first row must name the columns, such as task_id and "
            "sql. If the answers' column has an unusual name, add --column sql=NAME."
        )

    def _is_header(self, names: list[str]) -> bool:
        """In a file that may as well have a query on each line, one name is not enough."""
        keys = {*ID_NAMES, *NUMBER_NAMES}.union(*(spellings(f, self._columns) for f in FIELDS[1:]))
        if not names or looks_like_query(names[0].replace("_", " ")):
            return False
        return not keys.isdisjoint(names) and any(map(self._names_the_answer, names))

    def _is_header_without_ids(self, names: list[str]) -> bool:
        is_answer = (
            self._names_the_answer if "sql" in self._columns else answer_columns.is_prediction
        )
        return sum(map(bool, names)) > 1 and any(map(is_answer, names))

    def _is_lone_heading(self, names: list[str]) -> bool:
        return any(map(self._names_the_answer, names))

    def _names_the_answer(self, name: str) -> bool:
        if chosen := self._columns.get("sql"):
            return name == key_name(chosen)
        return answer_columns.may_be_answer(name)

    def _lines(self, text: str) -> list[Entry]:
        check_columns(self._columns, [], self._name)
        lines, filled, most = [], 0, len(self._matcher.positions)
        for number, line in enumerate(io.StringIO(text), 1):
            if number <= most:
                lines.append(line)
            if not line.isspace():
                filled = number
        # Blank lines past the last question shift nothing, and editors add them.
        tasks = len(self._matcher.tasks)
        length = tasks if filled <= tasks <= len(lines) < most else max(filled, len(lines))
        order = self._matcher.order(length, "lines")
        queries = queries_on(lines[:length], order, self._name)
        return [
            self._entry(f"{self._name}, line {number}", sql, self._database_on(line))
            for number, (sql, line) in enumerate(zip(queries, lines, strict=False), 1)
        ]

    def _database_on(self, line: str) -> str:
        """Spider's files may name it after a tab, and BIRD's do after their suffix."""
        last = line.rpartition("\t")[2].strip()
        if last in self._matcher.databases and "\t" in line:
            return last
        return "".join(_BIRD_SUFFIX.split(line, maxsplit=1)[1:]).strip()

    def _json(self, document: object) -> list[Entry]:
        if isinstance(document, list | dict) and len(document) > MAX_RECORDS:
            raise InputError(f"{self._name}: holds over {MAX_RECORDS:,} records.")
        if isinstance(document, list):
            if document and isinstance(document[0], dict):
                return self._records(list_records(document, self._name))
            check_columns(self._columns, [], self._name)
            return self._items(document)
        if not isinstance(document, dict):
            raise InputError(f"{self._name}: expected a JSON object of task ids and queries.")
        return self._object(document)

    def _object(self, document: dict[str, Any]) -> list[Entry]:
        """Answers by task id or by question, one record, or a table in another shape."""
        tasks, names = self._matcher.tasks, list(map(key_name, document))
        is_keyed = not tasks.keys().isdisjoint(document)
        if (
            not is_keyed
            and self._is_lone_heading(names)
            and (table := json_shapes.rows_of(document))
        ):
            return self._json(table)
        if self._is_header(names):
            return self._records([Record(f"{self._name}, line 1", document)])
        if not is_keyed and len(items := json_shapes.only_list(document)) >= len(tasks):
            return self._json(items)
        places = {key: f"{self._name}, key {key[:100]!r}" for key in document}
        if all(isinstance(value, dict) for value in document.values()):
            rows = [Record(places[key], value) for key, value in document.items()]
            entries = self._records(rows, has_ids=True)
        else:
            check_columns(self._columns, [], self._name)
            entries = [self._entry(places[key], value) for key, value in document.items()]
        keyed = zip(document, entries, strict=True)
        if not is_keyed and all(" " in key or not key.isascii() for key in document):
            return [replace(entry, question=key) for key, entry in keyed]
        return [replace(entry, id=_id(key, entry.place)) for key, entry in keyed]

    def _items(self, items: list[Any]) -> list[Entry]:
        """Each is an answer, a list of samples, or an answer with its question, id or database."""
        rows = list_records(items, self._name)
        if (column := json_shapes.answer_index(items, self._extract, self._name)) is not None:
            return [self._labelled(row.place, row.written, column) for row in rows]
        self._matcher.order(len(items), "items")
        return [self._entry(row.place, row.written) for row in rows]

    def _labelled(self, place: str, values: list[Any], column: int) -> Entry:
        entry = self._entry(place, values[column])
        for text in map(_text, values[:column] + values[column + 1 :]):
            if " " in text or not text.isascii():
                entry = replace(entry, question=entry.question or text)
            elif text in self._matcher.databases:
                entry = replace(entry, database=text)
            else:
                entry = replace(entry, number=entry.number or text)
        return entry

    def _records(self, found: Iterable[Record], *, has_ids: bool = False) -> list[Entry]:
        rows = list(found)
        check_columns(self._columns, rows, self._name)
        chosen_id = self._columns.get("task_id")
        id_names = ID_NAMES if chosen_id is None else [chosen_id] if chosen_id else []
        is_keyed = not has_ids and any(row.has(name) for row in rows for name in id_names)
        if chosen := self._columns.get("sql"):
            names: Iterable[str] = [chosen] * len(rows)
        else:
            names = answer_columns.answer_columns(rows, has_ids=has_ids or is_keyed) if rows else []
        answers = [row.get(name) for row, name in zip(rows, names, strict=True)]
        if rows and rows[0].header:
            answers = _as_lists(answers)
        number_names = NUMBER_NAMES if chosen_id is None else ()
        number_name = next((n for n in number_names if any(row.has(n) for row in rows[:1])), "")
        return [
            replace(
                self._entry(row.place, answer, _text(self._field(row, "database"))),
                id=_record_id(row, id_names) if is_keyed else None,
                number=_text(_first(row, number_names)),
                number_name=number_name,
                is_sample=row.has("sample") and row.has("messages"),
                question=_text(self._field(row, "question"))
                or ("" if is_keyed or has_ids else self._logged_question(row)),
            )
            for row, answer in zip(rows, answers, strict=True)
        ]

    def _field(self, row: Record, field: str) -> object:
        if field in self._columns:
            return row.get(self._columns[field])
        # OmniSQL's scripts keep the question only inside the prompt.
        prompt = "input_seq" if field == "question" else None
        return row.get(column_of(row, field, self._columns) or prompt)

    def _logged_question(self, row: Record) -> str:
        """MAC-SQL's log has it under `query`, which elsewhere is SQL."""
        is_log = "question" not in self._columns and all(map(row.has, ("ground_truth", "pred")))
        query = _text(row.get("query")) if is_log else ""
        return "" if looks_like_query(query) else query

    def _entry(self, place: str, written: Any, database: str = "") -> Entry:
        is_several = isinstance(written, list) and not is_chat(written)
        samples, answers = written if is_several else [written], []
        self._answers += len(samples)
        check_answer_count(self._answers, self._name)
        for given in samples:
            if isinstance(sample := text_of(given) if is_chat(given) else given, dict | list):
                raise InputError(
                    f"{place}: the query must be text, or null for no answer. To reach into an "
                    "object, give a path, as in --column sql=response.choices.0.text."
                )
            # Some systems write 0 for no answer, and BIRD's script takes it so.
            text = sample if isinstance(sample, str) and not sample.isdecimal() else ""
            answer, *suffix = _BIRD_SUFFIX.split(text, maxsplit=1)
            answers.append(answer.strip())
            database = "".join(suffix).strip() or database
        return Entry(place, tuple(answers), database=database)


def check_answer_count(count: int, name: str) -> None:
    if count > MAX_ANSWERS:
        raise InputError(f"{name}: its tasks and samples make over {MAX_ANSWERS:,} answers.")


def _first(row: Record, names: Sequence[str]) -> object:
    return row.get(next(filter(row.has, names), None))


def _record_id(row: Record, names: Sequence[str]) -> str:
    if not any(map(row.has, names)):
        raise InputError(f"{row.place}: needs one of the keys {', '.join(names)}.")
    return _id(_first(row, names), row.place)


def _id(value: object, place: str) -> str:
    if not (text := _text(value)):
        raise InputError(f"{place}: needs a task id, as text or a number.")
    return text


def _text(value: object) -> str:
    is_scalar = isinstance(value, str | int | float) and not isinstance(value, bool)
    return str(value).strip() if is_scalar else ""


def _as_lists(cells: list[Any]) -> list[Any]:
    """A data frame writes a column of lists to CSV as Python literals."""
    if all(
        not cell or (cell.startswith(("['", '["', "[]")) and len(cell) < 10**6) for cell in cells
    ):
        try:
            with warnings.catch_warnings(action="ignore"):
                return [ast.literal_eval(cell) if cell else None for cell in cells]
        except (SyntaxError, ValueError, TypeError, MemoryError, RecursionError):
            pass
    return cells
