"""The default standard on SQL-R1's example golds, whose schemas hold no rows.

Nearly any query matches on the visible database there, so only generated rows can tell.
"""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from pyarrow import parquet
from sqlglot import exp

from benchmarks.hidden_databases.rewrites import rewrites
from benchmarks.hidden_databases.sql_r1 import tables_in
from referee.errors import InputError
from referee.hidden.analysis.syntax import branches, parse, render
from referee.spec import TaskSpec
from referee.tasks.grader import Grader
from referee.tasks.intake.databases import add_script
from referee.types import Graded, Verdict


def empty_schemas(path: Path, grader: Grader, every: int, verbose: bool) -> Iterator[str]:
    tasks = list(_tasks(path, grader, every))
    answers = [_answers(task.golds[0]) for task in tasks]
    asked = [(task, [sql for _, sql in own]) for task, own in zip(tasks, answers, strict=True)]
    tried, passed = Counter[str](), Counter[str]()
    for task, own, grades in zip(tasks, answers, grader.grade(asked, rubric="binary"), strict=True):
        for kind, sql in own:
            if isinstance(graded := grades[sql], Graded) and not graded.shown.error:
                passes = graded.verdict == Verdict.CORRECT
                tried[kind] += 1
                passed[kind] += passes
                if verbose and passes != (kind == "rewrites"):
                    yield f"  row {task.id}, {kind}: {' '.join(sql.split())[:200]}"
    for kind, count in tried.items():
        yield f"{kind}: {passed[kind] / count:.1%} of {count:,} pass"


def _tasks(path: Path, grader: Grader, every: int) -> Iterator[TaskSpec]:
    with grader.pool.borrow() as sandbox:
        for number, row in list(enumerate(parquet.read_table(path).to_pylist()))[::every]:
            script = ";\n".join(tables_in(row))
            with suppress(InputError):
                yield TaskSpec(
                    id=str(number),
                    question=row["question"],
                    database=add_script(sandbox, script, name=row["db_id"]),
                    golds=(row["sql"],),
                    exact_gold=False,
                )


def _answers(gold: str) -> list[tuple[str, str]]:
    found = [("rewrites", sql) for sql in rewrites(gold).values()]
    if (tree := parse(gold)) is None:
        return found
    nulls = ", ".join("NULL" for _ in branches(tree)[0].expressions)
    found.append(("answers with no rows", f"SELECT {nulls} WHERE 0"))
    if (where := tree.find(exp.Where)) and where.find(exp.Literal):
        where.pop()
        found.append(("golds without a WHERE", render(tree)))
    return found
