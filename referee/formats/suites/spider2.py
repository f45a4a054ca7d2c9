"""Spider 2.0-lite, whose question file leaves each task's answer to the files around it."""

import re
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from referee.errors import InputError
from referee.formats import files
from referee.formats.columns import Columns
from referee.formats.records import Record, read_records
from referee.formats.suites.layouts import BENCHMARKS, DataSet

_GOLD = "evaluation_suite/gold"
_RULES = f"{_GOLD}/spider2lite_eval.jsonl"
_KEYS = {"id": "instance_id", "database": "db", "question": "question"}
_MOST_RULE_BYTES = 64_000_000


class Spider2(DataSet):
    official = "spider2"

    def __init__(self, path: Path, columns: Columns) -> None:
        super().__init__(path, {**_KEYS, "hint": "", **columns})
        self.defaults = {"timeout_s": BENCHMARKS[self.official].timeout_s}
        self._folder = path.parent
        if not (self._folder / _GOLD).is_dir():
            raise InputError(
                f"{path.name}: Spider 2.0-lite keeps its answers in {_GOLD}, which is not beside "
                "this file. Give the whole spider2-lite folder, or a zip of it."
            )

    @staticmethod
    def fits(rows: Sequence[Record]) -> bool:
        """A record with a gold of its own is read as any other data set's."""
        usual = {*_KEYS.values(), "external_knowledge", "temporal"}
        return all(set(_KEYS.values()) <= row.values.keys() <= usual for row in rows)

    def label(self, row: Record) -> str:
        return str(row.get("instance_id"))

    def written(self, row: Record) -> dict[str, Any]:
        if not (id := self.label(row)).startswith("local"):
            raise InputError("it runs on BigQuery or Snowflake, not on SQLite.")
        rule = self._rules.get(id, {})
        results = self._results(id, rule.get("condition_cols"))
        # A gold query would fail the other results that the benchmark accepts.
        is_exact = len(results) < 2 and not any(result["columns"] for result in results)
        gold = self._text(f"{_GOLD}/sql/{id}.sql") if is_exact else ""
        if not gold and not results:
            raise InputError(f"there is no {_GOLD}/exec_result/{id}.csv, and no gold query.")
        document = row.get("external_knowledge")
        return super().written(row) | {
            "gold_sql": [gold] if gold else [],
            "expected_results": results,
            "ordered": not rule.get("ignore_order") if rule else None,
            "hint": document and self._text(f"resource/documents/{document}"),
        }

    def _results(self, id: str, columns: Any) -> list[dict[str, object]]:
        """`columns` is one list of positions for all of a task's results, or one for each."""
        found = self._result_files.get(id, [])
        found = [name for name in found if name == f"{id}.csv"] or found
        listed = columns if isinstance(columns, list) else [columns]
        each = listed if listed and all(isinstance(c, list) for c in listed) else [listed]
        return [
            {
                "csv": self._text(f"{_GOLD}/exec_result/{name}"),
                "columns": [place for place in each[number % len(each)] if place is not None],
            }
            for number, name in enumerate(found)
        ]

    @cached_property
    def _result_files(self) -> dict[str, list[str]]:
        by_task: dict[str, list[str]] = {}
        for path in sorted((self._folder / _GOLD).glob("exec_result/*.csv")):
            by_task.setdefault(re.sub("_[a-z]$", "", path.stem), []).append(path.name)
        return by_task

    @cached_property
    def _rules(self) -> dict[str, dict[str, Any]]:
        if not files.is_file(path := files.inside(self._folder, _RULES)):
            self.notes["rules"] = f"There is no {_RULES}, so every column of a result counts."
            return {}
        with files.opened(path, _MOST_RULE_BYTES) as file:
            rows = read_records(file, path.name, kind="jsonl", is_header=any)
            return {self.label(row): row.values for row in rows}

    def _text(self, name: str) -> str:
        path = files.inside(self._folder, name)
        return files.read_text(path) if files.is_file(path) else ""
