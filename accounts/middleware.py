"""Every form still works after a login in another tab, and is safe to send twice."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from django.contrib import messages
from django.db import DatabaseError
from django.http import HttpRequest, HttpResponseBase, HttpResponseRedirect

from accounts import resent_forms

Handler = Callable[[HttpRequest], HttpResponseBase]


class TrustOwnOrigin:
    """A request that the browser says came from one of our pages needs no CSRF token.

    Logging in changes the token, so the forms open in other tabs would all be refused. No page
    can forge the `Origin` header. A request without it, or from another site, gets Django's check.
    """

    def __init__(self, get_response: Handler) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        origin = request.META.get("HTTP_ORIGIN")
        if origin and origin == f"{request.scheme}://{request.get_host()}":
            # Django's middleware, its decorators and DRF all skip a request with this mark.
            request.csrf_processing_done = True  # type: ignore[attr-defined]
        return self.get_response(request)


class SendOnce:
    """A form that led to a redirect leads to the same one when sent again, and its view is not run.

    So a view that writes must end in a redirect, and one that refuses must answer with a page.
    A view class with `answers_repeats` is run again, once the first sending has been answered.
    """

    def __init__(self, get_response: Handler) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        response = self.get_response(request)
        if post := resent_forms.of(request):
            # What the view did is done, and its answer should not be lost to a late fault.
            with suppress(DatabaseError):
                resent_forms.finish(post, response)
        return response

    def process_view(self, request: HttpRequest, view: Any, *_: Any) -> HttpResponseBase | None:
        # The API's views are the exempt ones. They have `request_id`, and read their own bodies.
        if request.method != "POST" or getattr(view, "csrf_exempt", False):
            return None
        post = resent_forms.begin(request)
        answers_repeats = getattr(getattr(view, "view_class", None), "answers_repeats", False)
        if post and post.record.redirect and not answers_repeats:
            messages.info(request, "That form was sent twice, and counted once.")
            return HttpResponseRedirect(post.record.redirect)
        return None
