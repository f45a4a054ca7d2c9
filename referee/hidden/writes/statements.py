"""A gold's statements as trees, the query inside each, and what they leave to SQLite."""

from collections.abc import Sequence

import sqlglot
from msgspec.structs import replace
from sqlglot import exp
from sqlglot.errors import SqlglotError

from referee.engines.sqlite.grammar import split_statements
from referee.engines.sqlite.writes.changes import lowered
from referee.engines.sqlite.writes.definitions import after, phrase_of
from referee.engines.tokens import name_in, outermost, words
from referee.engines.write_rule import ALL_COLUMNS, WriteRule
from referee.hidden.analysis.syntax import Node, render
from referee.spec import TaskSpec
from referee.wording.cues import cues_of

_TRANSACTIONS = frozenset({"begin", "commit", "end", "savepoint", "release"})


def parse_statements(sql: str) -> list[Node]:
    """None at all, if sqlglot cannot read every one. A transaction's own are left out."""
    texts = [text for text in split_statements(sql) if words(text)[0] not in _TRANSACTIONS]
    trees = [tree for text in texts if (tree := _parsed(text))]
    return trees if len(trees) == len(texts) else []


def _parsed(sql: str) -> Node | None:
    """A definition stays as it was written: it holds no query, and sqlglot would change types."""
    if _is_definition(sql):
        return exp.Command(this=sql)
    outer = list(outermost(sql))
    for before, token, following in zip([None, *outer], outer, outer[1:], strict=False):
        # sqlglot knows only the longer spelling.
        if (token.text, following.text) == ("replace", "into") and not (
            before and before.text == "or"
        ):
            sql = f"{sql[: token.start]}INSERT OR {sql[token.start :]}"
    try:
        tree = sqlglot.parse_one(sql, read="sqlite")
    except (SqlglotError, RecursionError):
        return None
    if alternative := tree.args.get("alternative"):
        tree.set("alternative", alternative.upper())
    return None if isinstance(tree, exp.Command) else tree


def _is_definition(sql: str) -> bool:
    first = words(sql)[0]
    return first in ("alter", "drop") or (first == "create" and not after(phrase_of(sql), "as"))


def script(statements: Sequence[Node]) -> str:
    return ";\n".join(map(render, statements))


def query_of(statement: Node, *, old_values: bool = True) -> exp.Query | None:
    """The query that finds a statement's rows and values. `with_query` puts one back."""
    statement, query = statement.copy(), None
    if isinstance(statement, exp.Update):
        values = [assignment.expression for assignment in statement.expressions]
        old = [assignment.this for assignment in statement.expressions]
        if source := statement.args.get("from_"):
            table = statement.this.alias_or_name
            old = [
                exp.column(column.this, table) for column in old if isinstance(column, exp.Column)
            ]
        query = exp.select(*values, *(old if old_values else ())).from_(statement.this)
        if source:
            joins = source.this.args.pop("joins", None) or ()
            query.set("joins", [exp.Join(this=source.this), *joins])
    elif isinstance(statement, exp.Delete):
        query = exp.select("1").from_(statement.this)
    elif isinstance(statement.args.get("expression"), exp.Query):
        query = statement.expression.unnest()
    elif values := _values(statement):
        query = exp.select(*values)
    for clause in ("where", "with_") if query else ():
        if query and statement.args.get(clause):
            query.set(clause, statement.args[clause])
    return query


def table_query(statement: Node) -> exp.Query | None:
    """For a statement with no query of its own, so that candidates vary its table."""
    table = statement.find(exp.Table)
    if isinstance(statement, exp.Command) and words(statement.name)[0] == "alter":
        table = exp.table_(name_in(phrase_of(statement.name)[2]), quoted=True)
    return exp.select("1").from_(table.copy()) if table else None


