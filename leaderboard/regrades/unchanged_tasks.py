"""Which answers still answer the same question in a later version of a suite."""

from tasks_app.curation.typos import same_question
from tasks_app.models import TaskVersion
from tasks_app.queries import in_batches
from tasks_app.snapshots import SuiteSnapshot

_COMPARED_AT_ONCE = 500


def unchanged_tasks(old: SuiteSnapshot, new: SuiteSnapshot) -> dict[int, int]:
    """The task versions of `new` that ask what one of `old` asked: each pk, by the older one's."""
    columns = ("task_version__task", "task_version__slug", "task_version")
    before = list(old.version.entries.values_list(*columns))
    by_draft, by_slug = {d: pk for d, _, pk in before}, {slug: pk for _, slug, pk in before}
    pairs = [
        (older, pk)
        for draft, slug, pk in new.version.entries.values_list(*columns)
        if (older := by_draft.get(draft) or by_slug.get(slug))
    ]
    changed = set()
    for batch in in_batches((pair for pair in pairs if pair[0] != pair[1]), _COMPARED_AT_ONCE):
        olders, newers = zip(*batch, strict=True)
        tasks = zip(old.load(olders), new.load(newers), strict=True)
        changed |= {(a.pk, b.pk) for a, b in tasks if not _asks_the_same(a, b)}
    # Where two newer tasks follow one older, the first is kept.
    return dict(pair for pair in reversed(pairs) if pair not in changed)


def _asks_the_same(before: TaskVersion, after: TaskVersion) -> bool:
    return (
        before.spec.broken_query == after.spec.broken_query
        and before.spec.database.sha256 == after.spec.database.sha256
        and same_question(after.task_id, before.question, after.question)
    )
