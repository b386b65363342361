"""A draft is what a note is to become, checked, and with all that follows from its text worked out."""

from collections.abc import Sequence
from dataclasses import dataclass

from memory.core.validators import NAME_LENGTH, check_name, check_storable, check_text
from memory.language.tokens import count_tokens
from memory.notes import front_matter, markup, paths, tags, wiki
from memory.notes.front_matter import Document

_GUESSED_TITLE_LENGTH = 60


@dataclass(frozen=True)
class Draft:
    """Each field is the note's column of the same name."""

    path: str
    front_matter: str
    body: str
    title: str
    tags: list[str]
    tokens: int
    links: list[str]
    link_names: list[str]


def draft(path: str, document: Document) -> Draft:
    path = paths.check(path)
    check_text("body", document.body)
    front_matter.check_readable(check_storable("front_matter", document.front_matter))
    title = check_storable("title", title_in(document) or paths.stem(path).strip()[:NAME_LENGTH])
    return Draft(
        path=path,
        front_matter=document.front_matter,
        body=document.body,
        title=title,
        tags=[check_storable("tags", tag) for tag in tags.of(document)],
        tokens=count_tokens(document.body),
        links=wiki.links(document, path=path),
        link_names=wiki.names(document.front_matter, path=path, title=title),
    )


def title_in(document: Document) -> str:
    return " ".join(front_matter.get_text(document.front_matter, "title").split())[:NAME_LENGTH]


def guess_title(body: str) -> str:
    first = next((line for line in markup.lines(body[:2000]) if line.strip("-#*> \t\r\n")), "")
    return first.strip("-#*> \t\r\n")[:_GUESSED_TITLE_LENGTH]


def revise(
    document: Document,
    *,
    body: str | None = None,
    matter: str | None = None,
    title: str | None = None,
    new_tags: Sequence[str] | None = None,
) -> Document:
    """Applies the fields that were given. A body's own front matter joins the note's, so there is only ever one."""
    given = Document("", document.body)
    if body is not None and body != document.body:
        given = front_matter.split(check_text("body", body))
    kept = document.front_matter if matter is None else front_matter.check(check_storable("front_matter", matter))
    if new_tags is not None:
        # A tag that is only inline stays so: sending back the tags that were read changes nothing.
        inline_only = {*map(tags.key, tags.in_text(Document(kept, given.body)))} - {*map(tags.key, tags.declared(kept))}
        kept = tags.declare(kept, [tag for tag in tags.check("tags", new_tags) if tags.key(tag) not in inline_only])
    revised = Document(front_matter.merge(kept, given.front_matter), given.body)
    if new_tags is not None:
        for tag in tags.declared(kept):
            revised = tags.add(revised, tag)
    if title is not None and check_name("title", title, blank=True).strip() != title_in(revised):
        revised = Document(front_matter.put(revised.front_matter, "title", title.strip() or None), revised.body)
    return revised
