"""The routes of the HTTP API, as sans-IO operations."""

import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar, Unpack
from urllib.parse import quote

import httpx
from msgspec import structs

from referee.formats.predictions.folders import name_and_content
from sqlarena.client.errors import ArenaError
from sqlarena.client.requests import (
    Answer,
    Correction,
    Declaration,
    Request,
    Reset,
    Step,
    new_request_id,
)
from sqlarena.client.responses import (
    Begun,
    Coverage,
    Episode,
    Grade,
    Page,
    Reply,
    Run,
    State,
    Suite,
    Task,
    read,
)
from sqlarena.client.transport.address import Address
from sqlarena.client.transport.batches import in_batches, succeeded
from sqlarena.client.transport.playing import Playing
from sqlarena.client.transport.sans_io import Operation, retried

T = TypeVar("T")

Parameters = Mapping[str, str | Sequence[str]]

PAGE_SIZE = 1000


class Routes(Playing):
    def __init__(self, address: Address, retries: int) -> None:
        self.address = address
        self.retries = retries

    def reset_many(self, resets: Iterable[Reset]) -> Operation[list[Reply | ArenaError]]:
        """Begin any number of episodes. A failed item is its error, and fails no other."""
        named = [structs.replace(r, suite=r.suite or self.address.suite) for r in resets]
        return self._batch(f"{self.address.base}/api/v1/batch/reset", named, Reply)

    def step_many(self, steps: Iterable[Step]) -> Operation[list[Reply | ArenaError]]:
        """Take any number of steps. A failed item is its error, and fails no other."""
        return self._batch(f"{self.address.base}/api/v1/batch/step", steps, Reply)

    def grade(
        self, answers: Iterable[Answer], *, store: bool = True
    ) -> Operation[list[Grade | ArenaError]]:
        """Grade each answer, and `store` it as a one-step episode. A failed item is its error."""
        return self._batch(self._api("grade"), answers, Grade, {} if store else {"store": False})

    def suites(self) -> Operation[list[Suite]]:
        """Every suite that the caller may see, at its newest version."""
        return self._pages(self._api("suites"), Page[Suite])

    def suite(self, suite: str) -> Operation[Suite]:
        """One suite. `slug@3` is its third version."""
        return self._get(self._api("suites", suite), Suite)

    def tasks(self, suite: str) -> Operation[list[Task]]:
        """A suite's tasks, without their golds. A held-out suite lists none."""
        return self._pages(self._api("suites", suite, "tasks"), Page[Task])

    def create_run(
        self, suite: str, model: str, **declaration: Unpack[Declaration]
    ) -> Operation[Run]:
        """Declare a run. `inside` gives a client that plays it."""
        given = {name: value for name, value in declaration.items() if value is not None}
        body = {"suite": suite, "model": model, "request_id": new_request_id(), **given}
        return self._call(self._post(self._api("runs"), body), Run)

    def run(self, run_id: str) -> Operation[Run]:
        """A run's status, progress and score."""
        return self._get(self._api("runs", run_id), Run)

    def finish_run(self, run_id: str) -> Operation[Run]:
        """Close a run and score it. A task that was not answered counts as wrong."""
        return self._call(self._post(self._api("runs", run_id, "finish"), {}), Run)

    def withdraw_run(self, run_id: str) -> Operation[Run]:
        """Take a ranked run off an open suite's board, for good. It stays listed as withdrawn."""
        return self._call(self._post(self._api("runs", run_id, "withdraw"), {}), Run)

    def correct_run(self, run_id: str, **correction: Unpack[Correction]) -> Operation[Run]:
        """Change a run's credits. `model` renames its whole entry."""
        return self._call(self._with_body("PATCH", self._api("runs", run_id), correction), Run)

    def renew_run_key(self, run_id: str) -> Operation[Run]:
        """Give an open run a new `env_url`. The old one stops working."""
        return self._call(self._post(self._api("runs", run_id, "key"), {}), Run)

    def share_run(self, run_id: str, *, shared: bool = True) -> Operation[Run]:
        """Give a run a `share_url` that anyone can read, or take it away."""
        url = self._api("runs", run_id, "share")
        return self._call(self._with_body("POST" if shared else "DELETE", url, {}), Run)

    def publish_traces(self, run_id: str, *, published: bool = True) -> Operation[Run]:
        """Show a run's traces and settings to whoever may read it, or to its owner alone."""
        url = self._api("runs", run_id, "traces")
        return self._call(self._with_body("POST" if published else "DELETE", url, {}), Run)

    def episodes(self, run_id: str) -> Operation[list[Episode]]:
        """A run's transcripts."""
        return self._pages(self._api("runs", run_id, "episodes"), Page[Episode])

    def episode(self, episode_id: str) -> Operation[Episode]:
        """One transcript. Those of a held-out suite are for curators alone."""
        return self._get(self._api("episodes", episode_id), Episode)

    def begun(self, run_id: str) -> Operation[list[Begun]]:
        """Which episodes one's own run has begun, and which of them have ended."""
        return self._pages(self._api("runs", run_id, "begun"), Page[Begun])

    def check_predictions(
        self, suite: str, file: Path, *, params: Parameters | None = None
    ) -> Operation[Coverage]:
        """Have a predictions file read, without declaring or grading anything."""
        url = self._api("suites", suite, "predictions", "check")
        return self._call(self._upload(url, file, params), Coverage)

    def send_predictions(
        self, run_id: str, file: Path, *, params: Parameters | None = None
    ) -> Operation[Run]:
        """Hand a file to a run declared with `predictions`. It is graded in the background."""
        url = self._api("runs", run_id, "predictions")
        return self._call(self._upload(url, file, params), Run)

    def get(self, path: str) -> Operation[Any]:
        """The JSON of any route under `/api/v1/`, such as `leaderboards/sql-env`."""
        url = f"{self._api()}/{path.lstrip('/')}"
        return retried(httpx.Request("GET", url, headers=self.address.headers), self.retries)

    # The batch routes keep the native fields where SQLARENA_ROOT_ENV renames those at the root.
    def _reset(self, reset: Reset) -> Operation[Reply]:
        return succeeded((yield from self.reset_many([reset])))[0]

    def _step(self, step: Step) -> Operation[Reply]:
        return succeeded((yield from self.step_many([step])))[0]

    def _state(self, episode_id: str) -> Operation[State]:
        request = self._post(f"{self.address.base}/state", {"episode_id": episode_id})
        return self._call(request, State)

    def _api(self, *parts: str) -> str:
        return "/".join([self.address.site, "api/v1", *(quote(part, safe="@") for part in parts)])

    def _post(self, url: str, body: Mapping[str, Any]) -> httpx.Request:
        return self._with_body("POST", url, body)

    def _with_body(self, method: str, url: str, body: Mapping[str, Any]) -> httpx.Request:
        # Escaped to ASCII, so that a lone surrogate reaches the grader and gets its verdict.
        headers = {**self.address.headers, "Content-Type": "application/json"}
        return httpx.Request(method, url, content=json.dumps(body), headers=headers)

    def _upload(self, url: str, file: Path, params: Parameters | None) -> httpx.Request:
        files = {"file": name_and_content(file)}
        return httpx.Request("POST", url, params=params, files=files, headers=self.address.headers)

    def _call(self, request: httpx.Request, kind: type[T]) -> Operation[T]:
        return read((yield from retried(request, self.retries)), kind)

    def _get(self, url: str, kind: type[T]) -> Operation[T]:
        return self._call(httpx.Request("GET", url, headers=self.address.headers), kind)

    def _batch(
        self,
        url: str,
        requests: Iterable[Request],
        kind: type[T],
        beside_items: Mapping[str, Any] | None = None,
    ) -> Operation[list[T | ArenaError]]:
        def post(items: list[dict[str, Any]]) -> httpx.Request:
            return self._post(url, {"items": items, **(beside_items or {})})

        return in_batches(post, list(requests), kind, self.retries)

    def _pages(self, url: str, kind: type[Page[T]]) -> Operation[list[T]]:
        page = yield from self._get(f"{url}?page_size={PAGE_SIZE}", kind)
        results = list(page.results)
        while page.next:
            # Only the link's query is followed, so the token never goes to another host.
            page = yield from self._get(f"{url}?{httpx.URL(page.next).query.decode()}", kind)
            results += page.results
        return results
