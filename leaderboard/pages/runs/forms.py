"""The forms that make or describe a run. They only collect: the services decide what is allowed."""

import re
import secrets
from typing import Any, cast

from django import forms
from django.contrib.auth.models import User

from leaderboard.pages.refusals import COLUMN_LABEL, REPLIES_LABEL
from leaderboard.runs.declaring import TEXT_LIMITS, Declaration, quota_left
from leaderboard.uploads.predictions import File
from tasks_app.models import Suite

_EITHER_DIRECTION = {"dir": "auto"}


class TextsForm(forms.Form):
    model = forms.CharField(
        max_length=TEXT_LIMITS["model"],
        widget=forms.TextInput(_EITHER_DIRECTION),
        help_text="Your ranked files under one name are pooled as samples of one entry.",
    )
    organisation = forms.CharField(
        max_length=TEXT_LIMITS["organisation"],
        required=False,
        widget=forms.TextInput(_EITHER_DIRECTION),
    )
    url = forms.CharField(label="Link to a paper or code", required=False, widget=forms.URLInput)
    notes = forms.CharField(required=False, widget=forms.Textarea({"rows": 3, **_EITHER_DIRECTION}))

    consequence = ""

    def is_agreed(self, consequence: str) -> bool:
        """Whether the form showed this, if there is any, when it was sent. If not, it now will."""
        self.consequence = consequence
        return consequence in ("", self.data.get("agreed"))

    @property
    def texts(self) -> dict[str, Any]:
        return {name: self.cleaned_data[name] for name in TEXT_LIMITS}


class FileForm(forms.Form):
    file = forms.FileField(
        label="Predictions file",
        help_text="Records with task_id and sql (JSON Lines, CSV, Parquet or xlsx), one query a "
        "line, or BIRD's JSON. A task with no answer counts as wrong.",
    )
    column = forms.CharField(
        label=COLUMN_LABEL,
        required=False,
        help_text="Only if the file has several, or calls it something unusual. To name other "
        "columns too, write sql=reply, task_id=key, question=prompt.",
    )
    replies = forms.BooleanField(label=f"{REPLIES_LABEL}, not bare SQL", required=False)

    def read(self) -> File:
        upload, column = self.cleaned_data["file"], self.cleaned_data["column"]
        # A comma parts two choices only before a NAME=, since a heading may hold one.
        choices = filter(None, re.split(r",\s*(?=\w+=)", column))
        columns = [choice if "=" in choice else f"sql={choice}" for choice in choices]
        return File(upload.read(), upload.name, columns, self.cleaned_data["replies"])


class NewRunForm(TextsForm):
    suite = forms.ChoiceField()
    field_order = ["suite", "file"]

    def __init__(self, owner: User, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        suites = [(s.slug, _label(s, owner)) for s in Suite.objects.enterable_by(owner)]
        cast(forms.ChoiceField, self.fields["suite"]).choices = [("", "Choose a suite"), *suites]


class UploadForm(NewRunForm, FileForm):
    ranked = forms.BooleanField(
        label="Put it on the leaderboard",
        required=False,
        initial=True,
        help_text="A ranked run is public for good. An unranked one stays private unless you "
        "share it, and can never be ranked later.",
    )
    field_order = ["suite", "file", "column", "replies", *TEXT_LIMITS]

    def declaration(self) -> Declaration:
        suite, ranked = self.cleaned_data["suite"], self.cleaned_data["ranked"]
        return Declaration(suite=suite, ranked=ranked, predictions=True, **self.texts)


class DeclareForm(NewRunForm):
    hints = forms.BooleanField(label="Include hints in the questions", required=False, initial=True)
    request_id = forms.CharField(
        widget=forms.HiddenInput, required=False, initial=secrets.token_hex
    )

    def declaration(self) -> Declaration:
        data = self.cleaned_data
        # The same form sent twice is one run. Going back and changing anything makes another.
        request_id = ascii(sorted(data.items())) if data["request_id"] else ""
        return Declaration(
            suite=data["suite"],
            ranked=True,
            predictions=True,
            hints=data["hints"],
            request_id=request_id,
            **self.texts,
        )


def _label(suite: Suite, owner: User) -> str:
    if not suite.held_out:
        return suite.name
    return f"{suite.name} (held out; runs left: {quota_left(owner, suite)})"
