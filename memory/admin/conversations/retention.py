"""Says on the home page how long a person's conversations are kept, and lets them change it."""

from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponseBase
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from memory.admin.base.forms import Form, edit_page
from memory.admin.base.site import done
from memory.identity import access
from memory.identity.access import Actor
from memory.identity.spaces.policy import MOST_DAYS
from memory.identity.spaces.services import update_space


class RetentionForm(Form):
    retention_days = forms.IntegerField(
        label=_("Days to keep conversations"),
        required=False,
        help_text=_("Empty keeps them for ever. Imported history and memories are not affected."),
    )


def retention_panel(request: HttpRequest, actor: Actor) -> str:
    context = {"days": access.readable_space(actor, None).policy.retention_days, "most": MOST_DAYS}
    return render_to_string("memory/admin/conversations/retention.html", context, request)


def change_retention(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    def submit(data: dict[str, Any]) -> HttpResponseBase:
        update_space(actor, space=space.id, **data)
        return done(request, _("Saved."), home)

    access.require_person(actor)
    space, home = access.managed_space(actor, actor.user.personal_space_id), reverse("admin:index")
    title = _("How long conversations are kept")
    return edit_page(
        request,
        RetentionForm,
        submit,
        title=title,
        parent=(_("Home"), home),
        initial=lambda: vars(space),
        locks=[space],
    )
