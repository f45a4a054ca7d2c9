"""What Spider's and BIRD's evaluation scripts say of an answer, rewrites included.

None of it bears on a verdict or a reward, so it runs apart from grading. `grading.official` has
the rules by which the results are compared.
"""

import hashlib
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import closing, suppress
from functools import cache
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from referee.engines import Database, QueryFailed, Result, cpu_time, open_database
from referee.errors import OutOfTime
from referee.grading import official
from referee.limits import Limits
from referee.sandbox import Sandbox, kept_results
from referee.sandbox.kept_results import Kept
from referee.sandbox.meter import die_after
from referee.spec import TaskSpec
from referee.store import Store

_COMPARING_CPU_S = 60
"""For all but the queries, each of which sets its own limit in the child."""
_ENDING = "; \t\n"
_QUOTED_OR_COMMENT = r"'[^']*+'|\"[^\"]*+\"|`[^`]*+`|--[^\n]*+|/\*.*?(?:\*/|\Z)"
_DISTINCT = re.compile(rf"({_QUOTED_OR_COMMENT})|\bdistinct\b", re.IGNORECASE | re.DOTALL)
_FIRST_STATEMENT = re.compile(rf"(?:{_QUOTED_OR_COMMENT}|[^;])*+", re.DOTALL)
_SPACED_OPERATOR = re.compile(r"([<>!]) =")
_THIS_YEAR = re.compile(r"year\s*+\(\s*+curdate\s*+\(\s*+\)\s*+\)", re.IGNORECASE)


class ScriptScores(Struct, frozen=True):
    """A score is 0 or False for a benchmark that was not asked for."""

    spider_ex: bool = False
    spider_ex_keep_distinct: bool = False
    spider_test_suite: bool = False
    bird_ex: bool = False
    bird_soft_f1: float = 0.0
    rows_digest: str = ""
    """Equal for answers that give the same rows in any order. Empty if the answer does not run."""
    order_digest: str = ""
    """Equal if the order is the same too."""


class Asked(Struct, frozen=True):
    task: TaskSpec
    answers: Sequence[str]
    test_suite: Sequence[Path] = ()
    """The files of Spider's test suite that stand beside the task's database."""
    timed_out: Sequence[str] = ()
    """The answers that have already run past the task's time limit."""


def keep_results(sandbox: Sandbox) -> None:
    """Call it before grading, and the next `scores_of_tasks` runs only what grading has not."""
    sandbox.call(kept_results.begin, cpu_s=_COMPARING_CPU_S)


def scores_of_tasks(
    sandbox: Sandbox, asked: Sequence[Asked], *, benchmarks: Sequence[str]
) -> list[list[ScriptScores]]:
    """For each task, its answers' scores."""
    arguments = (sandbox.store.folder, asked, benchmarks, sandbox.limits)
    with suppress(OutOfTime):
        return sandbox.call(_score_tasks, *arguments, cpu_s=_COMPARING_CPU_S)
    if len(asked) > 1:
        return [scores_of_tasks(sandbox, [one], benchmarks=benchmarks)[0] for one in asked]
    if len(asked[0].answers) == 1:
        return [[ScriptScores()]]
    alone = [replace(asked[0], answers=[sql]) for sql in asked[0].answers]
    return [[scores_of_tasks(sandbox, [one], benchmarks=benchmarks)[0][0] for one in alone]]


def spider_ex(sandbox: Sandbox, task: TaskSpec, sql: str, *, official: bool | None) -> bool:
    """Spider's figure with the script's default flags. `official` is the one with DISTINCT kept."""
    if not needs_running(task, sql):
        return bool(official)
    path = sandbox.store.path(task.database.sha256)
    try:
        return sandbox.call(_passes_spider, path, task, sql, sandbox.limits, cpu_s=_COMPARING_CPU_S)
    except OutOfTime:
        return False


def needs_running(task: TaskSpec, sql: str) -> bool:
    """Whether Spider's script would run anything but the golds and the answer as written."""
    return any(
        _as_spider_runs(text, keep_distinct=False) != text.rstrip(_ENDING)
        for text in (sql, *task.golds)
    )


def majority(samples: Sequence[ScriptScores]) -> int | None:
    """The index of a sample that gives the commonest rows, or None if no sample runs.

    Among those it has their commonest order. A tie goes to the earliest sample.
    """
    voters = [index for index, sample in enumerate(samples) if sample.rows_digest]
    rows = Counter(samples[index].rows_digest for index in voters)
    orders = Counter(samples[index].order_digest for index in voters)
    if not voters:
        return None
    [(winner, _)] = rows.most_common(1)
    alike = [index for index in voters if samples[index].rows_digest == winner]
    return max(alike, key=lambda index: orders[samples[index].order_digest])


def _as_spider_runs(sql: str, *, keep_distinct: bool) -> str:
    """`SELECT DISTINCT a FROM t WHERE a > = 1; x` becomes `SELECT  a FROM t WHERE a >= 1`."""
    sql = _THIS_YEAR.sub("2020 ", _SPACED_OPERATOR.sub(r"\1=", sql))
    if not keep_distinct and (first := _FIRST_STATEMENT.match(sql)):
        sql = _DISTINCT.sub(r"\1", first[0])
    return sql.rstrip(_ENDING)


