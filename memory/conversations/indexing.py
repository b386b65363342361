"""This module keeps the passages of messages in step. Call it in the transaction that changes them."""

from collections.abc import Iterable, Iterator

from memory.conversations.models import Message
from memory.core import sql
from memory.index.chunking import split_text
from memory.index.entries import Trait, metadata_facets, speaker_facets
from memory.index.passages import passages_of, scope_facets
from memory.index.storage import NewPassage, replace_passages

_ROUNDS = """
    SELECT id, project_id, metadata, (
        SELECT data_source FROM memory_stream WHERE id = (SELECT stream_id FROM memory_thread WHERE id = thread_id)
    )
    FROM memory_round WHERE id = ANY(%(ids)s::uuid[]) AND outcome <> 'error'
"""


def index_messages(messages: Iterable[Message]) -> None:
    messages = list(messages)
    facts = {row[0]: row[1:] for row in sql.fetch(_ROUNDS, {"ids": list({message.round_id for message in messages})})}

    def passages(message: Message) -> Iterator[NewPassage]:
        project_id, metadata, data_source = facts[message.round_id]
        traits = Trait.MESSAGE | Trait[message.role.upper()]
        facets = [
            *scope_facets(data_source, project_id),
            *speaker_facets(message.speaker),
            *metadata_facets(metadata | message.metadata),
        ]
        return passages_of(
            message,
            split_text(message.content),
            thread=message.thread_id,
            sequence=message.sequence,
            at=message.at,
            traits=traits | (Trait.OWN if message.own and message.role == Message.Role.USER else 0),
            speaker=message.speaker,
            facets=facets,
        )

    replace_passages("message", messages, (passages(message) for message in messages if message.round_id in facts))
