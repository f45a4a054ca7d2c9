"""Building a task that has expected results and no gold, so nothing to run on other data."""

from referee.answer_key import AnswerKey, GoldKey, Wording
from referee.compare import Comparison, csv_results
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
    golds = tuple(GoldKey("", columns, (), False, [expected]) for columns, expected in results)
    comparison = Comparison(column_order=True, exact=True)
    key = AnswerKey(
        (task.database.sha256,),
        golds,
        comparison,
        task.clock,
        task.timeout_s,
        task.official,
        wording=Wording(task.question, task.hint),
    )
    return BuildResult(key.save(store), warnings=(GoldWarning("no-gold", NO_GOLD),))
