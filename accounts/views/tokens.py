"""The account page, where API tokens are made and revoked."""

import shlex
from typing import Any, cast

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods
from knox.models import AuthToken

from accounts import resent_forms, tokens
from accounts.forms import RevokeForm, TokenForm
from leaderboard.pages.actions import button_on


@never_cache
@login_required
@require_http_methods(["GET", "HEAD", "POST"])
def account(request: HttpRequest) -> HttpResponse:
    """No redirect follows the POST: carrying the token over one would mean storing it."""
    if request.method != "POST":
        return _page(request)
    form = TokenForm(request.POST)
    if not form.is_valid():
        return _page(request, form=form)
    post = resent_forms.of(request)
    if post and post.is_repeat:
        if tokens.exists(post.secret):
            return _page(request, secret=post.secret)
        return _page(request, problem="The token that this form made has been revoked.")
    user, name = cast(User, request.user), form.cleaned_data["name"]
    return _page(request, secret=tokens.create(user, name, post.secret if post else None))


@button_on("account")
def revoke(request: HttpRequest) -> HttpResponse:
    form = RevokeForm(request.POST)
    own = AuthToken.objects.filter(user=request.user)
    if not (form.is_valid() and own.filter(token_key=form.cleaned_data["key"]).delete()[0]):
        return _page(request, 404, problem="You have no such token. It may be revoked already.")
    messages.success(request, "The token has been revoked. Your open runs have new base URLs.")
    return redirect("account")


def _page(request: HttpRequest, status: int = 200, **shown: Any) -> HttpResponse:
    own = AuthToken.objects.filter(user=request.user).select_related("details")
    context = {
        "form": TokenForm(),
        "site_url": shlex.quote(f"{request.scheme}://{request.get_host()}"),
        "tokens": own.order_by("-created"),
        **shown,
    }
    return render(request, "accounts/account.html", context, status=status)
