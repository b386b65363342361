"""This module erases spaces, users and applications. Callers have checked the rights, and opened a transaction."""

from collections.abc import Iterator
from typing import TypeVar

from django.db.models import Q, QuerySet

from memory.conversations.indexing import index_messages
from memory.conversations.models import Message, Round
from memory.core.batching import batched
from memory.erasure import cascade, text_copies
from memory.erasure.hooks import Erased
from memory.erasure.locks import lock_imports_and_streams
from memory.identity import audit
from memory.identity.models import Application, Space, User
from memory.identity.people import credentials, failed_logins
from memory.language.restatements.verbatim import BLANK
from memory.memories.indexing import index_memories
from memory.memories.ledger import open_ledger
from memory.memories.models import Memory, MemorySource
from memory.notes.models import Note
from memory.notes.store import erase_stranded_revisions, return_private_versions
from memory.suppression import log
from memory.transfer.uploads.models import Import

Spoken = TypeVar("Spoken", Memory, Message)


def erase_space(space: Space) -> None:
    log.record(log.Kind.SPACE, [space.id])
    _wipe(space)


def erase_user(user: User) -> None:
    log.record(log.Kind.USER, [user.id])
    if user.username:
        _remove_name_from_shared_spaces(user)
        credentials.end_links_made_by(user)
        failed_logins.erase_for(user)
    _wipe(user.personal_space)


def erase_application(application: Application) -> None:
    log.record(log.Kind.APPLICATION, [application.id])
    lock_imports_and_streams(Space.objects.filter(application=application))
    cascade.delete(Application.objects.filter(id=application.id))


def _wipe(space: Space) -> None:
    """A personal space takes its user with it, and so their keys, tokens and stored replies."""
    lock_imports_and_streams([space.id])
    with open_ledger(space):
        list(Space.objects.filter(id=space.id).select_for_update().values_list("id"))
        return_private_versions(Note.objects.filter(space=space))
        if not space.is_personal:
            rows = [model._default_manager.filter(space=space) for model in (Note, Memory, Round, Message)]
            text_copies.erase(Erased(space, rows))
            audit.keep_events_visible(space)
        cascade.delete(Space.objects.filter(id=space.id))
        erase_stranded_revisions()


def _remove_name_from_shared_spaces(user: User) -> None:
    """Authorship is a foreign key, and becomes null. A speaker is text: their login, or what an import called them."""
    shared = Space.objects.filter(tenant_id=user.tenant_id, kind=Space.Kind.SHARED)
    messages = Message.objects.filter(space__in=shared, round__author=user, own=True, role=Message.Role.USER)
    memories = Memory.objects.filter(space__in=shared, author=user, own=True)

    theirs = (
        Q(message__in=messages) | Q(speaker=user.name) | Q(memory__in=memories, speaker__in=memories.values("speaker"))
    )
    MemorySource.objects.filter(theirs, memory__space__in=shared).update(speaker="")
    for said in _without_speaker(messages):
        index_messages(said)
    for learned in _without_speaker(memories):
        index_memories(learned)
    Import.objects.filter(space__in=shared, user=user).update(me="", speakers=[], errors=[], name=BLANK)


def _without_speaker(rows: QuerySet[Spoken]) -> Iterator[list[Spoken]]:
    for batch in batched(rows.exclude(speaker="").values_list("id", flat=True), 200):
        rows.filter(id__in=batch).update(speaker="")
        yield list(rows.filter(id__in=batch))
