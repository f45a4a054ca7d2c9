"""Views that only a button calls, and that have no page of their own."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib import messages
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponseBase, HttpResponseRedirect
from django.urls import reverse
from django.views.decorators.http import require_http_methods

from leaderboard.pages.refusals import View


def button_on(page: str) -> Callable[[View], View]:
    """For a member's POST. A login comes back with a GET, which goes on to the button's page.

    Both that page and the login's say that nothing was done: a secret may still be live.
    """

    def decorate(view: View) -> View:
        @require_http_methods(["GET", "POST"])
        @wraps(view)
        def pressed(request: HttpRequest, **kwargs: Any) -> HttpResponseBase:
            if request.method == "POST" and request.user.is_authenticated:
                return view(request, **kwargs)
            messages.warning(
                request, "Your login had expired, so nothing was revoked or changed. Do it again."
            )
            if request.user.is_authenticated:
                return HttpResponseRedirect(reverse(page, kwargs=kwargs))
            return redirect_to_login(request.path)

        return pressed

    return decorate
