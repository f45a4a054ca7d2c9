"""The report: one HTML page that needs no other file and runs no script."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from referee.compare.display.shown import quoted
from referee.spec import Skipped, SuiteSpec
from referee.version import GRADER_VERSION
from sqlarena.evaluation.figures import SCRIPT_METRICS, FileFigures
from sqlarena.evaluation.grading import GradedAnswer, GradedTask
from sqlarena.evaluation.tables import tables_of


@dataclass(frozen=True)
class Failure:
    graded: GradedTask
    answer: GradedAnswer
    anchor: str
    count: int
    """How many of the task's samples gave this answer."""
    passes: list[str]
    """The labels of the benchmark's own rules that accept it."""


def write_report(
    path: Path,
    suite: SuiteSpec,
    results: Sequence[FileFigures],
    graded: Sequence[GradedTask],
    skipped: Sequence[Skipped],
) -> None:
    templates = Environment(
        loader=PackageLoader("sqlarena.evaluation", ""),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters["percent"] = "{:.1%}".format
    templates.filters["quoted"] = quoted
    shown = {m: label for m, label in SCRIPT_METRICS.items() if m in results[0].metrics}
    failures = [list(_failures(graded, index, shown)) for index in range(len(results))]
    page = templates.get_template("report.html").render(
        suite=suite,
        results=results,
        tables=tables_of(results, "Results"),
        script_metrics=shown,
        failures=failures,
        passing=[Counter(label for one in failed for label in one.passes) for failed in failures],
        skipped=skipped,
        grader=GRADER_VERSION,
    )
    # A model's answer may hold half of a surrogate pair.
    path.write_text(page, encoding="utf-8", errors="backslashreplace")


def _failures(
    graded: Sequence[GradedTask], index: int, metrics: dict[str, str]
) -> Iterator[Failure]:
    for task in graded:
        failed = {answer.sql: answer for answer in task.answers[index] if not answer.correct}
        counts = Counter(answer.sql for answer in task.answers[index])
        for number, (sql, answer) in enumerate(failed.items(), 1):
            passes = [label for m, label in metrics.items() if answer.score(m) is True]
            anchor = f"failure-{index + 1}-{task.task.id}" + f"~{number}" * (number > 1)
            yield Failure(task, answer, anchor, counts[sql], passes)
