"""Questions whose answer has a row for each row of a scope, or sums the whole scope up."""

from referee.engines.tokens import literal
from referee.synthesis.english import ordinal, plural
from referee.synthesis.grammar.aggregates import aggregates
from referee.synthesis.grammar.conditions import plain_condition
from referee.synthesis.grammar.dates import days_between, later_date
from referee.synthesis.grammar.draft import Term, require
from referee.synthesis.grammar.filters import narrow, related_count
from referee.synthesis.grammar.requests import Request, nouns, shown, sorted_by
from referee.synthesis.grammar.scope import Scope
from referee.synthesis.roles import MEASURES, ORDERED, Role

_SET_OPERATIONS = {
    "INTERSECT": "Which {values} occur both among the {first}, and among the {second}?",
    "EXCEPT": "Which {values} occur among the {first}, but never among the {second}?",
    "UNION": "Which {values} occur among the {first}, or among the {second}, or both?",
}
_RANKS = {"RANK": "1, 1, 3", "DENSE_RANK": "1, 1, 2"}


def listing(scope: Scope) -> Request:
    draft = scope.draft
    terms = outputs(scope, draft.pick([0, 1, 1, 2]))
    if draft.effort >= 2 and draft.chance(0.4):
        terms.append(draft.pick([related_count, label])(scope))
    elif draft.effort and draft.chance(0.2) and _has_date(scope):
        terms.append(draft.pick([days_between, later_date])(scope))
    order = Request("", "")
    if draft.chance(0.45):
        key = scope.pick_known(ORDERED, depth=0)
        terms += [key] * draft.chance(0.6)
        order = sorted_by(draft, key, scope.select([key.sql]))
    require(scope.conditions or order.sql or len(terms) > 1)
    keep_repeats(scope, terms)
    wordings = [f"For each {scope.one}, give {nouns(terms)}."]
    if not scope.joins and len(terms) < 3:
        wordings += [f"{verb} {nouns(terms)} of every {scope.one}." for verb in ("List", "Show")]
    return Request(
        scope.select(shown(draft, terms)) + order.sql, draft.pick(wordings) + order.words
    )


def best(scope: Scope) -> Request:
    """The one row that is first, or second, or third by some value."""
    draft = scope.draft
    terms = outputs(scope, draft.pick([0, 0, 1]))
    key, descending = scope.pick_known(ORDERED, depth=0), draft.chance(0.65)
    place = draft.pick([1, 1, 1, 2, 3]) if draft.effort else 1
    sql = f"{scope.select(shown(draft, terms))} ORDER BY {key.sql}{' DESC' * descending} LIMIT 1"
    leading = f"{scope.select([key.sql])} ORDER BY 1{' DESC' * descending} LIMIT {place + 1}"
    require(len(set(draft.rows(leading))) == place + 1)
    draft.uses("top-k", 1 + (place > 1))
    extreme = key.extreme(descending)
    if place > 1:
        sql, extreme = f"{sql} OFFSET {place - 1}", f"{ordinal(place)} {extreme}"
    subject = f"Among the {scope.many}, which" if scope.conditions else f"Which {scope.one}"
    return Request(sql, f"{subject} has the {extreme} {key.noun}? Give {nouns(terms)}.")


def summary(scope: Scope) -> Request:
    draft = scope.draft
    require(scope.size() > 1)
    terms = aggregates(scope, draft.pick([1, 1, 2, 3][: draft.effort + 2]))
    sql = scope.select(shown(draft, terms))
    if [term.sql for term in terms] == ["COUNT(*)"]:
        wordings = [
            f"Count the {scope.many}.",
            f"How many {scope.entity.plural} are there{scope.described}?",
        ]
        return Request(sql, draft.pick(wordings))
    among = f"the {scope.many}" if scope.conditions else f"all {scope.many}"
    return Request(sql, f"Across {among}, what {'are' if terms[1:] else 'is'} {nouns(terms)}?")


def different_values(scope: Scope) -> Request:
    term = scope.pick_known({Role.CATEGORY, Role.YEAR})
    sql = scope.select([f"DISTINCT {term.sql}"])
    require("'" not in term.noun and 1 < scope.draft.count(sql) < scope.size())
    scope.draft.uses("distinct")
    return Request(sql, f"Which different {plural(term.noun)} occur among the {scope.many}?")


def set_operation(first: Scope) -> Request:
    """The values of one attribute under two conditions, as sets."""
    draft = first.draft
    require(len(first.conditions) == 1)
    term = first.pick({Role.CATEGORY}, depth=1, complete=True)
    # Both sides share their joins, so none of them may drop a row.
    require(not term.nullable and first.is_complete and "'" not in term.noun)
    second = first.without_conditions()
    second.used.add(term.noun)
    narrow(second, 1)
    operator = draft.pick(list(_SET_OPERATIONS))
    sides = [scope.select([term.sql]) for scope in (first, second)]
    sql = f" {operator} ".join(sides)
    require(all(set(draft.rows(sql)) != set(draft.rows(side)) for side in sides))
    draft.uses("set-operation", 2)
    draft.notes.append("Give each once.")
    words = _SET_OPERATIONS[operator]
    return Request(
        sql, words.format(values=plural(term.noun), first=first.many, second=second.many)
    )


