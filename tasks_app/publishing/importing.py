"""Publishing a suite that is read from files: all of it, or nothing.

`plan_import` checks and builds the tasks that `reading` gives, and `publish_plan` publishes them.
A dry run and the admin's preview stop after the plan.
"""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db import transaction

from referee.errors import InputError
from referee.spec import Skipped, SuiteSpec, TaskSpec
from referee.store import Store
from tasks_app import queries
from tasks_app.curation import changes, history, typos
from tasks_app.errors import DraftsChanged
from tasks_app.models import SourceIds, Suite, SuiteVersion
from tasks_app.models.suite import SCORING_SETTINGS
from tasks_app.progress import Report, unreported
from tasks_app.publishing import drafts, sharing, versions
from tasks_app.publishing.build_queue import BuildQueue
from tasks_app.publishing.drafts import Drafts
from tasks_app.publishing.merging import merged
from tasks_app.publishing.new_builds import Built, build, persist_files


@dataclass(frozen=True, kw_only=True)
class ImportOptions:
    """Where an import goes. It can close a suite to the public but never opens one.

    `rubric` and `max_attempts`, where given, take the place of the file's.
    """

    slug: str
    rubric: str | None = None
    max_attempts: int | None = None
    held_out: bool = False
    private: bool = False
    public_golds: bool = False
    entrants: Sequence[User] = ()
    typos: Collection[str] = ()
    """The ids of the tasks whose rewording only corrects a typo."""
    by: User | None = None
    source: str = "a file"
    """What the history says was imported."""


@dataclass(frozen=True)
class ImportPlan:
    """What an import would do. `suite` is not saved."""

    spec: SuiteSpec
    to: ImportOptions
    before: Drafts
    suite: Suite
    built: Sequence[Built]
    skipped: Sequence[Skipped]

    @property
    def is_new(self) -> bool:
        fingerprint = versions.fingerprint_of(self.suite, [t.content_hash for t in self.built])
        return self.suite.current is None or self.suite.current.fingerprint != fingerprint

    @property
    def changes_nothing(self) -> bool:
        return _changes_nothing(self.before, self.suite, [task.spec for task in self.built])


@dataclass(frozen=True)
class Imported:
    version: SuiteVersion
    is_new: bool
    built: Sequence[Built]
    skipped: Sequence[Skipped]

    @property
    def repaired(self) -> int:
        """How many tasks had a damaged file replaced."""
        return sum(task.repairs for task in self.built)


def import_suite(
    spec: SuiteSpec,
    staging: Store,
    to: ImportOptions,
    *,
    strict: bool = False,
    report: Report = unreported,
) -> Imported:
    """`staging` holds the databases that `spec` names."""
    plan = plan_import(spec, staging, to, Drafts.of(to.slug), strict=strict, report=report)
    return publish_plan(plan, staging)


def plan_import(
    spec: SuiteSpec,
    staging: Store,
    to: ImportOptions,
    before: Drafts,
    *,
    strict: bool,
    report: Report,
    queue: BuildQueue | None = None,
) -> ImportPlan:
    """Every check and all the building. It writes only to `staging` and `queue`."""
    suite = draft_suite(spec, to)
    versions.refuse_skipped(spec.skipped if strict or not spec.tasks else [], "imported")
    specs = merged(spec, before.specs, staging)
    if unknown := set(to.typos).difference(task.id for task in specs):
        raise InputError(
            f"There is no task {min(unknown)} to mark as a typo. Nothing was imported."
        )
    versions.check_tasks(
        suite, specs, [before.tasks[t.id].pk for t in specs if t.id in before.tasks]
    )

    results = build(specs, staging, report, queue)
    built = [result for result in results if isinstance(result, Built)]
    skipped = [*spec.skipped, *(result for result in results if isinstance(result, Skipped))]
    versions.refuse_skipped(skipped if strict or not built else [], "imported")
    # Another file's positions are ids of other questions.
    if spec.source_length in (None, suite.current and suite.current.source_length):
        built, skipped = _keeping_drafts(built, skipped, before, staging)
    return ImportPlan(spec, to, before, suite, built, skipped)


