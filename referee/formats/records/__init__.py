"""One reader of records, for JSON, JSON Lines, CSV, Parquet and xlsx. Start at `read_records`.

Records come one at a time, so a file need not fit in memory. `writing` is the one writer.

A new kind of file is a module here that yields `Record`s, and a case in `read_records`. Suites find
it by `FORMATS` and `SUFFIXES` in `suites/reading.py`, and predictions by `BINARY_KINDS`.
"""

from referee.formats.records.reading import BINARY_KINDS, MAX_RECORDS, read_records
from referee.formats.records.record import Record, by_key_name, key_name
from referee.formats.records.tables import NoHeader, guard_cell

__all__ = [
    "BINARY_KINDS",
    "MAX_RECORDS",
    "NoHeader",
    "Record",
    "by_key_name",
    "guard_cell",
    "key_name",
    "read_records",
]
