from uuid import UUID

from django import forms
from django.http import HttpRequest, HttpResponseBase
from django.urls import reverse
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from memory.admin.base.forms import Form, button_field, posted, posted_edit
from memory.admin.base.site import done, show
from memory.identity import access
from memory.identity.access import Actor
from reflection.profile import fields, services
from reflection.profile.models import ProfileLine

HINTS = {
    ProfileLine.Section.EXPLICIT: _("Your role, your field and other lasting facts that you told an agent."),
    ProfileLine.Section.PREFERENCES: _("How you like things done."),
    ProfileLine.Section.IMPLICIT: _("Inferred from how you talk and decide, every few conversations."),
}


class LineForm(Form):
    text = forms.CharField(label=_("Text"))


class NewLineForm(LineForm):
    section = forms.CharField()


class LineRowForm(Form):
    remove = button_field()


def profile_page(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    if request.method == "POST":
        services.add_line(actor, **posted(request, NewLineForm))
        return done(request, _("Saved."), request.path)
    lines = services.with_doubts(services.list_lines(actor).select_related("memory__category"))
    sections = [
        (section, hint, [(line, _shown(line)) for line in lines if line.section == section])
        for section, hint in HINTS.items()
    ]
    return show(
        request,
        "reflection/admin/profile/profile.html",
        title=_("Profile"),
        sections=sections,
        fields=[(fields.LABELS.get(name, name), value) for name, value in fields.current_values(actor).items()],
        may_write=actor.may_write,
    )


@require_POST
def change_line(request: HttpRequest, actor: Actor, line_id: UUID) -> HttpResponseBase:
    if posted(request, LineRowForm)["remove"]:
        services.remove_line(actor, line_id=line_id)
        return done(request, _("Removed from your profile."), reverse("admin:profile"))
    line = access.get_writable(actor, ProfileLine, line_id)
    with posted_edit(request, LineForm, initial=lambda: {"text": _shown(line)}, locks=[line]) as data:
        services.edit_line(actor, line_id=line_id, **data)
    return done(request, _("Saved."), reverse("admin:profile"))


@require_POST
def remove_field(request: HttpRequest, actor: Actor, name: str) -> HttpResponseBase:
    fields.remove_value(actor, name=name)
    return done(request, _("Removed from your profile."), reverse("admin:profile"))


def _shown(line: ProfileLine) -> str:
    return gettext(line.text) if line.inferred else line.text
