"""As a Django view, MCP shares the API's host checks, login and rate limit, and costs other routes nothing."""

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.views.decorators.csrf import csrf_exempt

from memory.api.base.errors import as_domain_error, error_response
from memory.core.errors import Forbidden, Unauthenticated
from memory.identity.authentication import authenticate


@csrf_exempt
def mcp(request: HttpRequest) -> HttpResponse:
    try:
        _check_origin(request)
        actor = authenticate(request)
        # The SDK is large, and many installations never use it.
        from config.mcp.transport import answer

        return answer(request, actor)
    except Exception as error:
        response = error_response(as_domain_error(error))
        if isinstance(error, Unauthenticated):
            metadata = request.build_absolute_uri("/.well-known/oauth-protected-resource/mcp")
            response["WWW-Authenticate"] = f'Bearer resource_metadata="{metadata}", scope="read write"'
        return response


def _check_origin(request: HttpRequest) -> None:
    origin = request.headers.get("Origin")
    if origin and origin not in (f"{request.scheme}://{request.get_host()}", *settings.CSRF_TRUSTED_ORIGINS):
        raise Forbidden("Pages of another origin may not call Daybook.")
