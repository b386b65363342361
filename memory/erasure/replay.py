"""This module carries the log of erasures over a restore, and repeats those that the backup is too old to know.

The log waits in a file meanwhile, so that a restore which dies halfway and is run again forgets none.
"""

import hashlib
import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import connection, transaction
from django.db.models import Model

from memory.conversations.messages import ToolCall
from memory.conversations.models import Message, Round, Stream
from memory.core.batching import batched
from memory.core.files import replacing
from memory.episodes import removal as episode_removal
from memory.erasure import hooks, memories, messages, notes, owners, round_deletion, trashed_rows
from memory.identity.access import Actor
from memory.identity.models import Application, Role, Space, User
from memory.identity.spaces import members
from memory.language.restatements.verbatim import BLANK
from memory.memories import quotes
from memory.memories.models import Memory
from memory.notes.models import Note
from memory.suppression.models import Erasure, Tombstone

AT_ONCE = 1000
# Quotes go first, while their spans still fit the messages. People go last: clearing a stream takes an owner of its
# space, and the backup may know of no other.
_PASSES: dict[str, int] = {Erasure.Kind.QUOTE: 0, Erasure.Kind.USER: 2}


def save_log(file: Path) -> None:
    """Adds to what an unfinished restore left there. A database that was lost has no log to save."""
    if Erasure._meta.db_table not in connection.introspection.table_names():
        return
    with _writing(file) as write:
        for entry in _read(file):
            write(entry)
        for erasure in Erasure.objects.order_by("created_at").values().iterator():
            write({"erasure": erasure})
        key = _key_digest()
        for tombstone in Tombstone.objects.values("space_id", "kind", "digest").iterator():
            write({"tombstone": tombstone, "key": key})


def replay_log(file: Path) -> int:
    """Returns how many erasures found something to erase."""
    repeated = 0
    for number in range(3):
        repeated += _repeat_unknown(erasure for erasure in _erasures(file) if _PASSES.get(erasure.kind, 1) == number)
    _restore_tombstones(file)
    trashed_rows.erase_again()
    episode_removal.remove_again()
    for erase_again in hooks.erase_again:
        erase_again()
    file.unlink(missing_ok=True)
    return repeated


def _erasures(file: Path) -> Iterator[Erasure]:
    return (Erasure(**entry["erasure"]) for entry in _read(file) if "erasure" in entry)


def _repeat_unknown(erasures: Iterable[Erasure]) -> int:
    repeated = 0
    for batch in batched(erasures, AT_ONCE):
        by_id = {str(erasure.id): erasure for erasure in batch}
        known = set(map(str, Erasure.objects.filter(id__in=by_id).values_list("id", flat=True)))
        repeated += sum(_repeat(erasure) for erasure_id, erasure in by_id.items() if erasure_id not in known)
    return repeated


def _restore_tombstones(file: Path) -> None:
    """Tombstones also keep out what was stored and erased after the backup. Under another key they match nothing."""
    key = _key_digest()
    saved = (Tombstone(**entry["tombstone"]) for entry in _read(file) if entry.get("key") == key)
    for batch in batched(saved, AT_ONCE):
        spaces = Space.objects.filter(id__in={tombstone.space_id for tombstone in batch})
        existing = set(map(str, spaces.values_list("id", flat=True)))
        kept = [tombstone for tombstone in batch if str(tombstone.space_id) in existing]
        Tombstone.objects.bulk_create(kept, ignore_conflicts=True)


@transaction.atomic
def _repeat(erasure: Erasure) -> bool:
    model, erase = _ERASERS[erasure.kind]
    if target := model._default_manager.filter(pk=erasure.target_id).first():
        before = Erasure.objects.filter(target_id=erasure.target_id, kind=erasure.kind)
        earlier = list(before.values_list("id", flat=True))
        erase(target, **erasure.details)
        before.exclude(id__in=earlier).delete()  # The entry keeps its first id, so that it is never repeated twice.
    erasure.save(force_insert=True)
    return target is not None


def _blank_quote(message: Message, *, spans: list[list[int]], calls: bool) -> None:
    left: list[ToolCall] = [call | {"arguments": BLANK} if calls else call for call in message.tool_calls]
    quotes.blank_message(message, [(start, end) for start, end in spans if start < len(message.content)], left)
    quotes.refresh_rounds([message.round_id])


def _delete_round(round_: Round, *, learned: bool | None) -> None:
    """The log has its own entries for notes, and the tombstones come with it."""
    rounds = Round.objects.filter(id=round_.id)
    round_deletion.remove_rounds(_an_owner(round_.space), rounds, round_deletion.Learned(learned))


def _clear_stream(stream: Stream, *, learned: bool | None) -> None:
    round_deletion.remove_streams(_an_owner(stream.space), [stream], round_deletion.Learned(learned))


def _an_owner(space: Space) -> Actor:
    return Actor(User.objects.filter(memberships__space=space, memberships__role=Role.OWNER).earliest("created_at"))


def _erase_user(user: User) -> None:
    """In the backup the user may be a space's only owner. Its oldest member takes over, or else a tenant admin."""
    admins = User.objects.filter(tenant_id=user.tenant_id, is_tenant_admin=True, is_active=True).exclude(id=user.id)
    for space in list(members.owned_alone(user)):
        member = space.memberships.exclude(user=user).order_by("-user__is_active", "created_at").first()
        if heir := member.user if member else admins.first():
            space.memberships.update_or_create(user=heir, defaults={"role": Role.OWNER})
    owners.erase_user(user)


_ERASERS: dict[str, tuple[type[Model], Callable[..., object]]] = {
    Erasure.Kind.MEMORY: (Memory, memories.erase_again),
    Erasure.Kind.QUOTE: (Message, _blank_quote),
    Erasure.Kind.ITEMS: (Round, lambda round_: Round.objects.filter(id=round_.id).update(items="")),
    Erasure.Kind.MESSAGE: (Message, lambda message: messages.erase_message(None, message)),
    Erasure.Kind.ROUND: (Round, _delete_round),
    Erasure.Kind.STREAM: (Stream, _clear_stream),
    Erasure.Kind.NOTE: (Note, lambda note: notes.erase_notes(None, note.space, Note.objects.filter(id=note.id))),
    Erasure.Kind.SPACE: (Space, owners.erase_space),
    Erasure.Kind.USER: (User, _erase_user),
    Erasure.Kind.APPLICATION: (Application, owners.erase_application),
}


def _read(file: Path) -> Iterator[dict[str, Any]]:
    if file.exists():
        with file.open() as lines:
            yield from map(json.loads, lines)


@contextmanager
def _writing(file: Path) -> Iterator[Callable[[dict[str, Any]], object]]:
    with replacing(file) as draft, draft.open("w") as lines:
        yield lambda entry: lines.write(json.dumps(entry, default=str) + "\n")


def _key_digest() -> str:
    return hashlib.sha256(f"daybook.replay.{settings.SECRET_KEY}".encode()).hexdigest()[:16]
