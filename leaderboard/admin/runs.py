from typing import Any, cast
from uuid import UUID

from django import forms
from django.contrib import admin, messages
from django.db.models import Exists, OuterRef, QuerySet
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect
from django.urls import URLPattern
from django.utils.html import format_html_join

from episodes.models import Run
from leaderboard.admin.episodes import as_uuid
from leaderboard.entries.modes import Mode
from leaderboard.models import Correction, Mark, Moderation
from leaderboard.runs import moderating, summaries
from tasks_app.admin.base import ReadOnly, curator
from tasks_app.admin.fields import ProseField
from tasks_app.admin.filters import SuiteFilter
from tasks_app.templatetags.workbench import admin_url, badge, with_aside

LIFT = "lift-"
VERBS = {
    Mark.VERIFIED: ("Verify: the model is what it says", "Withdraw the verification"),
    Mark.HIDDEN: ("Hide: take it off the public pages", "Show it again"),
    Mark.DISQUALIFIED: ("Disqualify: list it apart, with this reason in public", "Reinstate it"),
}


class ModerationForm(forms.Form):
    decision = forms.ChoiceField(widget=forms.RadioSelect)
    reason = ProseField(
        max_length=2000, help_text="Recorded with your name. It covers the run on every version."
    )
    shown_name = forms.CharField(required=False, widget=forms.HiddenInput)

    def __init__(self, run: Run, data: Any = None) -> None:
        super().__init__(data and data.copy(), initial={"shown_name": run.model})
        self._name = run.model
        marks = moderating.marks_of(Run.objects.filter(pk=run.pk))[run.pk]
        self.fields["decision"].error_messages["invalid_choice"] = "That has been decided already."
        self.fields["decision"].choices = [  # type: ignore[attr-defined]
            (f"{LIFT}{mark}", lift) if mark in marks else (mark, put)
            for mark, (put, lift) in VERBS.items()
        ]

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        if data.get("decision") == Mark.VERIFIED and data.get("shown_name") not in ("", self._name):
            cast(QueryDict, self.data)["shown_name"] = self._name
            raise forms.ValidationError(
                f"This run was renamed to {self._name} after you opened the page, so it was not "
                "verified. Check the new name, and record the decision again."
            )
        return data


class MarkFilter(admin.SimpleListFilter):
    title = parameter_name = "mark"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, Any]]:
        return list(Mark.choices)

    def queryset(self, request: HttpRequest, queryset: QuerySet[Run]) -> QuerySet[Run]:
        return queryset.filter(_bears(str(self.value()))) if self.value() else queryset


@admin.register(Run)
class RunAdmin(ReadOnly[Run]):
    change_form_template = "admin/workbench/run.html"
    fields = ["model"]
    list_display = ["model", "owner", "played", "solved", "labels", "created_at"]
    list_filter = [("suite_version__suite", SuiteFilter), "status", "ranked", MarkFilter]
    list_select_related = ["owner", "suite_version__suite", "score"]
    search_fields = ["model", "organisation", "owner__username"]
    search_help_text = "A model, an organisation, a user, or a run's whole id."
    ordering = ["-created_at"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Run]:
        runs = super().get_queryset(request).defer("score__packed_results", "score__solves")
        return runs.select_related(*self.list_select_related).annotate(
            **{mark: _bears(mark) for mark in Mark.values}
        )

    def lookup_allowed(self, lookup: str, value: str, request: Any = None) -> bool:
        """Filtering by the key's first letters would spell it out."""
        return "key" not in lookup.split("__") and super().lookup_allowed(lookup, value, request)

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[Run], search_term: str
    ) -> tuple[QuerySet[Run], bool]:
        if id := as_uuid(search_term.strip()):
            return queryset.filter(pk=id), False
        return super().get_search_results(request, queryset, search_term)

    def played(self, run: Run) -> str:
        return with_aside(str(run.suite_version), Mode.of(run).label)

    def solved(self, run: Run) -> str:
        if not hasattr(run, "score"):
            return badge(run.status)
        return f"{run.score.solved / (run.score.tasks * run.score.samples):.1%}"

    def labels(self, run: Run) -> str:
        labels = {
            "ranked": run.ranked,
            "baseline": run.baseline,
            "regraded": run.regraded_from_id,
            "incomplete": hasattr(run, "score") and run.score.changed_tasks,
            **{mark: getattr(run, mark) for mark in Mark.values},
        }
        return format_html_join(" ", "{}", ([badge(word)] for word in labels if labels[word]))

    def details(self, request: HttpRequest, record: Run) -> dict[str, Any]:
        return {
            "summary": summaries.summarise(request.user, record),
            "labels": self.labels(record),
            "moderations": record.moderations.select_related("by").order_by("-pk"),
            "corrections": Correction.objects.filter(run=record.played_id).order_by("-pk"),
            "regrades": record.regrades.select_related("suite_version__suite"),
            "form": ModerationForm(record),
        }

    def pages(self) -> list[URLPattern]:
        needs = ("leaderboard.add_moderation", "tasks_app.change_suite")
        return [self.page("<uuid:pk>/moderate/", self.moderate_view, *needs)]

    def moderate_view(self, request: HttpRequest, pk: UUID) -> HttpResponse:
        run = get_object_or_404(self.get_queryset(request), pk=pk)
        form = ModerationForm(run, request.POST or None)
        if not form.is_valid():
            details = self.details(request, run) | {"form": form}
            return self.show(request, "run", title=f"Run {run}", original=run, **details)
        decision, reason = form.cleaned_data["decision"], form.cleaned_data["reason"]
        mark, lift = Mark(decision.removeprefix(LIFT)), decision.startswith(LIFT)
        moderating.moderate(run, mark, by=curator(request), reason=reason, lift=lift)
        messages.success(request, f"The run is {'no longer' if lift else 'now'} {mark}.")
        return redirect(admin_url(run))


def _bears(mark: str) -> Exists:
    return Exists(Moderation.objects.in_force().filter(run=OuterRef("pk"), mark=mark))
