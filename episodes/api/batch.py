"""Many resets, steps or answers in one request. A failed item fails no other."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, Generic, TypeVar

import msgspec
from django.http import HttpResponse
from rest_framework.request import Request

from episodes import play, rates
from episodes.api.base import BaseUrlView
from episodes.api.description import FAILURE
from episodes.api.single import reply_schema
from episodes.errors import PlayError, TooLarge, Unavailable
from episodes.protocols import native
from episodes.protocols.bodies import (
    MAX_BATCH,
    BatchBody,
    GradeBatchBody,
    GradeBody,
    ResetBody,
    StepBody,
    parse,
)
from episodes.protocols.schemas import json_schema, object_of

T = TypeVar("T")


class BatchView(BaseUrlView, Generic[T]):
    body_type: type[BatchBody] = BatchBody
    item_body: type
    body: BatchBody

    def read(self, item: object) -> T:
        raise NotImplementedError

    def send(self, requests: Sequence[T]) -> list[play.Outcome]:
        raise NotImplementedError

    def render(self, view: play.EpisodeView) -> Mapping[str, Any]:
        return self.protocol.reply(view)

    def post(self, request: Request, **kwargs: str) -> HttpResponse:
        self.body = self.read_body(self._read_batch)
        items = self.body.items
        rates.charge(self.player, len(items))
        asked = [self._read_or_refuse(item) for item in items]
        played = iter(self.send([item for item in asked if not isinstance(item, PlayError)]))
        outcomes = [item if isinstance(item, PlayError) else next(played) for item in asked]
        if outcomes and all(isinstance(outcome, Unavailable) for outcome in outcomes):
            raise Unavailable("No item could be played.")
        results = [_failed(o) if isinstance(o, PlayError) else self.render(o) for o in outcomes]
        # DRF's encoder would take a quarter of the time of the whole request.
        return HttpResponse(msgspec.json.encode({"results": results}), "application/json")

    def _read_batch(self, data: object) -> BatchBody:
        body = parse(self.body_type, data)
        if (count := len(body.items)) > MAX_BATCH:
            raise TooLarge(f"A batch holds at most {MAX_BATCH} items; this one has {count}.")
        return body

    def _read_or_refuse(self, item: object) -> T | PlayError:
        try:
            return self.read(item)
        except PlayError as error:
            return error

    def result_schema(self) -> dict[str, Any]:
        return reply_schema(self.protocol)

    def request_schema(self) -> dict[str, Any]:
        body = json_schema(self.body_type)
        items = {"type": "array", "maxItems": MAX_BATCH, "items": json_schema(self.item_body)}
        return {**body, "properties": {**body["properties"], "items": items}}

    def response_schema(self) -> dict[str, Any]:
        failed = object_of(error=object_of(status={"type": "integer"}, **FAILURE["properties"]))
        return object_of(
            results={"type": "array", "items": {"anyOf": [self.result_schema(), failed]}}
        )


class BatchReset(BatchView[play.Reset]):
    """Begin up to 1,024 episodes."""

    item_body = ResetBody

    def read(self, item: object) -> play.Reset:
        return self.protocol.reset(item)

    def send(self, requests: Sequence[play.Reset]) -> list[play.Outcome]:
        return play.reset_many(self.player, requests)


class BatchStep(BatchView[play.Action]):
    """Take up to 1,024 steps. Each names its episode."""

    item_body = StepBody

    def read(self, item: object) -> play.Action:
        body = parse(StepBody, item)
        return body.action.action(play.Reference(body.episode_id), body.request_id)

    def send(self, requests: Sequence[play.Action]) -> list[play.Outcome]:
        return play.step_many(self.player, requests)


class Grade(BatchView[play.GradeRequest]):
    """A reward function in one call. Each item is a practice episode of one step."""

    body_type = GradeBatchBody
    item_body = GradeBody
    body: GradeBatchBody

    def read(self, item: object) -> play.GradeRequest:
        return parse(GradeBody, item).answer(self.body.store)

    def send(self, requests: Sequence[play.GradeRequest]) -> list[play.Outcome]:
        return play.grade_many(self.player, requests)

    def render(self, view: play.EpisodeView) -> native.Grade:
        return native.grade(view, self.body.store)

    def result_schema(self) -> dict[str, Any]:
        return json_schema(native.Grade)


def _failed(error: PlayError) -> msgspec.Raw:
    """A refusal may quote any text, a lone surrogate included, so it is written in ASCII."""
    return msgspec.Raw(json.dumps({"error": {"status": error.status, "detail": error.detail}}))
