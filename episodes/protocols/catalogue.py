"""Suites and tasks as anyone who may practise them sees them: never with a gold."""

from typing_extensions import TypedDict

from referee.rules.clock import visible_clock
from referee.rules.observation import visible_hint, visible_schema
from tasks_app.models import SuiteVersion, TaskVersion
from tasks_app.snapshots import SuiteSnapshot


class SuiteCard(TypedDict):
    slug: str
    name: str
    description: str
    credit: str
    version: int
    fingerprint: str
    rubric: str
    max_attempts: int
    task_count: int
    tasks_without_gold: int
    dialect: str
    standard: str
    exact_golds: int
    official: str | None
    source_length: int | None
    held_out: bool
    private: bool


class TaskCard(TypedDict):
    id: str
    version: int
    content_hash: str
    question: str
    kind: str
    dialect: str
    exact_gold: bool
    difficulty: str
    split: str
    tags: list[str]
    database: str
    strength: float
    hidden_databases: int
    doubtful: bool
    max_attempts: int
    blind: bool
    hint: str | None
    schema: str | None
    broken_query: str | None
    clock: str | None


def suite_card(version: SuiteVersion) -> SuiteCard:
    suite = version.suite
    return {
        "slug": suite.slug,
        "name": suite.name,
        "description": suite.description,
        "credit": suite.credit,
        "version": version.number,
        "fingerprint": version.fingerprint,
        "rubric": version.rubric,
        "max_attempts": version.max_attempts,
        "task_count": version.task_count,
        "tasks_without_gold": version.tasks_without_gold,
        "dialect": version.dialect,
        "standard": version.standard,
        "exact_golds": version.exact_golds,
        "official": version.official or None,
        "source_length": version.source_length,
        "held_out": suite.held_out,
        "private": suite.private,
    }


def task_card(snapshot: SuiteSnapshot, task: TaskVersion, *, hints: bool = True) -> TaskCard:
    spec = task.spec
    return {
        "id": task.slug,
        "version": task.number,
        "content_hash": task.content_hash,
        "question": task.question,
        "kind": spec.kind,
        "dialect": spec.database.dialect,
        "exact_gold": spec.exact_gold,
        "difficulty": task.difficulty,
        "split": task.split,
        "tags": list(spec.tags),
        "database": spec.database.name,
        "strength": task.strength,
        "hidden_databases": len(task.build.hidden),
        "doubtful": task.doubtful,
        "max_attempts": snapshot.attempts(task),
        "blind": spec.blind,
        "hint": visible_hint(spec, blind=spec.blind, hints=hints),
        "schema": visible_schema(task, blind=spec.blind),
        "broken_query": spec.broken_query or None,
        "clock": visible_clock(spec),
    }
