"""Building one task, as one call in the sandbox's child."""

import dataclasses
import gc
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from msgspec.structs import replace

from referee.answer_key import AnswerKey, Wording
from referee.engines import Database, QueryFailed, open_database
from referee.engines.result import printable
from referee.hidden.analysis.task import TaskAnalysis
from referee.hidden.examine.coverage import with_examination
from referee.hidden.generate.candidates import CandidateBuilder
from referee.hidden.mutants.shortcuts import listing
from referee.hidden.selection import Evaluated, Goal, Target, goals_reached, misses, select
from referee.hidden.writes.analysis import analysis_for
from referee.hidden.writes.checks import check_changes, check_task
from referee.hidden.writes.statements import rule_of
from referee.limits import Limits
from referee.spec import TaskSpec
from referee.store import Store
from referee.tasks.curated import check_curated
from referee.tasks.hashing import seed_of, without_wording
from referee.tasks.result import BuildResult, GoldWarning, Survivor
from referee.tasks.warnings.golds import gold_warnings, weak_databases
from referee.tasks.warnings.wording import wording_warnings
from referee.types import Verdict
from referee.wording.cues import cues_of

VISIBLE_STEPS = 5_000_000
ROWS_LISTED = 20


def build_hidden_databases(
    wordings: Sequence[TaskSpec], folder: Path, limits: Limits
) -> list[BuildResult]:
    """One build for tasks with one `build_hash`. Raises `InputError` if they cannot be played."""
    store = Store(folder)
    with _without_collection():
        key, analysis = _studied(wordings[0], store, limits)
        key, built = _build(key, analysis, store, limits)
        saved = cache(lambda wording: replace(key, wording=wording).save(store))
        return [
            _with_wording_warnings(
                replace(built, key=saved(Wording.of(task))), task.question, analysis
            )
            for task in wordings
        ]


def warnings_alone(task: TaskSpec, folder: Path, limits: Limits) -> tuple[GoldWarning, ...]:
    """A build's warnings about the gold itself, for a fraction of its work. Raises `InputError`."""
    _, analysis = _studied(task, Store(folder), limits)
    built = BuildResult("", warnings=tuple(gold_warnings(analysis)))
    return _with_wording_warnings(built, task.question, analysis).warnings


def _studied(task: TaskSpec, store: Store, limits: Limits) -> tuple[AnswerKey, TaskAnalysis]:
    check_curated(task, store, limits)
    curated = [database.sha256 for database in task.hidden_databases]
    write = rule_of(task) if task.kind == "write" else None
    if write:
        check_task(task, store)
    key = AnswerKey.build(task, curated, store, limits, write)
    if write:
        check_changes(key)
    return key, analyse(task, key, seed_of(task), store)


def _build(
    key: AnswerKey, analysis: TaskAnalysis, store: Store, limits: Limits
) -> tuple[AnswerKey, BuildResult]:
    """The result does not name its key yet.

    The question standard generates no database, and its survivors have yet to be graded.
    """
    key = _with_rule_for_repeats(key, analysis)
    hits = _curated_hits(analysis, key, store, limits)
    if not key.wording:
        with CandidateBuilder(analysis, limits) as builder:
            chosen = select(analysis, builder, hits)
            key = _extended(key, chosen, store)
            key = with_examination(
                key, analysis, without_wording(analysis.task), (each.candidate for each in chosen)
            )
        hits = hits.union(*(evaluated.hits for evaluated in chosen))
    survivors = tuple(_survivors(analysis, hits, store, key.limits_within(limits)))
    mutants = len(analysis.mutants) + 1
    warnings = gold_warnings(analysis) if key.wording else _warnings(analysis, hits, limits)
    return key, BuildResult(
        key="",
        hidden=key.databases[1:],
        mutants=mutants,
        killed=mutants - len(survivors),
        survivors=survivors,
        warnings=tuple(dict.fromkeys(warnings)),
        cpu_s=(key.needs and key.needs.cpu_s) or None,
        edits_rows=bool(key.wording),
    )


def _with_wording_warnings(
    built: BuildResult, question: str, analysis: TaskAnalysis
) -> BuildResult:
    if not question or analysis.write:
        return built
    return replace(built, warnings=(*built.warnings, *wording_warnings(question, analysis)))


