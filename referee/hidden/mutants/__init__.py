"""Stage 2: mutants, which are queries one plausible mistake away from a gold.

Start at `mutants_of`. `conditions`, `expressions`, `clauses` and `shortcuts` each yield one family
of edits, and use `equivalence` to leave out those that cannot change the result.
"""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial

from sqlglot import exp

from referee.hidden.analysis.syntax import Node, render
from referee.hidden.mutants.clauses import clause_edits
from referee.hidden.mutants.conditions import condition_edits
from referee.hidden.mutants.edits import Context, Edit
from referee.hidden.mutants.expressions import expression_edits
from referee.hidden.mutants.shortcuts import shortcut_edits

MOST_MUTANTS = 60
FAMILIES = (condition_edits, expression_edits, clause_edits, shortcut_edits)


@dataclass(frozen=True)
class Mutant:
    kind: str
    sql: str


def mutants_of(gold: Node, context: Context) -> list[Mutant]:
    """Some may not compile. Those that evidently mean the same as the gold are left out."""
    edits = [edit for node in gold.dfs() for family in FAMILIES for edit in family(node, context)]
    # Held, so that an edit can replace the root.
    holder = exp.Paren(this=gold.copy())
    twins = {id(node): twin for node, twin in zip(gold.dfs(), holder.this.dfs(), strict=True)}
    dialect = context.names.dialect
    write = partial(render, spent=_outlasts_rendering(gold, dialect), dialect=dialect)
    found: dict[str, Mutant] = {}
    for edit in _capped(edits, context):
        with _standing_in(twins[id(edit.node)]) as copy:
            edit.change(copy)
            sql = write(holder.this)
        found.setdefault(sql, Mutant(edit.kind, sql))
    found.pop(write(holder.this), None)
    return list(found.values())


def _outlasts_rendering(gold: Node, dialect: str) -> bool:
    """sqlglot takes some functions apart as it writes them. Any other gold needs no copies."""
    render(used := gold.copy(), spent=True, dialect=dialect)
    parts = ((node, part) for node in used.dfs() for part in node.iter_expressions())
    return used == gold and all(part.parent is node for node, part in parts)


@contextmanager
def _standing_in(node: Node) -> Iterator[Node]:
    """A copy of a node that has its place for a while. Copying the whole tree would be slow."""
    parent, place = node.parent, node.arg_key
    assert parent is not None and place is not None
    held = parent.args[place]
    held = list(held) if isinstance(held, list) else held
    yield node.replace(node.copy())
    parent.set(place, held)


def _capped(edits: list[Edit], context: Context) -> list[Edit]:
    """A long gold has too many; the rarer kinds are all kept."""
    context.rng.shuffle(edits)
    seen: Counter[str] = Counter()
    ranked = []
    for edit in edits:
        seen[edit.kind] += 1
        ranked.append((seen[edit.kind], edit))
    ranked.sort(key=lambda pair: pair[0])
    return [edit for _, edit in ranked[:MOST_MUTANTS]]
