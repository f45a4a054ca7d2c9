"""The sandbox: untrusted SQL runs in a child process that can be killed."""

import pickle
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError
from typing import Any, Self, TypeVar, cast

from msgspec import msgpack

from referee.errors import OutOfTime, PlatformError
from referee.limits import Limits
from referee.sandbox.process import Child, Replies
from referee.sandbox.protocol import CallRequest, GradeReply, GradeRequest, QuickBudget
from referee.spec import DEFAULT_CLOCK
from referee.store import Store
from referee.types import (
    Counterexample,
    Difference,
    Graded,
    GradingOutcome,
    Query,
    Searched,
    Shown,
    Ungraded,
)

_T = TypeVar("_T")
_DEFAULT_LIMITS = Limits()
_ENTRIES = msgpack.Decoder(GradeReply)


class Sandbox:
    """Starts its child when first needed, and another whenever one dies. One thread at a time.

    A child that gets next to no CPU for `stall_s` is a fault of ours, and never a timeout.
    """

    def __init__(
        self, store: Store, limits: Limits = _DEFAULT_LIMITS, *, stall_s: float = 20.0
    ) -> None:
        self.store = store
        self.limits = limits
        self._stall_s = stall_s
        self._child: Child | None = None
        self.is_interrupted = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        child, self._child = self._child, None
        if child:
            child.close()

    def interrupt(self) -> None:
        """Make the request in hand, and all later ones, raise `CancelledError`. From any thread."""
        self.is_interrupted = True
        if child := self._child:
            child.interrupt()

    @property
    def pid(self) -> int | None:
        """The child's process id, while there is one."""
        return self._child.pid if self._child else None

    def grade(
        self,
        queries: Sequence[Query],
        keys: dict[str, bytes] | None = None,
        searched: Searched | None = None,
    ) -> list[Graded]:
        """Grade under the full limits. Raises `PlatformError` for a fault of ours.

        `keys` has the answer keys that are not in the store, by their digests. `searched`
        spares the searches that it has, and gains the others.
        """
        graded: list[Graded | None] = []
        searched = {} if searched is None else searched
        while len(graded) < len(queries):
            rest = list(queries[len(graded) :])
            graded += self._grade_some(GradeRequest(rest, None, keys or {}, searched))
        return cast(list[Graded], graded)

    def grade_within(
        self, queries: Sequence[Query], *, budget_s: float, max_overruns: int
    ) -> list[GradingOutcome]:
        """Give each query `budget_s` of CPU, and return one outcome for each.

        A grade is the one that `grade` would give. The batch ends early, though never before
        its first query, after `max_overruns` overruns or three times their worth of CPU.
        """
        budget = QuickBudget(budget_s, max_overruns, total_s=budget_s * max_overruns * 3)
        graded = self._grade_some(GradeRequest(list(queries), budget)) if queries else []
        reached: list[GradingOutcome] = [each or Ungraded.NEEDS_MORE_TIME for each in graded]
        if graded and graded[-1] is None and self._child is None:
            reached[-1] = Ungraded.KILLED
        return reached + [Ungraded.NOT_REACHED] * (len(queries) - len(reached))

    def preview(
        self, database: str, sql: str, *, clock: str = DEFAULT_CLOCK, writes: bool = False
    ) -> Shown:
        """Run any query on any stored database, or with `writes` on a copy of it. For curators."""
        from referee.sandbox.inspection import preview

        path, limits = self.store.path(database), self.limits
        try:
            return self.call(preview, path, sql, clock, limits, writes, cpu_s=limits.cpu_s + 0.5)
        except OutOfTime:
            return Shown(error="the query ran past its time limit")

    def difference(self, key: str, sql: str) -> Difference | None:
        """The first database on which `sql` and the gold differ, hidden ones included."""
        from referee.sandbox.inspection import difference

        return self.call(difference, self.store.folder, key, sql, self.limits, cpu_s=60)

    def counterexample(self, key: str, sql: str) -> Counterexample | None:
        """A small database on which `sql` and the gold differ. It may hold hidden rows.

        None if `sql` is correct or does not run. Raises `InputError` if none can be made.
        """
        from referee.sandbox.inspection import counterexample

        return self.call(counterexample, self.store.folder, key, sql, self.limits, cpu_s=60)

    def call(self, function: Callable[..., _T], *args: Any, cpu_s: float) -> _T:
        """Run a module-level function in the child, which is killed after `cpu_s`.

        Raises `OutOfTime` then. An `InputError` passes through; any other is a `PlatformError`.
        """
        replies = self._ask(CallRequest(pickle.dumps((function, args)), cpu_s))
        if replies.out_of_time:
            raise OutOfTime("the work ran past its time limit")
        return cast(_T, _unwrap(replies.messages[-1]))

    def _grade_some(self, request: GradeRequest) -> list[Graded | None]:
        """Grade up to and including the first query for which the child has to be killed."""
        replies = self._ask(request)
        messages = replies.messages
        if not replies.out_of_time:
            request.searched.update(cast(Searched, _unwrap(messages.pop())))
        latest = {entry.index: entry.graded for entry in map(_ENTRIES.decode, messages)}
        return list(latest.values())

    def _ask(self, request: GradeRequest | CallRequest) -> Replies:
        message = msgpack.encode(request)
        try:
            return self._ask_once(message)
        except PlatformError:
            return self._ask_once(message)

    def _ask_once(self, message: bytes) -> Replies:
        if self._child and not self._child.is_ours:
            self.close()
        try:
            self._child = self._child or Child(self.store.folder, self.limits, self._stall_s)
            if self.is_interrupted:
                raise CancelledError
            replies = self._child.ask(message)
        except OSError as error:
            self.close()
            raise PlatformError(f"the sandbox's child cannot be reached: {error}") from error
        except BaseException:
            # A child left in mid-request would answer the next one with this one's replies.
            self.close()
            raise
        if replies.out_of_time:
            self.close()
        return replies


def _unwrap(ending: memoryview) -> object:
    value, error = pickle.loads(ending)
    if error is not None:
        raise error
    return value
