"""Questions that keep the rows for which a join finds nothing."""

from referee.synthesis.grammar.conditions import plain_condition
from referee.synthesis.grammar.draft import Term, require
from referee.synthesis.grammar.requests import Request, nouns, shown
from referee.synthesis.grammar.rows import keep_repeats, outputs
from referee.synthesis.grammar.scope import Scope
from referee.synthesis.roles import Role


def with_any_parent(scope: Scope) -> Request:
    """Each row beside its parent's name, which is missing for a row that has none."""
    draft, terms = scope.draft, outputs(scope, 0)
    optional = [r for r in scope.entity.references if r.nullable and r.parent.is_named]
    reference = draft.pick([r for r in optional if r.noun not in scope.used])
    own = scope.column(reference.column)
    require(0 < scope.size(f"{own} IS NULL") < scope.size())
    parent = Scope.of(draft, reference.parent)
    _left_join(scope, parent, f"{parent.column(reference.key)} = {own}")
    terms += [
        Term(parent.column(name.column), f"{reference.noun}'s {name.noun}", name.role)
        for name in reference.parent.names
    ]
    draft.notes.append(f"Keep those with no {reference.noun}, and leave that value missing.")
    keep_repeats(scope, terms)
    return Request(scope.select(shown(draft, terms)), f"For each {scope.one}, give {nouns(terms)}.")


def with_any_children(scope: Scope) -> Request:
    """Each row with a count or a total of its children, which is 0 for a row that has none."""
    draft, entity, terms = scope.draft, scope.entity, outputs(scope, 0)
    direct = [r for r in entity.relations if not r.link and r.back.noun == entity.noun]
    relation = draft.pick([r for r in direct if r.other.plural not in scope.used])
    children, back = scope.related(relation)
    key = scope.column(relation.back.key)
    if draft.chance(0.5):
        children.narrow(plain_condition(children))
        draft.uses("filter")
    require(not children.joins)
    childless = f"NOT EXISTS ({children.select(['1'], f'{back} = {key}')})"
    require(0 < scope.size(childless) < scope.size())
    figure = Term(f"COUNT({back})", f"number of its {children.many}", Role.AMOUNT)
    if any(a.role is Role.AMOUNT for a in relation.other.attributes) and draft.chance(0.5):
        amount = children.pick({Role.AMOUNT}, depth=0)
        is_fraction = any(isinstance(value, float) for value in children.values(amount))
        noun = f"sum of the {amount.noun} of its {children.many}"
        figure = Term(f"COALESCE(SUM({amount.sql}), 0)", noun, Role.AMOUNT, rounded=is_fraction)
    keep_repeats(scope, terms)
    _left_join(scope, children, f"{back} = {key}")
    draft.uses("group")
    draft.notes.append("Where there is nothing to count or add, give 0.")
    terms.append(figure)
    sql = f"{scope.select(shown(draft, terms))} GROUP BY {key}"
    return Request(sql, f"For each {scope.one}, give {nouns(terms)}.")


def _left_join(scope: Scope, other: Scope, on: str) -> None:
    """The other's conditions go in the ON: in the WHERE they would drop the unmatched rows."""
    conditions = " AND ".join([on, *(condition.sql for condition in other.conditions)])
    table = scope.draft.table(other.entity.table)
    scope.joins.append(f"LEFT JOIN {table} AS {other.alias} ON {conditions}")
    scope.draft.uses("outer-join", 2)
