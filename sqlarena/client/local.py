"""An environment with no server: the referee's rules on a suite file, for a notebook or a test."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from importlib.resources import files
from pathlib import Path
from typing import Any, Self, Unpack, get_args

from referee.engines.urls import Url, url_or_path
from referee.errors import InputError, PlatformError
from referee.formats import read_suite
from referee.formats.columns import NO_COLUMNS, Columns
from referee.rules import reset as choosing
from referee.rules.clock import visible_clock
from referee.rules.episode import PastStep, Progress, Refused, Rewards, Rules, advance, check_open
from referee.rules.observation import (
    StepDetails,
    StepReport,
    observe,
    visible_hint,
    visible_reward,
    visible_state,
)
from referee.spec import Dialect, Difficulty, TaskSpec
from referee.tasks.grader import Grader
from referee.tasks.intake.databases import schema_text
from referee.types import Intent, Query
from sqlarena.client.errors import ArenaError
from sqlarena.client.requests import Choice, Reset
from sqlarena.client.responses import Metadata, Observation, Reply, State, Task, read
from sqlarena.client.transport.playing import NO_EPISODE

BUILT_IN = Path(str(files("tasks_app") / "builtin"))
_STATUSES = {choosing.Unknown: 404, Refused: 409, InputError: 422, PlatformError: 503}


@dataclass(frozen=True)
class _BuiltTask:
    spec: TaskSpec
    schema: str
    key: str
    number: int = 1


@dataclass(frozen=True)
class _Episode:
    task: _BuiltTask
    rules: Rules
    id: str = field(default_factory=lambda: str(uuid.uuid4()))
    history: list[PastStep] = field(default_factory=list)


class LocalEnvironment:
    """Plays a built-in suite by its name, or any suite by its path. One thread at a time.

    Queries run in the same sandbox as on a server. A task's hidden databases are built when it
    is first played, and nothing outlives `close`.
    """

    def __init__(
        self,
        suite: str | Path = "sql-env",
        *,
        max_attempts: int | None = None,
        format: str | None = None,
        database: Path | Url | str | None = None,
        dialect: Dialect = "sqlite",
        columns: Columns = NO_COLUMNS,
        exact_golds: bool = False,
    ) -> None:
        """`max_attempts` replaces the suite's. The other options are those of `import_suite`."""
        built_in = {path.name: path for path in BUILT_IN.iterdir()}
        path = built_in.get(suite, Path(suite)) if isinstance(suite, str) else suite
        if not path.exists():
            names = ", ".join(sorted(built_in))
            raise ArenaError(f"{suite} is no file, folder or built-in suite ({names}).", 404)
        self._grader = Grader(processes=1)
        self.close = self._grader.close
        with _as_arena_errors(), self._grader.pool.borrow() as sandbox:
            self._suite = read_suite(
                path,
                sandbox,
                format=format,
                database=url_or_path(database) if isinstance(database, str) else database,
                dialect=dialect,
                columns=columns,
                exact_golds=exact_golds,
            )
        self._max_attempts = max_attempts
        self.skipped = self._suite.skipped
        self.slug = path.resolve().parent.name if path.stem == "suite" else path.resolve().stem
        labels = ((task.id, task.difficulty, task.split) for task in self._suite.tasks)
        self._index = choosing.TaskIndex(self.slug, labels)
        self._built: dict[int, _BuiltTask] = {}
        self._episodes: dict[str, _Episode] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @property
    def task_ids(self) -> list[str]:
        return list(self._index.ids)

    @property
    def tasks(self) -> list[Task]:
        """As a server lists them, but for `strength` and `doubtful`, which need a build."""
        return [
            Task(
                id=spec.id,
                question=spec.question,
                difficulty=spec.difficulty,
                split=spec.split,
                tags=spec.tags,
                database=spec.database.name,
                max_attempts=self._attempts(spec),
                blind=spec.blind,
                hint=visible_hint(spec, blind=spec.blind),
                schema=None if spec.blind else schema_text(spec.database),
                broken_query=spec.broken_query or None,
                kind=spec.kind,
                dialect=spec.database.dialect,
                clock=visible_clock(spec),
            )
            for spec in self._suite.tasks
        ]

    def reset(
        self, suite: str | None = None, task: str | None = None, **choice: Unpack[Choice]
    ) -> Reply:
        """Begin an episode. The same seed picks the same task as on a server."""
        reset = Reset(suite, task, **choice)
        with _as_arena_errors():
            _check(reset)
            built = self._build(self._choose(reset))
        rules = Rules(
            self._suite.rubric,
            self._attempts(built.spec),
            blind=built.spec.blind if reset.blind is None else reset.blind,
            rewards=reset.rewards,
            dialect=built.spec.database.dialect,
        )
        episode = _Episode(built, rules)
        self._episodes[episode.id] = episode
        return self._reply(episode, None)

    def step(
        self,
        sql_query: str,
        *,
        explore: bool = False,
        episode_id: str | None = None,
        metadata: dict[str, Any] | None = None,
    ) -> Reply:
        """Send one query to an episode: by default, that of the latest `reset`."""
        episode = self._episode(episode_id)
        with _as_arena_errors():
            try:
                report = self._play(episode, sql_query, explore)
            except Refused as refusal:
                if not episode.rules.is_feedback(refusal):
                    raise
                report = StepReport.saying(str(refusal))
        return self._reply(episode, report)

    def state(self, episode_id: str | None = None) -> State:
        episode = self._episode(episode_id)
        task_id = episode.task.spec.id
        return read(
            visible_state(episode.id, self.slug, task_id, episode.rules, episode.history), State
        )

    def _attempts(self, task: TaskSpec) -> int:
        limits = filter(None, (task.max_attempts, self._max_attempts))
        return min(limits, default=self._suite.max_attempts)

    def _choose(self, reset: Reset) -> int:
        if reset.suite and reset.suite.partition("@")[0] != self.slug:
            message = f"This environment plays the suite {self.slug}, not {reset.suite}."
            raise choosing.NoSuchSuite(f"{message} A task is named with task=.")
        choice = choosing.Choice(
            task=None if reset.task is None else str(reset.task),
            difficulty=reset.difficulty,
            split=reset.split,
            index=reset.index,
            seed=reset.seed,
        )
        return self._index.choose(choice)

    def _build(self, position: int) -> _BuiltTask:
        if position not in self._built:
            spec = self._suite.tasks[position]
            with _as_arena_errors(f"Task {spec.id}: "), self._grader.pool.borrow() as sandbox:
                key = self._grader.key(spec, sandbox)
            self._built[position] = _BuiltTask(spec, schema_text(spec.database), key)
        return self._built[position]

    def _play(self, episode: _Episode, sql: str, explore: bool) -> StepReport:
        rules, intent = episode.rules, Intent.EXPLORE if explore else Intent.STEP
        check_open(rules, episode.history, explore=explore)
        with self._grader.pool.borrow() as sandbox:
            [graded] = sandbox.grade([Query.of(episode.task.key, sql, intent, rules.rubric)])
        turn = advance(rules, episode.history, graded)
        episode.history.append(PastStep(turn.verdict, turn.reward, turn.base_reward))
        details = StepDetails(graded.shown, turn.feedback, turn.breakdown)
        return StepReport(details, turn.verdict, graded.official, turn.reward)

    def _episode(self, episode_id: str | None) -> _Episode:
        if not self._episodes:
            raise ArenaError(NO_EPISODE, 409)
        if episode := self._episodes.get(episode_id or next(reversed(self._episodes))):
            return episode
        raise ArenaError(f"There is no episode {episode_id}.", 404)

    def _reply(self, episode: _Episode, step: StepReport | None) -> Reply:
        rules, history = episode.rules, episode.history
        progress = Progress.of(rules, history)
        return Reply(
            episode_id=episode.id,
            observation=read(observe(self.slug, episode.task, rules, progress, step), Observation),
            reward=visible_reward(rules, history, step),
            done=progress.done,
            metadata=Metadata(suite_version=1, sample=0, best_reward=progress.best_reward),
        )


def _check(reset: Reset) -> None:
    """Refuse the values that a server refuses as it reads a body."""
    if reset.difficulty is not None and reset.difficulty.lower() not in set(Difficulty):
        raise InputError(f"difficulty: choose from {', '.join(Difficulty)}.")
    if reset.rewards not in (None, *get_args(Rewards)):
        raise InputError(f"rewards: choose from {', '.join(get_args(Rewards))}.")
    if reset.index is not None and reset.index < 0:
        raise InputError("index: the first task is at 0.")


@contextmanager
def _as_arena_errors(place: str = "") -> Iterator[None]:
    """So that one `except` serves here and against a server."""
    try:
        yield
    except tuple(_STATUSES) as error:
        status = next(status for kind, status in _STATUSES.items() if isinstance(error, kind))
        raise ArenaError(f"{place}{error}", status) from error
