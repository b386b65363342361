from django.urls import path

from memory.admin.identity import sign_in

urlpatterns = [
    path("join/<slug:token>", sign_in.join, name="join"),
    path("reset", sign_in.forgotten_password, name="admin_password_reset"),
    path("reset/<uuid:user_id>/<slug:token>", sign_in.reset_password, name="reset_password"),
    path("sso", sign_in.start_sso, name="sso"),
    path("sso/return", sign_in.finish_sso, name="sso_return"),
]
