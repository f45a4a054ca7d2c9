"""What each visitor gets from each route.

A rule has a line for each kind of suite. A line is the status for a stranger, another user, the
owner and a curator, in that order. Being sent to log in counts as 401, and a batch's status is its
item's.
"""

from typing import NamedTuple

from episodes.protocols.environments import ENVIRONMENTS
from tests.access.world import ANSWER, SUITE


class Rule(NamedTuple):
    open: str | None
    held_out: str | None
    private: str
    """A line is None where that kind of suite has no such run or episode, or adds nothing."""


def always(line):
    return Rule(line, line, line)


class Row(NamedTuple):
    rule: Rule
    method: str
    path: str
    body: dict | None = None
    suite: str = SUITE


ANYONE = always("200 200 200 200")
DOCUMENTATION = ANYONE._replace(open=None, held_out=None)
"""Slow to make, and the same for every suite: it is tried where the most must stay secret."""
NOBODY = always("404 404 404 404")
MEMBERS = always("401 200 200 200")
SEES_SUITE = Rule("200 200 200 200", "200 200 200 200", "404 404 200 200")
PRACTISES = Rule("200 200 200 200", "403 403 403 403", "404 404 200 200")
LISTS_TASKS = Rule("200 200 200 200", "404 404 404 404", "404 404 200 200")
LISTS_RUNS_TASKS = Rule("200 200 200 200", "404 404 404 404", "200 200 200 200")
PLAYS_EPISODE = always("404 404 200 404")
READS_TASKS = Rule("200 200 200 200", "403 403 403 200", "404 404 200 200")
READS_EPISODE = Rule("200 200 200 200", "404 404 404 200", "404 404 200 200")
READS_PRIVATE = always("404 404 200 200")
READS_PRIVATE_TASKS = READS_PRIVATE._replace(held_out="404 404 403 200")
READS_PRIVATE_EPISODE = READS_PRIVATE._replace(held_out="404 404 404 200")
OWNS_PUBLIC_RUN = Rule("401 403 200 403", "401 403 200 403", "401 404 200 403")


def owns_private_run(status):
    return always(f"401 404 {status} 403")


OWNS_UNRANKED_RUN = owns_private_run(200)._replace(held_out=None)
WITHDRAWS = owns_private_run(200)._replace(held_out="401 404 409 403")
READS_SHARED = SEES_SUITE._replace(held_out=None)


def enters(status):
    return Rule(
        f"401 {status} {status} {status}", f"401 403 {status} 403", f"401 404 {status} {status}"
    )


RESET = {"suite": "{suite}", "task": "hands"}
ACTION = {"sql_query": ANSWER, "corrected_query": ANSWER}
STEP = {"episode_id": "{new_episode}", "action": ACTION}
SPLIT = {"split": "test", "index": 0}
FILE = {"file": ANSWER.encode()}


def base_url(environment, in_run):
    """A run's key stands for its owner, so inside a run it does not matter who holds it."""
    base = "/r/{key}" * in_run + (f"/envs/{environment}" if environment else "")
    begins, plays = (ANYONE, ANYONE) if in_run else (PRACTISES, PLAYS_EPISODE)
    lists = LISTS_RUNS_TASKS if in_run else LISTS_TASKS
    described = ("health", "ready", "metadata", "schema", "list_environments")
    listings = ("tasks", "num_tasks", "task", "task_range")
    rows = [
        Row(begins, "POST", "/reset", RESET),
        Row(plays, "POST", "/step", STEP),
        Row(plays, "GET", "/state?episode_id={new_episode}"),
        Row(plays, "POST", "/state", {"episode_id": "{new_episode}"}),
        Row(ANYONE, "POST", "/mcp", {}),
        *(Row(ANYONE, "GET", f"/{route}") for route in described),
        *(Row(DOCUMENTATION, "GET", f"/{route}") for route in ("openapi.json", "docs")),
        Row(lists, "GET", "/{suite}/splits"),
        *(Row(lists, "POST", f"/{{suite}}/{route}", SPLIT) for route in listings),
    ]
    if environment == "sql-correction-env":
        rows.append(Row(lists, "GET", "/tasks"))
    if not environment:
        rows.append(Row(begins, "POST", "/api/v1/batch/reset", {"items": [RESET]}))
        rows.append(Row(plays, "POST", "/api/v1/batch/step", {"items": [STEP]}))
    return [row._replace(path=base + row.path, suite=environment or SUITE) for row in rows]


