"""The files that people bring: suites, data sets and predictions.

Start at `suites/reading.py` or `predictions/reading.py`. Both get their rows from `records/`,
and find a field under the names in `columns.py`. `zips.py` unpacks, and `files.py` opens.
`replies/` finds the query in a model's reply.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from referee.formats.columns import MissingColumn, parse_columns
    from referee.formats.predictions.matching import Question
    from referee.formats.predictions.reading import Predictions, read_answers
    from referee.formats.suites.reading import FORMATS, read_suite
    from referee.formats.suites.writing import write_sheet, write_suite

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

_MODULES = (
    *("columns", "predictions.matching", "predictions.reading"),
    *("suites.reading", "suites.writing"),
)

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """The readers of suites are slow to import, and `Reward` needs none of them."""
        for module in _MODULES if name in __all__ else ():
            if name in (names := vars(import_module(f"{__name__}.{module}"))):
                return names[name]
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
