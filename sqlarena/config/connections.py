"""Django's and Celery's settings for the services that a URL names.

Each function raises a ValueError for a value that it cannot use. The message never quotes the
value, which may hold a password.
"""

import json
from pathlib import Path
from typing import Any
from urllib.parse import SplitResult, parse_qsl, urlencode, urlsplit

from environ import Env

_POSTGRES_SCHEMES = ("postgres", "postgresql", "psql", "pgsql")
_IMPLICIT_TLS_PORT = 465
_UNREADABLE = "its host or port cannot be read. Percent-encode the password."


def sqlite(path: Path | str) -> dict[str, Any]:
    return {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": path,
        "CONN_MAX_AGE": None,
        "OPTIONS": {
            "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL",
            # A deferred transaction that starts to write fails at once if another is writing.
            "transaction_mode": "IMMEDIATE",
            "timeout": 30,
        },
    }


def database(url: str, pool_size: int) -> dict[str, Any]:
    scheme = url.partition("://")[0]
    if scheme == "sqlite":
        return sqlite(Env.db_url_config(url)["NAME"])
    if scheme not in _POSTGRES_SCHEMES:
        raise ValueError("write it like postgres://user:password@host/name.")
    try:
        config: dict[str, Any] = Env.db_url_config(url)
    except ValueError:
        raise ValueError(_UNREADABLE) from None

    # Imported only here: the embedded default has no use for psycopg, which is slow to load.
    from sqlarena.server.postgres import CONNECT_TIMEOUT_S, WatchedConnection

    pool = {
        "connection_class": WatchedConnection,
        "min_size": 1,
        "max_size": pool_size,
        "timeout": CONNECT_TIMEOUT_S,
        # The pool backs off ever longer from a dead server; giving up early keeps recovery quick.
        "reconnect_timeout": CONNECT_TIMEOUT_S,
    }
    options = {"pool": pool, "connect_timeout": CONNECT_TIMEOUT_S, **config.get("OPTIONS", {})}
    return {
        **config,
        "OPTIONS": options,
        "CONN_HEALTH_CHECKS": True,
        # Such a cursor belongs to a session, and a pooler may change that between two fetches.
        "DISABLE_SERVER_SIDE_CURSORS": True,
    }


def broker(url: str) -> str:
    """With TLS, the certificate and its host name are checked unless the URL says otherwise."""
    parts = _split(url)
    query = dict(parse_qsl(parts.query))
    if parts.scheme != "rediss":
        if any(name.startswith("ssl_") for name in query):
            raise ValueError("ssl_ options need a URL that starts with rediss://.")
        return url
    checking = query.get("ssl_cert_reqs", "required").lower().removeprefix("cert_")
    if checking not in ("required", "optional", "none"):
        raise ValueError("ssl_cert_reqs is required, optional or none.")
    return parts._replace(query=urlencode({**query, "ssl_cert_reqs": checking})).geturl()


def mail(url: str) -> dict[str, Any]:
    parts = _split(url)
    if parts.scheme not in Env.EMAIL_SCHEMES or ("smtp" in parts.scheme and not parts.hostname):
        raise ValueError("write it like smtp+tls://user:password@host:587.")
    config: dict[str, Any] = Env.email_url_config(url)
    if parts.port == _IMPLICIT_TLS_PORT and config.pop("EMAIL_USE_TLS", False):
        # A server on this port never offers STARTTLS: it expects TLS from the first byte.
        config["EMAIL_USE_SSL"] = True
    return config


def storage(text: str) -> dict[str, Any] | None:
    config = json.loads(text)
    if config is None or (isinstance(config, dict) and isinstance(config.get("BACKEND"), str)):
        return config
    raise ValueError('write it like {"BACKEND": "…", "OPTIONS": {…}}.')


def _split(url: str) -> SplitResult:
    try:
        parts = urlsplit(url)
        _ = parts.port
    except ValueError:
        raise ValueError(_UNREADABLE) from None
    return parts
