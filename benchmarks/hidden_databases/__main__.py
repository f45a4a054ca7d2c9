"""How well the exact standard tells wrong answers from right ones, and what it costs."""

import argparse
import pickle
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

from benchmarks.hidden_databases import examination, measures
from benchmarks.hidden_databases.corpora import CORPORA
from benchmarks.hidden_databases.disagreements import disagreements
from benchmarks.hidden_databases.hard_cases import hard_cases
from benchmarks.hidden_databases.invented_schemas import invented_schemas
from benchmarks.hidden_databases.labelled import labelled
from benchmarks.hidden_databases.large import large_database
from benchmarks.hidden_databases.published import publish
from benchmarks.hidden_databases.sql_r1 import sql_r1

T = TypeVar("T")

PARTS = (*CORPORA, "labelled", "invented", "hard-cases", "large", "sql-r1")
MEASURES = ("cost", "answers", "rewrites", "listings", "mutants", "patches", "evidence")
PATCHED = ("spider", "superhero", "chinook")


def report(part: str, options: argparse.Namespace, folder: Path) -> Iterator[str]:
    if part == "labelled":
        return labelled(options.folder / "data", folder, options.every, verbose=options.verbose)
    if part == "hard-cases":
        return hard_cases(options.folder / "data", folder)
    if part == "invented":
        return invented_schemas(folder, verbose=options.verbose)
    if part == "large":
        return large_database(folder)
    if part == "sql-r1":
        if not options.sql_r1:
            return iter(["skipped: name the file with --sql-r1"])
        return sql_r1(options.sql_r1, folder, options.every)
    return _corpus(part, options, folder)


def _corpus(name: str, options: argparse.Namespace, folder: Path) -> Iterator[str]:
    verbose, data = options.verbose, options.folder / "data"
    published = _kept(folder / "published", lambda: publish(name, data, folder, options.every))
    drawn = cache(lambda: _kept(folder / "drawn", lambda: measures.draw_all(published)))

    def patched() -> Iterator[str]:
        if name in PATCHED:
            cases = _kept(folder / "patches", lambda: examination.draw_patches(published))
            yield from examination.patched_golds(published, cases, verbose=verbose)

    lines: dict[str, Callable[[], Iterator[str]]] = {
        "cost": lambda: measures.cost(published),
        "answers": lambda: disagreements(published, verbose=verbose),
        "rewrites": lambda: measures.right_answers(published, drawn()),
        "listings": lambda: measures.listings(published, drawn()),
        "mutants": lambda: measures.wrong_answers(published, drawn(), verbose=verbose),
        "patches": patched,
        "evidence": lambda: examination.counterexamples(published),
    }
    yield f"tasks: {len(published.tasks):,}"
    for measure in options.measures:
        yield from lines[measure]()


def _kept(path: Path, make: Callable[[], T]) -> T:
    if not path.exists():
        path.write_bytes(pickle.dumps(make()))
    value: T = pickle.loads(path.read_bytes())
    return value


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.hidden_databases", description=__doc__)
    add = parser.add_argument
    add("folder", type=Path, help="the folder that holds data/")
    add("--only", nargs="+", choices=PARTS, default=PARTS)
    add("--measures", nargs="+", choices=MEASURES, default=MEASURES, help="of each corpus")
    add("--every", type=int, default=1, metavar="N", help="use every Nth task")
    add("--sql-r1", type=Path, metavar="FILE", help="SQL-R1's example_data/test.parquet")
    add("--keep", type=Path, metavar="FOLDER", help="reuse the tasks that were built there")
    add("--verbose", action="store_true", help="print each disputed answer and each miss")
    options = parser.parse_args()
    if not (options.folder / "data").is_dir():
        parser.error(f"{options.folder} has no data/ folder. Name the folder that holds it.")
    for part in options.only:
        print(part)
        with TemporaryDirectory() as scratch:
            root = options.keep if options.keep and part in CORPORA else Path(scratch)
            for line in report(part, options, root.absolute() / f"{part}-{options.every}"):
                print(f"  {line}", flush=True)


if __name__ == "__main__":
    main()
