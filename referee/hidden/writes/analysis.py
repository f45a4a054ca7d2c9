"""A write task as the generator studies it."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from referee.answer_key import AnswerKey
from referee.compare import Comparison
from referee.compare.gold import Gold
from referee.engines.write_rule import WriteRule
from referee.facts.profile.visible import Visible, open_visible
from referee.hidden.analysis.named_rows import NamedRow, named_rows
from referee.hidden.analysis.syntax import Node, parse, render
from referee.hidden.analysis.task import TaskAnalysis
from referee.hidden.mutants import MOST_MUTANTS, Mutant
from referee.hidden.writes.constants import Constants, sharing_the_name
from referee.hidden.writes.documents import with_another_member
from referee.hidden.writes.mutants import statement_mutants
from referee.hidden.writes.statements import (
    conflict_query,
    parse_statements,
    query_of,
    script,
    table_query,
    with_query,
)
from referee.limits import Limits
from referee.spec import TaskSpec
from referee.wording.cues import Cues


@dataclass(frozen=True)
class WriteAnalysis(TaskAnalysis):
    """`answers` holds the changes that each gold makes to the visible database."""

    key: AnswerKey

    @property
    def write(self) -> WriteRule | None:
        return self.key.write

    @property
    def comparison(self) -> Comparison:
        return self.key.comparison

    @cached_property
    def visible(self) -> Visible:
        documents = with_another_member(self._statements, self.shared)
        return super().visible.for_task(self.task.clock, documents)

    @cached_property
    def golds(self) -> list[Gold]:
        return [Gold.of(sql, self.task, self.write) for sql in self.task.golds]

    @cached_property
    def queries(self) -> list[str]:
        found = [self._query(s) or table_query(s) for s in self._statements]
        found += map(conflict_query, self._statements)
        texts = [render(query) for query in found if query]
        texts += [sql for constants in self._constants for sql in constants.queries()]
        return list(filter(self.shared.compiles, dict.fromkeys(texts)))

    @cached_property
    def implicit_constraints(self) -> list[str]:
        new = (sql for each in self._constants for sql in each.namesakes(self.requirements))
        absent = (sql for each in self._constants for sql in each.absences())
        # Where only its key can vary, a named row would otherwise get to share its name.
        twins = map(sharing_the_name, self.named_rows)
        own = [*filter(self._finds_nothing, (*new, *twins)), *filter(self.visible.compiles, absent)]
        return [*super().implicit_constraints, *dict.fromkeys(own)]

    @cached_property
    def _statements(self) -> list[Node]:
        return [statement for sql in self.task.golds for statement in parse_statements(sql)]

    @cached_property
    def _constants(self) -> list[Constants]:
        return list(filter(None, (Constants.of(each, self.shared) for each in self._statements)))

    def reads(self, gold: str) -> list[tuple[str, str]]:
        """It is run, since one statement may need what another makes."""
        database = self.shared.database
        database.run(gold, clock=self.task.clock, limits=Limits().ceilings, write=self.write)
        return sorted(database.reads)

    @cached_property
    def named_rows(self) -> list[NamedRow]:
        """A write has no output, so every row that it names keeps its key."""
        return named_rows(self.visible, self.requirements, (), self.cues.ids)

    @cached_property
    def repeats_decide(self) -> bool:
        return True

    @cached_property
    def mutants(self) -> list[Mutant]:
        statements = parse_statements(self.task.golds[0])
        found: dict[str, Mutant] = {}
        for kind, changed in (
            *statement_mutants(statements, self.visible),
            *self._query_mutants(statements),
        ):
            found.setdefault(sql := script(changed), Mutant(kind, sql))
        found.pop(script(statements), None)
        return list(found.values())[: 2 * MOST_MUTANTS]

    def _query_mutants(self, statements: list[Node]) -> Iterator[tuple[str, list[Node]]]:
        for place, statement in enumerate(statements):
            query = self._query(statement)
            tree = self.names.read(render(query)) if query else None
            # Where the statement has no place for a change, it comes back as this.
            unchanged = tree and with_query(statement, tree.copy())
            for mutant in self.mutants_of(tree) if tree else ():
                changed = (mutated := parse(mutant.sql)) and with_query(statement, mutated)
                if changed and unchanged and render(changed) != render(unchanged):
                    yield mutant.kind, [*statements[:place], changed, *statements[place + 1 :]]

    def _query(self, statement: Node) -> Node | None:
        """An earlier statement may make the column that this one sets, or one that it reads."""
        queries = (query_of(statement), query_of(statement, old_values=False))
        return next((q for q in queries if q and self.shared.compiles(render(q))), None)


def analysis_for(
    task: TaskSpec, key: AnswerKey, visible: Path, seed: str, cues: Cues
) -> TaskAnalysis:
    """Of a task of either kind."""
    parts = task, open_visible(visible), [gold.expected[0] for gold in key.golds], seed, cues
    return WriteAnalysis(*parts, key) if key.write else TaskAnalysis(*parts)
