"""`Reward`: from a database, a gold and a completion to a number."""

import logging
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from threading import Lock
from typing import Any, Literal, Self, Unpack

from referee.engines.urls import Url
from referee.errors import InputError
from referee.formats.columns import check_names
from referee.formats.replies import extract_sql
from referee.formats.replies.messages import Completion
from referee.limits import Limits
from referee.options import Options, checked
from referee.rules.feedback import feedback
from referee.rules.rubrics import RUBRICS
from referee.sandbox import forkserver
from referee.tasks.cache import DEFAULT_BYTES, Cache
from referee.types import Graded, Shown, Verdict
from sqlarena.rewards import rows as reading
from sqlarena.rewards.graders import Graders
from sqlarena.rewards.grading import RowGrader
from sqlarena.rewards.results import Counts, Facts, Result
from sqlarena.rewards.rows import Place, Row

logger = logging.getLogger("sqlarena.rewards")

File = str | os.PathLike[str]

NO_QUERY = "The reply has no query. Give one statement in a ```sql block."
_BENCHMARKS = ("spider", "bird")
_BIRD_TIMEOUT_S = 30
"""Its script passes an answer that takes this long."""
_ROWS_AT_ONCE = 4096
_LISTED_ROWS_AT_ONCE = 32_768
"""At the end of each batch, the cores wait for its slowest answer."""
_MOST_REPORTED = 4096
_DEFAULT_LIMITS = Limits()


