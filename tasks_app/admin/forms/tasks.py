from typing import Any, cast

from django import forms
from django.contrib.auth.models import User
from django.db.models import Q, QuerySet
from django.http import QueryDict
from django.utils.html import format_html
from msgspec.structs import replace

from referee.errors import PlatformError
from referee.formats.suites import values
from referee.spec import TaskSpec
from tasks_app.admin.editing import EditForm
from tasks_app.admin.fields import (
    DatabaseSelect,
    DatabasesField,
    ProseField,
    SqlField,
    SqlListField,
    TagsField,
    as_in_a_file,
)
from tasks_app.admin.forms.disclosure import DisclosureMixin
from tasks_app.curation import browsing, typos
from tasks_app.models import Suite, Task
from tasks_app.models.suite import rubric_choices
from tasks_app.models.task import PLAIN_FIELDS
from tasks_app.queries import is_pk
from tasks_app.templatetags.workbench import link

CHOOSE_WRITE = "changes the database. If that is meant, set Kind to “It changes the database”."


class RowOrderSelect(forms.NullBooleanSelect):
    def __init__(self) -> None:
        super().__init__()
        self.choices = [("unknown", "If the gold has ORDER BY"), ("true", "Yes"), ("false", "No")]


class TaskForm(EditForm[Task]):
    question = ProseField(help_text="Say which columns, which order and what rounding you want.")
    typo = forms.BooleanField(
        label="This rewording only corrects a typo",
        required=False,
        help_text="Answers to the earlier wording still count. It is recorded with your name.",
    )
    golds = SqlListField(
        label="Gold", noun="gold", help_text="With several golds, an answer may match any one."
    )
    hint = ProseField(required=False)
    broken_query = SqlField(required=False, help_text="Give one to make this a repair task.")
    tags = TagsField(required=False, help_text="Separated by commas.")
    ordered = forms.NullBooleanField(
        label="Row order counts", required=False, widget=RowOrderSelect
    )

    class Meta:
        model = Task
        fields = ["slug", "database", *PLAIN_FIELDS, "hidden_databases"]
        widgets = {"database": DatabaseSelect}
        field_classes = {"hidden_databases": DatabasesField}
        labels = {"hidden_databases": "Stored databases"}
        help_texts = {
            "hidden_databases": "With the same schema. To write a new one, save the task and "
            "choose “Add a hidden database”."
        }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.is_adding = self.instance.pk is None
        if isinstance(self.data, QueryDict) and (accepted := self.data.get("_accept")):
            golds = self.data.getlist("golds")
            if accepted.strip() not in map(str.strip, golds):
                self.data.setlist("golds", [*golds, accepted])
        for name in {"duplicates", "kind"} & self.fields.keys():
            self.fields[name].required = False
        if self.instance.expected_results and "golds" in self.fields:
            self.fields["golds"].required = False

    def clean_kind(self) -> Any:
        return self.cleaned_data["kind"] or self.instance.kind

    def clean_duplicates(self) -> Any:
        return self.cleaned_data["duplicates"] or self.instance.duplicates

    def clean_slug(self) -> Any:
        slug = as_in_a_file(values.Name, self.cleaned_data["slug"])
        neighbours = Task.objects.filter(suites__tasks=self.instance.pk or 0, slug=slug)
        if neighbours.exclude(pk=self.instance.pk).exists():
            raise forms.ValidationError("Another task in one of its suites has this id.")
        return slug

    def clean_split(self) -> Any:
        return as_in_a_file(values.Label, self.cleaned_data["split"])

    def clean_clock(self) -> Any:
        return as_in_a_file(values.Clock, self.cleaned_data["clock"])

    def clean(self) -> dict[str, Any]:
        super().clean()
        data = self.cleaned_data
        # An imported text may hold what a form respells, such as a tag with a comma in it.
        for name in {"question", "golds", "hint", "broken_query", "tags"} & data.keys():
            if self.instance.pk and name not in self.changed_data:
                data[name] = self.initial[name]
        if data.get("kind") == "write":
            data["exact_gold"] = True
        if data.get("broken_query") in data.get("golds", []):
            self.add_error("broken_query", "This is the gold, so there is nothing to repair.")
        if {"database", "kind", "golds", "clock", "timeout_s"} <= data.keys():
            self._run_golds(data)
        if not self.errors and (twin := self.twin()) and twin.spec != self.spec():
            words = "This task was added already, as {}. Edit it there, or give this another id."
            self.add_error("slug", format_html(words, link(twin)))
        return data

    def twin(self) -> Task | None:
        """The task that this form added before, if it is sent again, as after the Back button."""
        if not self.is_adding:
            return None
        data = self.cleaned_data
        namesakes = Task.objects.filter(slug=data["slug"], database=data["database"])
        return namesakes.filter(Q(question=data["question"]) | Q(golds=data["golds"])).last()

    def spec(self) -> TaskSpec:
        draft = Task(
            expected_results=self.instance.expected_results,
            **{name: self.cleaned_data[name] for name in ("slug", "database", *PLAIN_FIELDS)},
        )
        hidden = self.cleaned_data["hidden_databases"].order_by("sha256")
        return replace(draft.spec, hidden_databases=tuple(database.spec for database in hidden))

    def save_more(self, by: User) -> None:
        """The box is about the rewording being saved or, if there is none, the one saved before."""
        task = self.instance
        if not (self.cleaned_data.get("typo") and self.described):
            return
        if "question" in self.changed_data:
            typos.mark(task.pk, self.initial["question"], task.question, by)
            return
        for reworded in typos.in_task(task):
            typos.mark(task.pk, reworded.before, reworded.after, by)

    def _run_golds(self, data: dict[str, Any]) -> None:
        digest, golds = data["database"].sha256, data["golds"]
        try:
            results = browsing.run(
                digest,
                golds,
                clock=data["clock"],
                timeout_s=data["timeout_s"],
                as_golds=True,
                kind=data["kind"],
            )
        except PlatformError as error:
            raise forms.ValidationError(f"The gold could not be run. {error}") from error
        is_read = data["kind"] == "read"
        for number, (gold, shown) in enumerate(zip(golds, results, strict=True), 1):
            which = f"Gold {number}" if len(golds) > 1 else "The gold"
            if shown.error and is_read and browsing.is_write(digest, gold):
                self.add_error("kind", f"{which} {CHOOSE_WRITE}")
            elif shown.error:
                self.add_error("golds", f"{which} fails: {shown.error}.")


