"""Records from a table of text under a header: CSV as people really save it, or xlsx."""

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, islice, zip_longest
from typing import Any, BinaryIO

from referee.errors import InputError
from referee.formats import files
from referee.formats.records.record import Record, by_key_name, key_name

DELIMITERS = ",;\t|"
HEADER_WITHIN_ROWS = 20
MAX_ROWS = 1 << 20
# A spreadsheet takes a cell that starts with one of these for a formula. Apostrophes count
# too, so that a text which itself starts with the guard reads back whole.
FORMULA = re.compile(r"'*[=+\-@\t\r]")

HeaderTest = Callable[[list[str]], bool]

csv.field_size_limit(files.MAX_TEXT_BYTES)


class NoHeader(InputError):
    """None of a table's first rows names the columns that its reader needs."""


@dataclass(frozen=True)
class Header:
    row: int
    names: list[str]
    delimiter: str = ","


def guard_cell(text: str) -> str:
    return f"'{text}" if FORMULA.match(text) else text


def csv_records(file: BinaryIO, name: str, is_header: HeaderTest) -> Iterator[Record]:
    if header := csv_header(files.text(file, name, 100_000), is_header):
        return _records(_csv_rows(file, header, name), header, name)
    raise _no_header(name)


def csv_header(text: str, is_header: HeaderTest) -> Header | None:
    """The first row whose names fit, whichever delimiter it takes; a title may stand above."""
    found = [
        header
        for delimiter in DELIMITERS
        if (header := _header(csv_reader(io.StringIO(text, None), delimiter), is_header, delimiter))
    ]
    return min(found, key=lambda header: header.row, default=None)


def only_column(file: BinaryIO, name: str) -> list[str]:
    """The cells of a CSV file with one column and no header. Empty if it has more columns."""
    rows = list(islice(_csv_rows(file, Header(0, [""]), name), MAX_ROWS))
    return ["".join(row) for row in rows] if all(len(row) < 2 for row in rows) else []


def csv_reader(
    lines: Iterable[str], delimiter: str, *, strict: bool = False
) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)


def xlsx_records(
    file: BinaryIO, name: str, is_header: HeaderTest, max_bytes: int
) -> Iterator[Record]:
    """From the one visible worksheet that has such a header."""
    import openpyxl

    with _reading_xlsx(name), warnings.catch_warnings(action="ignore"):
        size = sum(entry.file_size for entry in zipfile.ZipFile(file).infolist())
        files.check_size(size, f"{name}, unpacked", max_bytes)
        worksheets = openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets
    found = [
        (worksheet, header)
        for worksheet in worksheets
        if worksheet.sheet_state == "visible"
        and (header := _header(_xlsx_rows(worksheet, name), is_header))
    ]
    if not found:
        raise _no_header(name)
    if len(found) > 1:
        titles = " and ".join(repr(worksheet.title) for worksheet, _ in found[:2])
        raise InputError(f"{name}: the worksheets {titles} could both be meant. Hide all but one.")
    [(worksheet, header)] = found
    return _records(_xlsx_rows(worksheet, name), header, name)


def _header(
    rows: Iterable[list[str]], is_header: HeaderTest, delimiter: str = ","
) -> Header | None:
    for number, cells in enumerate(islice(rows, HEADER_WITHIN_ROWS), 1):
        if is_header([key_name(cell) for cell in cells]):
            return Header(
                number, [cell.strip() if key_name(cell) else "" for cell in cells], delimiter
            )
    return None


def _no_header(name: str) -> NoHeader:
    return NoHeader(f"{name}: no header among the first {HEADER_WITHIN_ROWS} rows.")


def _records(rows: Iterable[list[str]], header: Header, name: str) -> Iterator[Record]:
    header_place = f"{name}, row {header.row}"
    by_key_name(((column, None) for column in header.names if column), header_place)
    # A first column without a heading is a data frame's row numbers.
    first_column = 0 if header.names[0] else 1
    for number, cells in islice(enumerate(rows, 1), header.row, None):
        place = f"{name}, row {number}"
        values = {}
        pairs = zip_longest(header.names, map(_cell_text, cells), fillvalue="")
        for column, cell in islice(pairs, first_column, None):
            if column:
                values[column] = cell
            elif cell:
                raise InputError(
                    f"{place}: {cell[:40]!r} is under no heading. Name its column, or put quotes "
                    f"around a cell that holds {header.delimiter!r}."
                )
        # In a table of one column, an empty cell is a value that holds its position.
        if any(values.values()) or (len(values) == 1 and cells):
            yield Record(place, values, header_place)


def _cell_text(cell: str) -> str:
    text = cell.strip()
    return text.removeprefix("'") if FORMULA.match(text) else text


def _csv_rows(file: BinaryIO, header: Header, name: str) -> Iterator[list[str]]:
    lines = files.lines(file, name)
    for number, line in enumerate(lines, 1):
        try:
            # Without `strict`, a quote that is never closed swallows the rest of the file.
            cells = next(csv_reader(chain([line], lines), header.delimiter, strict=True))
        except csv.Error as error:
            cells = _with_inner_quotes(line, header.delimiter)
            cells = cells or _with_early_quote(line, lines, header.delimiter)
            if len(cells) != len(header.names):
                raise InputError(
                    f"{name}, row {number}: a quoted cell does not end properly ({error}). "
                    "Close its quote, and double any quote inside it."
                ) from None
        yield cells


def _with_inner_quotes(line: str, delimiter: str) -> list[str]:
    """The cells of a line such as `1,"Who is "in port" now?"`, which Defog's files have."""
    inner = re.compile(rf'(?<=[^"{delimiter}] )"([^"{delimiter}]++)"(?= ?[^"{delimiter}\s])')
    try:
        cells = next(csv_reader([inner.sub(r'""\1""', line)], delimiter, strict=True))
    except csv.Error:
        return []
    # Quotes in a cell that is not itself quoted stay doubled.
    return [] if any('""' in cell for cell in cells) else cells


def _with_early_quote(line: str, lines: Iterator[str], delimiter: str) -> list[str]:
    """The cells of a row such as `1,"Who is in, or out". Name them.,`, which Defog's have too."""
    plain = f'[^"{delimiter}]'
    early = re.match(
        rf'((?:{plain}*+[{delimiter}])*+"[^"]++)"([.?!] {plain}++)(?=[{delimiter}])', line
    )
    if not early:
        return []
    mended = f'{early[1]}{early[2]}"{line[early.end() :]}'
    try:
        return next(csv_reader(chain([mended], lines), delimiter, strict=True))
    except csv.Error:
        return []


def _xlsx_rows(worksheet: Any, name: str) -> Iterator[list[str]]:
    from openpyxl.utils.escape import unescape

    with _reading_xlsx(name):
        # The size that a file declares may be too small, or the whole grid.
        worksheet.reset_dimensions()
        for row in islice(worksheet.iter_rows(values_only=True), MAX_ROWS):
            yield [unescape(_xlsx_text(value)).replace("\r\n", "\n") for value in row]


def _xlsx_text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value)


@contextmanager
def _reading_xlsx(name: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    # openpyxl has no error of its own: a damaged file raises whatever its parser trips on.
    except Exception as error:
        raise InputError(
            f"{name}: not an xlsx workbook, or a damaged one ({str(error)[:100]}). "
            "Save it again, or as CSV."
        ) from None
