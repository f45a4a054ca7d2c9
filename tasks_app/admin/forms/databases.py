from pathlib import Path
from typing import Any

from django import forms
from django.core.exceptions import ValidationError

from referee.formats.suites import values
from referee.spec import DEFAULT_CLOCK
from referee.tasks.intake.databases import TableColumn
from tasks_app.admin.editing import EditForm
from tasks_app.admin.fields import (
    DialectField,
    ProseField,
    SqlField,
    SqlListField,
    UploadField,
    as_in_a_file,
)
from tasks_app.curation import browsing
from tasks_app.jobs import generating
from tasks_app.models import Database, Suite
from tasks_app.models.task import KINDS


class UploadForm(forms.Form):
    file = UploadField(required=False, help_text="A SQLite file, or a SQL script in UTF-8.")
    script = SqlField(label="Or a script", required=False)
    dialect = DialectField(help_text="Of a script. A plain pg_dump is one.")
    name = forms.CharField(required=False, help_text="Leave empty for the file's name.")

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        if self.errors:
            return data
        if bool(data["file"]) == bool(data["script"]):
            raise ValidationError("Choose a file or write a script: one of the two.")
        name = data["name"] or (Path(data["file"].name).stem[:100] if data["file"] else "")
        try:
            data["name"] = as_in_a_file(values.Name, name)
        except ValidationError as error:
            self.add_error("name", error)
        return data


class GenerateForm(forms.Form):
    slug = forms.SlugField(max_length=50, help_text="The new suite's name in URLs.")
    count = forms.IntegerField(
        label="How many tasks",
        initial=50,
        min_value=1,
        max_value=generating.MOST_TASKS,
        help_text=f"Up to {generating.MOST_TASKS}. The command sqlarena generate makes more.",
    )
    kind = forms.ChoiceField(
        choices=[
            ("read", "Write a query"),
            ("repair", "Repair a broken query"),
            ("write", "Change the database"),
        ]
    )
    seed = forms.CharField(
        required=False,
        max_length=200,
        help_text="Leave empty for a random one. Whoever knows it and the database has the golds.",
    )

    def clean_slug(self) -> Any:
        if Suite.objects.filter(slug=self.cleaned_data["slug"]).exists():
            raise ValidationError("There is a suite with this slug already.")
        return self.cleaned_data["slug"]

    def clean_seed(self) -> Any:
        from referee.synthesis.suites import new_seed  # It imports sqlglot, which is slow.

        return self.cleaned_data["seed"] or new_seed()


class QueryForm(forms.Form):
    sql = SqlField(label="Query")
    clock = forms.CharField(required=False)
    timeout_s = forms.FloatField(label="Time limit", required=False, min_value=0.1, max_value=600)
    kind = forms.ChoiceField(choices=KINDS, required=False)

    def clean_clock(self) -> Any:
        return as_in_a_file(values.Clock, self.cleaned_data["clock"] or DEFAULT_CLOCK)


class DatabaseForm(EditForm[Database]):
    """It has a field for each column's note, which the page shows beside that column."""

    invariants = SqlListField(
        noun="invariant",
        required=False,
        help_text="Queries that return no rows on any sensible data, such as one for orders "
        "shipped before they were placed. No hidden database will break them.",
    )

    class Meta:
        model = Database
        fields = ["name", "invariants"]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.noted: dict[str, forms.BoundField] = {}
        self.tables = [
            (sample, [self._with_note(sample.table.name, c) for c in sample.table.columns])
            for sample in browsing.samples(self.instance.sha256, rows=5)
        ]

    def _with_note(self, table: str, column: TableColumn) -> tuple[TableColumn, forms.BoundField]:
        key, name = f"{table}.{column.name}", f"note_{len(self.noted)}"
        initial = self.instance.notes.get(key, "")
        self.fields[name] = ProseField(rows=1, label=key, required=False, initial=initial)
        self.fields[name].widget.attrs["aria-label"] = f"Note on {key}"
        self.noted[key] = self[name]
        return column, self[name]

    def clean_name(self) -> Any:
        return as_in_a_file(values.Name, self.cleaned_data["name"])

    def clean_invariants(self) -> Any:
        if "invariants" not in self.changed_data:
            return self.instance.invariants
        queries = self.cleaned_data["invariants"]
        for number, shown in enumerate(browsing.run(self.instance.sha256, queries), 1):
            if shown.error:
                raise ValidationError(f"Invariant {number} fails: {shown.error}.")
            if shown.rows:
                raise ValidationError(
                    f"Invariant {number} returns rows, so this database itself breaks it."
                )
        return queries

    def save(self, commit: bool = True) -> Database:
        edited = {
            key: self.cleaned_data[field.name]
            for key, field in self.noted.items()
            if field.name in self.changed_data
        }
        notes = self.instance.notes | edited
        self.instance.notes = {key: note for key, note in notes.items() if note}
        return super().save(commit)
