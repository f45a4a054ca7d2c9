"""Narrowing a scope: by plain conditions, by related rows, or against other rows' values."""

from referee.engines.tokens import literal
from referee.synthesis.english import counted
from referee.synthesis.entities import RelatedRows
from referee.synthesis.grammar.conditions import COMPARISONS, constants, plain_condition, whose
from referee.synthesis.grammar.draft import Term, WordedCondition, require, spoken
from referee.synthesis.grammar.scope import Scope
from referee.synthesis.roles import MEASURES, ORDERED, Role


def narrow(scope: Scope, conditions: int) -> Scope:
    for _ in range(conditions):
        scope.narrow(scope.draft.rule(_RULES)(scope))
        scope.draft.uses("filter")
    return scope


def related_count(scope: Scope) -> Term:
    """How many related rows each row has: 0 for one with none."""
    relation = _relation(scope)
    require(relation.link or relation.back.noun == scope.entity.noun)
    inner, back = scope.related(relation)
    scope.draft.uses("subquery", 2)
    sql = inner.select(["COUNT(*)"], f"{back} = {scope.column(relation.back.key)}")
    linked = "linked " if relation.link else ""
    return Term(f"({sql})", f"number of {linked}{relation.other.plural}", Role.AMOUNT)


def _relation(scope: Scope) -> RelatedRows:
    unused = [r for r in scope.entity.relations if r.other.plural not in scope.used]
    relation = scope.draft.pick(unused)
    scope.used.add(relation.other.plural)
    return relation


def _having(scope: Scope, relation: RelatedRows, sql: str, what: str) -> WordedCondition:
    if relation.link:
        verbs = ("is linked to", "are linked to")
    elif relation.back.noun == scope.entity.noun:
        verbs = ("has", "have")
    else:
        verbs = (f"is the {relation.back.noun} of", f"are the {relation.back.noun} of")
    one, many = (f"that {verb} {what}" for verb in verbs)
    return WordedCondition(sql, one, many, ends_open=True)


def _related_rows(scope: Scope, relation: RelatedRows, chance: float) -> tuple[Scope, str]:
    inner, back = scope.related(relation)
    inner.used.add(scope.entity.plural)
    if scope.draft.chance(chance):
        if relation.link and scope.draft.chance(0.6):
            name = inner.pick({Role.NAME}, depth=0)
            [value] = constants(inner, name)
            inner.narrow(whose(name, f"{name.sql} = {literal(value)}", f"is {spoken(value)}"))
        elif scope.draft.effort == 3 and scope.draft.chance(0.2):
            inner.narrow(_exists(inner))
        else:
            inner.narrow(plain_condition(inner))
        scope.draft.uses("filter")
    return inner, back


def _exists(scope: Scope) -> WordedCondition:
    relation = _relation(scope)
    inner, back = _related_rows(scope, relation, 0.8)
    scope.draft.uses("subquery")
    sql = f"{scope.column(relation.back.key)} IN ({inner.select([back])})"
    return _having(scope, relation, sql, f"at least one {inner.one}")


def _absent(scope: Scope) -> WordedCondition:
    relation = _relation(scope)
    inner, back = _related_rows(scope, relation, 0.6)
    scope.draft.uses("absence", 2)
    key = scope.column(relation.back.key)
    sql = f"{key} NOT IN ({inner.select([back])})"
    if relation.back.nullable:
        sql = f"NOT EXISTS ({inner.select(['1'], f'{back} = {key}')})"
    return _having(scope, relation, sql, f"no {inner.one}")


def _enough(scope: Scope) -> WordedCondition:
    relation = _relation(scope)
    inner, back = _related_rows(scope, relation, 0.4)
    counts = scope.draft.rows(f"{inner.select(['COUNT(*)'])} GROUP BY {back}")
    least = int(scope.draft.threshold([n for (n,) in counts], Term("", "", Role.AMOUNT)))
    require(least > 1)
    operator = scope.draft.pick([">", ">="])
    scope.draft.uses("having", 2)
    groups = f"{inner.select([back])} GROUP BY {back} HAVING COUNT(*) {operator} {least}"
    what = f"{COMPARISONS[operator]} {counted(least, inner.entity.noun)}{inner.described}"
    sql = f"{scope.column(relation.back.key)} IN ({groups})"
    return _having(scope, relation, sql, what)


def _either(scope: Scope) -> WordedCondition:
    require(not scope.conditions)
    first, second = (plain_condition(scope, complete=True) for _ in range(2))
    sql = f"({first.sql} OR {second.sql})"
    require(max(scope.size(first.sql), scope.size(second.sql)) < scope.size(sql))
    require(first.sql.split()[0] != second.sql.split()[0])
    scope.draft.uses("filter")
    scope.closed = True
    words = f"{first.one} or {second.one}"
    return WordedCondition(sql, words, words)


def _same_column(scope: Scope, other: Scope, term: Term) -> str:
    return other.alias + term.sql.removeprefix(scope.alias)


def _against_average(scope: Scope) -> WordedCondition:
    term, everyone = scope.pick(MEASURES, depth=0), Scope.of(scope.draft, scope.entity)
    operator, side = scope.draft.pick([(">", "above"), ("<", "below")])
    scope.draft.uses("subquery")
    among, matching = f"all {scope.entity.plural}", []
    if scope.draft.effort >= 2 and scope.draft.chance(0.4):
        group = scope.pick({Role.CATEGORY}, depth=0)
        require(not group.nullable)
        matching = [f"{_same_column(scope, everyone, group)} = {group.sql}"]
        among += f" with the same {group.noun}"
        scope.draft.uses("subquery")
    average = everyone.select([f"AVG({_same_column(scope, everyone, term)})"], *matching)
    sql = f"{term.sql} {operator} ({average})"
    return whose(term, sql, f"is {side} the average of {among}", ends_open=True)


def _extreme(scope: Scope) -> WordedCondition:
    require(not scope.conditions)
    term, everyone = scope.pick(ORDERED, depth=0), Scope.of(scope.draft, scope.entity)
    highest = scope.draft.chance(0.6)
    fold = f"{'MAX' if highest else 'MIN'}({_same_column(scope, everyone, term)})"
    scope.draft.uses("subquery")
    scope.closed = True
    words = f"equals the {term.extreme(highest)} of all {scope.entity.plural}"
    return whose(term, f"{term.sql} = ({everyone.select([fold])})", words)


def _against_named_row(scope: Scope) -> WordedCondition:
    other = Scope.of(scope.draft, scope.entity)
    name = other.pick({Role.NAME}, depth=0)
    require(name.unique)
    [value] = constants(other, name)
    term = scope.pick(MEASURES, depth=0)
    operator, side = scope.draft.pick([(">", "higher"), ("<", "lower")])
    scope.draft.uses("subquery")
    theirs = other.select([_same_column(scope, other, term)], f"{name.sql} = {literal(value)}")
    words = f"is {side} than that of the {scope.entity.noun} with the {name.noun} {spoken(value)}"
    return whose(term, f"{term.sql} {operator} ({theirs})", words)


_RULES = {
    plain_condition: (0, 12.0),
    _either: (1, 0.8),
    _exists: (1, 3.0),
    _absent: (1, 2.0),
    _enough: (2, 2.0),
    _against_average: (1, 1.5),
    _extreme: (1, 0.6),
    _against_named_row: (1, 0.8),
}
