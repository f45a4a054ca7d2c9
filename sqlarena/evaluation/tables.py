"""The results as tables of text, and those as Markdown, LaTeX, CSV or for a terminal."""

import csv
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from textwrap import fill
from typing import TextIO

from tabulate import tabulate

from referee.formats.records import guard_cell
from referee.rules.failures import Failure
from referee.rules.standards import standard_note, without_gold
from sqlarena.console.terminal import one_line
from sqlarena.evaluation.figures import SCRIPT_METRICS, Figures, FileFigures

_FORMATS = {
    "text": ("{}\n", "simple"),
    "markdown": ("### {}\n\n", "pipe"),
    "latex": ("% {}\n", "latex_booktabs"),
}
STYLES = (*_FORMATS, "csv")
_SHOWN_K = (2, 4, 8, 16, 32, 64)
# LaTeX would take these for options of the line break, or of the rule, that comes before.
_AFTER_A_BREAK = re.compile(r"^( *)(?=[\[*])", re.MULTILINE)
_MARKDOWN_MARKS = re.compile(r"[\\|*`<\[&$~]|(?<![^\W_])_|_(?![^\W_])")


@dataclass(frozen=True)
class Table:
    title: str
    headings: list[str]
    rows: list[list[str]]
    labels: int = 1
    """How many of the first columns hold names. The rest hold figures."""
    footnote: str = ""


def tables_of(results: Sequence[FileFigures], title: str) -> list[Table]:
    metrics = _shown_metrics(results)
    headings = ["Solved", "Solve rate", "95% interval", *map(label_of, metrics)]

    def breakdown(by: str, groups: Callable[[FileFigures], Mapping[str, Figures]]) -> Table:
        names = [by.title(), "File"] if len(results) > 1 else [by.title()]
        rows = [
            [group, result.name][: len(names)] + _cells(groups(result)[group], metrics)
            for group in groups(results[0])
            for result in results
        ]
        return Table(f"By {by}", names + headings, rows, labels=len(names))

    rows = [[result.name, *_cells(result, metrics)] for result in results]
    first = results[0]
    footnote = standard_note(first.exact_golds, first.tasks)
    if first.without_gold:
        footnote += f" {without_gold(first.without_gold, first.tasks)}"
    return [
        Table(title, ["File", *headings], rows, footnote=footnote),
        *([_comparisons(results)] if len(results) > 1 else []),
        *([_failures(results)] if any(any(r.failures.values()) for r in results) else []),
        breakdown("difficulty", lambda result: result.by_difficulty),
        breakdown("database", lambda result: result.by_database),
    ]


def label_of(metric: str) -> str:
    return SCRIPT_METRICS.get(metric) or metric.replace("majority", "Majority vote")


def write(results: Sequence[FileFigures], title: str, style: str, file: TextIO) -> None:
    if style == "csv":
        csv.writer(file, lineterminator="\n").writerows(_csv_rows(results))
    else:
        print(
            *(_render(table, style) for table in tables_of(results, title)), sep="\n\n", file=file
        )


def _shown_metrics(results: Sequence[FileFigures]) -> list[str]:
    """pass@1 is the solve rate. JSON and CSV have every K."""
    counts = {result.samples for result in results} - {1}
    ks = sorted({*counts, *(k for k in _SHOWN_K if k < max(counts, default=0))})
    scripts = [metric for metric in SCRIPT_METRICS if metric in results[0].metrics]
    return [*scripts, *(f"pass@{k}" for k in ks), *(["majority"] if counts else [])]


def _cells(figures: Figures, metrics: Sequence[str]) -> list[str]:
    return [
        f"{round(figures.solved, 2):,} of {figures.tasks:,}",
        f"{figures.solve_rate:.1%}",
        f"{100 * figures.ci_low:.1f} to {100 * figures.ci_high:.1f}",
        *(f"{figures.metrics[m]:.1%}" if m in figures.metrics else "" for m in metrics),
    ]


def _comparisons(results: Sequence[FileFigures]) -> Table:
    rows = [
        [
            result.name,
            other.name,
            f"{100 * test.difference:+.1f}",
            f"{100 * test.ci_low:+.1f} to {100 * test.ci_high:+.1f}",
            "< 0.001" if test.p_value < 0.001 else f"{test.p_value:.3f}",
            "yes" if test.significant else "no",
        ]
        for index, result in enumerate(results)
        # A file's comparisons leave itself out, so those with later files start at its own index.
        for other, test in zip(results[index + 1 :], result.comparisons[index:], strict=True)
    ]
    headings = ["File", "Against", "Difference", "95% interval", "p", "Significant"]
    return Table("Paired test of solve rates, in points", headings, rows, labels=2)


def _failures(results: Sequence[FileFigures]) -> Table:
    kinds = [kind for kind in Failure if any(result.failures[kind] for result in results)]
    rows = [[r.name, *(f"{r.failures[kind]:,}" for kind in kinds)] for r in results]
    return Table("Failed answers by kind", ["File", *(kind.label for kind in kinds)], rows)


def _render(table: Table, style: str) -> str:
    text = _markdown_text if style == "markdown" else one_line
    title_format, table_format = _FORMATS[style]
    body = tabulate(
        [list(map(text, row)) for row in table.rows],
        [fill(heading, 11) for heading in table.headings] if style == "text" else table.headings,
        tablefmt=table_format,
        colalign=["left" if n < table.labels else "right" for n in range(len(table.headings))],
        disable_numparse=True,
    )
    if style == "latex":
        body = _AFTER_A_BREAK.sub(r"\1{}", body)
    footnote = table.footnote and f"\n\n{'% ' * (style == 'latex')}{table.footnote}"
    return title_format.format(text(table.title)) + body + footnote


def _markdown_text(text: str) -> str:
    return _MARKDOWN_MARKS.sub(r"\\\g<0>", one_line(text))


def _csv_rows(results: Sequence[FileFigures]) -> Iterator[list[object]]:
    """One table of unrounded figures. A row for all tasks has no difficulty and no database."""
    metrics = list(dict.fromkeys(metric for result in results for metric in result.metrics))
    own = ("tasks", "solved", "solve_rate", "ci_low", "ci_high")
    yield ["file", "difficulty", "database", *own, *metrics, "standard"]
    for result in results:
        groups: list[tuple[str, str, Figures]] = [
            ("", "", result),
            *((level, "", figures) for level, figures in result.by_difficulty.items()),
            *(("", name, figures) for name, figures in result.by_database.items()),
        ]
        for level, database, figures in groups:
            yield [
                *(guard_cell(one_line(text)) for text in (result.file, level, database)),
                *(getattr(figures, name) for name in own),
                *map(figures.metrics.get, metrics),
                result.standard,
            ]
