"""Callers who send too much, or too slowly, against a real server on loopback."""

import asyncio
import http.client
import json
import resource
import socket
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack

import psutil
import pytest
from django.contrib.auth.models import User
from websockets.sync.client import connect

from sqlarena.server import bodies, gateway
from sqlarena.server.admission import HUGE, Admission
from testbed.processes import eventually

MANY_OBJECTS = b"[" + b"{}," * 1_300_000 + b"{}]"


def start_request(site, stack, head):
    connection = stack.enter_context(socket.create_connection(("127.0.0.1", site.port), 120))
    connection.sendall(head.replace("\n", "\r\n").encode())
    return connection


def upload_head(path, length, *headers):
    lines = [f"POST {path} HTTP/1.1", "Host: localhost", f"Content-Length: {length}", *headers]
    return "\n".join([*lines, "Content-Type: multipart/form-data; boundary=b", "", "--b", ""])


@pytest.mark.slow
def test_stalled_uploads_hold_no_thread(site):
    hard = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(hard, 4096) if hard > 0 else 4096, hard))
    web = psutil.Process(site.web.pid)
    before = web.num_threads()
    with ExitStack() as stack, site.client() as client:
        head = upload_head("/admin/login/", 5000, f"Cookie: csrftoken={'a' * 32}")
        for _ in range(gateway.THREADS + 10):
            start_request(site, stack, head)
        assert client.get("/health").status_code == 200
        assert client.post("/reset", json={"suite": "harbour"}).status_code == 200
        assert web.num_threads() < before + 20


@pytest.mark.slow
@pytest.mark.deployed
def test_the_memory_of_bodies_with_many_values_is_bounded_and_comes_back(site):
    def post(path, body):
        with site.client() as client:
            return client.post(path, content=body).status_code

    def send_frame(data):
        with connect(f"{site.url.replace('http', 'ws')}/ws", open_timeout=120) as websocket:
            websocket.send((b'{"type": "reset", "data": %s}' % data).decode())
            return json.loads(websocket.recv())["type"]

    web, reset = psutil.Process(site.web.pid), b'{"suite": "harbour", "x": %s}'
    post("/reset", reset % b"1")
    before = peak = web.memory_info().rss
    with ThreadPoolExecutor(12) as pool:
        calls = [
            (post, "/api/v1/batch/reset", b'{"items": %s}' % MANY_OBJECTS),
            (post, "/reset", reset % MANY_OBJECTS),
            (send_frame, reset % MANY_OBJECTS),
        ]
        replies = [pool.submit(*call) for call in calls * 4]
        while not all(reply.done() for reply in replies):
            peak = max(peak, web.memory_info().rss)
            wait(replies, 0.02)
    assert [reply.result() for reply in replies] == [413, 200, "observation"] * 4
    # One such body takes 100 MB.
    assert peak - before < 300e6
    eventually(lambda: web.memory_info().rss - before < 60e6, 20)


@pytest.mark.slow
def test_the_memory_of_a_forms_long_field_comes_back(site):
    web = psutil.Process(site.web.pid)
    with site.client() as client:
        client.get("/accounts/login")
        before = web.memory_info().rss
        # With this character in it, the field takes 80 MB as text.
        field = (None, "\U0001f6a4" + "a" * 20_000_000)
        for _ in range(4):
            assert client.post("/accounts/login", files={"x": field}).status_code == 403
    assert web.memory_info().rss - before < 150e6


def test_an_address_that_holds_a_huge_body_keeps_only_its_own_waiting():
    async def play():
        admission, entered = Admission(), []

        async def hold(address):
            async with admission.turn(admission.share_of(address), HUGE):
                entered.append(address)
                await asyncio.Event().wait()

        holders = [asyncio.create_task(hold(address)) for address in "aabc"]
        await asyncio.sleep(0)
        for holder in holders:
            holder.cancel()
        return list(entered)

    assert asyncio.run(play()) == ["a", "b"]


def test_a_predictions_file_may_be_larger_than_other_bodies(site):
    with site.client() as client:
        reply = client.post(
            "/api/v1/suites/harbour/predictions/check", files={"file": bytes(35_000_000)}
        )
        assert reply.status_code == 401
        mislabelled = {"Content-Type": "multipart/form-data"}
        reply = client.post("/reset", content=b"{}".ljust(33_000_000), headers=mislabelled)
        assert reply.status_code == 413


@pytest.mark.parametrize("path", ["/runs/new", "/admin/login/"])
def test_a_browser_is_told_of_an_upload_past_the_limit_in_a_page(site, path):
    with ExitStack() as stack:
        head = upload_head(path, 70_000_000, "Accept: text/html", "Cookie: sessionid=nobodys-own")
        reply = http.client.HTTPResponse(start_request(site, stack, head))
        reply.begin()
        assert (reply.status, reply.headers.get_content_type()) == (413, "text/html")
        assert "over the limit of 64 MB" in reply.read().decode()


def through_gateway(wsgi, headers=(), chunks=(), path="/", send=None):
    """The ASGI events that answer one request."""
    scope = {"type": "http", "method": "POST", "path": path, "query_string": b""}
    scope |= {"http_version": "1.1", "headers": list(headers), "client": ("127.0.0.1", 1)}
    events, left = [], list(chunks)

    async def receive():
        if not left:
            await asyncio.Event().wait()
        return {"type": "http.request", "body": left.pop(0), "more_body": True}

    async def keep(event):
        events.append(event)

    asyncio.run(gateway.Gateway(wsgi, None)(scope, receive, send or keep))
    return events


def test_a_body_that_stops_coming_is_given_up(monkeypatch):
    monkeypatch.setattr(bodies, "STALL_S", 0.01)
    assert through_gateway(None, [(b"content-length", b"9")], [b"{"])[0]["status"] == 408


def test_only_staff_may_send_the_admin_a_large_file(transactional_db, client, monkeypatch):
    monkeypatch.setattr(bodies, "STALL_S", 0.01)

    def status(is_staff):
        user = User.objects.create_user(f"user-{is_staff}", is_staff=is_staff)
        client.force_login(user, "django.contrib.auth.backends.ModelBackend")
        headers = {
            b"content-length": b"1000000000",
            b"content-type": b"multipart/form-data",
            b"cookie": f"sessionid={client.session.session_key}".encode(),
        }
        return through_gateway(None, headers.items(), [b"--"], "/admin/")[0]["status"]

    # A member of staff's body is waited for.
    assert (status(False), status(True)) == (413, 408)


def test_a_reply_is_made_whole_before_a_slow_reader_gets_any(monkeypatch):
    monkeypatch.setattr(gateway, "STALL_S", 0.01)
    made = []

    def wsgi(environ, start_response):
        start_response("200 OK", [])
        yield from [bytes(100_000)] * 30
        made.append(True)

    through_gateway(wsgi, send=lambda event: asyncio.Event().wait())
    assert made
    monkeypatch.undo()
    assert sum(len(event.get("body", "")) for event in through_gateway(wsgi)) == 3_000_000


def test_an_address_is_refused_while_it_has_too_much_buffered(monkeypatch):
    monkeypatch.setattr(bodies, "BUFFERED_BYTES_PER_ADDRESS", 10)
    admission = Admission()
    first, second, others = (bodies.Buffer(admission.share_of(address)) for address in "aab")
    first.file.write(bytes(11))
    first.count()
    with pytest.raises(bodies.BodyRefused):
        second.check_share()
    others.check_share()
    first.close()
    second.check_share()
