"""Works out each note's tags and links again, and unpins those that only a key's text had pinned."""

from contextlib import suppress

from django.db import migrations
from django.db.models import Q
from django.utils import timezone

from memory.core.errors import Invalid
from memory.notes import pinning, tags, wiki
from memory.notes.front_matter import BLANK, Document
from memory.notes.tags import ALWAYS_LOAD


def reread_notes(apps, schema_editor):
    Note, Revision, AuditEvent = (apps.get_model("memory", name) for name in ("Note", "Revision", "AuditEvent"))
    for note in Note.objects.iterator(50):
        document = Document(note.front_matter, note.body)
        read = {"tags": tags.of(document), "links": wiki.links(document, path=note.path)}
        if changes := {name: value for name, value in read.items() if value != getattr(note, name)}:
            Note.objects.filter(id=note.id).update(**changes)
            Revision.objects.filter(note=note, version=note.version).update(tags=read["tags"])

    suspects = Note.objects.filter(Q(body__icontains=ALWAYS_LOAD) | Q(front_matter__icontains=ALWAYS_LOAD))
    events = AuditEvent.objects.filter(target_id__in=suspects.values("id"))
    writes = events.filter(action__in=["note.create", "note.update", "note.revert"]).exclude(key_id=None)
    by_key = {(note_id, details.get("version", 1)) for note_id, details in writes.values_list("target_id", "details")}
    pinned_by_route = set(events.filter(action="pin.create").values_list("target_id", flat=True))
    for note in suspects.filter(id__in={note_id for note_id, _version in by_key} - pinned_by_route).iterator(50):
        _hold_foreign_text(note, Revision.objects.filter(note=note), by_key)


def _hold_foreign_text(note, revisions, by_key):
    """A tag in the front matter may have come from the `tags` field, so it stays."""
    pinned, is_foreign, mentions = False, False, 0
    for revision in revisions.order_by("version").iterator(50):
        earlier, mentions = mentions, pinning.count_mentions(revision.body)
        from_key = (note.id, revision.version) in by_key
        is_foreign = mentions > 0 and (is_foreign or (from_key and mentions > earlier))
        is_meant = ALWAYS_LOAD in tags.declared(revision.front_matter) or (
            not from_key and (mentions > earlier or not is_foreign)
        )
        pinned = ALWAYS_LOAD in revision.tags and (pinned or is_meant)
        if ALWAYS_LOAD in revision.tags and not pinned:
            revision.tags.remove(ALWAYS_LOAD)
            revision.save(update_fields=["tags"])
    if not is_foreign:
        return

    note.tags = [tag for tag in note.tags if pinned or tag != ALWAYS_LOAD]
    # Front matter that can't take the mark stays as it is.
    with suppress(Invalid):
        marked = pinning.after_foreign_change(BLANK, Document(note.front_matter, note.body), asked=pinned)
        # A new version, so that a vault's file gets the mark too.
        note.front_matter, note.version, note.updated_at = marked.front_matter, note.version + 1, timezone.now()
        kept = {name: getattr(note, name) for name in ("path", "front_matter", "body", "title", "tags", "metadata")}
        revisions.create(note=note, space_id=note.space_id, version=note.version, created_at=note.updated_at, **kept)
    note.save()


class Migration(migrations.Migration):
    dependencies = [("memory", "0011_import_item_number")]

    operations = [migrations.RunPython(reread_notes, migrations.RunPython.noop)]
