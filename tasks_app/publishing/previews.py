"""What an import would change, for the admin's preview and for `--dry-run`."""

from collections import defaultdict

from msgspec import Struct

from referee.rules.standards import standard_note
from referee.spec import Skipped
from tasks_app.curation import changes, typos, weakening
from tasks_app.curation.changes import Change, TaskChanges
from tasks_app.curation.typos import Rewording
from tasks_app.models import SuiteTask
from tasks_app.publishing import sharing
from tasks_app.publishing.importing import ImportPlan
from tasks_app.publishing.versions import identity_of

SHOWN_TASKS = 50


class TaskEdits(Struct, frozen=True):
    """Changes to drafts. Tasks that get the very same ones are listed together."""

    ids: list[str]
    changes: tuple[Change, ...]
    other_suites: tuple[str, ...]
    """The suites that hold these drafts too, and get the changes when they are next published."""


class Preview(Struct, frozen=True, kw_only=True):
    """A job's stored result, so a later field needs a default."""

    name: str
    rubric: str
    max_attempts: int
    held_out: bool
    private: bool
    task_count: int
    databases: list[str]
    first_tasks: list[tuple[str, str, str]]
    skipped: list[Skipped]
    replaces: str | None
    """The suite's newest version."""
    tasks: TaskChanges
    """Against that version."""
    overwrites: list[str]
    """The drafts whose unpublished edits are replaced."""
    public_golds: bool = False
    is_new: bool = True
    suite_changes: list[Change] = []
    edits: list[TaskEdits] = []
    rewordings: list[Rewording] = []
    warnings: list[tuple[str, str]] = []
    weaker: list[weakening.Weaker] = []
    disclosed: list[tuple[str, str]] = []
    """A private suite's tasks that it would show, each with that suite."""
    standard_note: str = ""
    notes: tuple[str, ...] = ()
    repairs: int = 0
    drafts: str | None = None
    """The digest of the drafts that were compared."""


def preview_of(plan: ImportPlan) -> Preview:
    suite, specs = plan.suite, [task.spec for task in plan.built]
    published = changes.published_hashes(suite.current)
    incoming = {task.spec.id: task.content_hash for task in plan.built}
    built = {task.spec.id: (task.spec, task.result) for task in plan.built}
    rewordings = typos.rewordings(suite.current, specs)
    return Preview(
        name=suite.name,
        rubric=suite.rubric,
        max_attempts=suite.max_attempts,
        held_out=suite.held_out,
        private=suite.private,
        public_golds=suite.public_golds,
        task_count=len(specs),
        databases=sorted({task.database.name for task in specs}),
        first_tasks=[
            (task.id, task.question, "".join(task.golds[:1])) for task in specs[:SHOWN_TASKS]
        ],
        skipped=list(plan.skipped),
        replaces=str(suite.current) if suite.current else None,
        tasks=changes.of_tasks(published, incoming),
        overwrites=[
            slug
            for slug, digest in changes.hashes(plan.before.specs.values()).items()
            if digest not in (published.get(slug), incoming.get(slug))
        ],
        is_new=plan.is_new,
        suite_changes=_suite_changes(plan),
        edits=_task_edits(plan),
        rewordings=[reworded for reworded in rewordings if reworded.slug not in plan.to.typos],
        warnings=[
            (t.spec.id, warning.message) for t in plan.built for warning in t.result.warnings
        ],
        weaker=weakening.of_suite(suite.current, incoming, built.__getitem__),
        disclosed=sharing.private_copies(
            suite,
            [
                identity_of(t.database.sha256, t.question, t.golds)
                for t in specs
                if t.id not in published
            ],
        ),
        standard_note=standard_note(sum(task.exact_gold for task in specs), len(specs)),
        notes=plan.spec.notes,
        repairs=sum(task.repairs for task in plan.built),
        drafts=plan.before.digest,
    )


def _suite_changes(plan: ImportPlan) -> list[Change]:
    if plan.suite.pk is None:
        return []
    entrants = {*plan.suite.entrants.all(), *plan.to.entrants}
    after = changes.suite_settings(plan.suite) | {"entrants": changes.names_of(entrants)}
    return changes.differing(plan.before.suite, plan.before.suite | after)


def _task_edits(plan: ImportPlan) -> list[TaskEdits]:
    ours = SuiteTask.objects.filter(suite=plan.suite.pk or 0)
    others = SuiteTask.objects.filter(task__in=ours.values("task")).exclude(suite=plan.suite.pk)
    shared = defaultdict(list)
    for task_id, suite in others.order_by("suite__slug").values_list("task__slug", "suite__slug"):
        shared[task_id].append(suite)
    alike = defaultdict(list)
    for spec in (task.spec for task in plan.built):
        drafted = plan.before.specs.get(spec.id)
        if drafted and drafted != spec:
            alike[tuple(changes.of_task(drafted, spec)), tuple(shared[spec.id])].append(spec.id)
    return [TaskEdits(ids, *edits) for edits, ids in alike.items()]
