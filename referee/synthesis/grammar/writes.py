"""Requests that change the rows of a scope, or keep them in a new table or view."""

from referee.engines import engine_for
from referee.engines.tokens import literal
from referee.synthesis.english import listed, words_of
from referee.synthesis.entities import RelatedRows
from referee.synthesis.grammar.conditions import constants
from referee.synthesis.grammar.draft import DeadEnd, Term, require, spoken
from referee.synthesis.grammar.filters import related_count
from referee.synthesis.grammar.requests import Request
from referee.synthesis.grammar.scope import Scope
from referee.synthesis.roles import MEASURES, Role

_MOST_CHILD_TABLES = 2
_NEVER_REASSIGNED = frozenset({"birth", "ethnicity", "gender", "race", "sex"})

identifier = engine_for("sqlite").identifier
"""Write tasks are SQLite's."""


def update(scope: Scope) -> Request:
    draft = scope.draft
    count = draft.pick([1, 1, 2][: draft.effort + 1])
    changes = [draft.rule(_ASSIGNMENTS)(scope) for _ in range(count)]
    draft.uses("update", count - 1)
    assignments = ", ".join(change.sql for change in changes)
    words = listed([change.words for change in changes])
    return Request(_update(scope, assignments), f"For each {scope.one}, {words}.")


def delete(scope: Scope) -> Request:
    """Its children go first, so the conditions may not depend on them."""
    entity, draft = scope.entity, scope.draft
    children = [_delete_children(scope, relation) for relation in entity.relations]
    require(len(children) <= _MOST_CHILD_TABLES)
    require(not children or not any("SELECT" in condition.sql for condition in scope.conditions))
    draft.uses("delete", 2 * len(children))
    if children:
        draft.notes.append(f"Delete {listed([child.words for child in children])} too.")
    statements = [*(child.sql for child in children), _delete(scope)]
    return Request(";\n".join(statements), f"Delete every {scope.one}.")


def insert(scope: Scope) -> Request:
    """Copies of the rows, which differ in one value and get their keys from SQLite."""
    entity, draft = scope.entity, scope.draft
    of_table = f"FROM pragma_table_info({literal(entity.table)})"
    require(draft.rows(f"SELECT lower(type) {of_table} WHERE pk") == [("integer",)])
    require(entity.key and not any(attribute.unique for attribute in entity.attributes))
    term = scope.pick({Role.CATEGORY}, depth=0)
    [value] = constants(scope.without_conditions(), term)
    columns = [str(name) for (name,) in draft.rows(f"SELECT name {of_table} WHERE NOT pk")]
    values = [literal(value) if sql == term.sql else sql for sql in map(scope.column, columns)]
    draft.uses("insert", 2)
    target = f"{identifier(entity.table)} ({', '.join(map(identifier, columns))})"
    return Request(
        f"INSERT INTO {target} {scope.select(values)}",
        f"Add a copy of each {scope.one}. Each copy gets a new id and the {term.noun} "
        f"{spoken(value)}, and is otherwise the same.",
    )


def view(scope: Scope) -> Request:
    terms = [scope.pick(set(Role), depth=0) for _ in range(scope.draft.pick([1, 2, 3]))]
    name = _new_name(scope, "selected")
    columns = listed([_column(scope, term) for term in terms])
    scope.draft.uses("view")
    return Request(
        f"CREATE VIEW {name} AS {scope.select([term.sql for term in terms])}",
        f"Create a view named {name} with a row for each {scope.one}. Its only "
        f"{'columns are' if terms[1:] else 'column is'} the {scope.entity.noun}'s {columns}.",
    )


def archive(scope: Scope) -> Request:
    require(not scope.entity.relations)
    name = _new_name(scope, "archived")
    scope.draft.uses("new-table", 2)
    scope.draft.uses("delete")
    return Request(
        f"CREATE TABLE {name} AS {scope.select([f'{scope.alias}.*'])};\n{_delete(scope)}",
        f"Move every {scope.one} to a new table named {name}. It has the same columns, and the "
        "rows keep all their values.",
    )


