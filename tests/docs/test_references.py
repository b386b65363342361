import re

import pytest
from markdown_it import MarkdownIt

from tests.docs.checks import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
SOURCE_PATH = re.compile(r"(?:benchmarks|config|contexts|memory/\w+|reflection|templates|tests)/[\w/.-]*")


def inline(page, kind):
    blocks = MarkdownIt().enable("table").parse(page.read_text())
    return [token for block in blocks for token in block.children or () if token.type == kind]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_every_link_leads_to_a_page_and_a_heading():
    links = [
        (page, link.attrs["href"]) for page in [*PAGES, ROOT / "CHANGELOG.md"] for link in inline(page, "link_open")
    ]
    broken = []
    for page, address in links:
        path, _, anchor = address.partition("#")
        target = page.parent / path if path else page
        if "://" not in address and not (target.exists() and (not anchor or anchor in anchors(target))):
            broken.append(f"{page.name}: {address}")
    assert links
    assert broken == []


def test_every_source_path_exists():
    paths = {code.content for page in PAGES for code in inline(page, "code_inline")}
    paths = set(filter(SOURCE_PATH.fullmatch, paths))
    assert paths
    assert [path for path in sorted(paths) if not (ROOT / path).exists()] == []


@pytest.mark.parametrize("app", ["contexts", "reflection", "memory"])
def test_the_tree_of_the_architecture_shows_every_folder_of_an_app(app):
    tree = re.search(rf"^{app}/\n((?:    .*\n)+)", (ROOT / "docs/architecture.md").read_text(), re.MULTILINE)[1]
    shown = {name for line in re.findall(r"^    (\S.*?)(?:  |$)", tree, re.MULTILINE) for name in line.split(", ")}
    folders = {f"{file.parent.name}/" for file in (ROOT / app).glob("*/__init__.py")} - {"migrations/"}
    assert {name for name in shown if name.endswith("/")} == folders
