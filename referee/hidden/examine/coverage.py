"""Recording in an answer key what a later search will need."""

from collections.abc import Iterable

from msgspec.structs import replace

from referee.answer_key import AnswerKey, Examination
from referee.hidden.analysis.task import TaskAnalysis
from referee.hidden.generate.candidates import Candidate
from referee.spec import TaskSpec
from referee.version import GENERATOR_VERSION


def with_examination(
    key: AnswerKey, analysis: TaskAnalysis, task: TaskSpec, chosen: Iterable[Candidate]
) -> AnswerKey:
    """`task` is without its wording, and `chosen` are the task's generated databases."""
    visible = analysis.visible
    levels = sorted({candidate.plan.relaxation for candidate in chosen})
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
        task=task,
        cues=analysis.cues,
        seed=analysis.seed,
        relaxations=tuple(map(int, levels)),
        reads=reads,
        joins=tuple(dict.fromkeys(joins)),
        keys=tuple(dict.fromkeys(keys)),
        generator=GENERATOR_VERSION,
    )
    return replace(key, examination=examination)
