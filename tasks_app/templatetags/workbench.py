"""Small pieces of the admin's templates."""

import re
from difflib import SequenceMatcher
from typing import Any

from django import template
from django.db.models import Model
from django.urls import reverse
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from referee.compare.display.shown import legible, quoted

register = template.Library()
register.filter(legible)
register.filter(quoted)

_MENU = (
    *("Database", "Task", "Suite", "TaskVersion", "SuiteVersion", "Job"),
    *("Board", "SuiteHealth", "Score", "Run", "Episode", "Step"),
)
_TONES = {
    "good": ("correct", "done", "finished", "published", "verified", "accepted"),
    "bad": (
        "wrong",
        "error",
        "timeout",
        "too_large",
        "forbidden",
        "failed",
        "disqualified",
        "disputed",
    ),
    "warn": (
        "edited",
        "doubtful",
        "hidden",
        "held out",
        "private",
        "incomplete",
        "unsolved",
        "withdrawn",
    ),
}
_LONGEST_DIFF = 2000


@register.filter
def admin_url(record: Model) -> str:
    opts = record._meta
    return reverse(f"admin:{opts.app_label}_{opts.model_name}_change", args=[record.pk])


@register.filter
def link(record: Model, text: object = None) -> SafeString:
    return format_html('<a href="{}">{}</a>', admin_url(record), record if text is None else text)


@register.filter
def badge(word: str) -> SafeString:
    tone = next((tone for tone, words in _TONES.items() if word in words), "plain")
    return format_html('<span class="badge {}">{}</span>', tone, word.replace("_", " "))


@register.filter
def access(suite: Any) -> SafeString:
    """Who may play a suite, or the preview of one."""
    words = ["held out"] * suite.held_out + ["private"] * suite.private
    return format_html_join(" ", "{}", ([badge(word)] for word in words or ["open"]))


def with_aside(text: str, aside: str) -> SafeString:
    """Two facts in one column of a list."""
    return format_html('{}<div class="quiet">{}</div>', text, aside)


def suites_of(task: Any) -> str:
    suites = [
        "private " * suite.private + "held-out " * suite.held_out + suite.slug
        for suite in task.suites.all()
    ]
    return f"in {', '.join(suites) or 'no suite'}"


@register.filter
def whereabouts(task: Any) -> str:
    """What tells a task from another with its id."""
    return f"{suites_of(task)}, on {task.database}"


@register.filter
def percent(share: float | None, decimals: int = 0) -> str:
    return "-" if share is None else f"{share:.{decimals}%}"


@register.filter
def sql(text: str) -> SafeString:
    return format_html('<pre class="sql"><code>{}</code></pre>', legible(text))


@register.filter
def in_form_terms(advice: str) -> str:
    """The readers of files advise a command's option, for which the import form has a field."""
    advice = re.sub(r"--column (.+?)(?= --|[.,] |\.?$)", r"“\1” under “Columns”", advice)
    return advice.replace("” “", "” and “").replace("--column", "Columns")


@register.filter
def is_number(cell: object) -> bool:
    return isinstance(cell, int | float)


@register.filter
def marked_against(text: str, other: str) -> SafeString:
    """The text, with the words that `other` lacks marked."""
    ours, theirs = (re.findall(r"\w+|\s+|.", side) for side in (text, other))
    if max(len(ours), len(theirs)) > _LONGEST_DIFF:
        return format_html("{}", text)
    runs = SequenceMatcher(None, ours, theirs, autojunk=False).get_opcodes()
    pieces = [
        format_html("{}" if kind == "equal" else "<mark>{}</mark>", "".join(ours[start:end]))
        for kind, start, end, _, _ in runs
        if end > start
    ]
    return format_html_join("", "{}", zip(pieces))


@register.filter
def in_working_order(apps: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """The admin's menu, in the order in which work passes through it."""

    def place(model: dict[str, Any]) -> int:
        return (*_MENU, model["object_name"]).index(model["object_name"])

    ordered = [{**app, "models": sorted(app["models"], key=place)} for app in apps]
    return sorted(ordered, key=lambda app: place(app["models"][0]))


@register.inclusion_tag("admin/workbench/parts/overview.html", takes_context=True)
def overview(context: template.Context) -> dict[str, Any]:
    from tasks_app.admin.overview import overview_for

    return {**overview_for(context["user"]), "perms": context["perms"]}
