"""How figures, and text that users wrote, are spelt on a page."""

import unicodedata

from django import template
from django.utils.http import urlencode

from leaderboard import access
from referee.compare.display.shown import legible, quoted
from referee.formats import traces
from tasks_app.models import Suite, SuiteVersion
from tasks_app.roles import Visitor

register = template.Library()
register.filter("printable", legible)
register.filter(quoted)
register.filter("reasoning", traces.reasoning_of)

ABSENT = "\N{EN DASH}"
_MINUS = "\N{MINUS SIGN}"


@register.filter
def percent(share: float | None) -> str:
    return ABSENT if share is None else f"{share:z.1%}".replace("-", _MINUS)


@register.filter
def decimals(number: float | None, places: int = 3) -> str:
    return ABSENT if number is None else f"{number:z,.{places}f}".replace("-", _MINUS)


@register.filter
def dollars(cost: float | None) -> str:
    return ABSENT if cost is None else traces.dollars(cost)


@register.filter
def signed(number: float, places: int = 0) -> str:
    return "+" * (round(number, places) > 0) + decimals(number, places)


@register.filter
def points(difference: float) -> str:
    """A difference of two shares, in percentage points."""
    return signed(100 * difference, 1)


@register.filter
def p_value(p: float) -> str:
    return "< 0.001" if p < 0.001 else f"= {p:.3g}"


@register.filter
def official_label(version: SuiteVersion) -> str:
    """Spider has two figures, so neither is called the official one."""
    return "Spider EX, DISTINCT kept" if version.official == "spider" else "Official"


@register.filter
def words(name: str) -> str:
    return name.replace("_", " ").replace("-", " ")


@register.filter
def is_web_link(url: str) -> bool:
    return url.lower().startswith(("http://", "https://"))


@register.filter
def isolated(text: str) -> str:
    """What <bdi> does, where no markup can go: right-to-left text moves nothing around it."""
    if text.isascii() or {"R", "AL"}.isdisjoint(map(unicodedata.bidirectional, text)):
        return text
    return f"\N{FIRST STRONG ISOLATE}{text}\N{POP DIRECTIONAL ISOLATE}"


@register.filter
def as_query(share: str) -> str:
    """Carries the key of a shared run from one of its pages to the next."""
    return f"?{urlencode({'share': share})}" if share else ""


@register.filter
def may_list_tasks(user: Visitor, suite: Suite) -> bool:
    return access.suites_with_readable_tasks(user).filter(pk=suite.pk).exists()