def ranking(scope: Scope) -> Request:
    draft = scope.draft
    terms = outputs(scope, 0)
    partition, within = "", f"among those {scope.entity.plural}"
    if draft.chance(0.6):
        terms.append(group := scope.pick_known({Role.CATEGORY}, depth=1))
        partition = f"PARTITION BY {group.sql} "
        within += f" with the same {group.noun}"
    key, descending = scope.pick_known(ORDERED, depth=0), draft.chance(0.7)
    require(scope.size() > 3)
    function = draft.pick(list(_RANKS))
    rank = f"{function}() OVER ({partition}ORDER BY {key.sql}{' DESC' * descending})"
    draft.uses("window", 3)
    draft.notes.append(
        f"The {key.extreme(descending)} is ranked 1, and equal values share a rank, "
        f"as in {_RANKS[function]}."
    )
    words = f"For each {scope.one}, give {nouns(terms)}, and its rank by {key.noun} {within}."
    return Request(scope.select([*shown(draft, terms), rank]), words)


def best_of_each(scope: Scope) -> Request:
    """The leading rows of each group, by a window in a CTE."""
    draft = scope.draft
    group = scope.pick_known({Role.CATEGORY}, depth=1)
    terms = [group, *outputs(scope, 0)]
    key, descending = scope.pick_known(ORDERED, depth=0), draft.chance(0.7)
    terms += [key] * draft.chance(0.5)
    rank = f"RANK() OVER (PARTITION BY {group.sql} ORDER BY {key.sql}{' DESC' * descending})"
    names = [f"column{number}" for number, _ in enumerate(terms, 1)]
    ranked = scope.select([*map("{} AS {}".format, shown(draft, terms), names), f"{rank} AS place"])
    sql = f"WITH ranked AS ({ranked}) SELECT {', '.join(names)} FROM ranked WHERE place = 1"
    require(1 < draft.count(sql) < scope.size())
    draft.uses("window", 3)
    draft.uses("cte")
    draft.notes.append("Where several tie, give a row for each of them.")
    return Request(
        sql,
        f"{scope.introduced} For each {group.noun} among them, find the {scope.entity.noun} with "
        f"the {key.extreme(descending)} {key.noun}, and give {nouns(terms)}.",
    )


def label(scope: Scope) -> Term:
    """A CASE that sorts rows into two or three classes, which a premise defines."""
    draft, noun = scope.draft, scope.entity.noun
    draft.uses("case", 2)
    if draft.chance(0.4):
        condition = plain_condition(scope, complete=True)
        require(0 < scope.size(condition.sql) < scope.size())
        draft.premises.append(
            f'The flag of each {noun} {condition.one} is "yes", and that of any other is "no".'
        )
        return Term(f"CASE WHEN {condition.sql} THEN 'yes' ELSE 'no' END", "flag", Role.CATEGORY)
    term = scope.pick_known(MEASURES, depth=0)
    values = scope.values(term)
    bounds = sorted(
        {draft.threshold(values, term) for _ in range(draft.pick([1, 2]))}, reverse=True
    )
    require(0 < scope.size(f"{term.sql} >= {bounds[-1]}") < scope.size())
    classes = list(zip(("high", "medium"), bounds, strict=False))
    cases = " ".join(f"WHEN {term.sql} >= {bound} THEN {literal(name)}" for name, bound in classes)
    rules = ", otherwise ".join(f'"{name}" if it is at least {bound}' for name, bound in classes)
    draft.premises.append(
        f'Each {noun} falls in a band by its {term.noun}: {rules}, and otherwise "low".'
    )
    return Term(f"CASE {cases} ELSE 'low' END", "band", Role.CATEGORY)


def outputs(scope: Scope, extras: int) -> list[Term]:
    """What names each row, and some more of its values."""
    names = scope.entity.names
    require(names)
    scope.used.update(name.noun for name in names)
    more = [scope.pick(set(Role), complete=True) for _ in range(extras)]
    return [*map(scope.term, names), *more]


def _has_date(scope: Scope) -> bool:
    return any(attribute.role is Role.DATE for attribute in scope.entity.attributes)


def keep_repeats(scope: Scope, terms: list[Term]) -> None:
    sql = scope.select([term.sql for term in terms])
    if scope.draft.count(f"SELECT DISTINCT * FROM ({sql}) AS t") < scope.size():
        scope.draft.notes.append("Keep rows that repeat.")
