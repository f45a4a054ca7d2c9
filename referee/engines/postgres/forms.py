"""PostgreSQL's own ways to write a query, as the forms that the analysis knows from any engine."""

import re

from sqlglot import exp

from referee.engines.arrays import items_in
from referee.engines.postgres import script

Node = exp.Expr

_MAY_MISLEAD = re.compile(r"<<=|>>=|~=|date_bin|\btable\b", re.IGNORECASE)
_UNKNOWN_OPERATOR = re.compile(rb"<<=|>>=|~=")
_IN_FULL = {b"table": b"SELECT * FROM", b"date_bin": b"pg_catalog.date_bin"}


def parseable(sql: str) -> str:
    """With `TABLE t`, the operators that sqlglot lacks and a function that it misreads in full."""
    if not _MAY_MISLEAD.search(sql):
        return sql
    text, pieces, copied = sql.encode(errors="surrogateescape"), [], 0
    found = list(script.tokens(text))
    for before, token in zip([b"", *(token[0].lower() for token in found)], found, strict=False):
        if operator := _UNKNOWN_OPERATOR.match(text, token.start()):
            pieces += [text[copied : token.start()], b" OPERATOR(%b) " % operator[0]]
            copied = operator.end()
        elif (word := token[0].lower()) in _IN_FULL and before not in (b".", b"as"):
            pieces += [text[copied : token.start()], _IN_FULL[word]]
            copied = token.end()
    return b"".join([*pieces, text[copied:]]).decode(errors="surrogateescape")


def in_common_forms(tree: Node) -> Node:
    """Names as they are folded, FETCH as a LIMIT, `SELECT FROM` with an output, and so on."""
    for name in tree.find_all(exp.Identifier):
        if not name.quoted:
            name.set("this", name.name.lower())
    for fetch in list(tree.find_all(exp.Fetch)):
        options, count = fetch.args.get("limit_options"), fetch.args.get("count")
        if not (options and options.args.get("with_ties")):
            fetch.replace(exp.Limit(expression=count or exp.Literal.number(1)))
    for select in list(tree.find_all(exp.Select)):
        if not select.expressions:
            select.set("expressions", [exp.Null()])
        _write_out_windows(select)
    for test in list(tree.find_all(exp.EQ, exp.NEQ)):
        if listed := _as_in(test):
            test.replace(listed if isinstance(test, exp.EQ) else exp.Not(this=listed))
    return tree


def _write_out_windows(select: exp.Select) -> None:
    """`OVER w` gets what the WINDOW clause says of `w`."""
    named = {window.name: window for window in select.args.get("windows") or ()}
    uses = [w for w in select.find_all(exp.Window) if w.parent_select is select] if named else []
    # A definition may build on an earlier one, so those come first.
    for window in (*named.values(), *uses):
        if source := named.get(window.alias):
            window.set("alias", None)
            for part, own in source.copy().args.items():
                if own and part in ("partition_by", "order", "spec"):
                    window.set(part, own)
    select.set("windows", None)


def _as_in(test: Node) -> Node | None:
    """`= ANY` or `<> ALL` of a list as the IN that it means or denies."""
    right, word = test.expression, "any" if isinstance(test, exp.EQ) else "all"
    if right.key == word:
        items = right.this
    elif isinstance(right, exp.Anonymous) and right.name.lower() == word:
        items = right.expressions[0]
    else:
        return None
    if isinstance(items, exp.Query):
        return exp.In(this=test.this, query=exp.Subquery(this=items.unnest()))
    while isinstance(items, exp.Paren | exp.Cast):
        items = items.this
    if items.is_string and (texts := items_in(items.name)):
        return exp.In(this=test.this, expressions=list(map(exp.Literal.string, texts)))
    if isinstance(items, exp.Array) and items.expressions and not items.find(exp.Query):
        return exp.In(this=test.this, expressions=items.expressions)
    return None
