"""What holds for every form: it can be sent twice, and it outlives a login in another tab."""

import re
import threading

import pytest
from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.http import HttpResponse, HttpResponseRedirect
from django.test import Client
from django.urls import path
from knox.models import AuthToken

from accounts import resent_forms
from accounts.models import SentForm
from sqlarena.urls import urlpatterns as site_patterns
from tests.accounts.conftest import PASSWORD, csrf_field

calls = []


def counting_view(request):
    calls.append(request.FILES["file"].read() if request.FILES else None)
    counting_view.wait()
    status = int(request.POST.get("status", 302))
    return HttpResponse(status=status) if status != 302 else HttpResponseRedirect(f"/{len(calls)}")


urlpatterns = [path("form", counting_view), *site_patterns]


@pytest.fixture
def send(client, member, log_in, settings):
    settings.ROOT_URLCONF = __name__
    calls.clear()
    counting_view.wait = lambda: None
    log_in()
    rendering = csrf_field(client, "/accounts/me")
    return lambda **fields: client.post("/form", {**rendering, **fields})


def test_a_repeat_is_led_to_the_first_result_and_told_so(client, send):
    assert [send(text="a").url, send(text="a").url] == ["/1", "/1"]
    assert "sent twice" in client.get("/accounts/me").text


def test_another_field_file_or_rendering_is_another_sending(client, send):
    for content in (b"one", b"two", b"two"):
        send(file=SimpleUploadedFile("same-name", content))
    assert calls == [b"one", b"two"]
    assert [send(text=text).url for text in "ab"] == ["/3", "/4"]
    assert send(text="a", **csrf_field(client, "/accounts/me")).url == "/5"


@pytest.mark.parametrize("status", [200, 409, 503])
def test_a_form_that_was_refused_or_failed_is_tried_again(send, status):
    assert [send(status=status).status_code for _ in range(2)] == [status, status]
    assert len(calls) == 2


@pytest.mark.django_db(transaction=True)
def test_a_repeat_waits_for_a_sending_that_is_still_running(send, monkeypatch):
    repeat_waits, replies = threading.Event(), []
    monkeypatch.setattr(resent_forms, "release_connection", repeat_waits.set)

    def repeat():
        replies.append(send().url)
        connection.close()

    second = threading.Thread(target=repeat)
    counting_view.wait = lambda: (second.start(), repeat_waits.wait(60))
    replies.append(send().url)
    second.join()
    assert (replies, len(calls)) == (["/1", "/1"], 1)


def test_a_sending_whose_process_died_is_run_again(send):
    send()
    record = SentForm.objects.get()
    died = record.claimed_at - 2 * resent_forms.ABANDONED_AFTER
    SentForm.objects.update(answered=False, redirect="", claimed_at=died)
    assert send().url == "/2"


@pytest.mark.parametrize(
    ("origin", "status"),
    [("http://testserver", 200), ("http://other.example", 403), ("null", 403), (None, 403)],
)
def test_after_another_login_an_open_form_works_only_from_this_site(member, origin, status):
    client = Client(enforce_csrf_checks=True)

    def log_in():
        fields = {"username": "member", "password": PASSWORD}
        client.post("/accounts/login", fields | csrf_field(client, "/accounts/login"))

    log_in()
    open_form = csrf_field(client, "/accounts/me")
    log_in()
    response = client.post("/accounts/me", open_form, headers={"Origin": origin} if origin else {})
    assert (response.status_code, AuthToken.objects.exists()) == (status, status == 200)


def test_a_stored_sending_holds_nothing_of_the_form(client, member, log_in):
    log_in()
    fields = {"email": "new@example.org", "password": PASSWORD}
    client.post("/accounts/email", fields | csrf_field(client, "/accounts/email"))
    assert User.objects.get().email == "new@example.org"
    assert not re.search("example|boats", repr(SentForm.objects.values().get()))
