"""Where a request comes from: this machine, or a page of this site."""

from contextlib import suppress
from urllib.parse import urlsplit

from django.conf import settings
from django.http import HttpRequest
from django.http.request import split_domain_port, validate_host


def is_local(request: HttpRequest) -> bool:
    """Whether only this machine reaches the server. A tunnel or a proxy shows in its headers."""
    meta = request.META
    address = meta.get("REMOTE_ADDR", "")
    is_forwarded = "HTTP_X_FORWARDED_FOR" in meta or "HTTP_FORWARDED" in meta
    return not (settings.PUBLIC or is_forwarded) and address.startswith(("127.", "::1"))


def is_named(host: str) -> bool:
    """Whether the operator listed it, or it is loopback. `*` and bare addresses name nothing."""
    return validate_host(split_domain_port(host)[0], settings.HOST_NAMES)


def is_foreign(origin: str, host: str) -> bool:
    """Whether these `Origin` and `Host` headers are a browser's, on another site's page."""
    if not origin or origin in settings.CSRF_TRUSTED_ORIGINS:
        return False
    with suppress(ValueError):
        page = urlsplit(origin).netloc
        is_own = page == host and validate_host(split_domain_port(host)[0], settings.ALLOWED_HOSTS)
        return not (is_own or is_named(page))
    return True
