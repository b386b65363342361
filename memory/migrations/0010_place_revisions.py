"""Says in which space each revision was written. For a note that was moved, the audit log knows."""

from collections import defaultdict

from django.db import migrations
from django.db.models import Exists, OuterRef, Subquery


def place_revisions(apps, schema_editor):
    Note, Revision, Space, AuditEvent = (
        apps.get_model("memory", name) for name in ("Note", "Revision", "Space", "AuditEvent")
    )
    Revision.objects.update(space=Subquery(Note.objects.filter(id=OuterRef("note")).values("space")))

    writes = AuditEvent.objects.filter(action__in=["note.create", "note.update", "note.revert"])
    own = writes.filter(target_id=OuterRef("id"))
    moved = Note.objects.filter(Exists(own.exclude(space_id=OuterRef("space"))))
    # A note that came in an export has no event for its making, and an export arrives in a personal space.
    imported = Note.objects.filter(~Exists(own.filter(action="note.create")), space__kind="shared")

    histories = defaultdict(dict)
    for notes in (moved, imported):
        events = writes.filter(target_id__in=notes.values("id"))
        for note_id, details, *where in events.values_list("target_id", "details", "space_id", "user__personal_space"):
            histories[note_id][details.get("version", 1)] = where

    kinds = dict(Space.objects.values_list("id", "kind"))
    for note_id, history in histories.items():
        revisions = Revision.objects.filter(note=note_id)
        _space, first_writer = history[min(history)]
        written_in, kept_in, here = {}, {}, first_writer
        for version in revisions.order_by("version").values_list("version", flat=True):
            space, writer = history.get(version, (here, None))
            if space != here:
                taken = (old for old, at in written_in.items() if at == here and kinds.get(at) != "personal")
                kept_in |= dict.fromkeys(taken, writer)
            written_in[version] = here = space
        for version, space in written_in.items():
            revisions.filter(version=version).update(
                space=space if space in kinds else None, kept_in=kept_in.get(version)
            )
    # These were written in private by people who have since been erased.
    Revision.objects.filter(space=None, kept_in=None).delete()


class Migration(migrations.Migration):
    dependencies = [("memory", "0009_revision_spaces")]

    operations = [migrations.RunPython(place_revisions, migrations.RunPython.noop)]
