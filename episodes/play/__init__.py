"""Reset, step and state. Every route, socket and MCP tool plays through these functions.

There is one path, and it takes a batch. A request waits on a batcher, whose threads handle
whatever has gathered, and answer each request with an `EpisodeView` or a `PlayError`.

A reset goes through `resetting`, which gets its task from `choosing` or `run_allocator`. A step
goes through `stepping`: `prepared_steps` loads its episode, a worker grades it, and `commit`
stores it.
"""

import threading
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import partial
from typing import TypeVar

from episodes.connections import release_connection
from episodes.dispatch.batcher import Batcher, Deliver, PendingRequest
from episodes.errors import PlayError
from episodes.play import lookup, resetting, stepping
from episodes.play.requests import (
    Action,
    EpisodeView,
    GradeRequest,
    Outcome,
    Reference,
    Reset,
    SharedGrades,
    StepItem,
    StepRequest,
    UngradedAnswer,
)
from episodes.player import Player

__all__ = [
    "Action",
    "Deliver",
    "EpisodeView",
    "GradeRequest",
    "Outcome",
    "Reference",
    "Reset",
    "begin_reset",
    "begin_step",
    "grade_many",
    "reset",
    "reset_many",
    "state",
    "step",
    "step_many",
]

T = TypeVar("T")


def reset(player: Player, request: Reset) -> EpisodeView:
    return _only(reset_many(player, [request]))


def step(player: Player, action: Action) -> EpisodeView:
    return _only(_send_and_wait(stepping.batcher(), player, [StepRequest(action)]))


def state(player: Player, reference: Reference) -> EpisodeView:
    loaded = _only(lookup.find_episodes([(player, reference)]))
    return EpisodeView(loaded.episode, loaded.history)


def begin_reset(player: Player, request: Reset, deliver: Deliver) -> None:
    resetting.batcher().submit([PendingRequest(player, request, deliver)])


def begin_step(player: Player, action: Action, deliver: Deliver) -> None:
    stepping.batcher().submit([PendingRequest(player, StepRequest(action), deliver)])


def reset_many(player: Player, resets: Sequence[Reset]) -> list[Outcome]:
    return _send_and_wait(resetting.batcher(), player, resets)


def step_many(player: Player, actions: Sequence[Action]) -> list[Outcome]:
    """Steps on one episode are taken in the order given; the others go together."""
    rounds = _occurrences(action.episode for action in actions)
    return _in_rounds(actions, rounds, partial(_grade_repeats_once, player))


def grade_many(player: Player, answers: Sequence[GradeRequest | UngradedAnswer]) -> list[Outcome]:
    """Each answer is the first and only attempt of an episode."""
    return _grade_repeats_once(player, answers)


def _grade_repeats_once(player: Player, items: Sequence[StepItem]) -> list[Outcome]:
    """Items that repeat an earlier one are sent after the others, and reuse their grades."""
    stepping.batcher().check_room(player, len(items))
    rounds = [min(1, earlier) for earlier in _occurrences(map(_repeat_key, items))]
    grades: SharedGrades | None = {} if any(rounds) else None
    requests = [StepRequest(item, grades) for item in items]
    return _in_rounds(requests, rounds, partial(_send_and_wait, stepping.batcher(), player))


def _repeat_key(item: StepItem) -> Hashable:
    """An action's task is not known until its episode is loaded."""
    return (item.suite, item.task, item.sql) if isinstance(item, GradeRequest) else item.sql


def _occurrences(keys: Iterable[Hashable]) -> list[int]:
    """For each key, how many equal ones came before it."""
    seen: Counter[Hashable] = Counter()
    earlier = []
    for key in keys:
        earlier.append(seen[key])
        seen[key] += 1
    return earlier


def _in_rounds(
    items: Sequence[T], rounds: Sequence[int], send: Callable[[Sequence[T]], list[Outcome]]
) -> list[Outcome]:
    """Send each round once the one before it is answered. Only the first can fail as a whole."""
    places: defaultdict[int, list[int]] = defaultdict(list)
    for index, number in enumerate(rounds):
        places[number].append(index)
    outcomes: dict[int, Outcome] = {}
    for indexes in places.values():
        try:
            outcomes.update(zip(indexes, send([items[i] for i in indexes]), strict=True))
        except PlayError as error:
            if not outcomes:
                raise
            outcomes.update(dict.fromkeys(indexes, error))
    return [outcomes[index] for index in range(len(items))]


def _send_and_wait(batcher: Batcher[T], player: Player, requests: Sequence[T]) -> list[Outcome]:
    outcomes: dict[int, Outcome] = {}
    complete = threading.Event()

    def deliver(index: int, outcome: Outcome) -> None:
        outcomes[index] = outcome
        if len(outcomes) == len(requests):
            complete.set()

    if requests:
        release_connection()
        batcher.submit(
            [PendingRequest(player, r, partial(deliver, i)) for i, r in enumerate(requests)]
        )
        complete.wait()
    return [outcomes[index] for index in range(len(requests))]


def _only(outcomes: Sequence[T | PlayError]) -> T:
    [outcome] = outcomes
    if isinstance(outcome, PlayError):
        raise outcome
    return outcome
