"""Mistakes in a write that are not mistakes in its queries."""

from collections.abc import Iterator

from sqlglot import exp

from referee.facts.profile.visible import Visible
from referee.hidden.analysis.syntax import Node
from referee.hidden.writes.constants import MEETS_CONFLICTS, Constants


def statement_mutants(statements: list[Node], visible: Visible) -> Iterator[tuple[str, list[Node]]]:
    """Each kind of mistake, with the statements that make it."""
    for place, statement in enumerate(statements):
        before, after = statements[:place], statements[place + 1 :]
        if before or after:
            yield "drop a statement", [*before, *after]
        if after:
            yield "swap two statements", [*before, after[0], statement, *after[1:]]
        for kind, changed in _changed(statement):
            yield kind, [*before, changed, *after]
        if (constants := Constants.of(statement, visible)) and constants.key:
            yield "update without inserting", [*before, constants.only_conflicts(), *after]


def _changed(statement: Node) -> Iterator[tuple[str, Node]]:
    def without(clause: str) -> Node:
        copy = statement.copy()
        copy.set(clause, None)
        return copy

    if statement.args.get("where"):
        yield "drop the WHERE", without("where")
    if isinstance(statement, exp.Update) and len(statement.expressions) > 1:
        for place in range(len(statement.expressions)):
            shorter = statement.copy()
            shorter.expressions[place].pop()
            yield "drop an assignment", shorter
    if isinstance(statement, exp.Insert) and statement.args.get("alternative") in MEETS_CONFLICTS:
        yield "drop the upsert", without("alternative")
    if conflict := statement.args.get("conflict"):
        yield "drop the upsert", without("conflict")
        for alternative in ("IGNORE", "REPLACE") if conflict.expressions else ("REPLACE",):
            copy = without("conflict")
            copy.set("alternative", alternative)
            yield "change the upsert", copy
        if conflict.args.get("where"):
            copy = statement.copy()
            copy.args["conflict"].set("where", None)
            yield "drop the WHERE", copy
