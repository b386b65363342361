from django.db import Error as DatabaseError
from django.http import HttpRequest, JsonResponse
from rest_framework import serializers

from config.status import services
from memory.api.base.errors import as_domain_error, error_response
from memory.api.base.fields import Reply
from memory.api.base.operations import Operation
from memory.api.base.routes import route
from memory.core.errors import Unavailable


class StatusReply(Reply):
    pending = serializers.IntegerField(help_text="Background work still owed on the caller's data; 0 when settled.")
    failing = serializers.IntegerField(
        help_text="Rounds that could not be learned from. They are tried again, and the cleanup waits for them."
    )
    embedder = serializers.CharField(allow_null=True, help_text="Null: search runs on keywords alone.")
    llm = serializers.CharField(allow_null=True, help_text="Null: the built-in methods are used.")


def healthz(request: HttpRequest) -> JsonResponse:
    try:
        services.check_health()
    except (DatabaseError, Unavailable) as error:
        return error_response(as_domain_error(error))
    return JsonResponse({"status": "ok"})


urlpatterns = [route("status", get=Operation(services.get_status, "Work owed, and models in use", reply=StatusReply))]
