"""Submitting a predictions file from the browser: the form, its preview, and the confirmation."""

import hashlib
from typing import TypeVar
from uuid import UUID

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods

from episodes.models import Run
from leaderboard import access
from leaderboard.entries.joining import joining
from leaderboard.pages.refusals import explains_refusals, in_form_terms, member, refusals_on
from leaderboard.pages.runs.forms import DeclareForm, FileForm, NewRunForm, UploadForm
from leaderboard.runs import declaring
from leaderboard.uploads import pending
from tasks_app.models import Suite

Form = TypeVar("Form", bound=NewRunForm)

_form_methods = require_http_methods(["GET", "HEAD", "POST"])


@_form_methods
@login_required
def upload(request: HttpRequest) -> HttpResponse:
    form = _new_run_form(UploadForm, request)
    if form.is_valid():
        with refusals_on(form):
            kept = pending.keep_for_new_run(member(request), form.declaration(), form.read())
            return redirect("preview", kept.pk)
    return render(request, "pages/runs/upload.html", {"form": form, "waiting": _waiting(request)})


@_form_methods
@login_required
@explains_refusals
def upload_to_run(request: HttpRequest, run_id: UUID) -> HttpResponse:
    run = access.find_own_run(request.user, run_id)
    form = FileForm(request.POST, request.FILES) if request.method == "POST" else FileForm()
    if form.is_valid():
        with refusals_on(form):
            return redirect("preview", pending.keep_for_run(run, form.read()).pk)
    return render(request, "pages/runs/upload.html", {"form": form, "run": run})


@_form_methods
@login_required
@explains_refusals
def preview(request: HttpRequest, upload_id: UUID) -> HttpResponse:
    kept = pending.find(member(request), upload_id)
    if kept.is_confirmed:
        return redirect("run", kept.run_id)
    shown = pending.preview_of(kept)
    warned = hashlib.sha256(ascii(shown.warnings).encode()).hexdigest()
    if request.method == "POST":
        if request.POST.get("warned") == warned:
            return redirect("run", pending.confirm(kept).pk)
        messages.warning(request, "Nothing was submitted: what this file would do has changed.")
    context = {
        "preview": shown,
        "filename": kept.filename,
        "warnings": map(in_form_terms, shown.warnings),
        "notes": map(in_form_terms, shown.notes),
        "warned": warned,
    }
    return render(request, "pages/runs/preview.html", context)


@_form_methods
@login_required
def declare(request: HttpRequest) -> HttpResponse:
    form = _new_run_form(DeclareForm, request)
    if form.is_valid():
        with refusals_on(form):
            owner, declaration = member(request), form.declaration()
            run = declaring.unsaved_run(owner, declaration)
            entry = joining(run)
            if form.is_agreed(entry.note if entry.runs or entry.model != run.model else ""):
                return redirect("run", declaring.declare(owner, declaration).pk)
    context = {"form": form, "waiting": _waiting(request), "hours": settings.RUN_HOURS}
    return render(request, "pages/runs/declare.html", context)


def _waiting(request: HttpRequest) -> list[Run]:
    return declaring.waiting_for_a_file(member(request), Suite.objects.enterable_by(request.user))


def _new_run_form(form: type[Form], request: HttpRequest) -> Form:
    if request.method == "POST":
        return form(member(request), request.POST, request.FILES)
    return form(member(request), initial={"suite": request.GET.get("suite")})
