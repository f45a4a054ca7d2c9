"""Writing records for a trainer to load: JSON Lines, Parquet or a JSON list."""

import json
import os
from collections.abc import Iterable, Mapping
from itertools import islice
from pathlib import Path
from typing import Any

from referee.errors import InputError

SUFFIXES = (".jsonl", ".parquet")
_ROWS_AT_ONCE = 1000


def write_records(records: Iterable[Mapping[str, Any]], path: Path) -> None:
    """The path's suffix says how. An old file is replaced only once the new one is whole."""
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        if path.suffix.lower() == ".parquet":
            _write_parquet(records, draft)
        elif path.suffix.lower() == ".json":
            draft.write_text(json.dumps(list(records), indent=1, default=str), encoding="utf-8")
        else:
            with draft.open("w", encoding="utf-8") as file:
                file.writelines(json.dumps(record, default=str) + "\n" for record in records)
        draft.replace(path)
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror or error}.") from None
    finally:
        draft.unlink(missing_ok=True)


def _write_parquet(records: Iterable[Mapping[str, Any]], path: Path) -> None:
    import pyarrow
    import pyarrow.parquet

    remaining = iter(records)
    batches = iter(lambda: list(islice(remaining, _ROWS_AT_ONCE)), [])
    try:
        tables = [pyarrow.Table.from_struct_array(pyarrow.array(batch)) for batch in batches]
        # A column's type may show only in a later batch, if its first values are all missing.
        table = pyarrow.concat_tables(tables, promote_options="permissive")
        pyarrow.parquet.write_table(table, path)
    except (pyarrow.ArrowException, OverflowError, UnicodeError) as error:
        cause = str(error).partition("\n")[0][:100]
        raise InputError(f"Parquet cannot hold these rows ({cause}). Write .jsonl.") from None
