"""A gold with the bodies of the database's own functions in place of their calls.

`paid(id) > 200` becomes `(SELECT sum(fee) FROM due WHERE boat_id = boat.id) > 200`, whose columns
and constants can be read as any others.
"""

from itertools import islice

from sqlglot import exp

from referee.facts.profile.definitions import Function
from referee.facts.profile.visible import Visible
from referee.hidden.analysis.names import Names
from referee.hidden.analysis.syntax import Node, in_dialect, render

MOST_CALLS = 8


def unfolded(tree: Node, names: Names, visible: Visible) -> Node:
    """A call stays if the engine would refuse the query with its body."""
    kept = 0
    for _ in range(MOST_CALLS if visible.functions else 0):
        new = tree.copy()
        calls = (c for c in new.find_all(exp.Anonymous) if c.name.lower() in visible.functions)
        if not (call := next(islice(calls, kept, None), None)):
            break
        is_done = _unfold(call, visible.functions[call.name.lower()], names)
        if is_done and visible.compiles(render(in_dialect(new, names.dialect))):
            tree = new
        else:
            kept += 1
    return tree


def _unfold(call: Node, function: Function, names: Names) -> bool:
    if not isinstance(body := names.read(function.query), exp.Query):
        return False
    for column in call.find_all(exp.Column):
        if source := names.source(column):
            column.set("table", exp.to_identifier(source.alias_or_name, quoted=True))
            _rename(body, column.table)
    given = dict(zip(function.parameters, call.expressions, strict=False))
    given |= {str(place): argument for place, argument in enumerate(call.expressions, 1)}
    for use in list(body.find_all(exp.Column, exp.Parameter)):
        if isinstance(use, exp.Column) and names.source(use):
            continue
        if row := given.get(use.text("table")):
            use.set("table", row.this.copy() if isinstance(row, exp.Column) else None)
        elif value := given.get(use.name):
            use.replace(value.copy() if isinstance(value, exp.Column) else exp.paren(value))
    place = call.parent if isinstance(call.parent, exp.Dot | exp.Table) else call
    if isinstance(place, exp.Table):
        place.replace(body.subquery(place.alias or call.name))
    elif isinstance(body, exp.Select) and sum(map(bool, body.args.values())) == 1:
        place.replace(exp.paren(body.expressions[0].unalias()))
    else:
        place.replace(exp.Subquery(this=body))
    return True


def _rename(body: Node, name: str) -> None:
    """Its own table of this name, which would hide the caller's."""
    new = exp.to_identifier(f"{name}_within")
    for table in body.find_all(exp.Table):
        if table.alias_or_name == name:
            table.set("alias", exp.TableAlias(this=new.copy()))
            for column in (c for c in body.find_all(exp.Column) if c.table == name):
                column.set("table", new.copy())
