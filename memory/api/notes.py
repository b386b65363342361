from rest_framework import serializers

from memory.api.base.fields import Input, PageQuery, Reply, SpacePageQuery, Text
from memory.api.base.operations import Operation
from memory.api.base.routes import route
from memory.core.fields import MetadataField
from memory.notes import edits, front_matter, links, services
from memory.notes.models import Note


def _version(help_text: str) -> serializers.IntegerField:
    return serializers.IntegerField(required=False, min_value=0, max_value=2**31 - 1, help_text=help_text)


class NoteQuery(SpacePageQuery):
    tag = serializers.CharField(required=False)
    path = Text(required=False, help_text="One note, or a folder with all that is under it.")
    metadata = serializers.JSONField(required=False, binary=True, help_text="A JSON object, matched by equality.")
    trashed = serializers.BooleanField(required=False, help_text="List the trash instead.")


class NewNoteInput(Input):
    space = serializers.CharField(required=False)
    path = Text(required=False, allow_blank=True, help_text="Ending in a slash, it names only the folder.")
    title = Text(required=False, allow_blank=True)
    body = Text(allow_blank=True, help_text="Markdown. Front matter at its top joins the note's own.")
    tags = serializers.ListField(required=False, child=serializers.CharField())
    front_matter = Text(required=False, allow_blank=True, help_text="YAML, without the --- lines.")
    metadata = MetadataField(required=False)


class NoteChangeInput(NewNoteInput):
    body = Text(required=False, allow_blank=True)
    version = _version(
        "The version that was read. If the note has changed since, the reply is 409. "
        "In a shared space, `body` and `front_matter` need it."
    )


class NoteEditInput(Input):
    op = serializers.ChoiceField(edits.OPERATIONS)
    text = Text(allow_blank=True)
    section = Text(required=False, help_text="For replace_section: the heading.")
    find = Text(required=False, help_text="For find_replace: text that occurs exactly once.")
    version = _version("Refuse with 409 unless the note is at this version.")


class NoteRestoreInput(Input):
    version = _version("The version to go back to. Left out, the note only leaves the trash.")


class NoteTextReply(Reply):
    path = serializers.CharField()
    title = serializers.CharField()
    body = serializers.CharField()
    tags = serializers.ListField(child=serializers.CharField())
    front_matter = serializers.CharField()
    metadata = MetadataField()
    version = serializers.IntegerField()
    created_at = serializers.DateTimeField()


class NoteReply(NoteTextReply):
    id = serializers.UUIDField()
    space = serializers.UUIDField(source="space_id")
    tokens = serializers.IntegerField()
    updated_at = serializers.DateTimeField()
    trashed_at = serializers.DateTimeField(allow_null=True)
    warning = serializers.SerializerMethodField(help_text="Why front matter was kept as text, or else blank.")

    def get_warning(self, note: Note) -> str:
        return front_matter.problem(note.body)


class RevisionReply(NoteTextReply):
    author = serializers.CharField(source="author.name", allow_null=True)


class LinkedNoteReply(Reply):
    id = serializers.UUIDField()
    path = serializers.CharField()
    title = serializers.CharField()


class NoteLinksReply(Reply):
    links = LinkedNoteReply(many=True)
    backlinks = LinkedNoteReply(many=True)
    unresolved = serializers.ListField(child=serializers.CharField())


urlpatterns = [
    route(
        "notes",
        get=Operation(
            services.list_notes,
            "List notes, last changed first",
            query=NoteQuery,
            reply=NoteReply,
            sort_key_at=services.last_changed_at,
        ),
        post=Operation(services.create_note, "Write a note", body=NewNoteInput, reply=NoteReply, status=201),
    ),
    route(
        "notes/<uuid:note_id>",
        get=Operation(services.get_note, "Read a note", reply=NoteReply),
        patch=Operation(services.update_note, "Change a note", body=NoteChangeInput, reply=NoteReply),
        delete=Operation(services.trash_note, "Move a note to the trash"),
    ),
    route(
        "notes/<uuid:note_id>/edit",
        post=Operation(services.edit_note, "Edit part of a note", body=NoteEditInput, reply=NoteReply),
    ),
    route(
        "notes/<uuid:note_id>/revisions",
        get=Operation(services.list_revisions, "List a note's versions", query=PageQuery, reply=RevisionReply),
    ),
    route(
        "notes/<uuid:note_id>/restore",
        post=Operation(
            services.restore_note, "Restore from the trash, or to a version", body=NoteRestoreInput, reply=NoteReply
        ),
    ),
    route(
        "notes/<uuid:note_id>/links",
        get=Operation(links.get_links, "List a note's links and backlinks", reply=NoteLinksReply),
    ),
]
