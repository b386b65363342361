"""This module decides which messages of a transcript are the importer's own, and so may shape their profile."""

from collections.abc import Collection, Iterable
from unicodedata import normalize
from uuid import UUID

from django.db.models import F
from django.utils.translation import gettext as _

from memory.conversations.models import Message
from memory.index.entries import Trait
from memory.index.models import Passage
from memory.index.schema import TransactionId
from memory.transfer.uploads.models import Import
from memory.transfer.uploads.records import Problem

SPEAKERS_KEPT = 10


def is_own(upload: Import, role: str, speaker: str) -> bool:
    return role != Message.Role.USER or not speaker or _is_me(upload, speaker)


def remember(upload: Import, speakers: Iterable[str]) -> None:
    names = dict.fromkeys([*upload.speakers, *filter(None, speakers)])
    upload.speakers = sorted(names, key=lambda name: not _is_me(upload, name))[:SPEAKERS_KEPT]


def check_me(upload: Import) -> list[Problem]:
    """Reports a `me` who never spoke. Call it once the whole file has been read."""
    if upload.me and upload.speakers and not _is_me(upload, upload.speakers[0]):
        reason = _("No speaker is called %(me)s, so nothing here counts as your own. Speakers include: %(speakers)s.")
        return [Problem("me", reason % {"me": upload.me, "speakers": ", ".join(upload.speakers)})]
    return []


def to_adopt(upload: Import) -> list[UUID]:
    """Returns the messages of a file's only speaker, who is taken to be the importer."""
    if upload.me or len(upload.speakers) != 1:
        return []
    brought = Message.objects.filter(space_id=upload.space_id, created_at=upload.created_at)
    return list(brought.filter(own=False, speaker=upload.speakers[0]).values_list("id", flat=True))


def adopt(message_ids: Collection[UUID]) -> None:
    # The passages are changed in place, since indexing a whole file again would take far longer.
    passages = Passage.objects.filter(message__in=message_ids)
    passages.update(traits=F("traits").bitor(Trait.OWN), written=TransactionId())
    Message.objects.filter(id__in=message_ids).update(own=True)


def _is_me(upload: Import, speaker: str) -> bool:
    me = upload.me or (upload.user and upload.user.username) or ""
    return normalize("NFC", speaker.strip()).casefold() == normalize("NFC", me).casefold()
