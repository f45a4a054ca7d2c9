import html
import re
from urllib.parse import urldefrag

import pytest

from sqlarena.manual import views
from testbed.processes import CHECKOUT


def test_every_page_is_served_and_every_link_in_it_leads_somewhere(client, db):
    names = [*(path.stem for path in CHECKOUT.glob("docs/*.md")), "changelog"]
    pages = {url: client.get(url).text for url in ["/manual", *(f"/manual/{n}" for n in names)]}
    dead = []
    for url, page in pages.items():
        assert f'href="{url}"' in pages["/manual"]
        article = re.search("<article>(.*)</article>", page, re.DOTALL)[1]
        for link in re.findall(r'<(?:a href|img src)="(?!https?:)([^"]*)"', article):
            target, anchor = urldefrag(html.unescape(link))
            if (target or url) in pages:
                is_alive = not anchor or f'id="{anchor}"' in pages[target or url]
            else:
                is_alive = client.get(target).status_code == 200
            dead += [] if is_alive else [(url, link)]
    assert dead == []
    assert "<td><code>SQLARENA_HTTPS</code></td>" in pages["/manual/settings"]


def test_the_templates_link_only_pages_and_sections_that_exist(client, db):
    text = "".join(path.read_text() for path in CHECKOUT.glob("templates/**/*.html"))
    links = re.findall(r"'manual-page' '([\w-]+)' %}#?([\w-]*)", text)
    assert links
    for name, anchor in links:
        reply = client.get(f"/manual/{name}")
        assert reply.status_code == 200 and (not anchor or f'id="{anchor}"' in reply.text)


@pytest.mark.parametrize("name", views.MOVED)
def test_a_former_page_leads_to_a_present_one(client, db, name):
    reply = client.get(f"/manual/{name}", follow=True)
    assert (reply.status_code, len(reply.redirect_chain)) == (200, 1)


@pytest.mark.parametrize(
    "path", ["nothing", "..%2FREADME", "files/sqlarena/settings.py", "files/examples/../.env"]
)
def test_nothing_else_is_served(client, db, path):
    assert client.get(f"/manual/{path}").status_code == 404
