"""Every route, tried as a stranger, another user, the owner and a curator.

The rows are in access/table.py.
"""

import re
from collections import defaultdict
from uuid import uuid4

import pytest
from django.contrib.admindocs.views import extract_views_from_urlpatterns, simplify_regex
from django.urls import get_resolver, resolve
from rest_framework.views import APIView

from tests.access.table import TABLE, Rule
from tests.access.world import PRIVATE_ANSWER, PRIVATE_MODEL, ROLES, SUITE, World

pytestmark = [pytest.mark.slow, pytest.mark.deployed]

INSIDERS = {"owner", "curator"}


def routes():
    """Each route of the URLconf, spelt as `resolve` spells it, with its view."""
    found = extract_views_from_urlpatterns(get_resolver().url_patterns)
    return {plain(route): view for view, route, *_ in found}


def plain(route):
    return route.replace("^", "")


def methods(view):
    """An API view needs a row for each of its methods, and a page needs one for any."""
    handler = getattr(view, "view_class", object)
    if not issubclass(handler, APIView):
        return {"ANY"}
    return set(handler().allowed_methods) - {"HEAD", "OPTIONS"}


def missing_rows(table):
    covered = set()
    for row in table:
        path = row.path.partition("?")[0].format_map(defaultdict(uuid4))
        covered |= {(plain(resolve(path).route), method) for method in (row.method, "ANY")}
    needed = {(route, method) for route, view in routes().items() for method in methods(view)}
    return {(route, method) for route, method in needed - covered if not route.startswith("admin/")}


def secrets(world):
    """Text that only some roles may be sent, by whatever route."""
    kept = {
        "the_gold": set(),
        world.names["unfinished_key"]: {"owner"},
        world.tokens["owner"][:8]: {"owner"},
        world.owner.email: {"owner"},
        PRIVATE_MODEL: INSIDERS,
        PRIVATE_ANSWER: INSIDERS,
    }
    if world.kind == "private":
        kept |= dict.fromkeys((SUITE, "Quayside Questions", "hands are aboard"), INSIDERS)
    if world.kind == "held_out":
        kept |= {text: {"curator"} for text in ("the_answer", PRIVATE_ANSWER, "Correct.")}
        kept["hands are aboard"] = INSIDERS
    return kept


def send(world, role, row):
    """Returns what was asked, and the status and text of the reply."""
    path, body = world.fill((row.path, row.body), row.suite)
    client = world.client(role) if path == "/accounts/logout" else world.clients[role]
    if row.method == "GET":
        response = client.get(path)
    else:
        is_form = "file" in (body or {}) or path.startswith(("/accounts/", "/runs/", "/suites/"))
        request = getattr(client, row.method.lower())
        response = request(path, body, format="multipart" if is_form else "json")
    status = response.status_code
    if response.get("Location", "").startswith("/accounts/login"):
        status = 401
    elif status == 200 and "items" in (body or {}):
        status = response.json()["results"][0].get("error", {"status": 200})["status"]
    return f"{path} {body}", status, response.getvalue().decode()


def test_every_route_has_a_row():
    assert missing_rows(TABLE) == set()


def test_a_route_or_method_with_no_row_is_noticed():
    lost = {("GET", "/playground"), ("POST", "/api/v1/runs")}
    table = [row for row in TABLE if (row.method, row.path.partition("?")[0]) not in lost]
    assert missing_rows(table) == {("playground", "ANY"), ("api/v1/runs", "POST")}


@pytest.mark.parametrize("kind", Rule._fields)
def test_each_visitor_gets_what_the_table_says_and_no_secret(publish, finish_jobs, kind):
    world = World(publish, kind)
    kept, told, faults = secrets(world), set(), []
    for row in TABLE:
        if not (expected := getattr(row.rule, kind)):
            continue
        statuses = []
        for role in ROLES:
            asked, status, text = send(world, role, row)
            statuses.append(str(status))
            acting_as = "owner" if row.path.startswith("/r/") else role
            for secret in (secret for secret in kept if secret in text and secret not in asked):
                told.add(secret)
                if acting_as not in kept[secret]:
                    faults.append(f"{row.method} {row.path} tells {role} {secret!r}")
        if statuses != expected.split():
            faults.append(f"{row.method} {row.path} gives {' '.join(statuses)}, not {expected}")
    finish_jobs()
    assert not faults, "\n".join(faults)
    # Were a secret never sent to those who may have it, its absence elsewhere would prove nothing.
    assert told == {secret for secret, roles in kept.items() if roles}


def test_every_admin_route_sends_all_but_staff_to_its_login(publish):
    world = World(publish, "open")
    admin = [route for route in routes() if route.startswith("admin/") and route != "admin/login/"]
    assert len(admin) > 20
    for route in admin:
        path = simplify_regex(route).replace("<app_label>", "tasks_app")
        path = re.sub(r"<uuid:\w+>", str(world.names["ranked"]), path)
        path = re.sub(r"<[^>]+>", "1", path)
        assert plain(resolve(path).route) == route
        for role in ("stranger", "other", "owner"):
            for request in (world.clients[role].get, world.clients[role].post):
                response = request(path)
                assert response.status_code == 302, (role, path)
                assert re.fullmatch(r"/admin/(login/\?next=.*)?", response.url), (role, path)
    assert world.clients["curator"].get("/admin/").status_code == 200
