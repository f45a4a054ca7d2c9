from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe

from sqlarena.manual import pages

# Pages that others may have linked, and where their subjects are now.
MOVED = {
    "accounts": "entering",
    "client": "python-api",
    "environments": "api",
    "examination": "verdict",
    "generating": "curating",
    "hidden-databases": "verdict",
    "leaderboards": "entering",
    "predictions": "files",
    "referee": "python-api",
    "reward": "training",
    "runs": "entering",
    "suite-file": "files",
    "write-tasks": "grading",
}


@require_safe
def page(request: HttpRequest, name: str = "") -> HttpResponse:
    if name in MOVED:
        return redirect("manual-page", MOVED[name], permanent=True)
    found = pages.pages().get(name)
    if found is None:
        raise Http404
    return render(request, "manual/page.html", {"page": found, "pages": [*pages.pages().values()]})


@require_safe
def attachment(request: HttpRequest, path: str) -> FileResponse:
    if path not in pages.attachments():
        raise Http404
    # A browser would download an example, and not show it, under its own type.
    content_type = "text/plain; charset=utf-8" if path.startswith("examples/") else None
    return FileResponse((pages.ROOT / path).open("rb"), content_type=content_type)
