"""What an agent is told after a step: what to try next, and never the answer.

It is written from `Graded` alone, which holds no gold, no expected row, no table name of the
gold's and nothing from a hidden database. So it cannot give any of them away.
"""

import re

from referee.rules.catalogues import SHOW_SCHEMA
from referee.spec import ENGINE_NAMES
from referee.types import Fit, Graded, Verdict

_REMEDIES = {
    Verdict.TIMEOUT: "Look for a join with no condition, or a recursion that never ends.",
    Verdict.TOO_LARGE: "Filter or aggregate earlier, and check that every join has a condition.",
    Verdict.FORBIDDEN: "Send a single SELECT.",
}
# Each in SQLite's words, then in PostgreSQL's.
_UNKNOWN_NAME = re.compile(r"no such (table|column)|(relation|column) .* does not exist$")
_AMBIGUOUS = re.compile(r"ambiguous column name|column reference .* is ambiguous")
_UNKNOWN_FUNCTION = re.compile(r"no such function|function .* does not exist")


def feedback(
    graded: Graded,
    *,
    suggest_exploring: bool = False,
    schema_known: bool = True,
    dialect: str = "sqlite",
) -> str:
    if graded.verdict == Verdict.CORRECT:
        return "Correct."
    if error := graded.shown.error:
        naming = "Check the name against the schema." if schema_known else "Try another name."
        exploring = f"{SHOW_SCHEMA[dialect]} shows the schema and costs no attempt."
        remedy = _remedy(graded, error, exploring if suggest_exploring else naming, dialect)
        return f"The query failed: {error}. {remedy}".strip()
    if graded.form.writes:
        return _wrong_changes(graded.fit)
    if graded.fit is None:
        return "Explored: the query was not graded and cost no attempt."
    return _mismatch(graded.fit)


def _remedy(graded: Graded, error: str, for_a_name: str, dialect: str) -> str:
    if graded.form.writes and graded.verdict == Verdict.FORBIDDEN:
        return "Change rows, tables, views and indexes only."
    if graded.verdict in _REMEDIES:
        return _REMEDIES[graded.verdict]
    if _UNKNOWN_NAME.match(error):
        return for_a_name
    if _AMBIGUOUS.match(error):
        return "Put its table's name or alias before it."
    if _UNKNOWN_FUNCTION.match(error) or not graded.form.parses:
        what = "it" if graded.form.writes else "one statement,"
        return f"Write {what} in {ENGINE_NAMES[dialect]}'s dialect."
    return ""


def _wrong_changes(fit: Fit | None) -> str:
    if fit is None:
        return "Nothing was changed. This task asks for a change; explore to read the data."
    if fit.matches:
        return _mismatch(fit)
    if fit.shared_rows == fit.rows:
        return "Some changes are missing. Check the conditions, and each part of the request."
    if fit.shared_rows == fit.gold_rows:
        return "More was changed than was asked for. Check each WHERE."
    return "Some changes are wrong. Check which rows are chosen, and the values that they get."


def _mismatch(fit: Fit) -> str:
    if fit.matches:
        return "The answer fits the visible data but fails on other data with the same schema."
    if not fit.reads_table:
        return "The query reads no table. Work the answer out from the data."
    if fit.columns != fit.gold_columns:
        return (
            f"Wrong number of columns: {fit.columns} returned, {fit.gold_columns} expected. "
            "Select exactly what the question asks for."
        )
    missing, extra = fit.shared_rows < fit.gold_rows, fit.shared_rows < fit.rows
    if not missing and not extra:
        return "The rows are right but in the wrong order. Check ORDER BY."
    if not fit.rows:
        return "Rows are missing: the query returned none. Check the filters and their values."
    if not extra:
        return "Some rows are missing. Check the filters, the kind of join, DISTINCT and LIMIT."
    if not missing:
        return "There are extra rows. Check the filters, the joins, duplicates and LIMIT."
    if fit.rows != fit.gold_rows:
        amount = "many" if fit.rows > fit.gold_rows else "few"
        return f"Too {amount} rows, and some have wrong values. Check the filters and grouping."
    if fit.shared_rows:
        return "The number of rows is right, but some have wrong values. Check how they are made."
    return "The shape is right, but the values are wrong. Check the columns and the calculation."
