"""Turns operations into DRF views."""

import hashlib
import json
from collections.abc import Callable
from typing import Any, ClassVar

from django.core.files.uploadedfile import UploadedFile
from django.http import HttpRequest, HttpResponseBase
from django.urls import URLPattern, path
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import remove_query_param, replace_query_param
from rest_framework.views import APIView

from memory.api.base import bodies
from memory.api.base.errors import MethodNotAllowed, as_domain_error, error_response
from memory.api.base.operations import Operation
from memory.api.base.schema import describe
from memory.core.validators import check_storable
from memory.identity import authentication
from memory.identity.access import Actor, Delegate
from memory.identity.idempotency import apply_once


class Endpoint(APIView):
    operations: ClassVar[dict[str, Operation]]

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        """Each operation says who may call it, and every reply is JSON whatever the client accepts."""
        request.accepted_renderer = self.get_renderers()[0]
        request.accepted_media_type = request.accepted_renderer.media_type

    def http_method_not_allowed(self, request: Any, *args: Any, **kwargs: Any) -> Any:
        raise MethodNotAllowed(f"This route takes {', '.join(self.operations).upper()}.")

    options = http_method_not_allowed

    def handle_exception(self, exc: Exception) -> Any:
        return error_response(as_domain_error(exc))


def route(pattern: str, base: type[Endpoint] = Endpoint, **operations: Operation) -> URLPattern:
    """Serves one path, as in `route("notes/<uuid:note_id>", get=Operation(...), patch=Operation(...))`."""
    handlers = {method: describe(pattern, method, found)(_handler(found)) for method, found in operations.items()}
    view: type[Endpoint] = type("Endpoint", (base,), {"operations": operations, **handlers})
    return path(pattern, view.as_view())


def _handler(operation: Operation) -> Callable[..., HttpResponseBase]:
    def handle(self: Endpoint, request: Request, **url_parts: Any) -> HttpResponseBase:
        result = _answer(operation, request._request, url_parts)
        if isinstance(result, HttpResponseBase):
            return result
        if operation.is_list and result["next"]:
            address = remove_query_param(request.build_absolute_uri(), "offset")
            result["next"] = replace_query_param(address, "cursor", result["next"])
        return Response(result, status=operation.status if operation.reply else 204)

    return handle


def _answer(operation: Operation, request: HttpRequest, url_parts: dict[str, Any]) -> Any:
    caller = _caller(operation, request)
    for name, part in url_parts.items():
        check_storable(name, str(part))
    body = bodies.read_form(request) if operation.multipart else bodies.read_json(request)
    arguments = operation.arguments(caller, query=request.GET.dict(), body=body) | url_parts
    key = request.headers.get("Idempotency-Key")
    if key is None or request.method != "POST" or not operation.stores_reply or not isinstance(caller, Actor):
        return operation.call(caller, arguments)
    return apply_once(
        caller,
        key=key,
        request=json.dumps([request.get_full_path(), body], sort_keys=True, default=_file_digest),
        act=lambda: operation.call(caller, arguments),
        secrets=operation.secrets,
    )


def _caller(operation: Operation, request: HttpRequest) -> Actor | Delegate | HttpRequest:
    if operation.caller == "anyone":
        return request
    if operation.caller == "user_or_application":
        return authentication.authenticate_user_or_application(request)
    return authentication.authenticate(request)


def _file_digest(upload: "UploadedFile[Any]") -> str:
    digest = hashlib.sha256()
    for chunk in upload.chunks():
        digest.update(chunk)
    upload.seek(0)
    return digest.hexdigest()
