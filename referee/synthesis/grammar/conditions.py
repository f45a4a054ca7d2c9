"""Conditions on a row's own values and its parents'. Constants are drawn from the data."""

import re

from referee.engines import Value
from referee.engines.tokens import literal
from referee.synthesis.english import listed
from referee.synthesis.grammar.dates import MONTHS, days_between
from referee.synthesis.grammar.draft import Term, WordedCondition, is_quotable, require, spoken
from referee.synthesis.grammar.scope import Scope
from referee.synthesis.roles import MEASURES, Role

COMPARISONS = {">": "more than", ">=": "at least", "<": "less than", "<=": "at most"}
_TIME_COMPARISONS = {">": "after {}", ">=": "{} or later", "<": "before {}", "<=": "{} or earlier"}


def whose(term: Term, sql: str, predicate: str, *, ends_open: bool = False) -> WordedCondition:
    words = f"whose {term.noun} {predicate}"
    return WordedCondition(sql, words, words, ends_open)


def constants(scope: Scope, term: Term, count: int = 1) -> list[Value]:
    """Different values of the term, the commoner ones more often."""
    values = [value for value in scope.values(term) if is_quotable(value)]
    scope.draft.rng.shuffle(values)
    chosen = list(dict.fromkeys(values))[:count]
    require(len(chosen) == count)
    return chosen


def equal(scope: Scope, complete: bool) -> WordedCondition:
    term = scope.pick({Role.CATEGORY, Role.YEAR}, complete=complete)
    [value] = constants(scope, term)
    return whose(term, f"{term.sql} = {literal(value)}", f"is {spoken(value)}")


def one_of(scope: Scope, complete: bool) -> WordedCondition:
    term = scope.pick({Role.CATEGORY}, complete=complete)
    # One value is left over: a list of them all would only say that it is not missing.
    values = sorted(constants(scope, term, scope.draft.pick([3, 3, 4]))[1:], key=_in_order)
    sql = f"{term.sql} IN ({', '.join(map(literal, values))})"
    return whose(term, sql, f"is {listed([spoken(value) for value in values], 'or')}")


def _in_order(value: Value) -> tuple[int, str]:
    return value if isinstance(value, int) else 0, str(value)


def other_than(scope: Scope, complete: bool) -> WordedCondition:
    term = scope.pick({Role.CATEGORY}, complete=True)
    [value] = constants(scope, term)
    verb = "is recorded but is not" if term.nullable else "is not"
    return whose(term, f"{term.sql} <> {literal(value)}", f"{verb} {spoken(value)}")


def compared(scope: Scope, complete: bool) -> WordedCondition:
    term = scope.pick({*MEASURES, Role.YEAR}, depth=1, complete=complete)
    operator = scope.draft.pick(list(COMPARISONS))
    bound = scope.draft.threshold(scope.values(term), term)
    words = f"{COMPARISONS[operator]} {bound}"
    if term.role is Role.YEAR:
        words = _TIME_COMPARISONS[operator].format(bound)
    return whose(term, f"{term.sql} {operator} {bound}", f"is {words}")


def between(scope: Scope, complete: bool) -> WordedCondition:
    term = scope.pick({*MEASURES, Role.YEAR}, depth=1, complete=complete)
    values = scope.values(term)
    low, high = sorted(scope.draft.threshold(values, term) for _ in range(2))
    require(low < high)
    sql = f"{term.sql} BETWEEN {low} AND {high}"
    return whose(term, sql, f"is from {low} to {high} inclusive")


def spelt(scope: Scope, complete: bool) -> WordedCondition:
    term = scope.pick({Role.NAME}, depth=1, complete=complete)
    text = str(scope.draft.pick(scope.values(term)))
    patterns = {
        "starts with": (r"^[A-Za-z]", "{}%"),
        "ends with": (r"[A-Za-z]{2}$", "%{}"),
        "contains": (r"\b[A-Za-z]{3,6}\b", "%{}%"),
    }
    verb = scope.draft.pick(list(patterns))
    part = scope.draft.pick(re.findall(patterns[verb][0], text))
    sql = f"{term.sql} {scope.draft.spellings.like} {literal(patterns[verb][1].format(part))}"
    return whose(term, sql, f"{verb} {spoken(part)} (in any letter case)")


def missing(scope: Scope, complete: bool) -> WordedCondition:
    term = scope.pick(set(Role), depth=0)
    # With blank text in the column, "missing" would have two readings.
    require(term.nullable and all(str(value).strip(" -") for value in scope.values(term)))
    if scope.draft.chance(0.6):
        return whose(term, f"{term.sql} IS NULL", "is missing")
    return whose(term, f"{term.sql} IS NOT NULL", "is recorded")


def dated(scope: Scope, complete: bool) -> WordedCondition:
    """Only `<` and `>=` are used, which mean the same whether or not a date has a time."""
    term = scope.pick({Role.DATE}, depth=1, complete=complete)
    year, month = str(scope.draft.pick(scope.values(term))).split("-")[:2]
    name, first = MONTHS[(int(month) - 1) % 12], f"'{year}-{month}-01'"
    scope.draft.uses("date", 0)
    spellings = scope.draft.spellings
    sql, words = scope.draft.pick(
        [
            (f"{spellings.year.format(term.sql)} = '{year}'", f"in {year}"),
            (
                f"{spellings.year_and_month.format(term.sql)} = '{year}-{month}'",
                f"in {name} {year}",
            ),
            (f"{spellings.month.format(term.sql)} = '{month}'", f"in {name} of any year"),
            (f"{term.sql} < {first}", f"before 1 {name} {year}"),
            (f"{term.sql} >= {first}", f"on or after 1 {name} {year}"),
        ]
    )
    return whose(term, sql, f"is {words}")


def lasting(scope: Scope, complete: bool) -> WordedCondition:
    term, operator = days_between(scope), scope.draft.pick(list(COMPARISONS))
    bound = scope.draft.threshold(scope.values(term), term)
    return whose(term, f"{term.sql} {operator} {bound}", f"is {COMPARISONS[operator]} {bound}")


RULES = {
    equal: (0, 5.0),
    one_of: (0, 1.5),
    other_than: (0, 1.0),
    compared: (0, 5.0),
    between: (0, 1.5),
    spelt: (0, 1.2),
    missing: (0, 1.5),
    dated: (0, 3.0),
    lasting: (1, 1.5),
}


def plain_condition(scope: Scope, *, complete: bool = False) -> WordedCondition:
    """With `complete`, it joins nothing that would drop rows for which it does not hold."""
    return scope.draft.rule(RULES)(scope, complete)
