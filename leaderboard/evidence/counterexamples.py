"""What a suite with public golds shows of an attempt."""

from dataclasses import dataclass
from functools import lru_cache

from episodes import rates
from episodes.errors import Throttled, Unauthenticated
from episodes.player import Player
from leaderboard.runs.transcripts import StepRecord
from referee.errors import InputError, OutOfTime, PlatformError
from referee.types import Counterexample, Difference, Verdict
from tasks_app import files
from tasks_app.models import TaskVersion

_SEARCHES_AT_ONCE = 2
"""Each takes a process beside the web server."""
_WAIT_S = 5


@dataclass(frozen=True, slots=True)
class AttemptEvidence:
    task: TaskVersion
    step: StepRecord
    difference: Difference | None = None
    counterexample: Counterexample | None = None
    missing: str = ""
    """Why a wrong answer has no counterexample here."""
    retry_after: int | None = None
    """Set where the reason is the rate limit."""


def evidence(reader: Player, task: TaskVersion, step: StepRecord) -> AttemptEvidence:
    """The caller has checked `access.may_see_golds`. A wrong answer costs one item of the rate."""
    if step.verdict != Verdict.WRONG:
        return AttemptEvidence(task, step)
    try:
        rates.charge(reader)
        difference, counterexample = _search(task.build.key, step.sql_query)
    except Throttled as error:
        missing = f"Counterexamples count against the rate limit. {error.detail}"
        return AttemptEvidence(task, step, missing=missing, retry_after=error.retry_after)
    except Unauthenticated:
        return AttemptEvidence(task, step, missing="Log in to see a counterexample.")
    except OutOfTime:
        return AttemptEvidence(
            task, step, missing="This answer is too slow to find a counterexample for."
        )
    except PlatformError:
        missing = "The server cannot look for a counterexample just now. Try again."
        return AttemptEvidence(task, step, missing=missing)
    is_complete = counterexample or not task.spec.golds
    missing = "" if is_complete else "No small database could be made for this answer."
    return AttemptEvidence(task, step, difference, counterexample, missing)


@lru_cache(maxsize=64)
def _search(key: str, sql: str) -> tuple[Difference | None, Counterexample | None]:
    with files.pool("evidence", _SEARCHES_AT_ONCE).borrow(_WAIT_S) as sandbox:
        files.fetch_key(key)
        difference = sandbox.difference(key, sql)
        try:
            return difference, sandbox.counterexample(key, sql)
        except InputError:
            return difference, None
