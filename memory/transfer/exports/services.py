from collections.abc import Iterator
from dataclasses import dataclass

from django.http import StreamingHttpResponse
from django.utils import timezone
from django.utils.http import content_disposition_header

from memory.identity import access, audit
from memory.identity.access import Actor, Delegate, Reference
from memory.identity.applications import users as managed_users
from memory.transfer.exports import writing

MEDIA_TYPE = "application/zip"


@dataclass(frozen=True)
class Export:
    """An export reads nothing from the database until its chunks are consumed."""

    chunks: Iterator[bytes]

    def as_download(self) -> StreamingHttpResponse:
        name = f"daybook-export-{timezone.localdate().isoformat()}.zip"
        headers = {"Content-Disposition": content_disposition_header(True, name), "Cache-Control": "no-store"}
        return StreamingHttpResponse(self.chunks, content_type=MEDIA_TYPE, headers=headers)


def export_own(actor: Actor) -> Export:
    access.require_person(actor)
    audit.record(actor, "user.export", actor.user)
    return Export(writing.stream(actor))


def export_managed_user(actor: Actor | Delegate, *, application_id: Reference, external_id: str) -> Export:
    user = managed_users.get_user(actor, application_id=application_id, external_id=external_id)
    access.require_right_to_export(actor, user)
    audit.record(actor, "user.export", user, application=user.application_id)
    return Export(writing.stream(Actor(user)))
