from django.urls import include, path, re_path
from django.views.generic import RedirectView
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerSplitView

from config.mcp.endpoint import mcp
from config.metrics import metrics
from config.status.api import healthz
from memory.admin.base.site import site
from memory.api.base.errors import no_such_route
from memory.subjects import load_everywhere

api = [route for module in load_everywhere("api") for route in module.urlpatterns]

urlpatterns = [
    path("api/v1/", include(api)),
    path("api/v1/schema", SpectacularAPIView.as_view(), name="schema"),
    path("api/v1/docs", SpectacularSwaggerSplitView.as_view(url_name="schema"), name="api_docs"),
    path("healthz", healthz),
    path("metrics", metrics),
    path("mcp", mcp),
    path("admin/", site.urls),
    path("", RedirectView.as_view(pattern_name="admin:index")),
    *(pattern for module in load_everywhere("urls") for pattern in module.urlpatterns),
    re_path(r"^(?:aip-)?api/", no_such_route),
]
handler500 = "config.web.failures.server_error"
