"""The pages whose addresses aren't under /admin/: signing in, OAuth, and a user's own streams."""

from django.urls import include, path
from oauth2_provider import urls as toolkit
from oauth2_provider.views import RevokeTokenView, TokenView

from memory.admin.base.site import page
from memory.admin.conversations import own_streams
from memory.admin.identity import sign_in
from memory.admin.identity.oauth import ConsentView

_oauth = [
    path("authorize/", ConsentView.as_view(), name="authorize"),
    path("token/", TokenView.as_view(), name="token"),
    path("revoke/", RevokeTokenView.as_view(), name="revoke-token"),
    *toolkit.dcr_urlpatterns,
]

urlpatterns = [
    path("join/<slug:token>", sign_in.join, name="join"),
    path("reset", sign_in.forgotten_password, name="admin_password_reset"),
    path("reset/<uuid:user_id>/<slug:token>", sign_in.reset_password, name="reset_password"),
    path("sso", sign_in.start_sso, name="sso"),
    path("sso/return", sign_in.finish_sso, name="sso_return"),
    path("", include(([*toolkit.metadata_urlpatterns, path("oauth/", include(_oauth))], "oauth2_provider"))),
    page("memory-manage", own_streams.streams_page, "memory_manage"),
    page("memory-manage/", own_streams.streams_page),
    page("memory-manage/clear", own_streams.clear_all, "memory_manage_clear"),
    page("memory-manage/<uuid:stream_id>", own_streams.messages_page, "memory_manage_stream"),
]
