from typing import Any

from django.core.files.uploadedfile import UploadedFile
from django.http import StreamingHttpResponse
from rest_framework import serializers

from memory.api.base.fields import Input, Reply, SpacePageQuery
from memory.api.base.operations import Operation
from memory.api.base.routes import route
from memory.identity.access import Actor
from memory.transfer.exports import services as exports
from memory.transfer.imports import services as imports
from memory.transfer.uploads.models import Import


class ImportInput(Input):
    file = serializers.FileField(help_text="Its format is recognised from its content.")
    space = serializers.CharField(required=False, help_text="An id or a slug. Left out: the personal space.")
    me = serializers.CharField(required=False, allow_blank=True, help_text="Which speaker is the importer.")


class ImportCountsReply(Reply):
    conversations = serializers.IntegerField()
    messages = serializers.IntegerField()
    notes = serializers.IntegerField()


class ImportErrorReply(Reply):
    place = serializers.CharField(help_text='Such as "line 12".')
    message = serializers.CharField()


class ImportReply(Reply):
    id = serializers.UUIDField()
    space = serializers.UUIDField(source="space_id")
    name = serializers.CharField()
    format = serializers.CharField()
    status = serializers.CharField(help_text="queued, running, done (fully searchable) or failed.")
    stage = serializers.CharField(allow_null=True, help_text="reading, then indexing; null once finished.")
    progress = serializers.FloatField(help_text="How much of the stage is done, from 0 to 1.")
    counts = ImportCountsReply(source="*", help_text="What this import added.")
    known = serializers.IntegerField(help_text="Messages and notes left out because the space had them.")
    errors = ImportErrorReply(many=True, help_text="The first 200.")  # type: ignore[assignment]
    error_count = serializers.IntegerField()
    created_at = serializers.DateTimeField()
    finished_at = serializers.DateTimeField(allow_null=True)


def upload(actor: Actor, *, file: "UploadedFile[Any]", **options: str) -> Import:
    return imports.start_import(actor, file=file, name=file.name or "", **options)


def download_own(actor: Actor) -> StreamingHttpResponse:
    return exports.export_own(actor).as_download()


urlpatterns = [
    route(
        "imports",
        get=Operation(imports.list_imports, "List imports", query=SpacePageQuery, reply=ImportReply),
        post=Operation(upload, "Import a file", body=ImportInput, reply=ImportReply, status=202, multipart=True),
    ),
    route("imports/<uuid:import_id>", get=Operation(imports.get_import, "Follow an import", reply=ImportReply)),
    route("imports/<uuid:import_id>/stop", post=Operation(imports.stop_import, "Stop an import", reply=ImportReply)),
    route("export", get=Operation(download_own, "Export all that the caller owns", produces=exports.MEDIA_TYPE)),
]
