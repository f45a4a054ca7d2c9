"""Building SQL-R1's example golds: long queries, on schemas that hold no rows."""

import re
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from statistics import mean
from typing import Any

from pyarrow import parquet

from benchmarks.hidden_databases.measures import share
from referee.errors import InputError
from referee.sandbox import Sandbox
from referee.spec import TaskSpec
from referee.store import Store
from referee.tasks.building import build_task
from referee.tasks.intake.databases import add_script

_TABLE = re.compile(r"^CREATE TABLE .*?^\)", re.MULTILINE | re.DOTALL)


def tables_in(row: dict[str, Any]) -> list[str]:
    """The CREATE TABLE statements in a row's prompt."""
    return _TABLE.findall(row["prompt"][0]["content"])


def sql_r1(path: Path, folder: Path, every: int) -> Iterator[str]:
    """Each row's database is made from the DDL in its prompt, and that is counted too."""
    rows, built = parquet.read_table(path).to_pylist()[::every], []
    with Sandbox(Store(folder)) as sandbox:
        for row in rows:
            script = ";\n".join(tables_in(row))
            with suppress(InputError):
                database = add_script(sandbox, script, name=row["db_id"])
                golds, question = (row["sql"],), row["question"]
                task = TaskSpec(id="", question=question, database=database, golds=golds)
                built.append(build_task(task, sandbox))
        cpu_s = sandbox.call(time.process_time, cpu_s=5)
    yield f"golds that run: {share(len(built), len(rows))}"
    yield f"CPU for each of those: {cpu_s / len(built):.3f} s"
    yield f"with a hidden database: {share(sum(bool(task.hidden) for task in built), len(built))}"
    yield f"mean strength: {mean(task.strength for task in built):.3f}"
