"""This module finds the notes that were made from a memory or saved from a round.

A note's metadata names its origin. It can be edited, but the first revision keeps it.
"""

from collections.abc import Collection, Iterator
from uuid import UUID, uuid5

from django.db.models import QuerySet
from django.db.models.functions import Length

from memory.conversations.models import Round
from memory.identity import access
from memory.identity.access import Actor
from memory.identity.models import Space
from memory.language.restatements.restating import Statement
from memory.memories.models import Memory, MemoryChange
from memory.notes.models import FROM_MEMORY, FROM_ROUND, Note, Revision


def made_from(
    actor: Actor | None, space: Space, memories: QuerySet[Memory], *, rewritten_too: bool = False
) -> set[UUID]:
    """Includes the notes that were made from a Dream result of these memories, since it has their words."""
    merges = MemoryChange.objects.filter(memory__in=memories, reason=MemoryChange.Reason.DISTILLED)
    ids = {*memories.values_list("id", flat=True), *merges.values_list("cause", flat=True)} - {None}
    # A reader's pin of a shared memory goes too while it is only a copy. Once they have rewritten it, it is theirs.
    notes = _in_reach(actor, space) if space.is_personal else Note.objects.filter(space__tenant=space.tenant_id)
    copies = notes.filter(body__in=MemoryChange.objects.filter(memory__in=ids).values("text"))
    return _linked(copies, FROM_MEMORY, ids) | _linked(
        _in_reach(actor, space), FROM_MEMORY, ids if rewritten_too else ()
    )


def saved_from(actor: Actor | None, space: Space, rounds: QuerySet[Round]) -> set[UUID]:
    return _linked(_in_reach(actor, space), FROM_ROUND, set(rounds.values_list("id", flat=True)))


def quoting(actor: Actor | None, space: Space, statement: Statement) -> set[UUID]:
    """Finds the notes that say only the statement, and copies with its words whose round or memory is gone."""
    notes = _in_reach(actor, space).filter(space=space)
    if actor and space.is_personal:
        # What a teammate saved in the same words, they said of themself.
        notes |= _in_reach(actor, space).filter(
            id__in=Revision.objects.filter(author=actor.user, version=1).values("note")
        )
    longest = max(map(len, statement.texts), default=0)
    short = Note.objects.filter(space=space).alias(length=Length("body")).filter(length__lte=2 * longest)
    found = {note_id for note_id, body in short.values_list("id", "body") if statement.is_all_of(body)}
    copies = Revision.objects.filter(note__in=notes, metadata__has_any_keys=[FROM_MEMORY, FROM_ROUND])
    for note_id, body, labels in _earliest(copies).values_list("note", "body", "metadata").iterator(chunk_size=50):
        if FROM_MEMORY in labels:
            is_copy = statement.is_all_of(body) or statement.opens_a_clause_of(body)
        else:
            is_copy = bool(statement.repeats(body))
        found |= {note_id} if is_copy else set()
    return found


def _in_reach(actor: Actor | None, space: Space) -> QuerySet[Note]:
    return access.writable(actor, Note) if actor else Note.objects.filter(space=space)


def _linked(notes: QuerySet[Note], key: str, ids: Collection[UUID | None]) -> set[UUID]:
    linking = Revision.objects.filter(note__in=notes, metadata__has_key=key) if ids else Revision.objects.none()
    links = _earliest(linking).values_list("note", "note__space", "metadata")
    return {note_id for note_id, space_id, labels in links if any(each in ids for each in _ids(labels[key], space_id))}


def _earliest(revisions: QuerySet[Revision]) -> QuerySet[Revision]:
    return revisions.order_by("note_id", "version").distinct("note_id")


def _ids(link: object, space_id: UUID) -> Iterator[UUID]:
    """An export's import gives the origin a new id, and leaves metadata as it was."""
    if origin := access.as_uuid(str(link)):
        yield from (origin, uuid5(space_id, str(origin)))
