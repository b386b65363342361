"""Fills the database for `scale`, far faster than an import could. Django must be set up first."""

import random
from functools import partial
from unittest import mock

import numpy as np
from django.db import connection
from django.utils import timezone
from pgvector import HalfVector

from memory.conversations.models import Message, Round, Stream, Thread
from memory.core import sql
from memory.identity.bootstrap import act_as
from memory.identity.models import Space
from memory.index.entries import PIECE_BITS, speaker_facets
from memory.index.models import Passage
from memory.language.terms import term_key, terms
from memory.notes.models import Note
from memory.search.filters import Filters
from memory.search.ranking import ranker
from memory.search.services import search

TURNS = 20
SMALL_SPACE = 1000
_COPIED = "at, traits, length, first_day, last_day, embedded_by, label, text, terms, word_bits, embedding"
# A halfvec goes in as its own binary form.
_TYPES = "uuid timestamptz uuid int8 int8 int4 timestamptz int4 int4 int4 int4 text text text bytea bytea bytea"


def grow_space(space_id: str, *, donor: str, size: int) -> None:
    """Each new conversation joins two stretches of the donor's, turn by turn, with half of each message."""
    query = f"""
        SELECT {_COPIED.replace("embedding", "embedding::real[]")} FROM memory_passage
        WHERE space_id = %(space)s::uuid AND message_id IS NOT NULL ORDER BY thread, position
    """
    donors = sql.fetch(query, {"space": donor})
    vectors = np.array([row[-1] for row in donors], np.float32)
    chance = random.Random(size)
    stream = Stream.objects.filter(space_id=space_id).get()
    for _ in range((size - Passage.objects.filter(space_id=space_id).count()) // TURNS):
        one, other = (chance.randrange(len(donors) - TURNS) for _ in range(2))
        at = donors[one][0]
        thread = Thread.objects.create(space_id=space_id, stream=stream, conversation=f"{chance.random()}")
        home = {"space_id": space_id, "thread": thread, "at": at}
        exchange = Round.objects.create(**home, index=1, reflected_at=timezone.now())
        messages = Message.objects.bulk_create(
            Message(**home, round=exchange, sequence=turn, role="user", content="") for turn in range(TURNS)
        )
        columns = f"space_id, created_at, message_id, thread, position, start, {_COPIED}"
        with (
            connection.cursor() as cursor,
            cursor.copy(f"COPY memory_passage ({columns}) FROM STDIN (FORMAT BINARY)") as copy,
        ):
            copy.set_types(
                [
                    "uuid",
                    "timestamptz",
                    "uuid",
                    "int8",
                    "int8",
                    "int4",
                    "timestamptz",
                    "int4",
                    "int4",
                    "int4",
                    "int4",
                    "text",
                    "text",
                    "text",
                    "bytea",
                    "bytea",
                    "bytea",
                ]
            )
            for turn, message in enumerate(messages):
                first, second = donors[one + turn], donors[other + turn]
                content = f"{first[7][: len(first[7]) // 2]} {second[7][: len(second[7]) // 2]}"
                keys = {term_key(term) << 8 | 1 for term in terms(content) + speaker_facets(first[6])}
                vector = vectors[one + turn] + vectors[other + turn]
                place = stream.space_id, at, message.id, thread.id.int >> 65, turn << PIECE_BITS, 0, at
                bits = first[9][: len(first[9]) // 96 * 48] + second[9][: len(second[9]) // 96 * 48]
                packed = (
                    np.array(list(keys), "<u8").tobytes(),
                    bits,
                    HalfVector(vector / np.linalg.norm(vector)).to_binary(),
                )
                copy.write_row((*place, *first[1:7], content, *packed))
    _analyse()


def grow_installation(*, donor: str, size: int) -> None:
    """Adds small spaces, each with one long note whose pieces are copies of the donor's passages."""
    tenant_id = Space.objects.get(id=donor).tenant_id
    with connection.cursor() as cursor:
        sample = f"SELECT {_COPIED} FROM memory_passage WHERE space_id = %s LIMIT {SMALL_SPACE}"
        cursor.execute(
            f"CREATE TEMPORARY TABLE sample AS SELECT row_number() OVER () AS n, * FROM ({sample}) s", [donor]
        )
        for number in range((size - Passage.objects.count()) // SMALL_SPACE + 1):
            space = Space.objects.create(tenant_id=tenant_id, kind="shared", slug=f"filler-{number}", name="Filler")
            note = Note.objects.create(space=space, path="filler.md", title="Filler", body="")
            cursor.execute(
                f"""INSERT INTO memory_passage (space_id, created_at, note_id, thread, position, start, {_COPIED})
                SELECT %s, now(), %s, 0, n, n, {_COPIED} FROM sample""",
                [space.id, note.id],
            )
    _analyse()


def exact_search(username: str, query: str) -> list[str]:
    """With every passage a candidate, so that no shortcut can lose one."""
    with mock.patch.object(ranker, "rank", partial(ranker.rank, pool=10**9)):
        hits = search(act_as(username), query=query, filters=Filters(kinds=["message"]), limit=10)
    return [hit.source_id or "" for hit in hits]


def _analyse() -> None:
    with connection.cursor() as cursor:
        cursor.execute("VACUUM ANALYZE")
