"""A whole deployment of the tests' own, and players who keep count of what they were told."""

import itertools
import threading
import time
import uuid
from collections import Counter

import httpx
import pytest

from sqlarena.client.transport import tls
from testbed import services
from testbed.processes import eventually
from tests.episodes.conftest import GOLD, SLOW, WRONG
from tests.processes import prepared_site
from tests.settings import POSTGRES_URL


@pytest.fixture(scope="package")
def stack(tmp_path_factory):
    if not (POSTGRES_URL and services.available()):
        pytest.skip("needs SQLARENA_TEST_POSTGRES, and Postgres's and Redis's server programs")
    with services.Postgres() as postgres, services.Redis() as redis:
        folder = tmp_path_factory.mktemp("stack")
        with prepared_site(folder, DATABASE_URL=postgres.url, CELERY_BROKER_URL=redis.url) as site:
            site.postgres, site.redis = postgres, redis
            yield site


class Players:
    """Players who use all three attempts of each episode, and retry with the same request_id."""

    def __init__(self, url, count=8):
        self.url = url
        self.acknowledged = {}
        self.statuses = Counter()
        self.surprises = []
        self._stopping = threading.Event()
        self._threads = [threading.Thread(target=self._play, args=[n]) for n in range(count)]

    def __enter__(self):
        for thread in self._threads:
            thread.start()
        return self

    def __exit__(self, *exception):
        self._stopping.set()
        for thread in self._threads:
            thread.join()

    def plays_on(self, steps=60):
        goal = len(self.acknowledged) + steps
        eventually(lambda: self.surprises or len(self.acknowledged) >= goal)
        assert not self.surprises

    def _play(self, number):
        queries = [WRONG, "SELEC", SLOW if number == 0 else GOLD]
        try:
            with httpx.Client(base_url=self.url, timeout=90, verify=tls.context()) as http:
                for _ in itertools.takewhile(lambda _: not self._stopping.is_set(), range(5000)):
                    self._episode(http, queries)
        except Exception as error:
            self.surprises.append(error)

    def _episode(self, http, queries):
        _, begun = self._insist(http, "/reset", {"suite": "harbour", "task": "big_crews"})
        for spent, sql in enumerate(queries, 1):
            body = {"episode_id": begun["episode_id"], "action": {"sql_query": sql}}
            request_id, reply = self._insist(http, "/step", body)
            assert reply["observation"]["attempts_remaining"] == 3 - spent
            self.acknowledged[request_id] = reply["observation"]["attempt_reward"]
        assert reply["observation"]["solved"]

    def _insist(self, http, route, body):
        request_id = uuid.uuid4().hex
        for _ in range(600):
            try:
                response = http.post(route, json={**body, "request_id": request_id})
            except (httpx.NetworkError, httpx.RemoteProtocolError):
                self.statuses["unreachable"] += 1
            else:
                self.statuses[response.status_code] += 1
                if response.status_code != 503:
                    return request_id, response.raise_for_status().json()
                assert response.headers["Retry-After"]
            time.sleep(0.1)
        raise TimeoutError(f"{route} was never served")
