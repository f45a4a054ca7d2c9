from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from referee.formats import write_sheet, write_suite
from referee.formats.records.writing import SUFFIXES
from sqlarena.training_rows import check_suffix, write_rows
from tasks_app import files
from tasks_app.management.base import ArenaCommand
from tasks_app.models import Suite
from tasks_app.publishing.exporting import as_a_sheet, exportable
from tasks_app.snapshots import find_version


class Command(ArenaCommand):
    help = "Write a suite as a folder that import_suite reads back, a sheet or rows for training."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("suite", help="a slug, or slug@N for an older version")
        parser.add_argument("path", type=Path, help="a folder, or a .csv, .jsonl or .parquet file")

    def handle(self, *args: Any, suite: str, path: Path, **options: Any) -> None:
        check_suffix(path, (".csv", *SUFFIXES))
        version = find_version(Suite.objects.all(), suite)
        spec = exportable(version)
        also = ""
        if path.suffix.lower() in SUFFIXES:
            also = f", and their databases to {write_rows(spec, files.local(), path)}"
        elif path.suffix.lower() == ".csv":
            with path.open("w", encoding="utf-8", newline="") as file:
                write_sheet(as_a_sheet(spec), file, format="csv")
        else:
            write_suite(spec, files.local(), path)
        self.stdout.write(f"Wrote the {version.task_count} tasks of {version} to {path}{also}.")