class UnsavedTaskForm(TaskForm):
    """The task as it stands in the browser. Only its database and gold need be filled in."""

    def __init__(self, data: QueryDict) -> None:
        """The saved task, if there is one, has what the form lacks: its expected results."""
        pk = data.get("trial-task", "")
        saved = Task.objects.filter(pk=pk).first() if is_pk(pk) else None
        super().__init__(data, instance=saved)
        self.fields["slug"].required = self.fields["question"].required = False
        cast(QueryDict, self.data).pop("opened", None)

    def clean_slug(self) -> Any:
        return self.cleaned_data["slug"] or "draft"

    def _run_golds(self, data: dict[str, Any]) -> None:
        """Building the task runs them."""

    def twin(self) -> None:
        """Trying adds nothing."""


class TrialForm(forms.Form):
    prefix = "trial"

    sql = SqlField(label="Query")
    rubric = forms.ChoiceField(choices=rubric_choices)


class SuiteField(forms.ModelChoiceField[Suite]):
    def label_from_instance(self, obj: Suite) -> str:
        return f"{obj.slug} (private)" if obj.private else obj.slug


class PickSuiteForm(DisclosureMixin, forms.Form):
    suite = SuiteField(Suite.objects.all())

    def __init__(self, data: QueryDict | None, tasks: QuerySet[Task]) -> None:
        super().__init__(data)
        self._tasks = tasks

    def clean(self) -> None:
        if suite := self.cleaned_data.get("suite"):
            self.confirm_disclosure(suite, list(self._tasks.values_list("pk", flat=True)))
