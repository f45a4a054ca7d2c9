"""Trying a query as a task's curator, who is shown the hidden data. Nothing is stored."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from referee.errors import InputError
from referee.rules.episode import Rules, Turn, advance
from referee.spec import Skipped, TaskSpec
from referee.store import Store
from referee.tasks.hashing import content_hash
from referee.tasks.result import BuildResult
from referee.types import Counterexample, Difference, Intent, Query, Shown, Verdict
from tasks_app import files
from tasks_app.models import TaskVersion
from tasks_app.publishing import new_builds


@dataclass(frozen=True, slots=True)
class TriedAnswer:
    """`turn` and `shown` are what an agent gets. The rest is there for a wrong answer."""

    turn: Turn
    shown: Shown
    difference: Difference | None = None
    counterexample: Counterexample | None = None


def build_draft(spec: TaskSpec) -> BuildResult:
    """What publishing would find."""
    with _built(spec) as (result, _):
        return result


def try_draft(spec: TaskSpec, sql: str, rubric: str) -> TriedAnswer:
    with _built(spec) as (result, store):
        return _try(store, spec, result.key, sql, rubric)


def try_version(version: TaskVersion, sql: str, rubric: str) -> TriedAnswer:
    files.fetch_key(version.build.key)
    return _try(files.local(), version.spec, version.build.key, sql, rubric)


def passes(spec: TaskSpec, sql: str) -> bool:
    with _built(spec) as (result, store), files.sandbox(store) as sandbox:
        [graded] = sandbox.grade([Query.of(result.key, sql, rubric="binary")])
        return graded.verdict == Verdict.CORRECT


@contextmanager
def _built(spec: TaskSpec) -> Iterator[tuple[BuildResult, Store]]:
    """The store is a staging one, unless this very task was published before."""
    digest = content_hash(spec)
    if published := new_builds.published_results([digest]).get(digest):
        files.fetch_key(published.key)
        yield published, files.local()
        return
    with files.staging() as staging:
        [built] = new_builds.build([spec], staging)
        if isinstance(built, Skipped):
            raise InputError(f"This task cannot be published: {built.reason}")
        yield built.result, staging


def _try(store: Store, spec: TaskSpec, key: str, sql: str, rubric: str) -> TriedAnswer:
    rules = Rules(rubric, max_attempts=1, blind=spec.blind, dialect=spec.database.dialect)
    with files.sandbox(store) as sandbox:
        [graded] = sandbox.grade([Query.of(key, sql, Intent.STEP, rubric)])
        turn = advance(rules, [], graded)
        if turn.verdict != Verdict.WRONG:
            return TriedAnswer(turn, graded.shown)
        difference, counterexample = sandbox.difference(key, sql), None
        # The difference is evidence enough where no small database can be made.
        with suppress(InputError):
            counterexample = sandbox.counterexample(key, sql)
        return TriedAnswer(turn, graded.shown, difference, counterexample)
