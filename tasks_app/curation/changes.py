"""What changed between two states of a database, task or suite, field by field."""

from collections.abc import Iterable, Mapping

from django.contrib.auth.models import User
from django.db.models import Model
from msgspec import Struct

from referee.spec import DatabaseSpec, ExpectedResult, TaskSpec
from referee.tasks.hashing import content_hash
from referee.version import GENERATOR_VERSION
from tasks_app.models import Database, Suite, SuiteVersion, Task, TaskVersion
from tasks_app.models.suite import SCORING_SETTINGS
from tasks_app.models.task import PLAIN_FIELDS

Record = Database | Task | Suite

_SUITE_FIELDS = (
    *("name", "slug", "description", "credit"),
    *SCORING_SETTINGS,
    *("held_out", "private", "public_golds", "run_quota"),
)


class Change(Struct, frozen=True, array_like=True):
    what: str
    before: str
    after: str


class TaskChanges(Struct, frozen=True):
    """Each holds task ids."""

    added: tuple[str, ...]
    changed: tuple[str, ...]
    removed: tuple[str, ...]
    reordered: bool

    def __bool__(self) -> bool:
        return bool(self.added or self.changed or self.removed or self.reordered)


def described(record: Record) -> dict[str, str]:
    """All that a curator can edit on a saved record, as text under each field's label."""
    if isinstance(record, Database):
        return {"name": record.name, **_annotations(record.spec)}
    if isinstance(record, Task):
        return _task_fields(record.spec)
    if record.is_large():
        tasks = f"{record.places.count():,} tasks"
    else:
        tasks = ", ".join(record.places.values_list("task__slug", flat=True))
    return {**suite_settings(record), "entrants": names_of(record.entrants.all()), "tasks": tasks}


def suite_settings(suite: Suite) -> dict[str, str]:
    return _labelled(Suite, suite, _SUITE_FIELDS)


def names_of(users: Iterable[User]) -> str:
    return ", ".join(sorted(user.username for user in users))


def differing(before: Mapping[str, str], after: Mapping[str, str]) -> list[Change]:
    pairs = [
        Change(what, before.get(what, ""), after.get(what, "")) for what in {**before, **after}
    ]
    return [change for change in pairs if change.before != change.after]


def of_task(before: TaskSpec, after: TaskSpec) -> list[Change]:
    """With the notes and invariants of its database, which a version keeps a copy of."""
    return differing(
        _task_fields(before) | _annotations(before.database),
        _task_fields(after) | _annotations(after.database),
    )


def of_scoring(before: SuiteVersion, after: Suite | SuiteVersion) -> list[Change]:
    return differing(*(_labelled(Suite, side, SCORING_SETTINGS) for side in (before, after)))


def of_tasks(before: Mapping[str, str], after: Mapping[str, str]) -> TaskChanges:
    """Both map task ids to content hashes, in the suite's order."""
    kept = [slug for slug in after if slug in before]
    return TaskChanges(
        added=tuple(slug for slug in after if slug not in before),
        changed=tuple(slug for slug in kept if before[slug] != after[slug]),
        removed=tuple(slug for slug in before if slug not in after),
        reordered=kept != [slug for slug in before if slug in after],
    )


def state_of(task: Task, newest: TaskVersion) -> str:
    if not newest.is_of(task.spec):
        return "edited"
    return "can be rebuilt" if newest.can_be_rebuilt else "published"


def published_hashes(version: SuiteVersion | None) -> dict[str, str]:
    """As today's generator would hash them, so that only what was authored can differ."""
    if version is None:
        return {}
    tasks = TaskVersion.objects.filter(entries__version=version).order_by("entries__position")
    earlier = tasks.exclude(generator=GENERATOR_VERSION).only("authored").iterator()
    return dict(tasks.values_list("slug", "content_hash")) | hashes(task.spec for task in earlier)


def draft_hashes(suite: Suite) -> dict[str, str]:
    return hashes(task.spec for task in suite.drafts())


def hashes(specs: Iterable[TaskSpec]) -> dict[str, str]:
    return {spec.id: content_hash(spec) for spec in specs}


def _task_fields(task: TaskSpec) -> dict[str, str]:
    return {
        "id": task.id,
        **_labelled(Task, task, PLAIN_FIELDS),
        "database": _named(task.database),
        "expected results": _text(tuple(map(_described, task.expected_results))),
        "hand-written hidden databases": _text(tuple(map(_named, task.hidden_databases))),
    }


def _annotations(database: DatabaseSpec) -> dict[str, str]:
    notes = {f"note on {column}": note for column, note in sorted(database.notes.items())}
    return {"invariants": _text(database.invariants), **notes}


def _labelled(model: type[Model], record: object, names: Iterable[str]) -> dict[str, str]:
    fields = map(model._meta.get_field, names)
    return {
        str(getattr(field, "verbose_name", field.name)): _text(getattr(record, field.name))
        for field in fields
    }


def _described(result: ExpectedResult) -> str:
    return f"{result.csv}Columns that count: {', '.join(map(str, result.columns)) or 'all'}"


def _named(database: DatabaseSpec) -> str:
    return f"{database.name} ({database.sha256[:8]})"


def _text(value: object) -> str:
    if isinstance(value, tuple):
        return "\n\n".join(value)
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "" if value is None else str(value)
