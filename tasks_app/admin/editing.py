"""Editing a record without undoing what somebody else saved meanwhile.

A form carries the record as it was when the page was opened. If the record has changed since, the
save is refused. The form comes back with the other changes listed and merged in, so that saving
again keeps the work of both. A field that both changed is marked.
"""

from functools import cached_property
from typing import Any, TypeVar, cast

import msgspec
from django import forms
from django.contrib.auth.models import User
from django.core import signing
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, QueryDict
from django.urls import reverse

from referee.errors import InputError
from tasks_app.admin.base import curator, watch
from tasks_app.admin.deleting import Deletable
from tasks_app.admin.fields import ListField
from tasks_app.curation import changes, history
from tasks_app.errors import DraftsChanged
from tasks_app.models import Database, Edit, Job, Suite, Task

R = TypeVar("R", bound=Database | Task | Suite)

SHOWN_EDITS = 100
_DELETED = "deleted"


class _Opened(msgspec.Struct, frozen=True):
    """`described` is for comparing and showing, and `values` are those of the form's fields."""

    described: dict[str, str]
    values: dict[str, Any]


class EditForm(forms.ModelForm[R]):
    opened = forms.CharField(required=False, widget=forms.HiddenInput)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.data = self.data.copy() if isinstance(self.data, QueryDict) else self.data
        self.described = changes.described(self.instance) if self.instance.pk else {}
        self.others_changes: list[changes.Change] = []
        self._clashes: dict[str, str] = {}
        # Called later, when a subclass has added its fields.
        self.initial["opened"] = lambda: self._now_signed

    def full_clean(self) -> None:
        refusal = self._refusal() if self.is_bound else None
        super().full_clean()
        if refusal:
            self.add_error(None, refusal)
            for name, message in self._clashes.items():
                self.add_error(name, message)

    @cached_property
    def changed_data(self) -> list[str]:
        return [name for name in super().changed_data if not self[name].is_hidden]

    def save_more(self, by: User) -> None:
        """Saves what is no field of the model, in the transaction that saves the record."""

    def _refusal(self) -> str | None:
        if not (signed := self.data.get("opened")):
            return None
        kind = self.instance._meta.verbose_name
        data = cast(QueryDict, self.data)
        data["opened"] = self._now_signed
        if signed == _DELETED:
            return (
                f"This {kind} was deleted while you were editing it, so nothing was saved. "
                "What you typed is below: save again to add it as a new one."
            )
        try:
            opened = msgspec.convert(signing.loads(signed, salt=__name__), _Opened)
        except signing.BadSignature:
            return f"This page is too old to tell whether the {kind} has changed. Check, and save."
        self.others_changes = changes.differing(opened.described, self.described)
        # Two tasks can have one id, so a list can change while its description does not.
        if not self.others_changes and not any(
            set(field.items(opened.values.get(name))) != set(field.items(self._values[name]))
            for name, field in self.fields.items()
            if isinstance(field, ListField)
        ):
            return None
        for name in self._values.keys() & opened.values.keys():
            data.setlist(name, self._merged(name, opened.values[name], self._values[name]))
        return (
            f"This {kind} was changed after you opened it, so nothing was saved. The form has "
            "what you typed together with the other changes. Check it, and save again."
        )

    def _merged(self, name: str, shown: Any, theirs: Any) -> list[str]:
        """What to put in a field that was opened with `shown`, and is stored as `theirs`."""
        field, mine = self.fields[name], self[name].data
        if not field.has_changed(shown, mine):
            return _as_sent(theirs)
        if shown == theirs or not field.has_changed(theirs, mine):
            return _as_sent(mine)
        if isinstance(field, ListField):
            self._clashes[name] = (
                "You both changed this. It has the additions and removals of both."
            )
            return field.as_sent(merged_lists(*map(field.items, (shown, mine, theirs))))
        self._clashes[name] = (
            "You both changed this. It has your value, and saving again replaces theirs, "
            "which is shown above."
        )
        return _as_sent(mine)

    @cached_property
    def _values(self) -> dict[str, Any]:
        return {
            name: field.prepare_value(self.get_initial_for_field(field, name))
            for name, field in self.fields.items()
            if not field.widget.is_hidden
        }

    @cached_property
    def _now_signed(self) -> str:
        if not self.described:
            return ""
        opened = msgspec.to_builtins(_Opened(self.described, self._values))
        return signing.dumps(opened, salt=__name__, compress=True)


