"""Values of a whole scope, or of each of its groups.

Only the entity's own numbers are summed or averaged: a parent's would count once for each child.
"""

from referee.synthesis.english import plural
from referee.synthesis.grammar.conditions import plain_condition
from referee.synthesis.grammar.dates import days_between
from referee.synthesis.grammar.draft import Term, require
from referee.synthesis.grammar.scope import Scope
from referee.synthesis.roles import MEASURES, ORDERED, Role


def aggregates(scope: Scope, count: int) -> list[Term]:
    terms = [scope.draft.rule(_RULES)(scope) for _ in range(count)]
    require(len({term.sql for term in terms}) == count)
    # A noun that ends in a condition would take in whatever was listed after it.
    terms.sort(key=is_conditional)
    require(not any(map(is_conditional, terms[:-1])))
    scope.draft.uses("aggregate", count - 1)
    return terms


def is_conditional(term: Term) -> bool:
    return "CASE" in term.sql


def additive(scope: Scope) -> Term:
    """One whose values for the groups add up to its value for the whole."""
    return _total(scope) if scope.draft.chance(0.5) else _count(scope)


def _count(scope: Scope) -> Term:
    return Term("COUNT(*)", f"number of {scope.entity.plural}", Role.AMOUNT)


def _count_different(scope: Scope) -> Term:
    term = scope.pick({Role.CATEGORY}, depth=1, complete=True)
    require("'" not in term.noun)
    scope.draft.uses("distinct")
    return Term(
        f"COUNT(DISTINCT {term.sql})", f"number of different {plural(term.noun)}", Role.LEVEL
    )


def _total(scope: Scope) -> Term:
    term = scope.pick({Role.AMOUNT}, depth=0)
    adjective = "combined" if "total" in term.noun else "total"
    is_fraction = any(isinstance(value, float) for value in scope.values(term))
    noun = f"{adjective} {term.noun}"
    note = "A total of only missing values is missing, not 0." * term.nullable
    return Term(
        f"SUM({term.sql})", noun, Role.AMOUNT, term.nullable, rounded=is_fraction, note=note
    )


def _average(scope: Scope) -> Term:
    term = scope.pick(MEASURES, depth=0)
    return Term(f"AVG({term.sql})", f"average {term.noun}", Role.LEVEL, term.nullable, rounded=True)


def _average_days(scope: Scope) -> Term:
    term = days_between(scope)
    return Term(f"AVG({term.sql})", f"average {term.noun}", Role.LEVEL, term.nullable, rounded=True)


def _extreme(scope: Scope) -> Term:
    term, highest = scope.pick(ORDERED, depth=0), scope.draft.chance(0.5)
    adjective = ("minimum", "maximum")[highest] if term.role in MEASURES else term.extreme(highest)
    role = Role.LEVEL if term.role in MEASURES else term.role
    sql = f"{'MAX' if highest else 'MIN'}({term.sql})"
    return Term(sql, f"{adjective} {term.noun}", role, term.nullable)


def _count_where(scope: Scope) -> Term:
    condition = plain_condition(scope, complete=True)
    require(0 < scope.size(condition.sql) < scope.size())
    scope.draft.uses("case", 2)
    sql = f"COUNT(CASE WHEN {condition.sql} THEN 1 END)"
    return Term(sql, f"number of those {scope.entity.plural} {condition.many}", Role.AMOUNT)


def _percentage(scope: Scope) -> Term:
    part = _count_where(scope)
    scope.draft.uses("ratio", 0)
    scope.draft.notes.append("A percentage is from 0 to 100.")
    noun = part.noun.replace("number", "percentage", 1)
    return Term(f"100.0 * {part.sql} / COUNT(*)", noun, Role.LEVEL, rounded=True)


_RULES = {
    _count: (0, 4.0),
    _count_different: (0, 1.0),
    _total: (0, 3.0),
    _average: (0, 3.0),
    _average_days: (1, 1.0),
    _extreme: (0, 2.5),
    _count_where: (2, 1.0),
    _percentage: (1, 2.0),
}
