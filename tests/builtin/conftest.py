from pathlib import Path

import pytest

import tasks_app
from referee.formats import read_suite
from referee.sandbox import Sandbox
from referee.store import Store
from referee.tasks.building import build_task
from referee.types import Query

FOLDER = Path(tasks_app.__file__).parent / "builtin"


class Builtin:
    """The built-in suites' tasks, by id, each built when a test first needs it."""

    def __init__(self, sandbox):
        self.sandbox = sandbox
        # PostgreSQL's own suite has its own tests, since its files depend on the installed version.
        paths = (path for path in FOLDER.glob("*/suite.yaml") if "postgres" not in path.parent.name)
        self.suites = {path.parent.name: read_suite(path, sandbox) for path in paths}
        self.tasks = {task.id: task for suite in self.suites.values() for task in suite.tasks}
        self._built = {}

    def built(self, id):
        if id not in self._built:
            self._built[id] = build_task(self.tasks[id], self.sandbox)
        return self._built[id]

    def grade(self, id, sql, rubric="arena"):
        return self.sandbox.grade([Query.of(self.built(id).key, sql, rubric=rubric)])[0]

    def gold(self, id):
        return self.tasks[id].golds[0]

    def visible_answer(self, id):
        return list(self.grade(id, self.gold(id)).shown.rows)


@pytest.fixture(scope="session")
def builtin(tmp_path_factory):
    with Sandbox(Store(tmp_path_factory.mktemp("builtin"))) as sandbox:
        yield Builtin(sandbox)
