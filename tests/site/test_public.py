"""The defaults of a server that other machines can reach."""

import os
import socket
from types import SimpleNamespace
from uuid import uuid4

import pytest
from django.contrib.auth.models import User
from rest_framework.test import APIClient

from sqlarena.config import exposure
from sqlarena.management.commands import serve
from tests.episodes.conftest import WRONG, reset, step


@pytest.fixture
def listen(settings, monkeypatch):
    """Changes the settings as `serve --host ADDRESS` does, with no socket."""

    def listen(address, **environment):
        monkeypatch.setattr(os, "environ", environment)
        settings.HOST_NAMES, settings.ALLOWED_HOSTS, *_ = exposure.read(has_proxy=False)
        serve._expose(SimpleNamespace(getsockname=lambda: (address, 8000)), address)
        monkeypatch.undo()
        settings.ALLOWED_HOSTS = [*settings.ALLOWED_HOSTS, "testserver"]

    return listen


@pytest.mark.parametrize(
    ("address", "environment", "public", "rate"),
    [
        ("127.0.0.2", {}, False, ""),
        ("0.0.0.0", {}, True, "600/min"),
        ("::", {"SQLARENA_ANONYMOUS_RATE": "unlimited"}, True, "unlimited"),
    ],
)
def test_listening_beyond_loopback_limits_strangers(
    listen, settings, address, environment, public, rate
):
    listen(address, **environment)
    assert (public, rate) == (settings.PUBLIC, settings.ANONYMOUS_RATE)


def test_so_does_a_proxy_or_a_host_name(monkeypatch):
    assert exposure.read(has_proxy=True).ANONYMOUS_RATE == "600/min"
    monkeypatch.setenv("ALLOWED_HOSTS", "arena.example")
    assert exposure.read(has_proxy=False).ANONYMOUS_RATE == "600/min"


def test_it_answers_to_addresses_and_its_own_name_alone(listen, client):
    listen("0.0.0.0")
    hosts = ["192.0.2.7:8000", socket.gethostname(), "other.example", "7.other.example"]
    statuses = [client.get("/health", headers={"Host": host}).status_code for host in hosts]
    assert statuses == [200, 200, 400, 400]


@pytest.mark.parametrize(
    ("listed", "sent", "linked"),
    [
        ("", "192.0.2.66", "192.0.2.7"),
        ("*", "other.example", "192.0.2.7"),
        ("arena.example", "arena.example", "arena.example"),
    ],
)
def test_a_reset_link_names_no_unlisted_host(listen, client, db, mailoutbox, listed, sent, linked):
    listen("0.0.0.0", ALLOWED_HOSTS=listed)
    User.objects.create_user("ada", "ada@example.org", "nine boats at anchor")
    fields = {"email": "ada@example.org"}
    client.post("/accounts/reset", fields, headers={"Host": sent}, SERVER_NAME="192.0.2.7")
    assert f"http://{linked}/accounts/reset/" in mailoutbox[0].body


def test_metrics_need_their_token_unless_only_this_machine_can_ask(listen, client, settings):
    def status(**headers):
        return client.get("/metrics", headers=headers).status_code

    assert (status(), status(X_Forwarded_For="192.0.2.7")) == (200, 403)
    listen("0.0.0.0")
    assert (status(), status(Authorization="Bearer ")) == (403, 403)
    settings.METRICS_TOKEN = "tern"
    assert (status(Authorization="Bearer tern"), status(Authorization="Bearer auk")) == (200, 403)


def test_strangers_at_one_address_do_not_continue_each_others_episodes(api, harbour, listen):
    listen("0.0.0.0")
    other = APIClient()
    other.default_format = "json"
    names = {"episode_id": "e1", "request_id": "r1"}
    mine, theirs = reset(api, **names), reset(other, task="fleet_size", **names)
    assert mine["episode_id"] != theirs["episode_id"]
    assert step(api, names, WRONG).json()["observation"]["task_id"] == "big_crews"
    api.cookies.clear()
    assert api.post("/step", {"action": {"sql_query": WRONG}}).status_code == 422
    assert step(api, names, WRONG).status_code == 404
    assert step(api, mine, WRONG).json()["observation"]["attempts_remaining"] == 1

    own = {"episode_id": str(uuid4())}
    assert reset(api, **own)["episode_id"] == own["episode_id"]
    api.cookies.clear()
    assert step(api, own, WRONG).status_code == 200
