"""The files that people bring: suites, data sets and predictions.

Start at `suites/reading.py` or `predictions/reading.py`. Both get their rows from `records/`,
and find a field under the names in `columns.py`. `zips.py` unpacks, and `files.py` opens.
`replies/` finds the query in a model's reply.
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
