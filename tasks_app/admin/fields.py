"""Form fields that give what the suite file's reader would, so that a draft survives export."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

import pydantic
from django import forms
from django.conf import settings
from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db.models import BLANK_CHOICE_DASH, QuerySet
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString
from django.utils.text import normalize_newlines

from referee.formats.suites import values
from referee.spec import ENGINE_NAMES
from tasks_app.models import Database
from tasks_app.queries import is_pk

OFFERED_DATABASES = 200
ENTRANTS_HELP = "User names, separated by commas. Only they can enter a held-out suite."


def as_in_a_file(kind: Any, value: object) -> Any:
    """Read a value as one of the kinds in `referee.formats.suites.values`."""
    try:
        return pydantic.TypeAdapter(kind).validate_python(value)
    except pydantic.ValidationError as error:
        cause = error.errors()[0]["msg"].removeprefix("Value error, ")
        raise ValidationError(f"This {cause}.") from None


class ListField:
    """A field that holds a list, in which two curators' additions and removals are merged."""

    def items(self, shown: Any) -> list[str]:
        return [str(item) for item in shown or []]

    def as_sent(self, items: list[str]) -> list[str]:
        return items


class CommaListField(ListField):
    def items(self, shown: Any) -> list[str]:
        return [item.strip() for item in re.split("[,\n]", shown or "") if item.strip()]

    def as_sent(self, items: list[str]) -> list[str]:
        return [", ".join(items)]


class DatabasesField(ListField, forms.ModelMultipleChoiceField[Database]):
    pass


class SqlEditor(forms.Textarea):
    def __init__(self, attrs: dict[str, Any] | None = None) -> None:
        super().__init__({"class": "sql-editor", "rows": 3, "spellcheck": "false", **(attrs or {})})


class SqlEditors(SqlEditor):
    """One editor for each query of a list."""

    def __init__(self, noun: str) -> None:
        super().__init__({"aria-label": noun})
        self.noun = noun

    def render(
        self, name: str, value: Any, attrs: dict[str, Any] | None = None, renderer: Any = None
    ) -> SafeString:
        draw = super().render
        editors = [
            draw(name, sql, None if index else attrs, renderer)
            for index, sql in enumerate(value or [""])
        ]
        return format_html(
            '<div class="sql-editors" data-noun="{}">{}</div>',
            self.noun,
            format_html_join("", "{}", zip(editors)),
        )

    def value_from_datadict(self, data: Any, files: Any, name: str) -> Any:
        return data.getlist(name)


class ProseField(forms.CharField):
    """A browser sends a line break as CRLF."""

    def __init__(self, *, rows: int = 2, **options: Any) -> None:
        super().__init__(**{"widget": forms.Textarea({"rows": rows}), **options})

    def to_python(self, value: Any) -> str:
        return normalize_newlines(super().to_python(value) or "")

    def has_changed(self, initial: Any, data: Any) -> bool:
        return self.to_python(initial) != self.to_python(data)


class SqlField(ProseField):
    def __init__(self, **options: Any) -> None:
        super().__init__(**{"widget": SqlEditor, **options})


class SqlListField(ListField, forms.Field):
    """An editor that is left empty is left out."""

    def __init__(self, *, noun: str, **options: Any) -> None:
        super().__init__(widget=SqlEditors(noun), **options)

    def to_python(self, value: Any) -> list[str]:
        queries = [SqlField(required=False).clean(sql) for sql in value or []]
        return [sql for sql in queries if sql]

    def items(self, shown: Any) -> list[str]:
        return [normalize_newlines(sql).strip() for sql in shown or [] if sql.strip()]

    def has_changed(self, initial: Any, data: Any) -> bool:
        try:
            return self.to_python(initial) != self.to_python(data)
        except ValidationError:
            return True


class TagsField(CommaListField, forms.Field):
    def prepare_value(self, value: Any) -> Any:
        return ", ".join(value) if isinstance(value, list) else value

    def to_python(self, value: Any) -> list[str]:
        return list(as_in_a_file(values.Tags, value or ""))

    def has_changed(self, initial: Any, data: Any) -> bool:
        return bool(self.prepare_value(initial or []) != (data or ""))


class UsernamesField(CommaListField, ProseField):
    """Users are named, not picked from a list: a curator may not browse the accounts."""

    def prepare_value(self, value: Any) -> Any:
        return value if isinstance(value, str | None) else ", ".join(map(str, value))

    def clean(self, value: Any) -> Sequence[User]:
        names = set(self.items(super().clean(value)))
        users = list(User.objects.filter(username__in=names))
        if unknown := names.difference(user.username for user in users):
            raise ValidationError(f"There is no account named {', '.join(sorted(unknown))}.")
        return users

    def has_changed(self, initial: Any, data: Any) -> bool:
        return super().has_changed(self.prepare_value(initial), data)


class DatabaseSelect(forms.Select):
    """Offers the newest databases and the chosen one: a training set may bring thousands."""

    def optgroups(self, name: str, value: list[str], attrs: Any = None) -> Any:
        chosen = [pk for pk in value if is_pk(pk)]
        newest = Database.objects.order_by("-pk").values_list("pk", flat=True)[:OFFERED_DATABASES]
        offered = Database.objects.filter(pk__in=[*newest, *chosen])
        self.choices = [*BLANK_CHOICE_DASH, *database_choices(offered)]
        return super().optgroups(name, value, attrs)


def database_choices(databases: QuerySet[Database]) -> list[tuple[int, str]]:
    """A digest means little to a reader, so namesakes also say when they were added."""
    listed = databases.only("name", "sha256", "created_at").order_by("name", "pk")
    names = Counter(database.name for database in listed)
    return [
        (db.pk, f"{db}, added {db.created_at:%Y-%m-%d %H:%M:%S}" if names[db.name] > 1 else str(db))
        for db in listed
    ]


class UploadField(forms.FileField):
    def __init__(self, *, help_text: str, **options: Any) -> None:
        super().__init__(help_text=f"{help_text} Up to {self.limit()}.", **options)

    @staticmethod
    def limit() -> str:
        return f"{settings.MAX_UPLOAD_BYTES / 10**6:,g} MB"

    def widget_attrs(self, widget: forms.Widget) -> dict[str, Any]:
        """So that the browser can refuse a file before sending it."""
        return {"data-max-bytes": settings.MAX_UPLOAD_BYTES, "data-limit": self.limit()}

    def validate(self, value: Any) -> None:
        super().validate(value)
        if value and value.size > settings.MAX_UPLOAD_BYTES:
            raise ValidationError(f"{value.name} is over the limit of {self.limit()}.")


class DialectField(forms.TypedChoiceField):
    def __init__(self, **options: Any) -> None:
        choices = ENGINE_NAMES.items()
        super().__init__(choices=choices, required=False, empty_value="sqlite", **options)
