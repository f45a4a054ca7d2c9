from typing import Any

import msgspec
from django import forms
from django.contrib.auth.models import User

from referee.errors import InputError
from referee.formats import FORMATS, parse_columns
from tasks_app.admin.fields import (
    ENTRANTS_HELP,
    DatabaseSelect,
    DialectField,
    ProseField,
    UploadField,
    UsernamesField,
)
from tasks_app.jobs import imports, uploads
from tasks_app.models import Database
from tasks_app.models.suite import rubric_choices


class ImportForm(forms.Form):
    file = UploadField(
        help_text="A suite.yaml, a sheet of tasks (CSV, xlsx, JSON or Parquet), or a zip of a "
        "suite's, Spider's or BIRD's folder."
    )
    slug = forms.SlugField(
        max_length=50, help_text="The suite's name in URLs. One that exists gets a new version."
    )
    database = forms.ModelChoiceField(Database.objects.all(), required=False, widget=DatabaseSelect)
    database_file = UploadField(
        label="Or a new one", required=False, help_text="A SQLite file or a SQL script."
    )
    dialect = DialectField(help_text="Of the SQL scripts, unless a suite file says.")
    format = forms.ChoiceField(
        choices=[("", "Tell from the file"), *zip(FORMATS, FORMATS, strict=True)], required=False
    )
    columns = ProseField(
        required=False,
        help_text="If the file has other names: NAME=THEIRS on each line, as gold_sql=answer.",
    )
    exact_golds = forms.BooleanField(
        label="Exact golds: any difference from a gold counts",
        required=False,
        help_text="For a sheet or a benchmark whose golds are right on any data. Otherwise its "
        "new tasks hold an answer only to what the question says.",
    )
    rubric = forms.ChoiceField(
        choices=lambda: [("", "As the file says; for a sheet, the suite's own"), *rubric_choices()],
        required=False,
    )
    max_attempts = forms.IntegerField(min_value=1, max_value=100, required=False)
    strict = forms.BooleanField(label="Import nothing if a task must be skipped", required=False)
    held_out = forms.BooleanField(label="Held out: it cannot be practised", required=False)
    private = forms.BooleanField(label="Private: only its entrants know of it", required=False)
    public_golds = forms.BooleanField(
        label="Public golds: whoever can see it is shown its golds", required=False
    )
    entrants = UsernamesField(required=False, help_text=ENTRANTS_HELP)

    @staticmethod
    def initial_for(arguments: imports.JobArguments) -> dict[str, Any]:
        return msgspec.structs.asdict(arguments) | {
            "database": arguments.database if isinstance(arguments.database, int) else None,
            "columns": "\n".join(f"{ours}={theirs}" for ours, theirs in arguments.columns.items()),
            "entrants": User.objects.filter(pk__in=arguments.entrants),
        }

    def sections(self) -> list[tuple[str, list[forms.BoundField]]]:
        names = {
            "": ["file", "slug"],
            "For a sheet: the database that its tasks are about": ["database", "database_file"],
            "Options": [
                "dialect",
                "format",
                "columns",
                "exact_golds",
                "rubric",
                "max_attempts",
                "strict",
            ],
            "Who may play": ["held_out", "private", "public_golds", "entrants"],
        }
        return [(heading, [self[name] for name in group]) for heading, group in names.items()]

    def clean_columns(self) -> Any:
        lines = self.cleaned_data["columns"].splitlines()
        try:
            return parse_columns([line.strip() for line in lines if line.strip()])
        except InputError as error:
            raise forms.ValidationError(str(error)) from error

    def clean(self) -> dict[str, Any]:
        if self.cleaned_data.get("database") and self.cleaned_data.get("database_file"):
            self.add_error("database_file", "Choose a stored database or a new one, not both.")
        return self.cleaned_data

    def save_uploads(self) -> imports.JobArguments:
        """Put the files in storage, and say what is to be done with them."""
        data = self.cleaned_data
        stored, new = data["database"], data["database_file"]
        return imports.JobArguments(
            upload=uploads.save_upload(data["file"]),
            database=uploads.save_upload(new) if new else stored and stored.pk,
            format=data["format"] or None,
            rubric=data["rubric"] or None,
            entrants=tuple(user.pk for user in data["entrants"]),
            dialect=data["dialect"],
            columns=data["columns"],
            exact_golds=data["exact_golds"],
            public_golds=data["public_golds"],
            **{key: data[key] for key in ("slug", "max_attempts", "held_out", "private", "strict")},
        )
