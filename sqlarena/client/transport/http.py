"""The HTTP clients. What each method does is in `routes`."""

import copy
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any, Self

import httpx

from sqlarena.client.errors import ArenaError, NoReply
from sqlarena.client.responses import Run
from sqlarena.client.transport import tls
from sqlarena.client.transport.address import Address
from sqlarena.client.transport.routes import Routes
from sqlarena.client.transport.sans_io import (
    RETRIES,
    TIMEOUT_S,
    AsyncDriver,
    Driver,
    awaitable,
    blocking,
)
from sqlarena.client.transport.sockets import AsyncSocket, Socket

CONNECT_TIMEOUT_S = 10.0


class _ClientBase:
    _core: Routes

    def __init__(
        self,
        url: str | None = None,
        token: str | None = None,
        *,
        retries: int = RETRIES,
        timeout: float = TIMEOUT_S,
    ) -> None:
        """`url` and `token` default to SQLARENA_URL and SQLARENA_TOKEN."""
        self._core = Routes(Address.of(url, token), retries)
        self._timeout = timeout
        self._open()

    def _open(self) -> None:
        raise NotImplementedError

    def inside(self, run: Run) -> Self:
        """A client whose episodes count towards the run. It shares this one's connections."""
        client = copy.copy(self)
        client._core = Routes(self._core.address.inside(run), self._core.retries)
        return client

    @contextmanager
    def _sending(self, request: httpx.Request) -> Iterator[None]:
        timeout = httpx.Timeout(self._timeout, connect=min(self._timeout, CONNECT_TIMEOUT_S))
        request.extensions["timeout"] = timeout.as_dict()
        try:
            yield
        except httpx.RequestError as error:
            raise NoReply.because(error, self._core.address.site) from error

    def _json(self, response: httpx.Response) -> Any:
        status, site = response.status_code, self._core.address.site
        if moved := response.next_request:
            origin = f"{moved.url.scheme}://{moved.url.netloc.decode()}"
            raise ArenaError(f"{site} redirects to {origin}. Give that address instead.", status)
        with suppress(ValueError, LookupError, TypeError):
            if response.is_success:
                return response.json()
            raise ArenaError.of(response.json()["detail"], status, retry_after(response.headers))
        message = f"{site} answered {status} {response.reason_phrase}, and not as SQLArena does."
        raise ArenaError(message, status, retry_after(response.headers))


class Client(_ClientBase, Driver[Routes]):
    """Threads may share one, if each names its `episode_id`."""

    def _open(self) -> None:
        self._http = httpx.Client(verify=tls.context())

    def _send(self, request: httpx.Request) -> Any:
        with self._sending(request):
            return self._json(self._http.send(request))

    def close(self) -> None:
        self._http.close()

    def socket(self) -> Socket:
        """A WebSocket to the same place."""
        address, retries = self._core.address, self._core.retries
        return Socket(address.url, address.token, retries=retries, timeout=self._timeout)

    reset = blocking(Routes.reset)
    step = blocking(Routes.step)
    state = blocking(Routes.state)
    reset_many = blocking(Routes.reset_many)
    step_many = blocking(Routes.step_many)
    grade = blocking(Routes.grade)
    suites = blocking(Routes.suites)
    suite = blocking(Routes.suite)
    tasks = blocking(Routes.tasks)
    create_run = blocking(Routes.create_run)
    run = blocking(Routes.run)
    finish_run = blocking(Routes.finish_run)
    withdraw_run = blocking(Routes.withdraw_run)
    correct_run = blocking(Routes.correct_run)
    renew_run_key = blocking(Routes.renew_run_key)
    share_run = blocking(Routes.share_run)
    publish_traces = blocking(Routes.publish_traces)
    episodes = blocking(Routes.episodes)
    episode = blocking(Routes.episode)
    begun = blocking(Routes.begun)
    check_predictions = blocking(Routes.check_predictions)
    send_predictions = blocking(Routes.send_predictions)
    get = blocking(Routes.get)


class AsyncClient(_ClientBase, AsyncDriver[Routes]):
    """Tasks may share one, if each names its `episode_id`."""

    def _open(self) -> None:
        self._http = httpx.AsyncClient(verify=tls.context())

    async def _send(self, request: httpx.Request) -> Any:
        with self._sending(request):
            return self._json(await self._http.send(request))

    async def close(self) -> None:
        await self._http.aclose()

    def socket(self) -> AsyncSocket:
        """A WebSocket to the same place."""
        address, retries = self._core.address, self._core.retries
        return AsyncSocket(address.url, address.token, retries=retries, timeout=self._timeout)

    reset = awaitable(Routes.reset)
    step = awaitable(Routes.step)
    state = awaitable(Routes.state)
    reset_many = awaitable(Routes.reset_many)
    step_many = awaitable(Routes.step_many)
    grade = awaitable(Routes.grade)
    suites = awaitable(Routes.suites)
    suite = awaitable(Routes.suite)
    tasks = awaitable(Routes.tasks)
    create_run = awaitable(Routes.create_run)
    run = awaitable(Routes.run)
    finish_run = awaitable(Routes.finish_run)
    withdraw_run = awaitable(Routes.withdraw_run)
    correct_run = awaitable(Routes.correct_run)
    renew_run_key = awaitable(Routes.renew_run_key)
    share_run = awaitable(Routes.share_run)
    publish_traces = awaitable(Routes.publish_traces)
    episodes = awaitable(Routes.episodes)
    episode = awaitable(Routes.episode)
    begun = awaitable(Routes.begun)
    check_predictions = awaitable(Routes.check_predictions)
    send_predictions = awaitable(Routes.send_predictions)
    get = awaitable(Routes.get)


def retry_after(headers: Mapping[str, str]) -> float | None:
    """In seconds. The header in milliseconds is OpenAI's and Azure's."""
    for header, unit_s in (("Retry-After-Ms", 0.001), ("Retry-After", 1)):
        with suppress(KeyError, ValueError):
            return float(headers[header]) * unit_s
    return None
