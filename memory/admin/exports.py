from django.http import HttpRequest, HttpResponseBase

from memory.identity import access
from memory.identity.access import Actor
from memory.transfer.exports import services


def export_own(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    return services.export_own(actor).as_download()


def export_managed_user(request: HttpRequest, actor: Actor, user_id: str) -> HttpResponseBase:
    user = access.get(access.visible_managed_users(actor), user_id)
    export = services.export_managed_user(actor, application_id=str(user.application_id), external_id=user.external_id)
    return export.as_download()
