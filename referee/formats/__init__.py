"""The files that people bring: suites, data sets and predictions.

    suites/            a file of tasks. Start at `suites/reading.py`
    predictions/       a file of answers. Start at `predictions/reading.py`
    records/           the rows of a JSON, CSV, Parquet or xlsx file, for both of those
    replies/           the query in a model's reply
    traces             an agent's messages, usage and settings
    columns            the usual names of each field's column
    task_rows          what a row says of its task, for a file and for `Reward`
    field_values       how people write a field's value
    database_folders   where a row's database may be
    files, zips        opening and unpacking

A new kind of file that holds rows is a reader in `records/`. A data set that only lays its rows out
in a new way is a layout in `suites/layouts.py`, or other names in `columns`.
"""

from typing import TYPE_CHECKING

from referee.late_imports import from_modules

if TYPE_CHECKING:
    from referee.formats.columns import MissingColumn, parse_columns
    from referee.formats.predictions.matching import Question
    from referee.formats.predictions.reading import Predictions, read_answers
    from referee.formats.suites.reading import FORMATS, read_suite
    from referee.formats.suites.writing import write_sheet, write_suite
else:
    __getattr__ = from_modules(
        __name__, "columns", "predictions.reading", "suites.reading", "suites.writing"
    )

__all__ = [
    "FORMATS",
    "MissingColumn",
    "Predictions",
    "Question",
    "parse_columns",
    "read_answers",
    "read_suite",
    "write_sheet",
    "write_suite",
]
