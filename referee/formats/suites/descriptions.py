"""Column notes from BIRD's description files: one CSV file for each table."""

import io
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from referee.formats import files
from referee.formats.records import key_name, tables
from referee.sandbox import Sandbox
from referee.spec import DatabaseSpec
from referee.tasks.intake.databases import column_keys


def read(
    folder: Path, root: Path, database: DatabaseSpec, sandbox: Sandbox
) -> tuple[dict[str, str], list[str]]:
    """The notes, and what to report. A row about a column that does not exist is ignored."""
    sheets = sorted(folder.glob("database_description/[!.]*.csv"))
    columns = column_keys(sandbox, database.sha256) if sheets else {}
    notes, problems = {}, []
    for sheet in sheets:
        path = str(sheet.relative_to(root))
        if not any(key.startswith(f"{sheet.stem.lower()}.") for key in columns):
            problems.append(
                f"{path} matches no table of {database.name}, so its descriptions are not used. "
                "Name the file after its table."
            )
            continue
        for row in _rows(files.read_bytes(files.inside(root, path))):
            key = columns.get(f"{sheet.stem}.{row.get('original_column_name')}".lower())
            if key and (note := _note(row)):
                notes[key] = note
    return notes, problems


def _rows(content: bytes) -> Iterator[dict[str, str]]:
    """Read more leniently than a sheet: a ragged row is no reason to lose a database."""
    # The published files hold stray Windows bytes, mostly bullets, among UTF-8 text.
    text = content.decode("utf-8-sig", errors="ignore").replace("\0", "")
    if header := tables.csv_header(text[:100_000], lambda names: "original_column_name" in names):
        rows = tables.csv_reader(io.StringIO(text, None), header.delimiter)
        for cells in islice(rows, header.row, None):
            yield dict(zip(map(key_name, header.names), map(str.strip, cells), strict=False))


def _note(row: dict[str, str]) -> str:
    """The column's long name stands in for a description, if it says more than the short one."""
    long_name = row.get("column_name", "")
    if key_name(long_name) == key_name(row["original_column_name"]):
        long_name = ""
    parts = [row.get("column_description") or long_name, row.get("value_description", "")]
    return "; ".join(" ".join(part.split()) for part in parts if part)
