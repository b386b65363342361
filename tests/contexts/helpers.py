from xml.etree import ElementTree

from memory.language.tokens import count_tokens
from memory.memories.indexing import index_memories
from memory.memories.models import Category, Memory, MemorySource
from memory.notes.services import create_note
from tests.fixtures.people import api


def note(actor, title, body="", *, pinned=False, folder="", space=None):
    tags = ["always-load"] if pinned else []
    return create_note(actor, title=title, body=body or f"All about {title}.", path=folder, space=space, tags=tags)


def memory(actor, text, category="Facts", *, space=None, said_in=None, **fields):
    """Made directly, so that a test controls its stage and status."""
    space_id = space or actor.user.personal_space_id
    home = Category.objects.get_or_create(space_id=space_id, name=category)[0]
    row = Memory.objects.create(space_id=space_id, category=home, text=text, **fields)
    if said_in:
        MemorySource.objects.create(memory=row, message=said_in, quote=said_in.content, at=said_in.at)
    index_memories([row])
    return row


def handed(actor, path, **body):
    """Whatever is handed over is well-formed, exactly counted and within its budget."""
    response = api(actor).post(path, body)
    assert response.status_code == 200, response.json()
    reply = response.json()
    assert reply["tokens"] == count_tokens(reply["text"]) <= body.get("max_tokens", 38_000)
    ElementTree.fromstring(f"<root>{reply['text']}</root>")
    return reply


def start(actor, **body):
    return handed(actor, "/sessions/start", **body)


def recall(actor, query, **body):
    return handed(actor, "/recall", query=query, **body)


def titles(actor, **body):
    return [item["title"] for item in start(actor, **body)["items"] if item["loaded"]]