@contextmanager
def _without_collection() -> Iterator[None]:
    """A build makes many rows and few cycles, and looking for those takes a tenth of its time."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


def analyse(task: TaskSpec, key: AnswerKey, seed: str, store: Store) -> TaskAnalysis:
    return analysis_for(task, key, store.path(task.database.sha256), seed, cues_of(task))


def _with_rule_for_repeats(key: AnswerKey, analysis: TaskAnalysis) -> AnswerKey:
    """The key so far has the visible database and the hand-written hidden ones."""
    golds = tuple(
        replace(gold, expected=[gold.expected[0], *map(analysis.as_hidden, gold.expected[1:])])
        for gold in key.golds
    )
    return replace(key, golds=golds)


def _curated_hits(
    analysis: TaskAnalysis, key: AnswerKey, store: Store, limits: Limits
) -> set[Target]:
    hits: set[Target] = set()
    for index, digest in list(enumerate(key.databases))[1:]:
        answers = [gold.expected[index] for gold in key.golds]
        with open_database(store.path(digest), limits) as database:
            hits |= misses(analysis, database, answers, set(range(len(analysis.mutants))))
        hits |= goals_reached(analysis, answers)
    return hits


def _extended(key: AnswerKey, chosen: list[Evaluated], store: Store) -> AnswerKey:
    candidates = [evaluated.candidate for evaluated in chosen]
    golds = tuple(
        replace(gold, expected=[*gold.expected, *(c.answers[number] for c in candidates)])
        for number, gold in enumerate(key.golds)
    )
    digests = [store.put(candidate.content) for candidate in candidates]
    return replace(key, databases=(*key.databases, *digests), golds=golds)


def _survivors(
    analysis: TaskAnalysis, hits: set[Target], store: Store, limits: Limits
) -> Iterator[Survivor]:
    """The visible database may be huge, so only mutants that are still alive run on it."""
    if Goal.LISTING_FAILS not in hits and analysis.write:
        yield Survivor("write the visible changes as constants", "")
    elif Goal.LISTING_FAILS not in hits:
        answer = analysis.answers[0]
        sql = listing(answer.rows[:ROWS_LISTED], answer.width)
        cut = " -- and so on" if len(answer.rows) > ROWS_LISTED else ""
        yield Survivor("list the visible answer", printable(sql + cut))
    alive = [
        (mutant, golds)
        for number, mutant in enumerate(analysis.mutants)
        if (golds := {gold for gold in range(len(analysis.golds)) if (number, gold) not in hits})
    ]
    if not alive:
        return
    with open_database(store.path(analysis.task.database.sha256), limits) as visible:
        for mutant, golds in alive:
            if not _misses_all(analysis, mutant.sql, visible, golds):
                yield Survivor(mutant.kind, printable(mutant.sql))


def _misses_all(analysis: TaskAnalysis, sql: str, visible: Database, golds: set[int]) -> bool:
    try:
        return golds.issubset(analysis.golds_missed(sql, visible, analysis.answers, VISIBLE_STEPS))
    except QueryFailed as failure:
        # Running out of our small budget shows nothing about the mutant.
        return failure.verdict != Verdict.TIMEOUT


def _warnings(analysis: TaskAnalysis, hits: set[Target], limits: Limits) -> Iterator[GoldWarning]:
    yield from gold_warnings(analysis)
    if Goal.ANOTHER_ANSWER not in hits:
        yield weak_databases(
            listing_passes=Goal.LISTING_FAILS not in hits,
            invariants_prevent=_succeeds_without_invariants(analysis, limits),
            is_write=bool(analysis.write),
        )


def _succeeds_without_invariants(analysis: TaskAnalysis, limits: Limits) -> bool:
    task = analysis.task
    if not task.database.invariants:
        return False
    free = replace(task, database=replace(task.database, invariants=()))
    with CandidateBuilder(analysis := dataclasses.replace(analysis, task=free), limits) as builder:
        chosen = select(analysis, builder, set())
    return any(Goal.ANOTHER_ANSWER in evaluated.hits for evaluated in chosen)
