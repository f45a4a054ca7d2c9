"""The figures for one corpus. Each measure yields lines of the report."""

from collections import Counter
from collections.abc import Iterator
from statistics import mean, median

from benchmarks.hidden_databases.drawing import Drawn, draw
from benchmarks.hidden_databases.fresh_mutants import frozen_digests
from benchmarks.hidden_databases.published import Published
from referee.sandbox import Sandbox
from referee.tasks.building import build_tasks
from referee.types import Graded, Verdict

CPU_S = 600
REBUILT_EVERY = 10


def share(part: int, whole: int) -> str:
    return f"{part:,} of {whole:,} ({part / max(whole, 1):.2%})"


def is_correct(graded: Graded) -> bool:
    return graded.verdict == Verdict.CORRECT


def cost(published: Published) -> Iterator[str]:
    built = list(published.built.values())
    store, again = published.store, published.tasks[::REBUILT_EVERY]
    stored = sum(store.path(digest).stat().st_size for digest in store.digests()) / 1e6
    yield f"building: {published.cpu_s:.1f} s of CPU, {stored:.1f} MB stored"
    sizes = [store.path(task.key).stat().st_size for task in built]
    yield f"answer keys: median {median(sizes):,.0f} bytes"
    rebuilt = zip(again, build_tasks(again, store), strict=True)
    same = sum(published.built[task.id] == outcome for task, outcome in rebuilt)
    yield f"built again with the same databases: {share(same, len(again))}"
    counts = [len(task.hidden) for task in built]
    yield f"hidden databases a task: mean {mean(counts):.2f}, most {max(counts)}"
    yield f"tasks with none: {share(counts.count(0), len(counts))}"
    yield f"mean strength: {mean(task.strength for task in built):.3f}"
    warned = Counter(code for task in built for code in {w.code for w in task.warnings})
    yield f"warnings: {dict(sorted(warned.items()))}"


def draw_all(published: Published) -> dict[str, Drawn]:
    frozen, folder = frozen_digests(published.corpus.name), published.store.folder
    with Sandbox(published.store) as sandbox:
        return {
            task.id: sandbox.call(
                draw,
                task,
                published.built[task.id].key,
                folder,
                frozen.get(task.id, []),
                cpu_s=CPU_S,
            )
            for task in published.tasks
        }


def right_answers(published: Published, drawn: dict[str, Drawn]) -> Iterator[str]:
    golds = published.grade([(task.id, task.golds[0]) for task in published.tasks])
    yield f"golds correct: {share(sum(map(is_correct, golds)), len(golds))}"
    rewritten = [(task, *pair) for task in drawn for pair in drawn[task].rewrites.items()]
    graded = published.grade([(task, sql) for task, _, sql in rewritten])
    yield f"rewrites correct: {share(sum(map(is_correct, graded)), len(graded))}"
    yield f"  by kind: {dict(Counter(name for _, name, _ in rewritten).most_common())}"
    for (task, name, sql), outcome in zip(rewritten, graded, strict=True):
        if not is_correct(outcome):
            yield f"  task {task}, {name}, {outcome.verdict}: {sql}"


def listings(published: Published, drawn: dict[str, Drawn]) -> Iterator[str]:
    for name, answers in (
        ("the visible answer as constants", [(task, d.listing) for task, d in drawn.items()]),
        ("SELECT 1 WHERE 0", [(task, "SELECT 1 WHERE 0") for task in drawn]),
    ):
        solved = sum(map(is_correct, published.grade(answers)))
        yield f"solved by {name}: {share(solved, len(drawn))}"


def wrong_answers(published: Published, drawn: dict[str, Drawn], *, verbose: bool) -> Iterator[str]:
    """A frozen mutant that could not be drawn again counts as missed."""
    frozen = frozen_digests(published.corpus.name)
    if not (whole := sum(len(frozen.get(task, ())) for task in drawn)):
        return
    mutants = [(task, sql) for task in drawn for sql in drawn[task].mutants]
    graded = dict(zip(mutants, published.grade(mutants), strict=True))
    missed = [mutant for mutant in mutants if is_correct(graded[mutant])]
    visibly = sum(not (outcome.fit and outcome.fit.matches) for outcome in graded.values())
    yield f"fresh mutants: {whole:,} frozen, {len(mutants):,} drawn again"
    yield f"  rejected: {share(len(mutants) - len(missed), whole)}"
    yield f"  rejected by the visible database alone: {share(visibly, whole)}"
    kinds = Counter(drawn[task].mutants[sql] for task, sql in missed)
    yield f"  missed: {dict(kinds.most_common())}"
    for task, sql in missed if verbose else ():
        yield f"    task {task}, {drawn[task].mutants[sql]}: {sql}"
