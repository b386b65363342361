"""Each `erase_…` returns what it removed, and its `count_…` says the same beforehand."""

from collections import Counter
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import Count, QuerySet
from django.utils.translation import gettext as _

from memory.conversations.models import Message, Round, Stream
from memory.conversations.services import lock_round
from memory.core.errors import Conflict, Forbidden
from memory.erasure import derived_notes, memories, messages, notes, owners, round_deletion, trashed_rows
from memory.erasure.counts import Counts, held_in, rehearse
from memory.erasure.locks import lock_imports, lock_stream_to_delete
from memory.identity import access, audit, data_policy
from memory.identity.access import Actor, Delegate, Reference
from memory.identity.applications import users as managed_users
from memory.identity.models import Space, Tenant, User
from memory.identity.spaces import members
from memory.memories.models import Memory
from memory.notes.models import Note
from memory.transfer.uploads import exclusions


@dataclass(frozen=True)
class Trash:
    space: Space
    notes: int
    memories: int
    signals: int


@transaction.atomic
def erase_memory(actor: Actor, *, memory_id: Reference) -> Counts:
    memory = access.get_writable(actor, Memory, memory_id)
    access.require_person(actor)
    counts = memories.erase_everywhere(actor, memory)
    audit.record(actor, "memory.erase", memory, **counts)
    return counts


def count_memory(actor: Actor, *, memory_id: Reference) -> Counts:
    return rehearse(lambda: erase_memory(actor, memory_id=memory_id))


@transaction.atomic
def erase_message(actor: Actor, *, message_id: Reference) -> Counts:
    message = access.get_writable(actor, Message, message_id)
    access.require_person(actor)
    lock_imports([message.space_id])
    lock_round(actor, message.round_id)
    message = access.get_writable(actor, Message, message_id)  # It may have changed while the locks were awaited.
    counts = messages.erase_message(actor, message)
    audit.record(actor, "message.erase", message, **counts)
    return counts


def count_message(actor: Actor, *, message_id: Reference) -> Counts:
    return rehearse(lambda: erase_message(actor, message_id=message_id))


@transaction.atomic
def erase_note(actor: Actor, *, note_id: Reference) -> Counts:
    note = access.get_writable(actor, Note, note_id)
    access.require_person(actor)
    audit.record(actor, "note.erase", note)
    return notes.erase_notes(actor, note.space, Note.objects.filter(id=note.id))


def count_note(actor: Actor, *, note_id: Reference) -> Counts:
    return rehearse(lambda: erase_note(actor, note_id=note_id))


@transaction.atomic
def erase_stream(actor: Actor, *, stream_id: Reference, learned: bool = False) -> Counts:
    stream = lock_stream_to_delete(actor, stream_id)
    counts = count_stream(actor, stream_id=stream_id, learned=learned)
    messages.suppress_stream(stream)
    rounds = Round.objects.filter(thread__stream=stream)
    saved = derived_notes.saved_from(actor, stream.space, rounds)
    exclusions.exclude_saved_notes(stream.space_id, rounds)
    round_deletion.clear_stream(actor, stream_id=stream_id, learned=learned)
    notes.erase_along(actor, saved)
    audit.record(actor, "stream.erase", stream, **counts)
    return counts


def count_stream(actor: Actor, *, stream_id: Reference, learned: bool = False) -> Counts:
    stream = access.get_writable(actor, Stream, stream_id)
    access.require_person(actor)
    rounds = Round.objects.filter(thread__stream=stream)
    extent, saved = round_deletion.measure(actor, rounds), derived_notes.saved_from(actor, stream.space, rounds)
    taught = {data_policy.policies[model].counted_as: count for model, count in extent.learned.items() if learned}
    return Counts(messages=extent.messages, notes=len(saved)) + Counts(taught)


