"""Preparing steps for the grader: whose episode each is, and whether it may be taken."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.conf import settings

from episodes.dispatch.batcher import PendingRequest
from episodes.errors import Conflict, PlayError
from episodes.models import Episode
from episodes.models.step import within_limit
from episodes.play import admission, choosing, lookup
from episodes.play.requests import (
    Action,
    EpisodeView,
    GradeRequest,
    Outcome,
    Reference,
    SharedGrades,
    StepRequest,
    UngradedAnswer,
)
from episodes.player import Player
from referee.rules.episode import PastStep, Refused, check_open
from referee.rules.reset import Choice
from referee.types import Intent, Query

_NO_REFERENCE = Reference()


@dataclass(slots=True)
class PreparedStep:
    """A step that is ready to be graded. A `grade` item's episode is not saved yet."""

    episode: Episode
    history: Sequence[PastStep]
    action: Action
    query: Query
    store: bool = True
    grades: SharedGrades | None = None

    @property
    def cpu_s(self) -> float:
        task = self.episode.task
        return max(task.spec.timeout_s or settings.LIMITS.cpu_s, task.build.cpu_s or 0)


def prepare(
    batch: Sequence[PendingRequest[StepRequest]],
) -> list[tuple[PendingRequest[StepRequest], PreparedStep]]:
    """Requests that need no grading, being refused or repeated, are answered here."""
    batch = admission.refuse_revoked(batch)
    items = [(pending.player, pending.request.item) for pending in batch]
    actions = iter(_from_actions([(p, item) for p, item in items if isinstance(item, Action)]))
    answers = iter(
        _from_answers([(p, item) for p, item in items if isinstance(item, GradeRequest)])
    )
    ready = []
    for pending in batch:
        match item := pending.request.item:
            case Action():
                step = next(actions)
            case GradeRequest():
                step = next(answers)
            case UngradedAnswer():
                step = _first_answer(item.episode, item.sql, store=False)
        if isinstance(step, PreparedStep):
            step.grades = pending.request.grades
            ready.append((pending, step))
        else:
            pending.answer(step)
    return ready


def refused(episode: Episode, history: Sequence[PastStep], refusal: Refused) -> Outcome:
    if episode.rules.is_feedback(refusal):
        return EpisodeView(episode, history, notice=str(refusal))
    return Conflict(str(refusal))


def _from_actions(actions: Sequence[tuple[Player, Action]]) -> list[PreparedStep | Outcome]:
    episodes = lookup.find_episodes([(player, action.episode) for player, action in actions])
    return [
        loaded if isinstance(loaded, PlayError) else _from_action(loaded, action)
        for loaded, (_, action) in zip(episodes, actions, strict=True)
    ]


def _from_action(loaded: lookup.LoadedEpisode, action: Action) -> PreparedStep | Outcome:
    episode, history = loaded.episode, loaded.history
    if action.request_id and action.request_id in loaded.request_ids:
        return lookup.stored_reply(episode, loaded.request_ids.index(action.request_id) + 1)
    try:
        check_open(episode.rules, history, explore=action.explore)
    except Refused as refusal:
        return refused(episode, history, refusal)
    attempt = Intent.CLASSIFY if episode.held_out else Intent.STEP
    intent = Intent.EXPLORE if action.explore else attempt
    return PreparedStep(episode, history, action, _query(episode, action.sql, intent))


def _from_answers(answers: Sequence[tuple[Player, GradeRequest]]) -> list[PreparedStep | Outcome]:
    keys = [_request_key(player, answer) for player, answer in answers]
    repeats = lookup.by_request_key(keys)
    episodes = choosing.practice_episodes(
        [(player, answer.suite, Choice(task=answer.task)) for player, answer in answers]
    )
    return [
        lookup.stored_reply(repeats[key], 1)
        if key in repeats
        else _from_answer(episode, answer, key)
        for episode, (_, answer), key in zip(episodes, answers, keys, strict=True)
    ]


def _request_key(player: Player, answer: GradeRequest) -> str:
    """Apart from a reset's, so that the two may use the same request id."""
    if answer.request_id and answer.store:
        return player.request_key(f"grade\0{answer.request_id}")
    return ""


def _from_answer(
    episode: Episode | PlayError, answer: GradeRequest, request_key: str
) -> PreparedStep | PlayError:
    if isinstance(episode, PlayError):
        return episode
    episode.max_attempts, episode.max_explorations, episode.request_key = 1, 0, request_key
    return _first_answer(episode, answer.sql, answer.store)


def _first_answer(episode: Episode, sql: str, store: bool) -> PreparedStep:
    action = Action(episode=_NO_REFERENCE, sql=sql)
    return PreparedStep(episode, (), action, _query(episode, sql, Intent.ANSWER), store)


def _query(episode: Episode, sql: str, intent: Intent) -> Query:
    rubric = episode.snapshot.version.rubric
    task = episode.task
    return Query.of(task.build.key, within_limit(sql), intent, rubric, task.spec.database.dialect)
