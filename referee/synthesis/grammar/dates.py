"""Values worked out from dates. Each counts whole days, so a time of day changes nothing."""

from referee.synthesis.grammar.draft import Term, require
from referee.synthesis.grammar.scope import Scope
from referee.synthesis.roles import Role

MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)
_SPANS = (7, 14, 30, 90)


def days_between(scope: Scope) -> Term:
    """From one of the row's dates to another, or else to a day after them all."""
    first, spellings = scope.pick({Role.DATE}, depth=0), scope.draft.spellings
    has_another = any(
        attribute.role is Role.DATE and attribute.noun not in scope.used
        for attribute in scope.entity.attributes
    )
    if has_another and scope.draft.chance(0.8):
        last = scope.pick({Role.DATE}, depth=0)
        if scope.size(f"{last.sql} < {first.sql}"):
            first, last = last, first
        require(not scope.size(f"{last.sql} < {first.sql}"))
        end, until, nullable = spellings.day.format(last.sql), f"the {last.noun}", last.nullable
    else:
        year = int(max(map(str, scope.values(first)), default="0")[:4]) + 1
        require(1000 < year < 9999)
        end, until, nullable = f"'{year}-01-01'", f"1 January {year}", False
    scope.draft.uses("date-arithmetic")
    scope.draft.notes.append("From any time of one day to any time of the next is 1 day.")
    sql = spellings.days_between.format(first=spellings.day.format(first.sql), last=end)
    noun = f"number of days from the {first.noun} to {until}"
    return Term(sql, noun, Role.LEVEL, first.nullable or nullable)


def later_date(scope: Scope) -> Term:
    date, days = scope.pick({Role.DATE}, depth=0), scope.draft.pick(_SPANS)
    scope.draft.uses("date-arithmetic")
    return Term(
        scope.draft.spellings.days_later.format(date.sql, days),
        f"date {days} days after the {date.noun}",
        Role.DATE,
        date.nullable,
        note="Write that date as in 2020-01-31.",
    )