def private_run(name):
    run, episode = f"{{{name}}}", f"{{{name}_episode}}"
    rows = [
        Row(READS_PRIVATE, "GET", f"/runs/{run}"),
        Row(READS_PRIVATE, "GET", f"/api/v1/runs/{run}"),
        Row(owns_private_run(200), "GET", f"/api/v1/runs/{run}/begun"),
        Row(READS_PRIVATE_TASKS, "GET", f"/api/v1/runs/{run}/episodes"),
        Row(READS_PRIVATE_TASKS, "GET", f"/api/v1/runs/{run}/download"),
        Row(READS_PRIVATE_EPISODE, "GET", f"/episodes/{episode}"),
        Row(READS_PRIVATE_EPISODE, "GET", f"/api/v1/episodes/{episode}"),
        Row(READS_PRIVATE_EPISODE, "GET", f"/compare/episodes?episode={episode}&episode={episode}"),
    ]
    paired = always("404 404 409 409") if name == "unfinished" else READS_PRIVATE
    for first, second in ((run, "{ranked}"), ("{ranked}", run)):
        rows.append(Row(paired, "GET", f"/compare?run={first}&run={second}"))
        rows.append(Row(paired, "GET", f"/api/v1/runs/{first}/compare/{second}"))
    if name == "unranked":
        return [row._replace(rule=row.rule._replace(held_out=None)) for row in rows]
    return rows


API = [
    Row(ANYONE, "GET", "/metrics"),
    Row(ANYONE, "GET", "/api/v1/suites"),
    Row(SEES_SUITE, "GET", "/api/v1/suites/{suite}"),
    Row(SEES_SUITE, "GET", "/api/v1/suites/{suite}@1/tasks"),
    Row(SEES_SUITE, "GET", "/api/v1/leaderboards/{suite}"),
    Row(SEES_SUITE, "GET", "/api/v1/leaderboards/{suite}@1?format=csv"),
    Row(PRACTISES, "POST", "/api/v1/grade", {"items": [RESET | ACTION]}),
    Row(enters(200), "POST", "/api/v1/suites/{suite}/predictions/check", FILE),
    Row(MEMBERS, "GET", "/api/v1/runs"),
    Row(enters(201), "POST", "/api/v1/runs", {"suite": "{suite}", "model": "m", "ranked": True}),
    Row(SEES_SUITE, "GET", "/api/v1/runs/{ranked}"),
    Row(SEES_SUITE, "GET", "/api/v1/runs/{ranked}/compare/{rival}"),
    Row(READS_TASKS, "GET", "/api/v1/runs/{ranked}/episodes"),
    Row(READS_TASKS, "GET", "/api/v1/runs/{ranked}/download"),
    Row(READS_EPISODE, "GET", "/api/v1/episodes/{ranked_episode}"),
    Row(READS_PRIVATE._replace(held_out=None), "GET", "/api/v1/episodes/{practice}"),
    Row(PLAYS_EPISODE._replace(held_out=None), "GET", "/state?episode_id={practice}"),
    Row(OWNS_PUBLIC_RUN, "GET", "/api/v1/runs/{ranked}/begun"),
    Row(OWNS_PUBLIC_RUN, "POST", "/api/v1/runs/{ranked}/finish"),
    Row(owns_private_run(200), "POST", "/api/v1/runs/{new_run}/finish"),
    Row(WITHDRAWS, "POST", "/api/v1/runs/{new_run}/withdraw"),
    Row(OWNS_PUBLIC_RUN, "PATCH", "/api/v1/runs/{ranked}", {"notes": "Greedy."}),
    Row(OWNS_PUBLIC_RUN, "GET", "/api/v1/runs/{ranked}/questions"),
    Row(owns_private_run(200), "POST", "/api/v1/runs/{new_run}/key"),
    Row(OWNS_UNRANKED_RUN, "POST", "/api/v1/runs/{unranked}/share"),
    Row(OWNS_UNRANKED_RUN, "DELETE", "/api/v1/runs/{unranked}/share"),
    Row(
        OWNS_PUBLIC_RUN._replace(held_out="401 403 409 403"), "POST", "/api/v1/runs/{ranked}/traces"
    ),
    Row(OWNS_PUBLIC_RUN, "DELETE", "/api/v1/runs/{ranked}/traces"),
    Row(READS_SHARED, "GET", "/api/v1/runs/{shared}/download?share={share}"),
    Row(READS_PRIVATE._replace(held_out=None), "GET", "/api/v1/runs/{unranked}?share={share}"),
    Row(owns_private_run(202), "POST", "/api/v1/runs/{new_run}/predictions", FILE),
    # A run's id is not its key, and its key reaches no other run.
    Row(NOBODY, "POST", "/r/{unfinished}/reset", RESET),
    Row(NOBODY, "POST", "/r/{unfinished_key}/step", STEP),
]

