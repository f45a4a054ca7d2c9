"""From rows and their answers to grades."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast

from msgspec.structs import replace

from referee.errors import InputError
from referee.options import task_of
from referee.spec import DEFAULT_CLOCK, DatabaseSpec, Dialect, TaskSpec
from referee.tasks.grader import Grader
from referee.tasks.intake.user_databases import Source
from referee.types import Graded, Shown
from sqlarena.rewards.graders import Graders
from sqlarena.rewards.places import find_database
from sqlarena.rewards.rows import Place, TaskRow


@dataclass(frozen=True)
class RowGrader:
    """`folder` has the databases, and `options` apply to every row."""

    graders: Graders
    folder: Path | None
    options: Mapping[str, Any]

    @property
    def dialect(self) -> Dialect:
        return cast(Dialect, self.options.get("dialect", "sqlite"))

    def grade(self, rows: Sequence[tuple[TaskRow, str]], rubric: str) -> list[Graded | InputError]:
        """Each answer's grade, or why its row can have none."""
        answers: dict[TaskRow, list[str]] = {}
        for row, sql in rows:
            answers.setdefault(row, []).append(sql)

        def grade(grader: Grader) -> list[Graded | InputError]:
            tasks = self._tasks(grader, list(answers))
            sound = {row: task for row, task in tasks.items() if isinstance(task, TaskSpec)}
            asked = [(task, answers[row]) for row, task in sound.items()]
            grades = dict(zip(sound, grader.grade(asked, rubric), strict=True))
            return [
                task if isinstance(task := tasks[row], InputError) else grades[row][sql]
                for row, sql in rows
            ]

        return self.graders.run(grade)

    def writes(self, row: TaskRow) -> bool:
        return bool(dict(row.options).get("kind", self.options.get("kind")) == "write")

    def strength(self, row: TaskRow) -> float | None:
        def strength(grader: Grader) -> float | None:
            task = self._tasks(grader, [row])[row]
            return grader.build(task).strength if isinstance(task, TaskSpec) else None

        try:
            return self.graders.run(strength)
        except InputError:
            return None

    def explore(self, place: Place, sql: str) -> Shown:
        """Raises `InputError` if there is no such database."""

        def explore(grader: Grader) -> Shown:
            database = grader.databases.add(
                find_database(place, self.folder, self.dialect), self.dialect
            )
            with grader.pool.borrow() as sandbox:
                clock = self.options.get("clock", DEFAULT_CLOCK)
                shown = sandbox.preview(database.sha256, sql, clock=clock)
            grader.databases.check([database])
            return shown

        return self.graders.run(explore)

    def _tasks(self, grader: Grader, rows: list[TaskRow]) -> dict[TaskRow, TaskSpec | InputError]:
        places = {row: _places(row) for row in rows}
        sources = {place: self._find(place) for place in set[Place]().union(*places.values())}
        found: dict[Dialect, dict[Place, Source]] = {}
        databases: dict[Place, DatabaseSpec | InputError] = {}
        for place, source in sources.items():
            if isinstance(source, InputError):
                databases[place] = source
            else:
                found.setdefault(place.dialect or self.dialect, {})[place] = source
        for dialect, some in found.items():
            added = grader.databases.add_all(some.values(), dialect)
            databases |= {place: added[source] for place, source in some.items()}
        return {row: self._task(row, [databases[place] for place in places[row]]) for row in rows}

    def _find(self, place: Place) -> Source | InputError:
        try:
            return find_database(place, self.folder, place.dialect or self.dialect)
        except InputError as error:
            return InputError(str(error))

    def _task(self, row: TaskRow, found: list[DatabaseSpec | InputError]) -> TaskSpec | InputError:
        for database in found:
            if isinstance(database, InputError):
                return database
        if not row.golds:
            return InputError("the row has no gold.")
        options = {**self.options, **dict(row.options), "question": row.question, "hint": row.hint}
        visible, *hidden = (each for each in found if isinstance(each, DatabaseSpec))
        if row.invariants:
            visible = replace(visible, invariants=row.invariants)
        return task_of(visible, row.golds, options, tuple(hidden))


def _places(row: TaskRow) -> list[Place]:
    """The visible database's, then those of any hand-written hidden ones."""
    hidden = (replace(row.place, database=name, script="") for name in row.hidden_databases)
    return [row.place, *hidden]
