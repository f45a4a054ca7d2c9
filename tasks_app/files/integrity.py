"""Checking every file that a record names."""

from collections import defaultdict
from dataclasses import dataclass, field

from tasks_app.files.copies import is_sound
from tasks_app.models import Database, SuiteVersion, TaskVersion
from tasks_app.models.task import files_of
from tasks_app.progress import Report, unreported


@dataclass
class Uses:
    """What names one file."""

    databases: list[str] = field(default_factory=list)
    task_versions: list[int] = field(default_factory=list)

    def suites(self) -> list[SuiteVersion]:
        versions = SuiteVersion.objects.filter(entries__task_version__in=self.task_versions)
        return list(versions.select_related("suite").distinct().order_by("suite__slug", "number"))


def named_files() -> dict[str, Uses]:
    uses: dict[str, Uses] = defaultdict(Uses)
    for digest, name in Database.objects.values_list("sha256", "name"):
        uses[digest].databases.append(name)
    for version in TaskVersion.objects.only("authored", "built").iterator():
        for digest in files_of(version.spec, version.build):
            uses[digest].task_versions.append(version.pk)
    return uses


def damaged_among(uses: dict[str, Uses], report: Report = unreported) -> dict[str, Uses]:
    damaged = {}
    for done, digest in enumerate(uses, 1):
        if not is_sound(digest):
            damaged[digest] = uses[digest]
        report(done, len(uses))
    return damaged