def count_in_a_new_column(scope: Scope) -> Request:
    count = related_count(scope)
    name = "_".join(words_of(count.noun))
    require(name == identifier(name))
    scope.draft.uses("new-column", 2)
    add = f"ALTER TABLE {identifier(scope.entity.table)} ADD COLUMN {name} INTEGER"
    return Request(
        f"{add};\n{_update(scope, f'{name} = {count.sql}')}",
        f"Give the {scope.entity.plural} a new whole-number column named {name}, with no default "
        f"or constraint. For each {scope.one}, set it to the {scope.entity.noun}'s {count.noun}. "
        "Leave it missing for the others.",
    )


def _raised(scope: Scope) -> Request:
    term = scope.pick(MEASURES, depth=0)
    largest = max(abs(float(str(value))) for value in scope.values(term) or [0])
    step = scope.draft.pick([step for step in (1, 2, 5, 10) if step <= largest / 3])
    changes = [
        (f"+ {step}", f"raise the {term.noun} by {step}"),
        ("* 2", f"double the {term.noun}"),
    ]
    sql, words = scope.draft.pick(changes if term.role is Role.AMOUNT else changes[:1])
    if term.nullable:
        scope.draft.notes.append(f"A missing {term.noun} stays missing.")
    return Request(f"{_column(scope, term)} = {term.sql} {sql}", words)


def _set(scope: Scope) -> Request:
    term = scope.pick({Role.CATEGORY}, depth=0)
    require(_NEVER_REASSIGNED.isdisjoint(term.noun.split()))
    [value] = constants(scope.without_conditions(), term)
    require(scope.size(f"{term.sql} IS NOT {literal(value)}"))
    sql = f"{_column(scope, term)} = {literal(value)}"
    return Request(sql, f"set the {term.noun} to {spoken(value)}")


def _cleared(scope: Scope) -> Request:
    term = scope.pick(set(Role), depth=0)
    require(term.nullable and scope.values(term))
    return Request(
        f"{_column(scope, term)} = NULL", f"clear the {term.noun}, so that it is missing"
    )


_ASSIGNMENTS = {_raised: (0, 3.0), _set: (0, 3.0), _cleared: (0, 1.0)}

RULES = {
    update: (0, 6.0),
    delete: (0, 4.0),
    insert: (1, 1.5),
    view: (0, 1.5),
    archive: (2, 1.5),
    count_in_a_new_column: (2, 1.5),
}


def _update(scope: Scope, assignments: str) -> str:
    return f"UPDATE {_target(scope)} SET {assignments} WHERE {_chosen(scope)}"


def _delete(scope: Scope) -> str:
    return f"DELETE FROM {_target(scope)} WHERE {_chosen(scope)}"


def _delete_children(scope: Scope, relation: RelatedRows) -> Request:
    other, back = relation.other, relation.back
    require(relation.link or (not other.relations and back.noun == scope.entity.noun))
    table = identifier(relation.link[0] if relation.link else other.table)
    keys = scope.select([scope.column(back.key)])
    words = f"their links to {other.plural}" if relation.link else f"their {other.plural}"
    return Request(f"DELETE FROM {table} WHERE {identifier(back.column)} IN ({keys})", words)


def _target(scope: Scope) -> str:
    return f"{identifier(scope.entity.table)} AS {scope.alias}"


def _chosen(scope: Scope) -> str:
    """An UPDATE or a DELETE takes no JOIN, so a scope that has one is found by its keys."""
    if not scope.joins:
        return " AND ".join(condition.sql for condition in scope.conditions)
    if scope.entity.key is None:
        raise DeadEnd
    column = scope.column(scope.entity.key.column)
    return f"{column} IN ({scope.select([column])})"


def _column(scope: Scope, term: Term) -> str:
    return term.sql.removeprefix(f"{scope.alias}.")


def _new_name(scope: Scope, prefix: str) -> str:
    name = "_".join([prefix, *words_of(scope.entity.plural)])
    require(name == identifier(name))
    return name