PAGES = [
    Row(ANYONE, "GET", "/"),
    Row(DOCUMENTATION, "GET", "/manual"),
    Row(DOCUMENTATION, "GET", "/manual/api"),
    Row(DOCUMENTATION, "GET", "/manual/files/examples/play.py"),
    Row(ANYONE, "GET", "/playground"),
    Row(LISTS_TASKS, "GET", "/playground?suite={suite}&task=hands"),
    Row(SEES_SUITE, "GET", "/leaderboards/{suite}"),
    Row(SEES_SUITE, "GET", "/leaderboards/{suite}@1"),
    Row(SEES_SUITE, "GET", "/runs/{ranked}"),
    Row(SEES_SUITE, "GET", "/compare?run={ranked}&run={rival}"),
    Row(READS_EPISODE, "GET", "/episodes/{ranked_episode}"),
    Row(READS_PRIVATE._replace(held_out=None), "GET", "/episodes/{practice}"),
    Row(MEMBERS, "GET", "/runs"),
    Row(MEMBERS, "GET", "/runs/new?suite={suite}"),
    Row(ANYONE, "GET", "/leaderboards"),
    Row(ANYONE, "GET", "/entries?owner=owner"),
    Row(READS_EPISODE, "GET", "/suites/{suite}/tasks"),
    Row(READS_EPISODE, "GET", "/suites/{suite}/tasks/hands"),
    Row(
        Rule("401 302 302 302", "401 404 404 302", "401 404 302 302"),
        "POST",
        "/suites/{suite}/tasks/hands",
        {"reason": "Wrong."},
    ),
    Row(SEES_SUITE, "GET", "/suites/{suite}/submit"),
    Row(LISTS_TASKS, "GET", "/suites/{suite}/questions.jsonl"),
    Row(LISTS_TASKS, "GET", "/suites/{suite}/template.jsonl"),
    Row(NOBODY, "GET", "/episodes/{ranked_episode}/evidence"),
    Row(READS_SHARED, "GET", "/runs/{shared}?share={share}"),
    Row(READS_SHARED, "GET", "/episodes/{shared_episode}?share={share}"),
    Row(MEMBERS, "GET", "/runs/curve"),
    Row(Rule("401 200 200 200", None, "401 404 200 200"), "GET", "/runs/curve?suite={suite}"),
    Row(ANYONE, "GET", "/entries?q=e"),
    Row(MEMBERS, "GET", "/runs/declare"),
    Row(owns_private_run(200), "GET", "/runs/{unfinished}/finish"),
    Row(owns_private_run(200), "GET", "/api/v1/runs/{unfinished}/questions"),
    Row(OWNS_PUBLIC_RUN, "GET", "/runs/{ranked}/edit"),
    Row(WITHDRAWS, "GET", "/runs/{new_run}/withdraw"),
    Row(owns_private_run(302), "POST", "/runs/{new_run}/finish", {"confirmed": ""}),
    Row(owns_private_run(302), "POST", "/runs/{new_run}/key"),
    Row(owns_private_run(302), "POST", "/runs/{new_run}/traces", {"hide": ""}),
    Row(
        READS_EPISODE, "GET", "/compare/episodes?episode={ranked_episode}&episode={ranked_episode}"
    ),
    Row(owns_private_run(302), "POST", "/runs/{new_run}/upload", FILE),
    Row(owns_private_run(302)._replace(held_out=None), "POST", "/runs/{unranked}/share"),
    Row(always("401 404 200 404"), "GET", "/uploads/{upload}"),
    # A refused upload is the form again, with the reason.
    Row(
        Rule("401 302 302 302", "401 200 302 200", "401 200 302 302"),
        "POST",
        "/runs/new",
        {"suite": "{suite}", "model": "m", "ranked": "on", **FILE},
    ),
]

ACCOUNTS = [
    Row(ANYONE, "GET", "/accounts/signup"),
    Row(ANYONE, "GET", "/accounts/login"),
    Row(ANYONE, "GET", "/accounts/reset"),
    Row(ANYONE, "GET", "/accounts/reset/MQ/a-stale-link"),
    Row(MEMBERS, "GET", "/accounts/me"),
    Row(MEMBERS, "POST", "/accounts/me"),
    Row(MEMBERS, "GET", "/accounts/password"),
    Row(MEMBERS, "GET", "/accounts/email"),
    Row(always("401 404 302 404"), "POST", "/accounts/tokens/revoke", {"key": "{new_token}"}),
    Row(always("302 302 302 302"), "POST", "/accounts/logout"),
]

TABLE = [
    *(row for name in ("", *ENVIRONMENTS) for row in base_url(name, in_run=False)),
    *(row for name in ("", *ENVIRONMENTS) for row in base_url(name, in_run=True)),
    *(row for name in ("unranked", "unfinished", "hidden") for row in private_run(name)),
    *API,
    *PAGES,
    *ACCOUNTS,
]
