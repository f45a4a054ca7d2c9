"""Turn trace files or runs' downloads into training data. It needs no server."""

import json
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence
from pathlib import Path

from referee.errors import InputError
from referee.formats.records.writing import SUFFIXES, write_records
from sqlarena.console import terminal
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
    out = options.out
    if out.suffix.lower() not in SUFFIXES:
        raise InputError(f"--out {out}: name a file that ends in .jsonl or .parquet.")
    if out.exists() and any(map(out.samefile, options.files)):
        raise InputError(f"--out {out} would replace the file that is read. Name another.")
    for file in options.files:
        file.stat()
    count = 0

    def rows() -> Iterator[Row]:
        nonlocal count
        for row in SHAPES[options.shape](_whole_episodes(options.files)):
            count += 1
            yield _loadable(row, is_parquet=out.suffix.lower() == ".parquet")
        if not count:
            raise InputError(f"{_NO_ROWS[options.shape]}. Nothing was written.")

    write_records(rows(), out)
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


def _loadable(row: Row, *, is_parquet: bool) -> Row:
    if is_parquet and "tools" in row:
        # TRL takes text too. In a column of objects, each tool would gain the others' keys.
        row = {**row, "tools": json.dumps(row["tools"])}
    # Arrow, which loads either kind of file, refuses half of a surrogate pair.
    return dict(json.loads(json.dumps(row, ensure_ascii=False).encode(errors="replace")))
