"""The visible rows that a gold names, and the keys that they keep in every hidden database.

`gender = 'Female'` names a row, so `gender_id = 2` is a fair way to say it. `country = 'Spain'`
only describes the one port that lies there, and that port's id is a looked-up result.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, islice, product

from referee.compare import Expected
from referee.engines import ColumnRef, Value
from referee.facts.profile.foreign_keys import lineage
from referee.facts.profile.sampling import Record
from referee.facts.profile.tables import NAMING
from referee.facts.profile.values import normalized
from referee.facts.profile.visible import Visible
from referee.hidden.analysis.boundary_values import exact_values
from referee.hidden.analysis.requirements import QueryRequirements

MOST_PAIRS = 25


@dataclass(frozen=True)
class NamedRow:
    table: str
    row: Record
    name: Record
    """The constants that pick it out: one, or two such as a first and a last name."""
    key: Record
    """The key that it keeps. It is empty if the gold outputs the key."""
    aliases: Record
    """Its other names, which it keeps where the gold does not read them."""


def named_rows(
    visible: Visible,
    requirements: QueryRequirements,
    answers: Sequence[Expected],
    given_ids: Sequence[int],
) -> list[NamedRow]:
    """`answers` are the golds' visible results, and `given_ids` those that the wording gives."""
    shown = {value for answer in answers for row in answer.rows for value in row}
    found: list[NamedRow] = []
    constants = _constants(visible, requirements)
    for table in dict.fromkeys(ref.table for ref in constants):
        own = {ref.column: values for ref, values in constants.items() if ref.table == table}
        for name, row, is_name in _picked_out(visible, table, own):
            key = {column: row[column] for column in key_columns(visible, table)}
            is_given = any(value in given_ids for value in key.values())
            is_output = any(
                value in shown and outputs_key(visible, requirements, ColumnRef(table, column))
                for column, value in key.items()
            )
            if is_name or is_given:
                kept = {} if is_output and not is_given else key
                aliases = _aliases(visible, requirements, table, row)
                found.append(NamedRow(table, row, name, kept, aliases))
    return found


def key_columns(visible: Visible, table: str) -> list[str]:
    """A table's primary key, and the columns that other tables refer to."""
    referred = [key for fk in visible.foreign_keys if fk.parent == table for key in fk.keys]
    return list(dict.fromkeys([*visible.schema.tables[table].primary_key, *referred]))


def outputs_key(visible: Visible, requirements: QueryRequirements, key: ColumnRef) -> bool:
    """Whether the gold's result has a key's column, or one that holds the same values."""
    root = lineage(key, visible.foreign_keys)[-1]
    outputs = set(requirements.outputs)
    outputs.update([ref for pair in requirements.joins if outputs & {*pair} for ref in pair])
    return any(lineage(ref, visible.foreign_keys)[-1] == root for ref in outputs)


def rows_with(visible: Visible, table: str, values: Record) -> list[Record]:
    """Up to two visible rows with these values or, failing that, with other spellings of them."""
    profile = visible.tables[table]
    condition = " AND ".join(visible.among(column, [value]) for column, value in values.items())
    if rows := visible.find(table, condition, limit=2):
        return rows
    alike = {
        column: profile.columns[column].format.spellings.get(normalized(value), [])
        for column, value in values.items()
    }
    matching = (row for row in profile.rows if all(row[c] in alike[c] for c in alike))
    return list(islice(matching, 2))


def _constants(visible: Visible, requirements: QueryRequirements) -> dict[ColumnRef, list[Value]]:
    """The values that the gold asks for. `gender_id = 2` asks for one of `gender.id`."""
    found: dict[ColumnRef, list[Value]] = {}
    for ref in requirements.equals:
        root = lineage(ref, visible.foreign_keys)[-1]
        for value in exact_values(visible, requirements, ref):
            if root == ref or value in visible.column(root).sample_rows or isinstance(value, int):
                found.setdefault(root, []).append(value)
    return found


def _aliases(visible: Visible, requirements: QueryRequirements, table: str, row: Record) -> Record:
    profile, keys = visible.tables[table], key_columns(visible, table)
    refs = [ColumnRef(table, column) for column in profile.columns if column not in keys]
    joined = {ref for pair in requirements.joins for ref in pair}
    return {
        ref.column: row[ref.column]
        for ref in refs
        if isinstance(row[ref.column], str) and ref not in requirements.used and ref not in joined
        if len(lineage(ref, visible.foreign_keys)) == 1 and profile.names_rows(ref.column)
        if sum(other[ref.column] == row[ref.column] for other in profile.rows) <= 1
    }


def _picked_out(
    visible: Visible, table: str, constants: dict[str, list[Value]]
) -> Iterator[tuple[Record, Record, bool]]:
    """Constants that one row holds, that row, and whether they are its name."""
    profile = visible.tables[table]
    for column, values in constants.items():
        for value in dict.fromkeys(values):
            rows = rows_with(visible, table, {column: value})
            if len(rows) == 1:
                yield {column: value}, rows[0], profile.names_rows(column)
    for pair in combinations(constants, 2):
        if all(map(NAMING.search, pair)) or {pair, pair[::-1]} & {*profile.name_pairs}:
            for both in islice(product(*(constants[column] for column in pair)), MOST_PAIRS):
                name = dict(zip(pair, both, strict=True))
                if len(rows := rows_with(visible, table, name)) == 1:
                    yield name, rows[0], True
