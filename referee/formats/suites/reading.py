"""Finding a suite in a file, a folder or a zip, and handing it to its reader."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from types import MappingProxyType
from typing import Never

from referee.engines.urls import Url
from referee.errors import InputError
from referee.formats import files, zips
from referee.formats.columns import NO_COLUMNS, Columns, check_columns, listing
from referee.formats.suites import record_files, suite_file
from referee.formats.suites.database_files import Sources
from referee.sandbox import Sandbox
from referee.spec import DatabaseSpec, Dialect, SuiteSpec, TaskSpec
from referee.store import Store

FORMATS = ("yaml", "spider", "bird", "csv", "jsonl", "json", "parquet", "xlsx")
SUFFIXES = {
    "yaml": (".yaml", ".yml"),
    "json": (".json",),
    "csv": (".csv", ".tsv"),
    "jsonl": (".jsonl", ".ndjson"),
    "parquet": (".parquet",),
    "xlsx": (".xlsx",),
}
USUAL_FILES = (
    "suite.yaml",
    "suite.yml",
    "dev.json",
    "mini_dev_sqlite.json",
    "mini_dev_sqlite.jsonl",
    "mini_dev_postgresql.json",
    "spider2-lite.jsonl",
)
_NONE: Mapping[str, Never] = MappingProxyType({})


def read_suite(
    path: Path,
    sandbox: Sandbox,
    *,
    format: str | None = None,
    database: Path | Url | DatabaseSpec | None = None,
    dialect: Dialect = "sqlite",
    columns: Columns = NO_COLUMNS,
    exact_golds: bool = False,
    existing: Mapping[str, TaskSpec] = _NONE,
    stored: Mapping[str, DatabaseSpec] = _NONE,
    confined: bool = False,
    on_file: Callable[[DatabaseSpec, Path], None] | None = None,
    on_record: record_files.OnRecord | None = None,
) -> SuiteSpec:
    """Read a suite, and put its databases in the sandbox's store.

    `database` is the one of every task, or a folder of them. A sheet may also name the databases
    of the `existing` tasks, or failing that the `stored` ones; neither kind is opened. `confined`
    keeps the search for databases inside the file's own folder, and a suite file small, as an
    upload needs. `on_file` is told of each database file that was found. `dialect` is for the
    databases that do not say their own.

    A record that does not give `exact_gold` has it with `exact_golds`, or else as the `existing`
    task of its id has it, or else not at all.
    """
    if format is not None and format not in FORMATS:
        raise InputError(f"Unknown format {format!r}. Known: {listing(FORMATS)}.")
    with unzipped(path, sandbox.store) as root:
        main = _main_file(root, format, path.name if root != path else str(path))
        kind = _kind(main) if format not in SUFFIXES else format
        if format in ("spider", "bird") and kind in (None, "yaml"):
            kind = "json"
        if kind is None:
            raise InputError(
                f"{main.name}: its name does not tell its format. Save a spreadsheet as xlsx or "
                f"CSV, or say which it is: {listing(FORMATS)}."
            )
        if kind == "yaml":
            check_columns(columns, [], main.name)
            name = path.stem if root != path else main.resolve().parent.name
            return _suite_file(
                main, sandbox, name, dialect, has_database=bool(database), is_upload=confined
            )
        may_go_up = root in main.parent.parents or (root == path and not confined)
        outer_folder = main.absolute().parent.parent if may_go_up else None
        sources = Sources(database, existing, stored, outer_folder, on_file, dialect)
        return record_files.read(
            main,
            sandbox,
            kind=kind,
            format=format or kind,
            columns=columns,
            sources=sources,
            exact_golds=exact_golds,
            on_record=on_record,
        )


@contextmanager
def unzipped(path: Path, store: Store) -> Iterator[Path]:
    """The path itself or, for a zip, a temporary folder with its content."""
    if files.is_file(path) and path.suffix.lower() == ".zip":
        with zips.unpacked(path, store) as folder:
            yield folder
    elif path.exists():
        yield path
    else:
        raise InputError(f"{path}: there is no such file or folder.")


def _suite_file(
    path: Path,
    sandbox: Sandbox,
    name: str,
    dialect: Dialect,
    *,
    has_database: bool,
    is_upload: bool,
) -> SuiteSpec:
    if has_database:
        raise InputError(
            f"{path.name} names its own databases. "
            "Give a database only with a sheet or a question file."
        )
    suite = suite_file.read(path, sandbox, name=name[:100], dialect=dialect, is_upload=is_upload)
    if not suite.tasks:
        raise InputError(f"{path.name}: holds no task.")
    return suite


def _kind(path: Path) -> str | None:
    return next((kind for kind, known in SUFFIXES.items() if path.suffix.lower() in known), None)


def _main_file(root: Path, format: str | None, place: str) -> Path:
    """A text file is preferred to a workbook, and a folder's own file to one a level below."""
    if not root.is_dir():
        return root
    if format in SUFFIXES:
        preferences = [[format]]
    else:
        first = ["json"] if format else ["yaml", "json", "csv", "jsonl"]
        preferences = [first, [kind for kind in SUFFIXES if kind not in (*first, "yaml")]]
    for pattern in ("[!.]*", "[!.]*/[!.]*"):
        for kinds in preferences:
            found = _candidates(root.glob(pattern), kinds)
            if len(found) > 1:
                names = [str(path.relative_to(root)) for path in found]
                raise InputError(
                    f"{place}: could mean any of {listing(names)}. Keep or name only one."
                )
            if found:
                return files.inside(root, str(found[0].relative_to(root)))
    raise InputError(f"{place}: holds no suite.yaml, dev.json or sheet of tasks.")


def _candidates(paths: Iterable[Path], kinds: list[str]) -> list[Path]:
    found = sorted(
        path
        for path in paths
        if _kind(path) in kinds
        and not path.name.lower().endswith("tables.json")
        and not path.name.startswith("~$")  # Excel's lock file
    )
    usual = ([path for path in found if path.name.lower() == name] for name in USUAL_FILES)
    return next(filter(None, usual), found)
