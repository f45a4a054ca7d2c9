"""Password resets through a real mail server."""

import socket
from contextlib import ExitStack

import pytest
from django.contrib.auth.models import User

from sqlarena.config import connections
from testbed.processes import free_port

controller = pytest.importorskip("aiosmtpd.controller", reason="aiosmtpd is not installed")
smtp = pytest.importorskip("aiosmtpd.smtp")


class Inbox(list):
    async def handle_DATA(self, server, session, envelope):
        if envelope.rcpt_tos == ["full@example.org"]:
            return "552 Mailbox full"
        self.append(envelope)
        return "250 OK"


def authenticate(server, session, envelope, mechanism, given):
    is_right = (given.login, given.password) == (b"arena", b"p@ss")
    return smtp.AuthResult(success=is_right, handled=False)


@pytest.fixture
def reset(client, db, settings):
    """Asks for a reset on a site whose EMAIL_URL is `url`."""
    for name in ("member", "full"):
        User.objects.create_user(name, f"{name}@example.org", "a password")

    def reset(url, address="member@example.org"):
        for name, value in {"EMAIL_URL": url, **connections.mail(url)}.items():
            setattr(settings, name, value)
        return client.post("/accounts/reset", {"email": address}, follow=True)

    return reset


@pytest.fixture
def mail_server(tls, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(tls.authority))
    with ExitStack() as stack:

        def start(scheme):
            inbox, port = Inbox(), free_port()
            security = {
                "smtp+tls": {"tls_context": tls.server, "require_starttls": True},
                "smtp+ssl": {"ssl_context": tls.server, "auth_require_tls": False},
            }[scheme]
            server = controller.Controller(
                inbox, "127.0.0.1", port, ready_timeout=60, authenticator=authenticate, **security
            )
            server.start()
            stack.callback(server.stop)
            return f"{scheme}://arena:p%40ss@127.0.0.1:{port}", inbox

        yield start


def says_not_sent(response):
    text = response.text
    return response.status_code == 503 and "could not be sent" in text and "its way" not in text


@pytest.mark.parametrize("scheme", ["smtp+tls", "smtp+ssl"])
def test_a_reset_link_arrives_over_tls(reset, mail_server, scheme):
    url, inbox = mail_server(scheme)
    assert "on its way" in reset(url).text
    [message] = inbox
    assert message.rcpt_tos == ["member@example.org"] and b"/accounts/reset/" in message.content


def test_mail_that_the_server_does_not_take_is_not_reported_as_sent(
    reset, mail_server, monkeypatch
):
    url, inbox = mail_server("smtp+tls")
    assert says_not_sent(reset(url.replace("p%40ss", "wrong")))
    assert says_not_sent(reset(url, "full@example.org"))
    monkeypatch.delenv("SSL_CERT_FILE")
    assert says_not_sent(reset(url))
    assert inbox == []


@pytest.mark.parametrize("address", ["member@example.org", "nobody@example.org"])
def test_a_silent_server_times_out_alike_for_any_address(reset, settings, address):
    assert settings.EMAIL_TIMEOUT
    settings.EMAIL_TIMEOUT = 0.1
    with socket.create_server(("127.0.0.1", 0)) as silent:
        assert says_not_sent(reset(f"smtp://127.0.0.1:{silent.getsockname()[1]}", address))
