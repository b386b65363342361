import io
from pathlib import PureWindowsPath
from typing import IO

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from memory.core.errors import Conflict, Invalid
from memory.core.validators import NAME_LENGTH, check_name
from memory.identity import access, audit
from memory.identity.access import Actor, Reference
from memory.jobs.runner import wake
from memory.transfer.imports import progress
from memory.transfer.imports.formats import FORMATS, recognise
from memory.transfer.uploads import chunks
from memory.transfer.uploads.models import Import
from memory.transfer.uploads.parts import open_parts


def start_import(actor: Actor, *, file: IO[bytes], name: str, space: Reference | None = None, me: str = "") -> Import:
    """Stores the file and wakes the import job. A file that can't be imported is refused at once."""
    target = access.writable_space(actor, space)
    name = check_name("file", PureWindowsPath(name).name[-NAME_LENGTH:], blank=True)
    me = check_name("me", me.strip(), blank=True)
    kind, parts = recognise(open_parts(file, name), name)
    if FORMATS[kind].personal_only and not target.is_personal:
        raise Invalid("space", _("Daybook's own export goes into a personal space."))
    with transaction.atomic():
        upload = Import.objects.create(
            space=target,
            user=actor.user,
            key=actor.key,
            timezone=actor.zone.key,
            me=me,
            name=name,
            size=file.seek(0, io.SEEK_END),
            format=kind,
            unread_parts=[part.index for part in parts],
            bytes_total=sum(part.size for part in parts),
        )
        chunks.store(upload, file)
        audit.record(actor, "import.start", upload, format=kind, size=upload.size)
        wake(progress.JOB, upload.id)
    return upload


def list_imports(actor: Actor, *, space: Reference | None = None) -> QuerySet[Import]:
    imports = access.readable(actor, Import).select_related("space", "user").order_by("-created_at", "id")
    return imports.filter(space=access.readable_space(actor, space)) if space else imports


def get_import(actor: Actor, *, import_id: Reference) -> Import:
    return access.get(list_imports(actor), import_id)


@transaction.atomic
def stop_import(actor: Actor, *, import_id: Reference) -> Import:
    """What has gone in stays, and importing the file again adds the rest."""
    upload = access.get_writable(actor, Import, import_id, lock=True)
    if upload.finished_at:
        raise Conflict(_("This import has finished."))
    progress.fail(upload, _("Stopped before the end. Import the file again to add the rest."))
    audit.record(actor, "import.stop", upload)
    return upload
