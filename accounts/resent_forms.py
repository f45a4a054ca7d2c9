"""Recognising a form that a logged-in user sends again: by a double click, a reload or a retry.

Django masks the CSRF token anew each time it renders a page, so the token identifies the rendering.
Two requests are the same form post if they share that, the user, the address and every field.
"""

import hashlib
import time
from dataclasses import dataclass
from datetime import timedelta

from django.http import HttpRequest, HttpResponseBase
from django.middleware.csrf import CSRF_TOKEN_LENGTH
from django.utils import timezone
from django.utils.crypto import salted_hmac

from accounts.models import SentForm
from episodes.connections import release_connection

KEPT = timedelta(days=1)
# A post that is not answered by then is taken to have died with its process.
ABANDONED_AFTER = timedelta(minutes=2)
POLL_S = 0.1

_KEY = "sqlarena.sending"


@dataclass(frozen=True)
class FormPost:
    record: SentForm
    is_repeat: bool
    secret: str
    """The same for each repeat. It cannot be worked out from what the server stores."""


def begin(request: HttpRequest) -> FormPost | None:
    """Waits until an earlier post of the same form, if there is one, has been answered."""
    rendering = request.POST.get("csrfmiddlewaretoken", "")
    if len(rendering) != CSRF_TOKEN_LENGTH or not request.user.is_authenticated:
        return None
    record, is_repeat = _claim(_digest(request))
    secret = _signature("secret", rendering, record.digest, record.sent_at.timestamp())
    post = request.META[_KEY] = FormPost(record, is_repeat, secret)
    return post


def of(request: HttpRequest) -> FormPost | None:
    post: FormPost | None = request.META.get(_KEY)
    return post


def finish(post: FormPost, response: HttpResponseBase) -> None:
    record = SentForm.objects.filter(pk=post.record.pk)
    if response.status_code >= 500 and not post.is_repeat:
        record.delete()
    else:
        record.update(answered=True, redirect=response.get("Location", post.record.redirect))


def _claim(digest: str) -> tuple[SentForm, bool]:
    SentForm.objects.filter(sent_at__lt=timezone.now() - KEPT).delete()
    while True:
        record, created = SentForm.objects.get_or_create(digest=digest)
        if created or record.redirect:
            return record, not created
        if record.answered:
            # The answer was a page, so the view runs again: for one repeat at a time.
            if SentForm.objects.filter(pk=digest, answered=True, redirect="").update(
                answered=False, claimed_at=timezone.now()
            ):
                return record, True
        else:
            abandoned = timezone.now() - ABANDONED_AFTER
            SentForm.objects.filter(pk=digest, claimed_at__lt=abandoned).update(answered=True)
            release_connection()
            time.sleep(POLL_S)


def _digest(request: HttpRequest) -> str:
    files = []
    for field, uploads in request.FILES.lists():
        for upload in uploads:
            content = hashlib.sha256()
            for chunk in upload.chunks():
                content.update(chunk)
            upload.seek(0)
            files.append((field, upload.name, content.hexdigest()))
    fields = list(request.POST.lists())
    return _signature("digest", request.user.pk, request.get_full_path(), fields, files)


def _signature(purpose: str, *parts: object) -> str:
    """Keyed, because a form may hold a password."""
    return salted_hmac(f"{_KEY}.{purpose}", ascii(parts), algorithm="sha256").hexdigest()
