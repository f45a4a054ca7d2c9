"""The certificates that a client trusts. Reading them takes longer than most requests do."""

import os
from functools import cache
from ssl import SSLContext

import httpx


def context() -> SSLContext:
    """httpx's default, read once for each value of the variables that choose it."""
    return _read(os.environ.get("SSL_CERT_FILE"), os.environ.get("SSL_CERT_DIR"))


@cache
def _read(file: str | None, folder: str | None) -> SSLContext:
    return httpx.create_ssl_context()
