"""Which tasks let more wrong answers pass than their earlier versions did."""

from collections.abc import Callable, Iterator, Mapping

from referee.spec import TaskSpec
from referee.tasks.result import BuildResult
from tasks_app.models import SuiteVersion, TaskVersion
from tasks_app.queries import in_batches

Weaker = tuple[str, str]
"""A task's id, and how it is weaker."""


def of_task(before: TaskVersion, spec: TaskSpec, build: BuildResult) -> Iterator[Weaker]:
    """The two standards count different mutants, so their strengths are not compared."""
    old = before.build
    passing = [mutant for mutant in build.survivors if mutant not in old.survivors]
    if before.spec.exact_gold != spec.exact_gold:
        if not spec.exact_gold:
            yield spec.id, "Its gold is no longer exact, so only what the question says counts."
    elif build.strength < old.strength:
        yield spec.id, f"Its strength fell from {old.strength:.1%} to {build.strength:.1%}."
    elif passing and before.spec.golds == spec.golds and not before.can_be_rebuilt:
        yield spec.id, f"This now passes: {passing[0].sql}"


def of_suite(
    previous: SuiteVersion | None,
    hashes: Mapping[str, str],
    built: Callable[[str], tuple[TaskSpec, BuildResult]],
) -> list[Weaker]:
    """`hashes` and `built` are by task id. Only the tasks that have changed are read."""
    if previous is None:
        return []
    columns = ("task_version", "task_version__slug", "task_version__content_hash")
    entries = previous.entries.values_list(*columns)
    changed = [pk for pk, slug, digest in entries if hashes.get(slug, digest) != digest]
    return [
        weaker
        for batch in in_batches(changed, 500)
        for before in TaskVersion.objects.filter(pk__in=batch).order_by("pk")
        for weaker in of_task(before, *built(before.slug))
    ]
