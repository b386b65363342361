from django.http import StreamingHttpResponse

from memory.access import Actor
from memory.exports import services
from memory.rest.operations import Operation
from memory.rest.routes import route


def download_own(actor: Actor) -> StreamingHttpResponse:
    return services.export_own(actor).as_download()


urlpatterns = [
    route("export", get=Operation(download_own, "Export all that the caller owns", produces=services.MEDIA_TYPE)),
]
