"""A service's refusal, shown as a page with the status that the API would give, or on a form."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any, cast

from django.contrib.auth.models import User
from django.forms import BaseForm
from django.http import Http404, HttpRequest, HttpResponseBase
from django.shortcuts import render

from episodes.errors import NotFound, PlayError
from referee.errors import InputError
from referee.rules.reset import Unknown

View = Callable[..., HttpResponseBase]

COLUMN_LABEL = "Column of the answers"
REPLIES_LABEL = "The answers are whole replies"
_FORM_TERMS = {
    r"(?<=read with )--column id=NAME": "a column of its own ids",
    r" or submit with --resume [-\w]+": "",
    r"add --replies": f"tick “{REPLIES_LABEL}”",
    r"--column (?:sql=)?(.+?)(?=[.,] |\.?$)": rf"“\1” under “{COLUMN_LABEL}”",
    r"--column": COLUMN_LABEL,
}


def explains_refusals(view: View) -> View:
    @wraps(view)
    def explained(request: HttpRequest, **kwargs: Any) -> HttpResponseBase:
        try:
            return view(request, **kwargs)
        except (NotFound, Unknown) as error:
            raise Http404(str(error)) from None
        except PlayError as error:
            context = {"status": error.status, "reason": _reason(error)}
            return render(request, "pages/refused.html", context, status=error.status)

    return explained


@contextmanager
def refusals_on(form: BaseForm) -> Iterator[None]:
    """Ends the block at a refusal, which the form then shows beside the field that it names."""
    try:
        yield
    except InputError as error:
        form.add_error("file" if "file" in form.fields else None, in_form_terms(str(error)))
    except PlayError as error:
        if isinstance(error.detail, str):
            form.add_error(None, error.detail)
            return
        for problem in error.detail:
            field = str(problem["loc"][-1])
            form.add_error(field if field in form.fields else None, problem["msg"])


def in_form_terms(advice: str) -> str:
    """Errors and warnings advise a command's options, for which the upload form has fields."""
    for option, field in _FORM_TERMS.items():
        advice = re.sub(option, field, advice)
    return advice


def member(request: HttpRequest) -> User:
    """The visitor of a view that requires a login."""
    return cast(User, request.user)


def _reason(error: PlayError) -> str:
    if isinstance(error.detail, str):
        return error.detail
    return " ".join(problem["msg"] for problem in error.detail)
