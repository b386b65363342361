from django.urls import path

from memory.accounts import views

urlpatterns = [
    path("join/<slug:token>", views.join, name="join"),
    path("reset", views.forgotten_password, name="admin_password_reset"),
    path("reset/<uuid:user_id>/<slug:token>", views.reset_password, name="reset_password"),
    path("sso", views.start_sso, name="sso"),
    path("sso/return", views.finish_sso, name="sso_return"),
]
