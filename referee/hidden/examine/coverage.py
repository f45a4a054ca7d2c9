"""Recording in an answer key what a later search will need."""

from collections.abc import Iterable

from msgspec.structs import replace

from referee.answer_key import AnswerKey, Examination
from referee.hidden.analysis.task import TaskAnalysis
from referee.hidden.examine.plans import small_recipe
from referee.hidden.examine.spares import Spare, SpareTable, pack
from referee.hidden.generate.candidates import Candidate, CandidateBuilder
from referee.hidden.generate.plan import Plan
from referee.tasks.hashing import essence

SPARES = 3
SPARE_TRIES = 10
MOST_SPARE_CELLS = 1_500
"""A key is read for every answer, so it stays small."""


def with_examination(
    key: AnswerKey, analysis: TaskAnalysis, builder: CandidateBuilder, chosen: Iterable[Candidate]
) -> AnswerKey:
    """`chosen` are the task's generated databases."""
    visible = analysis.visible
    plans = {candidate.plan.relaxation: candidate.plan for candidate in chosen}
    levels = sorted(plans)
    reads = tuple(tuple(analysis.reads(gold.sql)) for gold in key.golds)
    tables = {table for read in reads for table, _ in read}
    joins = (
        (child.column.lower(), parent.column.lower())
        for fk in visible.foreign_keys
        if tables & {fk.child.lower(), fk.parent.lower()}
        for child, parent in fk.pairs
    )
    keys = (
        column.lower()
        for table in visible.schema.tables.values()
        if table.name.lower() in tables
        for column in table.primary_key
    )
    examination = Examination(
        task=essence(analysis.task),
        cues=analysis.cues,
        seed=analysis.seed,
        relaxations=tuple(map(int, levels)),
        reads=reads,
        joins=tuple(dict.fromkeys(joins)),
        keys=tuple(dict.fromkeys(keys)),
        spares=pack(_spares(analysis, builder, [plans[level] for level in levels])),
    )
    return replace(key, examination=examination)


def _spares(analysis: TaskAnalysis, builder: CandidateBuilder, plans: list[Plan]) -> list[Spare]:
    """None for a write, which needs every table, or a virtual table, which cannot be refilled."""
    schema = analysis.visible.schema
    is_virtual = schema.text_indexes or any(table.virtual for table in schema.tables.values())
    if not plans or analysis.write or is_virtual:
        return []
    found: list[Spare] = []
    for number in range(SPARE_TRIES):
        plan = plans[-1 - number % len(plans)]
        draft = builder.draft(plan, small_recipe(plan, analysis.seed, number))
        if draft and (drafted := builder.drafted_rows(draft)):
            tables = [SpareTable(table.name, table.stored, rows) for table, rows in drafted]
            if sum(len(table.rows) * len(table.columns) for table in tables) <= MOST_SPARE_CELLS:
                found.append(Spare(tables, draft.answers))
        if len(found) == SPARES:
            break
    return found
