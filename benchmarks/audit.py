"""How many of the golds that Arcwise corrected `sqlarena audit` finds, and in how many flags.

    python -m benchmarks.audit BENCHMARK PREDICTIONS_FOLDER CORRECTED.json

BENCHMARK is a folder in BIRD's layout. CORRECTED lists `question_id`, `db_id` and `SQL`. Only those
questions count, and a gold is wrong if its correction gives another set of rows.
"""

import json
import sqlite3
import subprocess
import sys
from argparse import ArgumentParser
from contextlib import closing
from pathlib import Path


def rows_of(database: Path, sql: str) -> set[tuple[object, ...]]:
    with closing(
        sqlite3.connect(f"{database.absolute().as_uri()}?immutable=1", uri=True)
    ) as opened:
        return set(opened.execute(sql))


def labels(benchmark: Path, corrected: Path) -> dict[str, bool]:
    """By task id, whether its gold is wrong."""
    corrections = {r["question_id"]: r["SQL"] for r in json.loads(corrected.read_text("utf-8"))}
    found = {}
    for position, record in enumerate(json.loads((benchmark / "dev.json").read_text("utf-8"))):
        name, correction = record["db_id"], corrections.get(record["question_id"])
        database = benchmark / f"dev_databases/{name}/{name}.sqlite"
        if correction and database.exists():
            found[str(position)] = rows_of(database, record["SQL"]) != rows_of(database, correction)
    return found


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    for name in ("benchmark", "predictions", "corrected"):
        parser.add_argument(name, type=Path)
    options = parser.parse_args()
    is_wrong = labels(options.benchmark, options.corrected)
    print(f"{sum(is_wrong.values())} of {len(is_wrong)} golds are wrong.")
    files = sorted(map(str, options.predictions.glob("*.json")))
    for label, given in ((f"With {len(files)} systems", files), ("With none", [])):
        command = [sys.executable, "-m", "sqlarena", "audit", *given, "--json"]
        command += ["--benchmark", str(options.benchmark / "dev.json")]
        findings = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
        flags = [is_wrong[one["task_id"]] for one in findings if one["task_id"] in is_wrong]
        print(
            f"{label}: {sum(flags)} found in {len(flags)} flags, {sum(flags[:20])} in the first 20."
        )


if __name__ == "__main__":
    main()
