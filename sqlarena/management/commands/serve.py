import ipaddress
import os
import resource
import shutil
import socket
from argparse import ArgumentParser
from contextlib import suppress
from typing import Any

import uvicorn
from django.conf import settings
from django.contrib.auth.models import User
from django.core.management import CommandError
from django.db import connection
from uvicorn.supervisors import Multiprocess

from sqlarena.config import exposure
from sqlarena.server import housekeeping
from tasks_app import signals
from tasks_app.management.base import ArenaCommand, alone
from tasks_app.publishing import builtin_suites


class Command(ArenaCommand):
    help = "Migrate, load the built-in suites, and serve the site, the API and the sockets."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="default: 127.0.0.1")
        parser.add_argument("--port", type=int, default=8000, help="default: 8000")
        parser.add_argument("--workers", type=int, default=1, help="web processes (default: 1)")

    def handle(self, *args: Any, host: str, port: int, workers: int, **options: Any) -> None:
        if workers < 1:
            raise CommandError("--workers must be at least 1.")
        self.check()
        listener = _bind(host, port)
        _expose(listener, host)
        self.prepare()
        self.greet(host, listener.getsockname()[1])
        connection.close()
        housekeeping.start()
        _allow_many_sockets()
        with suppress(KeyboardInterrupt):
            _serve(listener, workers)

    def prepare(self) -> None:
        with alone("load"):
            for slug in builtin_suites.outdated():
                self.stderr.write(f"Building the suite {slug}…", style_func=str)
                with self.progress(slug) as report:
                    builtin_suites.load(slug, report)
            signals.suites_loaded.send(None)

    def greet(self, host: str, port: int) -> None:
        url = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
        if not User.objects.filter(is_superuser=True).exists():
            self.stdout.write(f"To use {url}/admin/, make an admin: sqlarena createsuperuser")
        way = f"embedded, in {settings.DATA_DIR}" if settings.EMBEDDED else "with Celery workers"
        self.stdout.write(f"SQLArena is at {url} ({way})")
        self.stdout.flush()


def _expose(listener: socket.socket, host: str) -> None:
    if not ipaddress.ip_address(listener.getsockname()[0]).is_loopback:
        os.environ[exposure.LISTENS_ON] = host or "0.0.0.0"
        for name, value in exposure.read(has_proxy=False)._asdict().items():
            setattr(settings, name, value)


def _bind(host: str, port: int) -> socket.socket:
    """Take the port before the slow work, but leave connections refused until it is served."""
    listener = socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET)
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    try:
        listener.bind((host, port))
    except (OSError, OverflowError) as error:
        raise CommandError(f"Cannot serve on {host}:{port}: {error}.") from error
    return listener


def _allow_many_sockets() -> None:
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = max(soft, 2 * settings.MAX_SOCKETS)
    with suppress(ValueError):
        limit = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
        resource.setrlimit(resource.RLIMIT_NOFILE, (limit, hard))


def _serve(listener: socket.socket, workers: int) -> None:
    config = uvicorn.Config(
        "sqlarena.asgi:application",
        workers=workers,
        lifespan="off",
        log_config=None,
        access_log=settings.ACCESS_LOG,
        server_header=False,
        proxy_headers=bool(settings.TRUSTED_PROXIES),
        forwarded_allow_ips=settings.TRUSTED_PROXIES,
        timeout_keep_alive=75,
        timeout_graceful_shutdown=10,
        ws_max_size=settings.MAX_BODY_BYTES,
        ws_per_message_deflate=False,
        # Half-open sockets are dropped, but a client that is busy generating gets a long grace.
        ws_ping_interval=30,
        ws_ping_timeout=300,
    )
    if workers == 1:
        config.load()
        listener.listen(config.backlog)
        uvicorn.Server(config).run([listener])
        return
    counters = settings.DATA_DIR / f"metrics-{listener.getsockname()[1]}"
    shutil.rmtree(counters, ignore_errors=True)
    counters.mkdir()
    os.environ["PROMETHEUS_MULTIPROC_DIR"] = str(counters)
    Multiprocess(config, [listener]).run()
