"""What a function that gives a row for each item of a column's value gives for the first.

So a test of any item can be tried on a single row: in `FROM boat, unnest(flags) AS flag`,
`flag <> 'red'` is taken for `(flags)[1] <> 'red'`.
"""

import re

import sqlglot
from sqlglot import exp

from referee.engines.postgres.values import literal

Node = exp.Expr

_FIRST_KEY = "jsonb_path_query_first(CAST(:whole AS jsonb), '$.keyvalue().key') #>> '{}'"
_FIRST_VALUE = "jsonb_path_query_first(CAST(:whole AS jsonb), '$.*')"
_OUTPUTS = {
    "unnest": {"": "(:whole)[1]"},
    "array_elements": {"value": "(:whole) -> 0"},
    "array_elements_text": {"value": "(:whole) ->> 0"},
    "object_keys": {"": _FIRST_KEY},
    "each": {"key": _FIRST_KEY, "value": _FIRST_VALUE},
    "each_text": {"key": _FIRST_KEY, "value": f"{_FIRST_VALUE} #>> '{{}}'"},
}
"""For each function, its outputs by their own names. One that has none is named as its table."""
_RECORDS = {"to_recordset": "(:whole) -> 0 ->> {}", "to_record": "(:whole) ->> {}"}
_COUNTS = {"unnest": "cardinality(:whole)"}
_COUNT_OF_JSON = "jsonb_array_length(CAST(:whole AS jsonb))"
_OF_JSON = re.compile("^jsonb?_")


def first_item(holder: Node, name: str) -> Node | None:
    """Of the output `name` of a FROM item or, with no name, of a call in a select list."""
    call = holder.this if isinstance(holder, exp.Table | exp.Lateral) else holder
    if isinstance(call, exp.Unnest | exp.Explode):
        function = "unnest"
    elif isinstance(call, exp.Anonymous) and _OF_JSON.match(call.name.lower()):
        function = _OF_JSON.sub("", call.name.lower())
    else:
        return None
    whole = call.this if isinstance(call, exp.Explode) else next(iter(call.expressions), None)
    if whole is None or not whole.find(exp.Column):
        return None
    outputs = _outputs(holder, function)
    if not (sql := outputs.get(name) if name else next(iter(outputs.values()), None)):
        return None
    item = exp.replace_placeholders(sqlglot.parse_one(sql, read="postgres"), whole=whole.copy())
    # It is no part of the query, but its names are looked up where the call stands.
    item.parent = holder
    return item


def _outputs(holder: Node, function: str) -> dict[str, str]:
    """By the names that the query gives them. An item's number is taken for that of the last."""
    alias = holder.args.get("alias")
    columns = list(alias.columns) if alias else []
    if function in _RECORDS:
        return {
            c.name.lower(): f"CAST({_RECORDS[function].format(literal(c.name))} AS {_type(c)})"
            for c in columns
            if isinstance(c, exp.ColumnDef)
        }
    own = _OUTPUTS.get(function, {})
    columns += [offset] if isinstance(offset := holder.args.get("offset"), Node) else []
    names = [column.name.lower() for column in columns]
    found = dict(zip([*names, *list(own)[len(names) :]], own.values(), strict=False))
    if len(own) == 1:
        found.setdefault(holder.alias.lower() or function, *own.values())
        found |= dict.fromkeys(names[1:2], _COUNTS.get(function, _COUNT_OF_JSON))
    return found


def _type(column: exp.ColumnDef) -> str:
    kind: Node = column.args["kind"]
    return kind.sql("postgres")
