"""The site's pages, and three forms that each go round a part of the mechanism."""

from django.http import HttpResponse
from django.shortcuts import redirect
from django.template import RequestContext, Template
from django.urls import path

from config import urls
from memory.admin.base.forms import form_page
from memory.admin.base.site import page, person_of
from memory.admin.identity.people_forms import TenantForm
from memory.identity import access
from memory.identity.spaces.services import update_space
from memory.notes.services import create_note


def _by_hand(request, tag):
    if request.method == "POST":
        create_note(person_of(request), body="Again")
        return redirect("admin:index")
    return HttpResponse(Template(f'<form method="post">{tag}</form>').render(RequestContext(request)))


def _edit_as_if_new(request, actor):
    def submit(data):
        update_space(actor, space=space.id, **data)
        return redirect("admin:index")

    space = access.managed_space(actor, "private")
    return form_page(request, TenantForm, submit, title="Rename", initial=vars(space))


urlpatterns = [
    path("planted/bare", _by_hand, {"tag": "{% csrf_token %}"}, name="bare"),
    path("planted/unchecked", _by_hand, {"tag": "{% form_ticket %}"}, name="unchecked"),
    page("planted/edit", _edit_as_if_new, "edit"),
    *urls.urlpatterns,
]
