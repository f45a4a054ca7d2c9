"""What an empty column would hold, going by how the golds use it.

Many data sets give a schema with no rows, and declare every column as text. If the gold says
`year > 1999`, the column holds numbers, and if it says `json_extract(meta, '$.coupon')`, JSON.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from sqlglot import exp

from referee.engines import ColumnRef, Value
from referee.facts.profile.documents import Path, with_value
from referee.facts.profile.values import Kind, day_in, number_in
from referee.facts.profile.visible import Visible
from referee.hidden.analysis.formulas import path_in
from referee.hidden.analysis.names import Names
from referee.hidden.analysis.syntax import Node

NUMBERS = (12, 13, 15, 18, 23, 31)
DATES = ("2023-06-14", "2024-03-09", "2024-11-21")
WORDS = ("alder", "birch", "cedar")
OF_NUMBERS = (exp.Sum, exp.Avg, exp.Add, exp.Sub, exp.Mul, exp.Div, exp.Round, exp.Abs)
OF_DATES = (exp.TimeToStr, exp.TsOrDsToTimestamp, exp.Date, exp.Year, exp.Month, exp.Extract)
DATE_FUNCTIONS = ("julianday", "datetime", "unixepoch", "strftime", "date")
OF_DOCUMENTS = (exp.JSONExtract, exp.JSONExtractScalar)


def examples_for_empty_columns(
    golds: Sequence[Node], visible: Visible, names: Names
) -> dict[ColumnRef, list[Value]]:
    """For the columns that have no values, and whose declared type says only that they are text."""
    found: dict[ColumnRef, list[Value]] = {}
    paths: dict[ColumnRef, dict[Path, Sequence[Value]]] = defaultdict(dict)
    has_empty = any(not c.sample_rows for t in visible.tables.values() for c in t.columns.values())
    for column in (c for gold in golds if has_empty for c in gold.find_all(exp.Column)):
        ref, holder = names.column_ref(column), column.parent
        if not (ref and holder and _is_unknown(visible, ref)):
            continue
        if isinstance(holder, OF_DOCUMENTS):
            while isinstance(holder.parent, OF_DOCUMENTS):
                holder = holder.parent
            paths[ref][path_in(holder)] = _examples(holder) or WORDS
        elif holder.name.lower().startswith("json") and isinstance(holder, exp.Anonymous):
            paths[ref].setdefault((0,), WORDS)
        elif examples := _examples(column):
            declared = visible.schema.tables[ref.table].column(ref.column)
            is_text = bool(declared and declared.type)
            found.setdefault(ref, []).extend(str(v) if is_text else v for v in examples)
    found |= {ref: list(_documents(own)) for ref, own in paths.items()}
    return {ref: list(dict.fromkeys(examples)) for ref, examples in found.items()}


def _is_unknown(visible: Visible, ref: ColumnRef) -> bool:
    column = visible.column(ref)
    is_stand_in = column.format.kind is Kind.TEXT and column.format.examples[0] == WORDS[0]
    return is_stand_in and not column.sample_rows


def _examples(node: Node) -> Sequence[Value]:
    holder = node.parent
    if holder is None:
        return ()
    if isinstance(holder, OF_DATES) or holder.name.lower() in DATE_FUNCTIONS:
        return DATES
    constants = [c.name for c in holder.iter_expressions() if isinstance(c, exp.Literal)]
    if isinstance(holder, exp.Predicate) and constants:
        if all(map(day_in, constants)):
            return [*constants, *(date + constants[0][10:] for date in DATES)]
        numbers = [n for n in map(number_in, constants) if n is not None]
        # Texts of one length are in the same order as their numbers.
        near = (n + step for n in numbers for step in (0, -7, -2, 3, 6))
        lengths = {len(str(n)) for n in numbers}
        return [n for n in near if len(str(n)) in lengths and n >= min(0, *numbers)]
    is_cast = isinstance(holder, exp.Cast) and holder.to.is_type(*exp.DataType.NUMERIC_TYPES)
    return NUMBERS if is_cast or isinstance(holder, OF_NUMBERS) else ()


def _documents(paths: dict[Path, Sequence[Value]]) -> Iterator[Value]:
    """Three with every path, and one with none."""
    empty = "[]" if all(path[:1] == (0,) for path in paths) else "{}"
    for number in range(3):
        document = empty
        for path, values in paths.items():
            document = (
                with_value(document, path, values[number % len(values)]) if path else document
            )
        yield document
    yield empty
