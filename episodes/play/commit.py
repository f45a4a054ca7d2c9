"""Storing graded steps. A player hears of a verdict only once it is committed."""

import time
from collections import Counter
from collections.abc import Sequence
from contextlib import nullcontext
from typing import Any

from django.db import IntegrityError, transaction
from msgspec import Struct

from episodes import bulk, metrics
from episodes.dispatch.batcher import PendingRequest
from episodes.errors import Conflict
from episodes.models import Step
from episodes.play import lookup
from episodes.play.prepared_steps import PreparedStep, refused
from episodes.play.requests import EpisodeView, Outcome
from episodes.tasks import WorkerGrade
from referee.rules.episode import Refused, advance
from referee.types import Intent, Search


class GradedStep(Struct, frozen=True):
    pending: PendingRequest[Any]
    prepared: PreparedStep
    grade: WorkerGrade


class _Draft(Struct, frozen=True):
    pending: PendingRequest[Any]
    prepared: PreparedStep
    step: Step

    @property
    def begins_episode(self) -> bool:
        return self.prepared.query.intent is Intent.ANSWER

    def answer(self) -> None:
        history = [*self.prepared.history, self.step.past]
        self.pending.answer(EpisodeView(self.prepared.episode, history, self.step))


def commit(graded: Sequence[GradedStep]) -> None:
    _count_searches(graded)
    drafts = []
    for each in graded:
        prepared = each.prepared
        try:
            draft = _Draft(each.pending, prepared, _step(prepared, each.grade))
        except Refused as refusal:
            each.pending.answer(refused(prepared.episode, prepared.history, refusal))
            continue
        if prepared.store:
            drafts.append(draft)
        else:
            draft.answer()
    if drafts:
        # In one order everywhere, so that two transactions cannot wait on each other's rows.
        drafts.sort(key=lambda d: (d.prepared.episode.request_key, d.prepared.episode.id.int))
        _store(drafts)


def _step(prepared: PreparedStep, grade: WorkerGrade) -> Step:
    episode, action, number = prepared.episode, prepared.action, len(prepared.history) + 1
    if prepared.query.intent is Intent.CLASSIFY and grade.graded.verdict:
        step = Step.ungraded(episode, number, action.sql)
    else:
        turn = advance(episode.rules, prepared.history, grade.graded)
        step = Step.of(episode, number, action.sql, grade.graded, turn, grade.grader)
    step.request_id = action.request_id or ""
    # A trace is for its owner, and a stranger's episode has none.
    step.add_trace(action.usage, action.trace_json if episode.owner_id else "")
    return step


def _store(drafts: Sequence[_Draft]) -> None:
    """A race is rare, so the batch is tried whole, and halved until the step that lost is alone."""
    try:
        stored = _insert(drafts)
    except IntegrityError:
        if len(drafts) == 1:
            drafts[0].pending.answer(_after_losing(drafts[0]))
        else:
            _store(drafts[: len(drafts) // 2])
            _store(drafts[len(drafts) // 2 :])
        return
    _measure(stored)
    for draft in stored:
        draft.answer()
    for draft in drafts:
        if not draft.pending.handled:
            draft.pending.answer(Conflict(lookup.RUN_CLOSED))


def _insert(drafts: Sequence[_Draft]) -> Sequence[_Draft]:
    runs = {draft.prepared.episode.run_id for draft in drafts} - {None}
    episodes = [draft.prepared.episode for draft in drafts if draft.begins_episode]
    # Practice is one statement, which needs no transaction around it.
    with transaction.atomic() if runs else nullcontext():
        if closed := runs - lookup.lock_open_runs(runs).keys():
            drafts = [draft for draft in drafts if draft.prepared.episode.run_id not in closed]
        bulk.insert(episodes, [draft.step for draft in drafts])
    return drafts


def _after_losing(draft: _Draft) -> Outcome:
    """A retry that raced its own first try gets that try's reply. Any other learns nothing."""
    episode, request_id = draft.prepared.episode, draft.step.request_id
    if draft.begins_episode:
        for first in lookup.by_request_key([episode.request_key]).values():
            return lookup.stored_reply(first, 1)
    elif request_id:
        steps = Step.objects.filter(episode=episode, request_id=request_id)
        for number in steps.values_list("number", flat=True):
            return lookup.stored_reply(episode, number)
    return Conflict("Another step on this episode was stored first. No attempt was spent on this.")


def _count_searches(graded: Sequence[GradedStep]) -> None:
    """Held-out answers are left out: that one was searched tells that it is right, or nearly."""
    searches = Counter(g.grade.graded.search for g in graded if not g.prepared.episode.held_out)
    del searches[Search.NONE]
    for search, count in searches.items():
        metrics.SEARCHES.labels(search).inc(count)


def _measure(stored: Sequence[_Draft]) -> None:
    now = time.monotonic()
    for draft in stored:
        metrics.LATENCY.observe(now - draft.pending.arrived)
    kinds = Counter("sealed" if d.prepared.episode.held_out else d.step.verdict for d in stored)
    for kind, count in kinds.items():
        metrics.STEPS.labels(kind or "explored").inc(count)
    metrics.EPISODES.inc(sum(draft.begins_episode for draft in stored))
