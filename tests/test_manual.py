"""The manual's links and its example of a key."""

import re
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from babygen_eval.tasks.keys.storage import parse_key

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def html(page):
    return MarkdownIt().enable("table").render(page.read_text("utf-8"))


def anchors(page):
    """As GitHub names them."""
    titles = (re.sub(r"<[^>]+>", "", title) for title in re.findall(r"<h\d>(.*?)</h\d>", html(page)))
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def links(page):
    """The file and anchor of each link into the repository."""
    for link in re.findall(r'(?:href|src)="([^":]+)"', html(page)):
        path, _, anchor = link.partition("#")
        yield (page.parent / path).resolve() if path else page, anchor


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    broken = [
        (file, anchor) for file, anchor in links(page) if not file.exists() or (anchor and anchor not in anchors(file))
    ]
    assert broken == []


def test_every_page_is_linked_from_another():
    linked = {file for page in PAGES for file, _ in links(page) if file != page}
    assert set(PAGES[1:]) - linked == set()


def test_the_example_key_is_valid():
    (example,) = re.findall(r"```json\n(.*?)```", (ROOT / "docs/keys.md").read_text("utf-8"), re.DOTALL)
    assert [option.role for option in parse_key(example).options] == ["wrong", "right"]
