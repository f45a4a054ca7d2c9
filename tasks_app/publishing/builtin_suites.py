"""Loading the suites that ship with SQLArena."""

import hashlib
from pathlib import Path

from referee.engines.postgres import programs
from referee.formats import read_suite
from referee.version import GENERATOR_VERSION
from tasks_app import files
from tasks_app.curation import history
from tasks_app.models import Suite, SuiteVersion
from tasks_app.progress import Report, unreported
from tasks_app.publishing.importing import ImportOptions, import_suite

FOLDER = Path(__file__).parents[1] / "builtin"
SLUGS = ("sql-env", "sql-query-env", "sql-correction-env", "sql-writes", "sql-postgres")


def available() -> list[str]:
    """Those whose engine this machine has."""
    return [slug for slug in SLUGS if slug != "sql-postgres" or programs.find()]


def outdated() -> list[str]:
    """The built-in suites that are missing, or whose files changed since they were loaded."""
    loaded = dict(Suite.objects.filter(slug__in=SLUGS).values_list("slug", "builtin_digest"))
    return [s for s in available() if loaded.get(s) != _digest(s) and not _is_curated(s)]


def _is_curated(slug: str) -> bool:
    """Loading would undo a curator's work, so such a suite is upgraded as their own are."""
    published = SuiteVersion.objects.filter(suite__slug=slug, published_by__isnull=False)
    return published.exists() or history.edits_within(slug).filter(made_by__isnull=False).exists()


def load(slug: str, report: Report = unreported) -> None:
    with files.staging() as staging:
        with files.sandbox(staging) as sandbox:
            spec = read_suite(FOLDER / slug, sandbox)
        import_suite(
            spec,
            staging,
            ImportOptions(slug=slug, source="the built-in suite"),
            strict=True,
            report=report,
        )
    Suite.objects.filter(slug=slug).update(builtin_digest=_digest(slug))


def _digest(slug: str) -> str:
    digest = hashlib.sha256(str(GENERATOR_VERSION).encode())
    for path in sorted((FOLDER / slug).rglob("*")):
        if path.is_file():
            digest.update(path.read_bytes())
    return digest.hexdigest()
