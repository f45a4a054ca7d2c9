"""Asking before a private suite's task is put in a suite that everybody can see."""

import hashlib
from collections.abc import Collection

from django import forms

from tasks_app.models import Suite
from tasks_app.publishing import sharing


class DisclosureMixin(forms.BaseForm):
    """The page shows `disclosed` with a box, whose value holds for those tasks and no others."""

    disclosed: Collection[tuple[str, str]] = ()

    @property
    def disclosure_key(self) -> str:
        return hashlib.sha256(ascii(self.disclosed).encode()).hexdigest()

    @property
    def disclosure_is_confirmed(self) -> bool:
        return self.data.get("disclose") == self.disclosure_key

    def confirm_disclosure(self, suite: Suite, task_ids: Collection[int]) -> None:
        new = set(task_ids).difference(
            suite.places.values_list("task", flat=True) if suite.pk else ()
        )
        self.disclosed = sharing.disclosed_by(suite, new)
        if self.disclosed and not self.disclosure_is_confirmed:
            self.add_error(None, "Nothing was saved: confirm that private tasks may be shown.")
