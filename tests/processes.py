"""Real SQLArena processes on the services under test, with records and keys of their own."""

import fcntl
import secrets
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

import httpx
import psutil
import psycopg
import redis

from testbed.processes import CHECKOUT, eventually, free_port, spawn, stop
from testbed.services import postgres_programs
from testbed.site import Site
from tests.settings import POSTGRES_URL, REDIS_URL, RUN_FOLDER

__all__ = ["CHECKOUT", "Site", "eventually", "free_port", "services", "spawn", "stop"]

HARBOUR = Path(__file__).parent / "harbour"


def command_of(process):
    """Empty once the process has ended, which a listed one may do at any time."""
    try:
        return " ".join(process.cmdline())
    except psutil.NoSuchProcess:
        return ""


def all_gone(processes):
    def is_gone(process):
        try:
            return process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    return eventually(lambda: all(map(is_gone, processes)))


def forget_keys(prefix):
    with redis.Redis.from_url(REDIS_URL) as client:
        for key in client.scan_iter(f"{prefix}*"):
            client.delete(key)


@contextmanager
def services():
    """A Site's settings for the Postgres and Redis under test: none, when tests run embedded."""
    name = f"sqlarena_test_{secrets.token_hex(4)}"
    environment = {"CELERY_BROKER_URL": REDIS_URL, "SQLARENA_REDIS_PREFIX": f"{name}:"}
    if POSTGRES_URL:
        _administer(f"CREATE DATABASE {name}")
        environment["DATABASE_URL"] = str(httpx.URL(POSTGRES_URL).copy_with(path=f"/{name}"))
    try:
        yield environment
    finally:
        if POSTGRES_URL:
            _administer(f"DROP DATABASE {name} WITH (FORCE)")
        if REDIS_URL:
            forget_keys(f"{name}:")


def prepared_site(folder, **environment):
    """A Site, not yet started, that already holds the built-in suites and harbour."""
    site = Site(folder, **environment)
    url = site.environment["DATABASE_URL"]
    prepared = _prepared(on_postgres=bool(url))
    data, no_cluster = site.environment["SQLARENA_DATA_DIR"], shutil.ignore_patterns(".postgres")
    shutil.copytree(prepared / "data", data, ignore=no_cluster, dirs_exist_ok=True)
    if url:
        _postgres("pg_restore", "--no-owner", "--dbname", url, prepared / "records.dump")
    return site


def _prepared(on_postgres):
    """Migrating and building take seconds, so they are done once for a whole run of the tests."""
    folder = Path(RUN_FOLDER, "prepared-postgres" if on_postgres else "prepared-embedded")
    folder.mkdir(exist_ok=True)
    with (folder / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / "ready").exists():
            with services() as environment:
                url = environment["DATABASE_URL"] if on_postgres else ""
                with Site(folder, DATABASE_URL=url) as site:
                    site.command("import_suite", HARBOUR, "--slug", "harbour")
                if url:
                    _postgres("pg_dump", "--format=custom", "--file", folder / "records.dump", url)
            (folder / "ready").touch()
    return folder


def _postgres(program, *arguments):
    subprocess.run([(postgres_programs() or Path()) / program, *arguments], check=True)


def _administer(statement):
    with psycopg.connect(POSTGRES_URL, autocommit=True) as connection:
        connection.execute(statement)
