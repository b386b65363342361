from django.http import HttpRequest, HttpResponse
from django.urls import path
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from contexts.connect.download import FILE_NAME, client_archive


@require_safe
@never_cache
def download_client(request: HttpRequest) -> HttpResponse:
    """With no login, which an installer can't give. It holds only published source."""
    return HttpResponse(client_archive(), content_type="application/gzip")


urlpatterns = [path(FILE_NAME, download_client)]
