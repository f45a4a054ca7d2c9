from typing import Any, cast

from django import forms
from django.contrib.admin.widgets import FilteredSelectMultiple
from django.contrib.auth.models import User
from django.db.models import OuterRef, Prefetch, Q, QuerySet, Subquery
from django.forms.utils import flatatt
from django.http import QueryDict
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from referee.errors import InputError
from referee.formats.suites import values
from tasks_app.admin.editing import EditForm
from tasks_app.admin.fields import (
    ENTRANTS_HELP,
    ListField,
    ProseField,
    UsernamesField,
    as_in_a_file,
)
from tasks_app.admin.forms.disclosure import DisclosureMixin
from tasks_app.curation import membership, typos
from tasks_app.curation.opening import RESTRICTIONS
from tasks_app.models import Suite, SuiteTask, Task
from tasks_app.publishing import sharing
from tasks_app.queries import is_pk
from tasks_app.templatetags.workbench import suites_of

OFFERED_TASKS = 2000


class TaskChooser(FilteredSelectMultiple):
    def render(
        self, name: str, value: Any, attrs: dict[str, Any] | None = None, renderer: Any = None
    ) -> SafeString:
        """Django renders two templates for each option, which is slow for thousands."""
        widget = self.get_context(name, value, attrs)["widget"]
        options = (
            (option["value"], " selected" * option["selected"], option["label"])
            for _, [option], _ in widget["optgroups"]
        )
        return format_html(
            '<select name="{}"{}>{}</select>',
            name,
            flatatt(widget["attrs"]),
            format_html_join("", '<option value="{}"{}>{}</option>', options),
        )


class TasksField(ListField, forms.ModelMultipleChoiceField[Task]):
    def label_from_instance(self, obj: Task) -> str:
        return f"{obj.slug} · {suites_of(obj)} · {obj.question[:150]} · {obj.database}"


class SuiteForm(DisclosureMixin, EditForm[Suite]):
    description = ProseField(required=False)
    credit = ProseField(required=False, help_text="Whose work the tasks are, and their licence.")
    entrants = UsernamesField(required=False, help_text=ENTRANTS_HELP)
    chosen = TasksField(
        Task.objects.select_related("database")
        .only("slug", "question", "database__name", "database__sha256")
        .prefetch_related(Prefetch("suites", Suite.objects.only("slug", "private", "held_out"))),
        label="Tasks",
        required=False,
        widget=TaskChooser("tasks", is_stacked=False),
    )
    warned = forms.CharField(required=False, widget=forms.HiddenInput)
    """The rewordings that the page warned of."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if self.instance.is_large():
            self.fields.pop("chosen", None)
        if isinstance(chosen := self.fields.get("chosen"), TasksField):
            self._offer_tasks(chosen)
        self.rewordings = typos.in_suite(self.instance)
        self.initial["warned"] = " ".join(reworded.key for reworded in self.rewordings)
        self._warned, self.marked = self.data.get("warned"), []
        if isinstance(self.data, QueryDict):
            self.marked = self.data.getlist("typos")
            self.data["warned"] = self.initial["warned"]

    def _offer_tasks(self, chosen: TasksField) -> None:
        """The suite's own in its order, and the newest of the rest."""
        places = SuiteTask.objects.filter(suite=self.instance.pk or 0)
        self.initial["chosen"] = list(places.values_list("task", flat=True))
        offered = cast(QuerySet[Task], chosen.queryset)
        newest = Task.objects.order_by("-pk").values_list("pk", flat=True)
        for too_old in newest[OFFERED_TASKS : OFFERED_TASKS + 1]:
            sent = [pk for pk in self["chosen"].data or [] if is_pk(pk)]
            offered = offered.filter(Q(pk__gt=too_old) | Q(pk__in=[*self.initial["chosen"], *sent]))
            chosen.help_text = "Only the newest tasks are offered. Add others from the task list."
        position = Subquery(places.filter(task=OuterRef("pk")).values("position"))
        chosen.queryset = offered.order_by(position, "-pk")

    def clean_name(self) -> Any:
        return as_in_a_file(values.Name, self.cleaned_data["name"])

    def clean_source_length(self) -> Any:
        length = self.cleaned_data["source_length"]
        if length is not None and not 1 <= length <= 1_000_000:
            raise forms.ValidationError("Give a number from 1 to 1,000,000, or none.")
        return length

    def clean(self) -> dict[str, Any]:
        super().clean()
        data = self.cleaned_data
        # Unticking a box does not open the suite. The curator is sent to a page that confirms it.
        for name in RESTRICTIONS:
            data[name] |= getattr(self.instance, name)
        self._check_sharing(data)
        if "_publish" in self.data and self._has_unseen_rewording():
            self.add_error(None, "A question was reworded after you opened this page: see above.")
        return data

    def _has_unseen_rewording(self) -> bool:
        warned = self._warned
        return warned is not None and any(r.key not in warned.split() for r in self.rewordings)

    def _check_sharing(self, data: dict[str, Any]) -> None:
        access = {name: data[name] for name in (*RESTRICTIONS, "public_golds")}
        proposed = Suite(pk=self.instance.pk, slug=data.get("slug", self.instance.slug), **access)
        try:
            if "chosen" in self.fields:
                chosen = data.get("chosen", Task.objects.none())
                membership.check(proposed, chosen)
                self.confirm_disclosure(proposed, [task.pk for task in chosen])
            else:
                sharing.check_drafts(proposed, proposed.places.values_list("task", flat=True))
            sharing.check_published(proposed)
        except InputError as error:
            self.add_error(None, str(error))

    def save_more(self, by: User) -> None:
        if "chosen" in self.fields:
            chosen = self.cleaned_data["chosen"].values_list("pk", flat=True)
            membership.choose(self.instance, list(chosen))
        for reworded in self.rewordings:
            if reworded.key in self.marked:
                typos.mark(reworded.task_id, reworded.before, reworded.after, by)
        sharing.check_suite(self.instance)
