from django.urls import include, path, re_path
from django.views.generic import RedirectView
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerSplitView

from config.mcp.endpoint import mcp
from config.metrics import metrics
from config.status.api import healthz
from contexts.admin.connect import download_client
from contexts.connect.download import FILE_NAME
from memory.api.base.errors import no_such_route

urlpatterns = [
    path("api/v1/", include("config.api_urls")),
    path("aip-api/v1/", include("memory.api.conversations.chat")),
    path("api/v1/schema", SpectacularAPIView.as_view(), name="schema"),
    path("api/v1/docs", SpectacularSwaggerSplitView.as_view(url_name="schema"), name="api_docs"),
    path("healthz", healthz),
    path("metrics", metrics),
    path("mcp", mcp),
    path("admin/", include("config.admin.urls")),
    path("", RedirectView.as_view(pattern_name="admin:index")),
    path("", include("memory.admin.root_urls")),
    path(FILE_NAME, download_client),
    re_path(r"^(?:aip-)?api/", no_such_route),
]
handler500 = "config.web.failures.server_error"
