"""Reading the benchmark and the predictions files. All are read before anything is graded."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from referee.engines.urls import Url
from referee.formats import MissingColumn, Predictions, Question, read_answers, read_suite
from referee.formats.columns import Columns
from referee.formats.predictions.folders import name_and_content
from referee.formats.suites.record_files import OnRecord
from referee.sandbox import Sandbox
from referee.spec import DatabaseSpec, Dialect, SuiteSpec

MAX_PREDICTIONS_BYTES = 2_000_000_000
SHARED_FIELDS = ("id", "question", "database")
ANSWER_FIELDS = ("sql", "task_id")

_T = TypeVar("_T")


@dataclass(frozen=True)
class Benchmark:
    suite: SuiteSpec
    test_suites: dict[str, list[Path]]
    """By a database's name, the other SQLite files in its own folder: Spider's test suite."""

    @cached_property
    def scripts(self) -> list[str]:
        """Whose scripts to report. A data set that has none of its own gets Spider's and BIRD's."""
        tasks = self.suite.tasks
        if all(task.official == "spider2" for task in tasks):
            return ["spider2"]
        if any(task.kind == "write" or not task.golds for task in tasks):
            return []
        own = {task.official for task in tasks} - {""}
        return [name for name in ("spider", "bird") if name in own or not own]

    @property
    def has_test_suite(self) -> bool:
        return "spider" in self.scripts and any(self.test_suites.values())


@dataclass(frozen=True)
class System:
    """A predictions file. `name` is its shortest name that no other file shares."""

    file: str
    name: str
    predictions: Predictions

    def samples_for(self, task_id: str) -> tuple[str, ...]:
        return self.predictions.answers.get(task_id) or ("",) * self.predictions.samples


class Inputs:
    """One `--column` serves both kinds of file: a shared field applies wherever its column is."""

    def __init__(self, columns: Columns) -> None:
        self._columns = columns
        self._used: set[str] = set()
        self._missing: dict[str, MissingColumn] = {}

    def benchmark(
        self,
        path: Path,
        sandbox: Sandbox,
        *,
        format: str | None,
        database: Path | Url | None,
        dialect: Dialect = "sqlite",
        exact_golds: bool = False,
        on_record: OnRecord | None = None,
    ) -> Benchmark:
        test_suites: dict[str, list[Path]] = {}

        def note_file(spec: DatabaseSpec, file: Path) -> None:
            if file.parent.name == spec.name:
                others = set(file.parent.glob("[!.]*.sqlite")) - {file}
                test_suites[spec.name] = sorted(other.absolute() for other in others)

        def read(columns: Columns) -> SuiteSpec:
            return read_suite(
                path,
                sandbox,
                format=format,
                database=database,
                dialect=dialect,
                columns=columns,
                exact_golds=exact_golds,
                on_file=note_file,
                on_record=on_record,
            )

        # A benchmark cannot do without a question or a database, so a blank one is not about it.
        own = {
            field: theirs
            for field, theirs in self._columns.items()
            if field not in ANSWER_FIELDS and (theirs or field not in ("question", "database"))
        }
        return Benchmark(self._read(read, own), test_suites)

    def systems(self, files: Sequence[str], suite: SuiteSpec, *, replies: bool) -> list[System]:
        questions = [
            Question(t.id, t.question, t.database.name, t.kind, t.tags) for t in suite.tasks
        ]
        own = {f: c for f, c in self._columns.items() if f in (*ANSWER_FIELDS, *SHARED_FIELDS)}

        def predictions(file: str) -> Predictions:
            name, content = name_and_content(Path(file))
            return self._read(
                lambda columns: read_answers(
                    content,
                    filename=str(Path(file).parent / name),
                    questions=questions,
                    source_length=suite.source_length,
                    source_ids=suite.source_ids,
                    columns=columns,
                    replies=replies,
                    max_bytes=MAX_PREDICTIONS_BYTES,
                ),
                own,
            )

        named = zip(files, _short_names(files), strict=True)
        systems = [System(file, name, predictions(file)) for file, name in named]
        for field in self._missing.keys() - self._used:
            raise self._missing[field]
        return systems

    def _read(self, read: Callable[[Columns], _T], columns: Columns) -> _T:
        try:
            result = read(columns)
        except MissingColumn as error:
            field = "id" if error.field == "task_id" and "id" in columns else error.field
            if field not in SHARED_FIELDS:
                raise
            self._missing.setdefault(field, error)
            return self._read(read, {f: c for f, c in columns.items() if f != field})
        self._used.update(columns)
        return result


def _short_names(files: Sequence[str]) -> Sequence[str]:
    stems = [Path(file).stem for file in files]
    names = [Path(file).name for file in files]
    return next((short for short in (stems, names) if len(set(short)) == len(files)), files)
