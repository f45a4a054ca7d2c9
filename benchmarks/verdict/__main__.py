"""The default standard on published systems' answers, on listed results and on patched golds."""

import argparse
from pathlib import Path

from benchmarks.verdict.corpora import CORPORA, read_corpus
from benchmarks.verdict.empty_schemas import empty_schemas
from benchmarks.verdict.measures import listed_results, patched_golds, real_answers
from referee.tasks.grader import Grader

MEASURES = {"answers": real_answers, "listings": listed_results, "patches": patched_golds}


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.verdict", description=__doc__)
    add = parser.add_argument
    add("data", type=Path, help="the folder with each data set, its predictions and labels/")
    add("--only", nargs="+", choices=CORPORA, default=CORPORA)
    add("--measures", nargs="+", choices=MEASURES, default=MEASURES)
    add("--every", type=int, default=1, metavar="N", help="use every Nth task")
    add("--verbose", action="store_true", help="print each unlabelled failure and each miss")
    add("--sql-r1", action="store_true", help="`data` is SQL-R1's example_data/test.parquet")
    options = parser.parse_args()
    if options.sql_r1:
        with Grader() as grader:
            for line in empty_schemas(options.data, grader, options.every, options.verbose):
                print(line, flush=True)
        return
    for name in options.only:
        print(name)
        with Grader() as grader:
            corpus = read_corpus(name, options.data, grader, options.every)
            for measure in options.measures:
                for line in MEASURES[measure](corpus, grader, options.verbose):
                    print(f"  {line}", flush=True)


if __name__ == "__main__":
    main()
