"""Writing a gold's text constants as their column writes its own values.

With every town in capitals, `lower(town) = 'oban'` puts 'OBAN' into the hidden databases, so an
answer that says `town = 'OBAN'` is right there too.
"""

from collections.abc import Sequence

from referee.engines import ColumnRef, Value
from referee.engines.tokens import quote
from referee.facts.profile.values import normalized
from referee.facts.profile.visible import Visible
from referee.hidden.analysis.formulas import CONSTANT_STEPS
from referee.hidden.analysis.requirements import TESTED, TextTest

ROWS_READ = 50
MOST_SPELLINGS = 4


def in_own_form(visible: Visible, ref: ColumnRef, text: str, tests: Sequence[TextTest]) -> str:
    """As much of the column's case and padding as leaves the text passing the same tests."""
    profiled = visible.column(ref)
    if text in profiled.sample_rows:
        return text
    form = profiled.format.text_form
    others = [
        other for other in (form.applied(text), form.case(text), form.padded(text)) if other != text
    ]
    passed = [test for test in tests if others and _passes(visible, test, text)]
    return next((o for o in others if all(_passes(visible, test, o) for test in passed)), text)


def spellings(
    visible: Visible, ref: ColumnRef, constant: str, tests: Sequence[TextTest]
) -> list[Value]:
    """The values of a column that stand for a constant which the gold says it equals."""
    fmt = visible.column(ref).format
    own = [test for test in tests if test.equals == constant]
    alike = fmt.spellings.get(normalized(constant), [])
    found = [v for v in alike if not own or any(_passes(visible, test, v) for test in own)]
    found = found or [value for test in own for value in stored(visible, ref, test.sql)]
    if not found:
        return [in_own_form(visible, ref, constant, own)]
    # A column that spells one value in two ways may well gain a third.
    is_untidy = len(fmt.spellings) < len(fmt.examples)
    return [*list(dict.fromkeys(found))[:MOST_SPELLINGS], *([constant] if is_untidy else [])]


def _passes(visible: Visible, test: TextTest, value: Value) -> bool:
    row = f"SELECT CAST({visible.literal(value)} AS TEXT) AS {TESTED}"
    return bool(visible.rows(f"SELECT 1 FROM ({row}) AS one WHERE {test.sql}", CONSTANT_STEPS))


def stored(visible: Visible, ref: ColumnRef, test: str) -> list[Value]:
    """The table is asked for what the sample lacks, and it knows the column's collation."""
    values = f"SELECT {quote(ref.column)} AS {TESTED} FROM {visible.source(ref.table)}"
    sql = f"SELECT {TESTED} FROM ({values}) AS own WHERE {test} LIMIT {ROWS_READ}"
    return [row[0] for row in visible.rows(sql) or ()]