class _Runs:
    """Queries on one database, in the child. A gold runs once, however many answers there are."""

    def __init__(
        self, path: Path, task: TaskSpec, limits: Limits, kept: Kept | None = None
    ) -> None:
        self._path, self._task, self._limits, self._kept = path, task, limits, kept or {}
        self._database: Database | None = None
        self.timed_out: set[str] = set()
        self._golds: dict[str, Result | None] = {}
        self._latest: tuple[str, Result | None] = "", None

    def close(self) -> None:
        database, self._database = self._database, None
        if database:
            database.close()

    def gold(self, sql: str) -> Result | None:
        """A gold that passes the ordinary limits raises them to their ceilings, for answers too."""
        sql = sql.rstrip(_ENDING)
        if sql not in self._golds:
            self._golds[sql] = self._run(sql)
            if self._golds[sql] is None and self._limits != self._limits.ceilings:
                self.close()
                self._limits = self._limits.ceilings
                self._golds[sql] = self._run(sql)
        return self._golds[sql]

    def answer(self, sql: str) -> Result | None:
        sql = sql.rstrip(_ENDING)
        if self._latest[0] != sql:
            self._latest = sql, self._run(sql)
        return self._latest[1]

    def passes_spider(self, sql: str, gold: str, *, keep_distinct: bool) -> bool:
        sql, gold = (_as_spider_runs(text, keep_distinct=keep_distinct) for text in (sql, gold))
        wanted, result = self.gold(gold), self.answer(sql)
        return bool(wanted and result and official.spider(gold, wanted.rows, result))

    def _run(self, sql: str) -> Result | None:
        if kept := self._kept.get(kept_results.name_of(self._path.name, self._task.clock, sql)):
            return kept
        if sql in self.timed_out and (
            self._task.timeout_s or self._limits != self._limits.ceilings
        ):
            return None
        self._database = self._database or open_database(self._path, self._limits)
        cpu_s, rows = self._task.timeout_s or self._limits.cpu_s, self._limits.ceiling_result_rows
        result = None
        if len(sql) <= self._limits.sql_bytes:
            die_after(cpu_s + 1)
            with suppress(QueryFailed):
                deadline, clock = cpu_time() + cpu_s, self._task.clock
                result = self._database.run(sql, clock=clock, deadline=deadline, max_rows=rows)
        die_after(_COMPARING_CPU_S)
        return result


def _passes_spider(path: Path, task: TaskSpec, sql: str, limits: Limits) -> bool:
    with closing(_Runs(path, task, limits)) as runs:
        return any(runs.passes_spider(sql, gold, keep_distinct=False) for gold in task.golds)


def _score_tasks(
    folder: Path, asked: Sequence[Asked], benchmarks: Sequence[str], limits: Limits
) -> list[list[ScriptScores]]:
    kept, path_of = kept_results.take(), cache(Store(folder).path)
    return [
        _score_all(path_of(one.task.database.sha256), one, benchmarks, limits, kept)
        for one in asked
    ]


def _score_all(
    path: Path, asked: Asked, benchmarks: Sequence[str], limits: Limits, kept: Kept
) -> list[ScriptScores]:
    task, answers, test_suite = asked.task, asked.answers, asked.test_suite
    die_after(_COMPARING_CPU_S)
    with closing(_Runs(path, task, limits, kept)) as runs:
        runs.timed_out = {sql.rstrip(_ENDING) for sql in asked.timed_out}
        scores = [_score(runs, sql, task.golds, benchmarks) for sql in answers]
    passing = {
        (sql, gold)
        for sql, score in zip(answers, scores, strict=True)
        for gold in task.golds
        if test_suite and score.spider_ex
    }
    for other in test_suite:
        if passing:
            with closing(_Runs(other, task, limits)) as runs:
                passing = {
                    pair for pair in passing if runs.passes_spider(*pair, keep_distinct=False)
                }
    passed = {sql for sql, _ in passing}
    return [
        replace(score, spider_test_suite=sql in passed if test_suite else score.spider_ex)
        for sql, score in zip(answers, scores, strict=True)
    ]


def _score(runs: _Runs, sql: str, golds: Sequence[str], benchmarks: Sequence[str]) -> ScriptScores:
    wanted = [found for gold in golds if (found := runs.gold(gold))]
    scores = ScriptScores()
    if result := runs.answer(sql):
        # 1 and 1.0 are one value to every rule.
        rows = [repr([_whole(cell) for cell in row]) for row in result.rows]
        scores = ScriptScores(rows_digest=_digest(sorted(rows)), order_digest=_digest(rows))
    if result and "bird" in benchmarks:
        scores = replace(
            scores,
            bird_ex=any(official.bird(gold.rows, result, gold.driver_digest()) for gold in wanted),
            bird_soft_f1=max(
                (official.bird_soft_f1(gold.rows, result) for gold in wanted), default=0.0
            ),
        )
    if "spider" in benchmarks:
        kept, removed = (
            any(runs.passes_spider(sql, gold, keep_distinct=keep) for gold in golds)
            for keep in (True, False)
        )
        scores = replace(scores, spider_ex=removed, spider_ex_keep_distinct=kept)
    return scores


def _whole(cell: object) -> object:
    return int(cell) if isinstance(cell, float) and cell.is_integer() else cell


def _digest(rows: list[str]) -> str:
    return hashlib.sha256("\n".join(rows).encode()).hexdigest()
