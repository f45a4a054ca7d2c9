"""Finding the manual's files, and turning their Markdown into HTML with links on this site."""

import posixpath
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from pathlib import Path
from urllib.parse import urlsplit

from django.conf import settings
from django.urls import reverse
from markdown_it import MarkdownIt
from markdown_it.token import Token

README = "README.md"
CHANGELOG = "CHANGELOG.md"

# The wheel has a copy in `source`, laid out as the repository is.
_SOURCE = Path(__file__).parent / "source"
ROOT: Path = _SOURCE if (_SOURCE / README).exists() else settings.BASE_DIR

_markdown = MarkdownIt("commonmark", {"html": False}).enable("table")


@dataclass(frozen=True)
class Section:
    anchor: str
    title: str


@dataclass(frozen=True)
class Page:
    url: str
    title: str
    html: str
    sections: Sequence[Section]


@cache
def pages() -> dict[str, Page]:
    """By name: the README, then the others in the order that it links them."""
    index = (ROOT / README).read_text(encoding="utf-8")
    paths = sorted(_paths("docs/*.md"), key=lambda path: index.rfind(f"({path}"))
    return {_name_of(path): _render(path) for path in [README, *paths, CHANGELOG]}


@cache
def attachments() -> frozenset[str]:
    """The paths of the other files that pages may link."""
    return frozenset([*_paths("docs/images/*"), *_paths("examples/*.*")])


def _paths(pattern: str) -> list[str]:
    return [path.relative_to(ROOT).as_posix() for path in ROOT.glob(pattern)]


def _name_of(path: str) -> str:
    return "" if path == README else Path(path).stem.lower()


def _url_of(path: str) -> str:
    if path == README:
        return reverse("manual")
    if path.endswith(".md"):
        return reverse("manual-page", args=[_name_of(path)])
    return reverse("manual-file", args=[path])


def _render(path: str) -> Page:
    tokens = _markdown.parse((ROOT / path).read_text(encoding="utf-8"))
    title, sections = path, []
    for token, following in pairwise(tokens):
        if token.type == "heading_open":
            text = "".join(child.content for child in following.children or ())
            # As GitHub makes them, so that one link serves both.
            token.attrs["id"] = anchor = re.sub(r"[^\w -]", "", text).lower().replace(" ", "-")
            if token.tag == "h1":
                title = text
            elif token.tag == "h2":
                sections.append(Section(anchor, text))
        for child in following.children or ():
            _relink(child, path)
    html = _markdown.renderer.render(tokens, _markdown.options, {})
    html = html.replace("<table>", '<div class="scroll" tabindex="0"><table>')
    return Page(_url_of(path), title, html.replace("</table>", "</table></div>"), sections)


def _relink(token: Token, page: str) -> None:
    attribute = "src" if token.type == "image" else "href"
    link = urlsplit(str(token.attrs.get(attribute, "")))
    if link.path and not link.scheme:
        target = posixpath.normpath(posixpath.join(posixpath.dirname(page), link.path))
        token.attrs[attribute] = link._replace(path=_url_of(target)).geturl()