def list_trash(actor: Actor) -> list[Trash]:
    """Lists the trash of each space that has any, and whose trash the actor could empty."""
    old_notes = _count_by_space(access.writable(actor, Note).exclude(trashed_at=None))
    old_memories = _count_by_space(access.writable(actor, Memory).filter(status=Memory.Status.TRASHED))
    old_signals = sum(
        (_count_by_space(rows) for rows in trashed_rows.in_spaces(access.writable_space_ids(actor))), Counter()
    )
    spaces = Space.objects.filter(id__in={*old_notes, *old_memories, *old_signals}).order_by("kind", "name")
    return [Trash(space, old_notes[space.id], old_memories[space.id], old_signals[space.id]) for space in spaces]


@transaction.atomic
def empty_trash(actor: Actor, *, space: Reference | None = None) -> Counts:
    """Empties the trash of one space, by default the personal one."""
    found = access.writable_space(actor, space)
    access.require_person(actor)
    counts = memories.erase_trashed(actor, found)
    counts += notes.erase_notes(actor, found, Note.objects.filter(space=found, trashed_at__isnull=False))
    counts += trashed_rows.erase(found)
    audit.record(actor, "space.empty_trash", found, **counts)
    return counts


def count_trash(actor: Actor, *, space: Reference | None = None) -> Counts:
    return rehearse(lambda: empty_trash(actor, space=space))


@transaction.atomic
def erase_space(actor: Actor, *, space: Reference) -> None:
    found = _shared_space(actor, space)
    audit.record(actor, "space.erase", found)
    owners.erase_space(found)


def count_space(actor: Actor, *, space: Reference) -> Counts:
    return held_in([_shared_space(actor, space).id])


@transaction.atomic
def erase_user(actor: Actor | Delegate, *, user_id: Reference) -> Counts:
    user = access.erasable_user(actor, user_id)
    if user.application_id is None:
        _require_successors(user)
    counts = count_user(actor, user_id=user_id)
    audit.record(actor, "user.erase", user, **counts)
    owners.erase_user(user)
    return counts


def count_user(actor: Actor | Delegate, *, user_id: Reference) -> Counts:
    return held_in([access.erasable_user(actor, user_id).personal_space_id]) + Counts(users=1)


@transaction.atomic
def erase_managed_user(actor: Actor | Delegate, *, application_id: Reference, external_id: str) -> None:
    access.managed_application(actor, application_id)
    erase_user(actor, user_id=managed_users.get_user(actor, application_id=application_id, external_id=external_id).id)


@transaction.atomic
def erase_application(actor: Actor, *, application_id: Reference) -> None:
    application = access.managed_application(actor, application_id)
    audit.record(actor, "application.erase", application)
    owners.erase_application(application)


def count_application(actor: Actor, *, application_id: Reference) -> Counts:
    application = access.managed_application(actor, application_id)
    return held_in(Space.objects.filter(application=application)) + Counts(users=application.users.count())


def _count_by_space(rows: QuerySet[Any]) -> Counter[UUID]:
    return Counter(dict(rows.order_by().values_list("space").annotate(Count("id"))))


def _shared_space(actor: Actor, reference: Reference) -> Space:
    space = access.managed_space(actor, reference)
    if space.is_personal:
        raise Forbidden(_("A personal space goes only with its user."))
    return space


def _require_successors(user: User) -> None:
    """Takes the locks that stepping down takes, so that two people can't each go in the belief that the other stays."""
    Tenant.objects.select_for_update(no_key=True).get(id=user.tenant_id)
    others = User.objects.filter(is_active=True).exclude(id=user.id)
    if user.is_tenant_admin and not others.filter(tenant_id=user.tenant_id, is_tenant_admin=True).exists():
        raise Conflict(_("A tenant keeps at least one active admin. Appoint another first."))
    if user.is_superuser and not others.filter(is_superuser=True).exists():
        raise Conflict(_("An installation keeps at least one active superuser. Appoint another first."))
    members.require_other_owners(user)
