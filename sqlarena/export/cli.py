"""Turn trace files or runs' downloads into training data. It needs no server."""

import json
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from referee.errors import InputError
from sqlarena.client.cli import terminal
from sqlarena.export.episodes import PlayedEpisode, read_episodes
from sqlarena.export.examples import Row, preference_rows, sft_rows

SHAPES = {"sft": sft_rows, "preference": preference_rows}
_NO_ROWS = {
    "sft": "No episode was solved",
    "preference": "No task has both a right and a wrong answer to one prompt. Play with --samples",
}


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("files", nargs="+", type=Path, metavar="FILE", help="a trace file, or a run's download")
    add("--as", dest="shape", choices=SHAPES, required=True, help="solved episodes, or pairs")
    add("--out", type=Path, required=True, help="a .jsonl or .parquet file")


def execute(options: Namespace) -> None:
    out, writers = options.out, {".jsonl": _write_lines, ".parquet": _write_parquet}
    if out.suffix.lower() not in writers or out.is_dir() or not out.parent.is_dir():
        raise InputError(f"--out {out}: name a .jsonl or .parquet file, in a folder that exists.")
    if out.exists() and any(map(out.samefile, options.files)):
        raise InputError(f"--out {out} would replace the file that is read. Name another.")
    with TemporaryDirectory(dir=out.parent, prefix=".sqlarena-") as folder:
        draft = Path(folder) / out.name
        rows = SHAPES[options.shape](_whole_episodes(options.files))
        if not (count := writers[out.suffix.lower()](rows, draft)):
            raise InputError(f"{_NO_ROWS[options.shape]}. Nothing was written.")
        draft.replace(out)
    terminal.note(f"Wrote {count:,} rows to {out}.")


def _whole_episodes(files: Sequence[Path]) -> Iterator[PlayedEpisode]:
    shortened = 0
    for file in files:
        for episode in read_episodes(file):
            if episode.is_whole:
                yield episode
            else:
                shortened += 1
    if shortened:
        terminal.note(f"Left out {shortened:,} episodes whose traces were too long to keep whole.")


def _encoded(row: Row) -> bytes:
    """Arrow, which loads either kind of file, refuses half of a surrogate pair."""
    return json.dumps(row, ensure_ascii=False).encode(errors="replace")


def _write_lines(rows: Iterable[Row], path: Path) -> int:
    count = 0
    with path.open("wb") as file:
        for row in rows:
            file.write(_encoded(row) + b"\n")
            count += 1
    return count


def _write_parquet(rows: Iterable[Row], path: Path) -> int:
    import pyarrow
    import pyarrow.parquet

    # As text, which TRL also takes: in a column of objects, each tool would gain the others' keys.
    flat = (row | {"tools": json.dumps(row["tools"])} if "tools" in row else row for row in rows)
    if records := [json.loads(_encoded(row)) for row in flat]:
        try:
            table = pyarrow.Table.from_struct_array(pyarrow.array(records))
            pyarrow.parquet.write_table(table, path)
        except (pyarrow.ArrowException, OverflowError):
            raise InputError(
                "The tool calls' arguments have several types, which Parquet cannot hold. "
                "Export to a .jsonl file."
            ) from None
    return len(records)