class Reward:
    """Scores completions against golds. Threads may share one, and it can be pickled or forked.

    A task is built when it is first needed, and kept in `cache`, which processes may share.
    """

    def __init__(
        self,
        databases: File | None = None,
        *,
        rubric: str | Callable[[Facts], float] = "binary",
        cache: File | None = None,
        cache_bytes: int = DEFAULT_BYTES,
        on_bad_row: Literal["skip", "raise"] | float = "skip",
        columns: Mapping[str, str] | None = None,
        processes: int | None = None,
        limits: Limits = _DEFAULT_LIMITS,
        **options: Unpack[Options],
    ) -> None:
        if url := Url.of(databases):
            raise InputError(f"{url} is one database. Give it in a row's place for the database.")
        folder = None if databases is None else Path(databases).expanduser().absolute()
        self._rubric, self._on_bad_row = rubric, on_bad_row
        self._columns = dict(columns or {})
        self._check(folder, processes, cache_bytes)
        given = {"exact_gold": False} | checked(options, Options, "Reward")
        if rubric in _BENCHMARKS:
            given["official"] = rubric
        if rubric == "bird" and limits == _DEFAULT_LIMITS:
            given.setdefault("timeout_s", _BIRD_TIMEOUT_S)
        self._graded_under = rubric if isinstance(rubric, str) and rubric in RUBRICS else "binary"
        graders = Graders(Cache.at(cache, cache_bytes), limits, processes)
        self._grader = RowGrader(graders, folder, given)
        self._reported: set[str] = set()
        self._counts = Counts()

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_reported": set(), "_counts": Counts()}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """End the sandboxes' processes now. They also end with the program."""
        self._grader.graders.close()

    @property
    def counts(self) -> Counts:
        return self._counts

    def score(
        self,
        database: File,
        gold: str | Sequence[str],
        completion: Completion,
        *,
        question: str = "",
        hint: str = "",
        exact_gold: bool | None = None,
    ) -> Result:
        """`database` is a name in the folder, a path, the text of a script, or a URL."""
        row = {"database": database, "gold": gold, "question": question, "hint": hint}
        rest = {"exact_gold": exact_gold, "completion": completion}
        return self._score([reading.read_row(row | rest, {})])[0]

    def score_many(self, rows: Iterable[Mapping[str, Any]]) -> list[Result]:
        """A result for each row, in order. A row has `score`'s arguments, under any usual name."""
        return list(self._stream(rows))

    def score_each(self, rows: Iterable[Mapping[str, Any]]) -> Iterator[Result]:
        """As `score_many`, for more rows than fit in memory."""
        return self._stream(rows, _ROWS_AT_ONCE)

    def trl(
        self,
        prompts: object = None,
        completions: Sequence[Completion] | None = None,
        **columns: Any,
    ) -> list[float | None]:
        """For `GRPOTrainer(reward_funcs=reward.trl)`. TRL leaves out a row that gets None."""
        if completions is None:
            # As in `reward.trl(completions, **columns)`.
            if not isinstance(prompts, Sequence):
                raise TypeError("reward.trl needs the completions, as a list.")
            completions = prompts
        results = list(self._stream(reading.trl_rows(completions, columns)))
        if results and (log := columns.get("log_metric")):
            log("sqlarena/bad_rows", sum(r.problem is not None for r in results) / len(results))
        return [result.reward for result in results]

    def verl(
        self,
        data_source: object = None,
        solution_str: str = "",
        ground_truth: Any = None,
        extra_info: Mapping[str, Any] | None = None,
        **others: Any,
    ) -> dict[str, float]:
        """For verl's `compute_score`. It needs numbers, so a skipped row has `bad_row` 1 and 0s."""
        row = reading.verl_row(data_source, solution_str, ground_truth, extra_info)
        [result] = self._stream([row])
        return {
            "score": result.reward or 0.0,
            "acc": float(bool(result.correct)),
            "bad_row": float(result.problem is not None),
        }

    def explore(self, database: File | Place, sql: str) -> Shown:
        """A query's result on a row's own database, not graded: a tool for a model."""
        place = database if isinstance(database, Place) else Place(os.fspath(database))
        return self._grader.explore(place, sql)

    def _stream(
        self, rows: Iterable[Mapping[str, Any]], at_once: int = _LISTED_ROWS_AT_ONCE
    ) -> Iterator[Result]:
        forkserver.start_early()
        read = (reading.read_row(row, self._columns) for row in rows)
        while batch := list(islice(read, at_once)):
            yield from self._score(batch)

    def _score(self, rows: list[Row]) -> list[Result]:
        writes = self._grader.writes
        answers = [(row.task, extract_sql(row.completion, writes=writes(row.task))) for row in rows]
        grades = self._grader.grade(answers, self._graded_under)
        bad_rows = sum(isinstance(graded, InputError) for graded in grades)
        with _counting:
            counts = self._counts
            self._counts = Counts(counts.rows + len(rows), counts.bad_rows + bad_rows)
        return [
            self._bad_row(row, sql, graded)
            if isinstance(graded, InputError)
            else self._result(row, sql, graded)
            for row, (_, sql), graded in zip(rows, answers, grades, strict=True)
        ]

    def _result(self, row: Row, sql: str, graded: Graded) -> Result:
        assert graded.verdict is not None, "an answer is always graded"
        verdict, official = graded.verdict, graded.official
        correct = verdict == Verdict.CORRECT
        if callable(self._rubric):
            seen = graded.shown, graded.fit, graded.cpu_ms
            reward = self._rubric(Facts(row.completion, sql, verdict, correct, official, *seen))
        elif self._rubric in _BENCHMARKS:
            reward = bool(official)
        else:
            reward = RUBRICS[self._rubric].score(graded, ()).reward
        dialect = row.task.place.dialect or self._grader.dialect
        advice = feedback(graded, dialect=dialect) if sql else NO_QUERY
        strength: Any = partial(self._grader.strength, row.task)
        return Result(float(reward), correct, verdict, sql, advice, official, strength)

    def _bad_row(self, row: Row, sql: str, error: InputError) -> Result:
        place, golds = row.task.place, row.task.golds
        texts = (
            str(Url.of(place.database) or place.database or place.script),
            golds[0] if golds else "",
        )
        database, gold = (" ".join(text[:80].split()) for text in texts)
        problem = f"Database {database!r}, gold {gold!r}: {error}"
        if self._on_bad_row == "raise":
            raise InputError(problem)
        if problem not in self._reported:
            if len(self._reported) >= _MOST_REPORTED:
                self._reported.clear()
            self._reported.add(problem)
            logger.warning("A row cannot be graded. %s", problem)
        reward = None if self._on_bad_row == "skip" else float(self._on_bad_row)
        return Result(reward, None, None, sql, "The task cannot be graded.", problem=problem)

    def _check(self, folder: Path | None, processes: int | None, cache_bytes: int) -> None:
        if folder and not folder.is_dir():
            raise InputError(f"{folder} is not a folder. Give the one that has the databases.")
        rubrics = [*RUBRICS, *_BENCHMARKS]
        if not callable(self._rubric) and self._rubric not in rubrics:
            raise InputError(
                f"there is no rubric {self._rubric!r}. Give a function, or {', '.join(rubrics)}."
            )
        policy = self._on_bad_row
        if policy not in ("skip", "raise") and not isinstance(policy, int | float):
            raise InputError("on_bad_row must be 'skip', 'raise' or the reward to give.")
        if processes is not None and processes < 1:
            raise InputError("processes must be at least 1.")
        check_names(self._columns, reading.FIELDS, "columns", kind="field")
        if cache_bytes < 0:
            raise InputError("cache_bytes cannot be negative.")


_counting = Lock()
os.register_at_fork(
    before=_counting.acquire, after_in_parent=_counting.release, after_in_child=_counting.release
)