def _keeping_drafts(
    built: list[Built], skipped: list[Skipped], before: Drafts, staging: Store
) -> tuple[list[Built], list[Skipped]]:
    """A slip in the file removes no task: one that the suite has stays as it is, in its place."""
    imported = {task.spec.id for task in built}
    kept = {task.id for task in skipped if task.id in before.specs} - imported
    results = build([spec for id, spec in before.specs.items() if id in kept], staging)
    versions.refuse_skipped([each for each in results if isinstance(each, Skipped)], "imported")
    drafts = (each for each in results if isinstance(each, Built))
    following: dict[str | None, list[Built]] = defaultdict(list)
    last = None
    for id in before.specs:
        if id in kept:
            following[last].append(next(drafts))
        elif id in imported:
            last = id
    tasks = [*following[None], *(t for task in built for t in (task, *following[task.spec.id]))]
    stays = "{} The suite keeps this task as it was."
    return tasks, [
        Skipped(task.id, stays.format(task.reason)) if task.id in kept else task for task in skipped
    ]


def publish_plan(plan: ImportPlan, staging: Store) -> Imported:
    persist_files(plan.built, staging)
    version, is_new = record_import(plan.spec, plan.built, plan.to, over=plan.before.digest)
    return Imported(version, is_new, plan.built, plan.skipped)


def draft_suite(spec: SuiteSpec, to: ImportOptions) -> Suite:
    """The suite as the import would leave it, checked but not saved."""
    suite = Suite.objects.filter(slug=to.slug).first() or Suite(slug=to.slug)
    for name in _fields_given(spec, suite):
        setattr(suite, name, getattr(spec, name))
    if spec.source_length is None and not _are_positions(spec.tasks, suite.source_length or 0):
        # A predictions file could not answer these tasks by the benchmark's positions.
        suite.source_length = None
    suite.rubric = to.rubric or suite.rubric
    suite.max_attempts = suite.max_attempts if to.max_attempts is None else to.max_attempts
    suite.held_out |= to.held_out
    suite.private |= to.private
    suite.public_golds |= to.public_golds
    try:
        suite.full_clean(validate_constraints=False)
    except ValidationError as error:
        field, messages = next(iter(error.message_dict.items()))
        raise InputError(f"{field}: {messages[0]} Nothing was imported.") from error
    sharing.check_published(suite)
    return suite


@transaction.atomic
def record_import(
    spec: SuiteSpec, built: Sequence[Built], to: ImportOptions, over: str | None = None
) -> tuple[SuiteVersion, bool]:
    """`over` is the digest of the drafts that the import was planned on."""
    queries.lock(f"import {to.slug}")
    drafts.lock(to.slug)
    before, suite = Drafts.of(to.slug), draft_suite(spec, to)
    specs = [task.spec for task in built]
    if over not in (None, before.digest) and not _changes_nothing(before, suite, specs):
        raise refusal_of_stale(to.slug)
    previous, action = suite.current, f"Imported {to.source}"
    suite.save()
    suite.entrants.add(*to.entrants)
    tasks = drafts.save(suite, before, specs, to.by, action)
    if edited := changes.differing(before.suite, changes.described(suite)):
        history.edit_of(suite, edited, to.by, action).save()
    by_slug = {task.slug: task for task in tasks}
    for reworded in typos.rewordings(previous, specs):
        if reworded.slug in to.typos:
            typos.mark(by_slug[reworded.slug].pk, reworded.before, reworded.after, to.by)
    version = versions.record_suite_version(suite, tasks, built, to.by)
    if spec.source_length or (spec.source_ids and not version.source_length):
        SourceIds.objects.update_or_create(version=version, defaults={"ids": spec.source_ids})
    return version, version != previous


def refusal_of_stale(slug: str) -> DraftsChanged:
    return DraftsChanged(
        f"The suite {slug} or one of its drafts was edited after this import had read it. "
        "Nothing was imported: preview it again."
    )


def _fields_given(spec: SuiteSpec, suite: Suite) -> Sequence[str]:
    """The suite's own fields that the file sets. For a new suite, its defaults do too."""
    if suite.pk is None or (spec.given is None and not spec.tasks_only):
        return ("name", "description", "credit", *SCORING_SETTINGS)
    if spec.tasks_only:
        return () if spec.source_length is None else ("source_length",)
    is_same_benchmark = spec.official == suite.official
    return ("source_length",) if is_same_benchmark else ("source_length", "official", "credit")


def _are_positions(tasks: Sequence[TaskSpec], length: int) -> bool:
    return {task.id for task in tasks} <= set(map(str, range(length)))


def _changes_nothing(before: Drafts, suite: Suite, specs: Sequence[TaskSpec]) -> bool:
    """True of an import that another, or its own earlier try, has just made."""
    settings = changes.suite_settings(suite)
    return list(before.specs.values()) == specs and settings.items() <= before.suite.items()