def merged_lists(shown: list[str], mine: list[str], theirs: list[str]) -> list[str]:
    """Both sides' additions and removals: `ab`, `abc` and `bd` give `bcd`."""
    removed, known = set(shown).difference(theirs), {*shown, *mine}
    return [item for item in mine if item not in removed] + [i for i in theirs if i not in known]


def _as_sent(value: Any) -> list[str]:
    values = value if isinstance(value, list) else [value]
    return ["" if each is None else str(each) for each in values]


class Editable(Deletable[R]):
    """Saves in a transaction, but validates outside one.

    Validation may run SQL for seconds, and on SQLite an open transaction keeps every step waiting.
    """

    object_history_template = "admin/workbench/history.html"

    def changeform_view(
        self,
        request: HttpRequest,
        object_id: str | None = None,
        form_url: str = "",
        extra_context: dict[str, Any] | None = None,
    ) -> HttpResponse:
        try:
            return self._changeform(request, object_id, form_url, extra_context)
        except InputError:
            # Another change came between validating and saving. Validating again reports it.
            return self._changeform(request, object_id, form_url, extra_context)

    def _changeform(
        self, request: HttpRequest, object_id: str | None, form_url: str, context: Any
    ) -> HttpResponse:
        if request.method == "POST" and object_id and not self.get_object(request, object_id):
            return self.save_of_deleted(request)
        view = self._changeform_view  # type: ignore[attr-defined]
        return cast(HttpResponse, view(request, object_id, form_url, context))

    def save_of_deleted(self, request: HttpRequest) -> HttpResponse:
        """The form for adding a record, with all that was typed."""
        typed = request.POST.copy()
        typed["opened"] = _DELETED
        request.POST = typed  # type: ignore[assignment]
        add = reverse(f"admin:{self.opts.app_label}_{self.opts.model_name}_add")
        return self.changeform_view(request, None, add)

    def save_model(self, request: HttpRequest, obj: R, form: Any, change: bool) -> None:
        with history.recording(obj, curator(request), "Edited" if change else "Added") as stored:
            if stored != form.described:
                raise DraftsChanged(f"{obj} was changed while it was being saved.")
            self.save_record(obj, form, change)
            form.save_m2m()
            form.save_more(curator(request))

    def save_record(self, record: R, form: forms.ModelForm[R], change: bool) -> None:
        record.save()

    def save_related(self, *args: Any, **kwargs: Any) -> None:
        """Done in `save_model`."""

    def render_change_form(
        self, request: HttpRequest, context: dict[str, Any], *args: Any, **kwargs: Any
    ) -> HttpResponse:
        if context["adminform"].form.others_changes:
            context["last_edit"] = history.edits_of(context["original"]).first()
        return super().render_change_form(request, context, *args, **kwargs)

    def history_view(
        self, request: HttpRequest, object_id: str, extra_context: dict[str, Any] | None = None
    ) -> HttpResponse:
        record = self.get_object(request, object_id)
        page = Paginator(
            history.edits_of(record) if record else Edit.objects.order_by("pk").none(), SHOWN_EDITS
        )
        context = {"edits": page.get_page(request.GET.get("edits")), **(extra_context or {})}
        return super().history_view(request, object_id, context)


class DraftAdmin(Editable[R]):
    """A record whose form also has "Save and publish", which makes a version of it."""

    def start_publishing(self, record: R, by: User) -> Job:
        raise NotImplementedError

    def has_publish_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm(f"tasks_app.add_{self.opts.model_name}version")

    def response_add(self, request: HttpRequest, obj: R, *args: Any, **kwargs: Any) -> HttpResponse:
        return self.after_saving(request, obj) or super().response_add(
            request, obj, *args, **kwargs
        )

    def response_change(self, request: HttpRequest, obj: R) -> HttpResponse:
        return self.after_saving(request, obj) or super().response_change(request, obj)

    def after_saving(self, request: HttpRequest, record: R) -> HttpResponse | None:
        """Where the button that was pressed leads, unless it is one of Django's."""
        if "_publish" in request.POST and self.has_publish_permission(request):
            return watch(self.start_publishing(record, curator(request)))
        return None
