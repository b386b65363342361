from django.http import StreamingHttpResponse

from memory.api.base.operations import Operation
from memory.api.base.routes import route
from memory.identity.access import Actor
from memory.transfer.exports import services


def download_own(actor: Actor) -> StreamingHttpResponse:
    return services.export_own(actor).as_download()


urlpatterns = [
    route("export", get=Operation(download_own, "Export all that the caller owns", produces=services.MEDIA_TYPE)),
]
