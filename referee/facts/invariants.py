"""Facts that are given as a query: a curator's, and those that keep a gold unambiguous."""

from dataclasses import dataclass
from functools import cached_property

from referee.engines import ColumnRef
from referee.engines.tokens import tokens
from referee.facts.evidence import Given
from referee.facts.fact import Fact
from referee.facts.profile.visible import Visible


@dataclass(frozen=True, eq=False)
class Invariant(Fact):
    sql: str
    """A query that must return no rows."""

    @cached_property
    def violations(self) -> str:
        """Without a last semicolon or comment, so that it can stand inside another query."""
        return self.sql[: max((token.end for token in tokens(self.sql)), default=0)]

    @cached_property
    def columns(self) -> frozenset[ColumnRef]:
        return frozenset(self.visible.columns_read(self.sql))

    @cached_property
    def tables(self) -> frozenset[str]:
        """Those joined by USING too, whose columns an engine may not report."""
        found = map(self.visible.schema.table, self.visible.database.tables_read(self.sql))
        return frozenset(table.name for table in found if table) | {r.table for r in self.columns}


def invariant(visible: Visible, sql: str, basis: Given = Given.DECLARED) -> Invariant:
    return Invariant(visible, "", sql, basis=basis)
