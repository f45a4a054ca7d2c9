"""What an owner can do to a run: correct it, share it, replace its key, finish or withdraw it."""

from uuid import UUID

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods

from episodes.errors import Conflict
from episodes.models import Run
from leaderboard import access
from leaderboard.pages.actions import button_on
from leaderboard.pages.refusals import explains_refusals, refusals_on
from leaderboard.pages.runs.forms import TextsForm
from leaderboard.runs import agents, correcting, finishing, sharing, summaries, withdrawing
from leaderboard.runs.declaring import TEXT_LIMITS
from leaderboard.scores import boards


class EditForm(TextsForm):
    """It carries the texts that it was opened with, so a stale tab changes only what was typed."""

    def __init__(self, run: Run, request: HttpRequest) -> None:
        initial = {name: getattr(run, name) for name in TEXT_LIMITS}
        if entry := boards.entry_of(run):
            initial |= {"organisation": entry.organisation, "url": entry.url}
        super().__init__(request.POST if request.method == "POST" else None, initial=initial)
        rule = (
            "Later runs under the old name join this entry."
            if run.suite_version.suite.held_out
            else "The name of another of your entries in this mode merges the two."
        )
        self.fields["model"].help_text = (
            f"A rename holds on every version, shows the old name, and clears “verified”. {rule}"
        ) * run.ranked
        for field in self.fields.values():
            field.show_hidden_initial = True

    @property
    def changes(self) -> dict[str, str]:
        return {name: self.cleaned_data[name] for name in self.changed_data}


@require_http_methods(["GET", "HEAD", "POST"])
@login_required
@explains_refusals
def edit(request: HttpRequest, run_id: UUID) -> HttpResponse:
    run = access.find_own_run(request.user, run_id)
    form = EditForm(run, request)
    if form.is_valid():
        with refusals_on(form):
            if form.is_agreed(_merge(run, form.changes.get("model", run.model))):
                correcting.correct(run, form.changes)
                messages.success(request, "Saved.")
                return redirect("run", run_id)
    return render(request, "pages/runs/edit.html", {"run": run, "form": form})


def _merge(run: Run, name: str) -> str:
    if merged := correcting.merged_by(run, name):
        return f"This merges {run.model} into your entry {merged[0].model}, for good."
    return ""


@button_on("run")
@explains_refusals
def share(request: HttpRequest, run_id: UUID) -> HttpResponse:
    run = access.find_own_run(request.user, run_id)
    if "revoke" in request.POST:
        sharing.revoke(run)
        messages.success(request, "The link is revoked.")
    else:
        sharing.share(run)
    return redirect("run", run_id)


@button_on("run")
@explains_refusals
def replace_key(request: HttpRequest, run_id: UUID) -> HttpResponse:
    sharing.replace_key(access.find_own_run(request.user, run_id))
    messages.success(request, "The run has a new base URL, and the old one no longer works.")
    return redirect("run", run_id)


@require_http_methods(["GET", "HEAD", "POST"])
@login_required
@explains_refusals
def finish(request: HttpRequest, run_id: UUID) -> HttpResponse:
    """A run that is not played to its end is finished only from the page that asks."""
    run = access.find_own_run(request.user, run_id)
    progress = summaries.summarise_all(request.user, [run])[0].progress
    left = progress.total - progress.done
    if request.method == "POST" and ("confirmed" in request.POST or not left):
        finishing.finish(run)
    elif run.status == Run.Status.OPEN:
        context = {"run": run, "progress": progress, "left": left}
        return render(request, "pages/runs/finish.html", context)
    return redirect("run", run_id)


@require_http_methods(["GET", "HEAD", "POST"])
@login_required
@explains_refusals
def withdraw(request: HttpRequest, run_id: UUID) -> HttpResponse:
    run = access.find_own_run(request.user, run_id)
    if request.method == "POST":
        withdrawing.withdraw(run)
        return redirect("run", run_id)
    if reason := withdrawing.refusal(run):
        raise Conflict(reason)
    return render(request, "pages/runs/withdraw.html", {"run": run})


@button_on("run")
@explains_refusals
def publish_traces(request: HttpRequest, run_id: UUID) -> HttpResponse:
    published = "hide" not in request.POST
    agents.publish_traces(access.find_own_run(request.user, run_id), published)
    messages.success(request, f"The traces are {'published' if published else 'private'}.")
    return redirect("run", run_id)
