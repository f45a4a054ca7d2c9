"""Fails when a setting, command, option or route is missing from the docs, or a link is dead."""

import re

import pytest
from django.contrib.admindocs.views import extract_views_from_urlpatterns, simplify_regex
from django.core.management import get_commands
from django.urls import get_resolver

from sqlarena import cli, generate
from sqlarena.manual import reference
from testbed.processes import CHECKOUT

PATHS = [CHECKOUT / "README.md", CHECKOUT / "CHANGELOG.md", *CHECKOUT.glob("docs/*.md")]
PAGES = {path: path.read_text() for path in PATHS}
OUR_APPS = {"accounts", "episodes", "leaderboard", "sqlarena", "tasks_app"}
COMMANDS = {name: app for name, app in get_commands().items() if app in OUR_APPS}


def page(name):
    return PAGES[CHECKOUT / "docs" / name]


@pytest.mark.parametrize("name", reference.PAGES)
def test_a_generated_page_is_current(name):
    advice = "Run python -m sqlarena.manual.reference"
    assert page(name) == reference.updated(CHECKOUT / "docs" / name), advice


def test_the_documented_commands_are_those_that_exist():
    documented = set(re.findall(r"^## `sqlarena (\w+)", page("commands.md"), re.MULTILINE))
    assert documented == {*COMMANDS, *cli.PLAIN_COMMANDS}


def test_an_option_with_no_help_text_is_refused(monkeypatch):
    monkeypatch.setattr(generate, "add_arguments", lambda parser: parser.add_argument("--new"))
    with pytest.raises(reference.Undocumented, match="generate: give new a help text"):
        reference.commands()


def test_a_setting_with_no_comment_is_refused(monkeypatch, tmp_path):
    (module := tmp_path / "more.py").write_text('NEW = env("SQLARENA_NEW", 1)\n')
    monkeypatch.setattr(reference, "SETTINGS_MODULES", [module])
    with pytest.raises(reference.Undocumented, match="SQLARENA_NEW"):
        reference.settings()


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
