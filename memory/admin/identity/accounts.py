from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponseBase
from django.urls import reverse, reverse_lazy
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST
from django_stubs_ext import StrOrPromise

from memory.admin.base.forms import Form, form_page, person_choices
from memory.admin.base.people_picker import PersonField
from memory.admin.base.sending import shown_once
from memory.admin.base.site import Crumb, done, public_address, show
from memory.admin.identity.people import PEOPLE
from memory.identity.access import Actor
from memory.identity.accounts import invitations, offboarding, resets
from memory.identity.people.suggestions import suggest_people

INVITATIONS: Crumb = (_("Invitations"), reverse_lazy("admin:invitations"))


class InvitationForm(Form):
    invitee = forms.CharField(
        label=_("Who it is for"), help_text=_("Only for this list. They choose their own username.")
    )
    is_tenant_admin = forms.BooleanField(label=_("Tenant admin"), required=False)


class OffboardingForm(Form):
    erase_after_days = forms.IntegerField(
        label=_("Erase their personal data after this many days"),
        required=False,
        help_text=_("Empty keeps it. Making them active again before then cancels the erasure."),
    )


class HandoverForm(OffboardingForm):
    field_order = ["successor"]
    successor = PersonField(label=_("Hand the spaces that they own alone to"))


def invitations_page(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    def submit(data: dict[str, Any]) -> HttpResponseBase:
        advice = _("Send them this link. It works once, for 7 days, and won't be shown again.")
        return _show_link(request, invitations.invite(actor, **data).path, advice, INVITATIONS)

    return form_page(
        request,
        InvitationForm,
        submit,
        title=_("Invitations"),
        button=_("Make a link"),
        intro=_("Make a link with which a colleague joins, and send it to them yourself."),
        template="memory/admin/identity/accounts/invitations.html",
        invitations=invitations.list_invitations(actor),
    )


@require_POST
def withdraw_invitation(request: HttpRequest, actor: Actor, invitation_id: str) -> HttpResponseBase:
    invitations.withdraw(actor, invitation_id=invitation_id)
    return done(request, _("The link no longer works."), INVITATIONS[1])


@require_POST
def make_reset_link(request: HttpRequest, actor: Actor, user_id: str) -> HttpResponseBase:
    advice = _("Send them this link. It lets them choose a new password, once, within a day.")
    return _show_link(request, resets.make_link(actor, user_id=user_id).path, advice, PEOPLE)


def offboard(request: HttpRequest, actor: Actor, user_id: str) -> HttpResponseBase:
    def submit(data: dict[str, Any]) -> HttpResponseBase:
        user = offboarding.offboard(actor, user_id=user_id, **data)
        return done(request, _("%(name)s no longer has access.") % {"name": user}, PEOPLE[1])

    ties = offboarding.get_ties(actor, user_id=user_id)
    return form_page(
        request,
        HandoverForm if ties.owned_alone else OffboardingForm,
        submit,
        title=_("Offboard"),
        button=_("Offboard"),
        parent=(ties.user.name, reverse("admin:person", args=[user_id])),
        intro=_(
            "This deactivates them, revokes their keys and connectors, and takes them out of every space. "
            "What they wrote in shared spaces stays."
        ),
        counts=[
            (_("keys and connectors"), ties.keys),
            (_("memberships"), len(ties.spaces)),
            (_("spaces that they own alone"), ", ".join(space.name for space in ties.owned_alone) or 0),
        ],
        choices={"successor": person_choices(suggest_people(actor))},
        initial={"erase_after_days": 30},
        danger=True,
    )


def _show_link(request: HttpRequest, path: str, advice: StrOrPromise, parent: Crumb) -> HttpResponseBase:
    link = public_address(request, path)
    template = "memory/admin/identity/accounts/link.html"
    return shown_once(show(request, template, title=_("Link"), parent=parent, link=link, advice=advice), then=parent[1])
