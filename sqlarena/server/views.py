import os
import sys

from django.conf import settings
from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.utils.crypto import constant_time_compare
from django.views import defaults
from django.views.decorators.http import require_safe
from prometheus_client import (
    CONTENT_TYPE_LATEST,
    REGISTRY,
    CollectorRegistry,
    generate_latest,
    multiprocess,
)

from episodes import origins


@require_safe
def metrics(request: HttpRequest) -> HttpResponse:
    """The token is a setting and not a user's, so that metrics are served in an outage too."""
    sent, token = request.headers.get("Authorization", ""), settings.METRICS_TOKEN
    if not (constant_time_compare(sent, f"Bearer {token}") if token else origins.is_local(request)):
        return JsonResponse(
            {"detail": "Send SQLARENA_METRICS_TOKEN as a bearer token."}, status=403
        )
    registry = REGISTRY
    if "PROMETHEUS_MULTIPROC_DIR" in os.environ:
        registry = CollectorRegistry()
        multiprocess.MultiProcessCollector(registry)  # type: ignore[no-untyped-call]
    return HttpResponse(generate_latest(registry), content_type=CONTENT_TYPE_LATEST)


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    if "text/html" in request.headers.get("Accept", ""):
        return defaults.page_not_found(request, exception)
    return JsonResponse({"detail": "Not found. /docs describes the routes."}, status=404)


def server_error(request: HttpRequest) -> HttpResponse:
    """Django calls it while it handles the exception. As in the API, an outage is a 503."""
    if isinstance(sys.exception(), OperationalError | InterfaceError):
        return HttpResponse(render_to_string("503.html"), status=503, headers={"Retry-After": "1"})
    return defaults.server_error(request)
