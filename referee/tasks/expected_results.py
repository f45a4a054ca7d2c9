"""Building a task that has expected results and no gold, so nothing to run on other data."""

from msgspec.structs import replace

from referee.answer_key import AnswerKey, GoldKey, Wording
from referee.compare import Comparison, Expected, csv_results
from referee.compare.expected import Rows
from referee.engines import Engine, engine_for
from referee.errors import InputError
from referee.spec import NO_GOLD, TaskSpec
from referee.store import Store
from referee.tasks.result import BuildResult, GoldWarning


def build_without_gold(task: TaskSpec, store: Store) -> BuildResult:
    """Raises `InputError` if the task cannot be played."""
    if not task.expected_results:
        raise InputError("a task needs a gold or an expected result")
    if task.kind == "write" or task.hidden_databases or task.official not in ("", "spider2"):
        raise InputError(
            "a task with no gold cannot write, have hidden databases, or use an official rule"
            " but spider2"
        )
    results = (csv_results.read(each, bool(task.ordered)) for each in task.expected_results)
    golds = tuple(
        GoldKey("", columns, (), False, [reading])
        for columns, expected in results
        for reading in _readings(expected, engine_for(task.database.dialect))
    )
    comparison = Comparison(column_order=True, exact=True)
    key = AnswerKey(
        (task.database.sha256,),
        golds,
        comparison,
        task.clock,
        task.timeout_s,
        task.official,
        wording=Wording(task.question, task.hint),
        dialect=task.database.dialect,
    )
    return BuildResult(key.save(store), warnings=(GoldWarning("no-gold", NO_GOLD),))


def _readings(expected: Expected, engine: Engine) -> list[Expected]:
    """psql writes true as `t`. A column of text may hold that too, so both readings count."""
    columns = (engine.exported(column) for column in zip(*expected.rows, strict=True))
    rows: Rows = list(zip(*columns, strict=True))
    return [expected] if rows == expected.rows else [replace(expected, rows=rows), expected]
