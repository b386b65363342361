from django.urls import include, path
from oauth2_provider import urls as toolkit
from oauth2_provider import views

from memory.admin.identity.oauth import ConsentView

_endpoints = [
    path("authorize/", ConsentView.as_view(), name="authorize"),
    path("token/", views.TokenView.as_view(), name="token"),
    path("revoke/", views.RevokeTokenView.as_view(), name="revoke-token"),
    *toolkit.dcr_urlpatterns,
]
urlpatterns = [
    path("", include(([*toolkit.metadata_urlpatterns, path("oauth/", include(_endpoints))], "oauth2_provider")))
]
