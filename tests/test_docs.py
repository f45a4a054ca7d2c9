"""Fails when a setting, command, option or route is missing from the docs, or a link is dead."""

import re

import pytest
from django.contrib.admindocs.views import extract_views_from_urlpatterns, simplify_regex
from django.core.management import BaseCommand, get_commands, load_command_class
from django.urls import get_resolver

from sqlarena import cli
from testbed.processes import CHECKOUT

PAGES = {path: path.read_text() for path in [CHECKOUT / "README.md", *CHECKOUT.glob("docs/*.md")]}
OUR_APPS = {"accounts", "episodes", "leaderboard", "sqlarena", "tasks_app"}
COMMANDS = {name: app for name, app in get_commands().items() if app in OUR_APPS}


def page(name):
    return PAGES[CHECKOUT / "docs" / name]


def options(command):
    return set(re.findall(r"--[a-z-]+", command.create_parser("sqlarena", "").format_usage()))


def test_the_documented_settings_are_those_that_are_read():
    modules = ("settings.py", "server/exposure.py")
    source = "".join((CHECKOUT / "sqlarena" / module).read_text() for module in modules)
    read = set(re.findall(r'\benv(?:_list)?\(\s*"(\w+)"', source))
    assert read == set(re.findall(r"^\| `([A-Z_]+)`", page("settings.md"), re.MULTILINE))


def test_the_documented_commands_are_those_that_exist():
    documented = set(re.findall(r"^\| `sqlarena (\w+)", page("commands.md"), re.MULTILINE))
    in_help = set(re.findall(r"^  (\w+) ", cli.USAGE, re.MULTILINE))
    assert documented == in_help == {*COMMANDS, *cli.PLAIN_COMMANDS}


@pytest.mark.parametrize("name", sorted(COMMANDS))
def test_a_server_commands_options_are_documented(name):
    own = options(load_command_class(COMMANDS[name], name)) - options(BaseCommand())
    assert {option for option in own if f"`{option}" not in page("commands.md")} == set()


@pytest.mark.parametrize("name", cli.PLAIN_COMMANDS)
def test_a_plain_commands_options_are_documented(name, capsys, monkeypatch):
    monkeypatch.setattr("sys.argv", ["sqlarena", name, "--help"])
    with pytest.raises(SystemExit):
        cli.main()
    own = set(re.findall(r"--[a-z][a-z-]*[a-z]", capsys.readouterr().out)) - {"--help"}
    manual = page(
        {
            "generate": "generating.md",
            "eval": "evaluating.md",
            "audit": "evaluating.md",
            "run": "agents.md",
            "export": "agents.md",
        }.get(name, "client.md")
    )
    assert own and {option for option in own if option not in manual} == set()


def test_every_route_is_documented():
    def shape(route):
        return re.sub(r"[<{][^>}]*[>}]", "{}", route)

    documented = {
        shape(route)
        for text in PAGES.values()
        for route in re.findall(r"`(?:[A-Z]+ )?(/[^`?\s]*)", text)
    }
    found = extract_views_from_urlpatterns(get_resolver().url_patterns)
    served = {shape(simplify_regex(route)) for _, route, *_ in found}
    under_a_base_url = {re.sub(r"^(/r/{})?(/envs/[\w-]+)?(?=/)", "", route) for route in served}
    assert {r for r in under_a_base_url - documented if not r.startswith("/admin/")} == set()


def test_the_readme_links_every_page():
    readme = PAGES[CHECKOUT / "README.md"]
    assert [p.name for p in CHECKOUT.glob("docs/*.md") if f"(docs/{p.name}" not in readme] == []


@pytest.mark.parametrize("path", sorted(PAGES), ids=lambda path: path.name)
def test_no_link_is_dead(path):
    def is_alive(target, anchor):
        file = (path.parent / target).resolve() if target else path
        headings = re.findall(r"^#+ (.+)", PAGES.get(file, ""), re.MULTILINE)
        anchors = {re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings}
        return file.exists() and (not anchor or anchor in anchors)

    links = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", PAGES[path])
    assert [link for link in links if not is_alive(*link)] == []
