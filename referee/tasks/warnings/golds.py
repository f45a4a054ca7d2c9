"""Warnings about a gold on its visible database."""

from collections.abc import Iterator

from sqlglot import exp

from referee.engines.result import printable
from referee.engines.tokens import words
from referee.facts.profile.values import Kind, number_in
from referee.facts.profile.visible import Visible
from referee.hidden.analysis.ambiguity import Ambiguity, Probe
from referee.hidden.analysis.names import DOUBLE_QUOTED, Names
from referee.hidden.analysis.requirements import INEQUALITIES
from referee.hidden.analysis.syntax import Node, render, selected
from referee.hidden.analysis.task import TaskAnalysis
from referee.rules.clock import reads_clock
from referee.tasks.result import GoldWarning

PROBE_STEPS = 20_000_000
COLUMN_HOLDERS = (
    *(exp.Select, exp.Alias, exp.Group, exp.Ordered, exp.Distinct, exp.AggFunc, exp.Cast),
    *(exp.Add, exp.Sub, exp.Mul, exp.Div, exp.Round),
)

EMPTY_ANSWER = GoldWarning(
    "empty-answer", "The gold returns no rows on the visible database. Check its constants."
)
TIE_AT_LIMIT = GoldWarning(
    "tie-at-limit",
    "A LIMIT cuts through rows that tie, so the question has several answers. Add a sort key.",
)
BARE_COLUMN = GoldWarning(
    "bare-column",
    "A column that is neither grouped by nor aggregated varies within a group, so SQLite picks"
    " any one of its values. Group by it or aggregate it.",
)
WARNED_AMBIGUITIES = {Ambiguity.TIE_AT_LIMIT: TIE_AT_LIMIT, Ambiguity.BARE_COLUMN: BARE_COLUMN}


def gold_warnings(analysis: TaskAnalysis) -> Iterator[GoldWarning]:
    if not all(answer.rows for answer in analysis.answers):
        yield EMPTY_ANSWER
    if any(answer.cuts_a_tie for answer in analysis.answers):
        yield TIE_AT_LIMIT
    yield from _ambiguities(analysis.probes, analysis.visible)
    for tree in analysis.trees:
        yield from _numbers_as_text(tree, analysis.visible, analysis.names)
        yield from _quoted_text(tree)
    # A tree also holds the views that its gold reads.
    with_views = map(render, analysis.trees) if analysis.names.views else ()
    for sql in (*analysis.task.golds, *with_views):
        yield from _clock(sql, analysis.task.clock)


def weak_databases(
    *, listing_passes: bool, invariants_prevent: bool, is_write: bool
) -> GoldWarning:
    """For a task none of whose hidden databases gives a new answer that has rows."""
    cause = "Make the gold unambiguous"
    if invariants_prevent:
        cause = "The database's invariants rule out every one that would. Loosen them"
    elif is_write:
        cause = (
            "If the gold only inserts constants or only declares something, nothing is wrong."
            " Otherwise make it unambiguous"
        )
    remedy = f"{cause}, or add a hand-written hidden database."
    if listing_passes:
        return GoldWarning(
            "no-hidden-database",
            "No hidden database gives another answer, so listing the visible rows solves the task. "
            + remedy,
        )
    return GoldWarning(
        "empty-hidden-answer",
        "No hidden database gives the gold other rows, only none, so few mistakes can show. "
        + remedy,
    )


def _clock(sql: str, clock: str) -> Iterator[GoldWarning]:
    if reads_clock(" ".join(words(sql))):
        message = f"The gold reads the clock, which stands at {clock}. Agents are told that."
        yield GoldWarning("uses-clock", message)


def _ambiguities(probes: list[Probe], visible: Visible) -> Iterator[GoldWarning]:
    for probe in probes:
        if probe.ambiguity in WARNED_AMBIGUITIES and probe.fires(
            visible.database, visible.clock, PROBE_STEPS
        ):
            yield WARNED_AMBIGUITIES[probe.ambiguity]


def _quoted_text(gold: Node) -> Iterator[GoldWarning]:
    """SQLite reads a misspelt "name" as a string, which only shows where a column should be."""
    for text in gold.find_all(exp.Literal):
        if text.meta.get(DOUBLE_QUOTED) and _stands_for_a_column(text):
            yield GoldWarning(
                "quoted-text",
                f'No column is called "{printable(text.name)}", so SQLite reads it as text.'
                " Correct the name, or put the text in single quotes.",
            )


def _stands_for_a_column(text: Node) -> bool:
    holder = text.parent
    if isinstance(holder, exp.Predicate):
        return not holder.find(exp.Column, exp.Star)
    return isinstance(holder, COLUMN_HOLDERS)


def _numbers_as_text(gold: Node, visible: Visible, names: Names) -> Iterator[GoldWarning]:
    for node in _ranked(gold):
        if ref := names.column_ref(node):
            fmt = visible.column(ref).format
            texts = sorted(v for v in fmt.examples if isinstance(v, str))
            numbers = [number for text in texts if (number := number_in(text)) is not None]
            if fmt.kind is Kind.NUMERAL and numbers != sorted(numbers):
                yield GoldWarning(
                    "numbers-as-text",
                    f"{ref.table}.{ref.column} holds numbers as text, so they are ordered"
                    " as text, with 9 after 10. Cast it to a number.",
                )


def _ranked(gold: Node) -> Iterator[Node]:
    """The expressions whose order matters to the gold."""
    for node in gold.dfs():
        if isinstance(node, exp.Ordered):
            select = node.parent_select
            yield selected(select, node.this) if select else node.this
        elif isinstance(node, (exp.Min, exp.Max, exp.Between, *INEQUALITIES)):
            yield node.this