def with_query(statement: Node, query: Node) -> Node | None:
    """The statement with a mutant of its query, or None if it has no place for the change."""
    statement = statement.copy()
    statement.set("with_", None)
    if isinstance(statement.args.get("expression"), exp.Query):
        statement.set("expression", query)
        return statement
    if not isinstance(query, exp.Select):
        return None
    statement.set("with_", query.args.get("with_"))
    places = _values(statement)
    if isinstance(statement, exp.Update | exp.Delete):
        statement.set("where", query.args.get("where"))
        places = [assignment.expression for assignment in statement.expressions]
    for place, value in zip(places, query.expressions, strict=False):
        place.replace(value)
    return statement


def conflict_query(statement: Node) -> exp.Query | None:
    """For an upsert's own WHERE, so that candidates have rows on both sides of it."""
    conflict = statement.args.get("conflict")
    if not (conflict and (where := conflict.args.get("where"))):
        return None
    where, table = where.copy(), statement.this.find(exp.Table)
    for column in where.find_all(exp.Column):
        if column.table.lower() == "excluded":
            column.set("table", None)
    return exp.select("1").from_(table.copy()).where(where.this)


def rule_of(task: TaskSpec) -> WriteRule:
    golds = task.golds
    parsed = [parse_statements(sql) for sql in golds]
    texts = [text for sql in golds for text in split_statements(sql)]
    definitions = tuple(filter(_is_definition, texts))
    made = (phrase_of(text) for text in texts if words(text)[0] == "create")
    names = (phrase[-len(query) - 2] for phrase in made if (query := after(phrase, "as")))
    copied = tuple(lowered(_unquoted(name)) for name in names)
    used = tuple(sorted({lowered(_unquoted(word)) for text in texts for word in phrase_of(text)}))
    rule = WriteRule(
        copied=copied,
        definitions=definitions,
        decimals=task.decimals,
        gold_words=used,
        index_names=cues_of(task).index_names or (),
    )
    if not all(parsed):
        return rule
    statements = [statement for trees in parsed for statement in trees]
    given: dict[str, tuple[str, ...]] = {}
    for statement in statements:
        if (columns := _given_columns(statement)) or isinstance(statement, exp.Insert):
            given[_table(statement)] = (*given.get(_table(statement), ()), *columns)
    deleted, inserted = (
        {_table(s) for s in statements if isinstance(s, kind)} for kind in (exp.Delete, exp.Insert)
    )
    deleted |= {_table(s) for s in statements if s.args.get("alternative") == "REPLACE"}
    return replace(rule, given=given, refilled=tuple(sorted(deleted & inserted)))


def _unquoted(word: str) -> str:
    return word[1:-1] if word[0] in "\"'`[" else word


def _table(statement: Node) -> str:
    table = statement.this.find(exp.Table)
    return lowered(table.name) if table else ""


def _values(statement: Node) -> list[Node]:
    """The first row of a VALUES, and what the others read from tables."""
    values = statement.args.get("expression")
    if not isinstance(values, exp.Values):
        return []
    first, *others = (row.expressions for row in values.expressions)
    return [*first, *(value for row in others for value in row if value.find(exp.Query))]


def _given_columns(statement: Node) -> list[str]:
    """A NULL for a key gives none: it asks SQLite for one."""
    if isinstance(statement, exp.Update):
        targets = (assignment.this for assignment in statement.expressions)
        return [
            lowered(column.name) for target in targets for column in target.find_all(exp.Column)
        ]
    if not isinstance(statement, exp.Insert):
        return []
    if statement.args.get("default"):
        return []
    query = query_of(statement)
    nulls = [isinstance(value.unalias(), exp.Null) for value in (query.selects if query else ())]
    if not isinstance(statement.this, exp.Schema):
        return [] if nulls[:1] == [True] else [ALL_COLUMNS]
    names = [lowered(column.name) for column in statement.this.expressions]
    return [name for n, name in enumerate(names) if nulls[n : n + 1] != [True]]
