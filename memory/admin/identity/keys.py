from datetime import timedelta
from typing import Any

from django import forms
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponseBase
from django.urls import reverse, reverse_lazy
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from memory.admin.base.forms import Form, form_page, space_choices
from memory.admin.base.lists import ScopedList
from memory.admin.base.sending import shown_once
from memory.admin.base.site import Crumb, done, public_address, show
from memory.identity import access, keys
from memory.identity.access import Actor
from memory.identity.models import AgentKey

KEYS: Crumb = (_("Agent keys"), reverse_lazy("admin:memory_agentkey_changelist"))


class DelegateKeyForm(Form):
    name = forms.CharField(label=_("Name"), help_text=_("Where it will be used, so that you know which to revoke."))
    expires_at = forms.TypedChoiceField(
        label=_("Expires"),
        required=False,
        choices=[("", _("Never")), ("30", _("In 30 days")), ("90", _("In 90 days")), ("365", _("In a year"))],
        coerce=lambda days: timezone.now() + timedelta(days=int(days)),
        empty_value=None,
    )


class KeyForm(DelegateKeyForm):
    field_order = ["name", "scope", "spaces"]
    scope = forms.ChoiceField(
        label=_("May"), choices=[(scope, scope.label) for scope in (AgentKey.Scope.WRITE, AgentKey.Scope.READ)]
    )
    spaces = forms.MultipleChoiceField(
        label=_("Only in these spaces"),
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text=_("Choose none to reach all of yours. Conversations and your profile need the personal one."),
    )

    def clean_spaces(self) -> list[str] | None:
        return list(self.cleaned_data["spaces"]) or None


class KeyList(ScopedList):
    list_display = ["name", "prefix", "scope", "created_at", "last_used_at", "expires_at"]
    list_filter = ["scope"]
    search_fields = ["name", "prefix"]
    detail_page, add_page, add_label = "key", "key_add", _("Make a key")
    empty_hint = _("An agent key lets an agent act as you. Make one for each agent, so that you can revoke it alone.")

    def rows(self, actor: Actor) -> QuerySet[AgentKey]:
        return keys.list_keys(actor)


def add_key(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    def submit(data: dict[str, Any]) -> HttpResponseBase:
        return show_new_key(request, keys.create_key(actor, **data))

    choices = {"spaces": space_choices(access.readable_spaces(actor))}
    return form_page(
        request, KeyForm, submit, title=_("Make a key"), button=_("Make the key"), parent=KEYS, choices=choices
    )


def show_new_key(request: HttpRequest, new: keys.NewKey) -> HttpResponseBase:
    # The key is shown in the reply itself, since a redirect would have to store the secret.
    trial = f'curl {public_address(request, "/api/v1/me")} -H "Authorization: Bearer {new.secret}"'
    if new.key.application_id:
        trial += ' -H "Daybook-User: customer-1"'
    response = show(
        request, "memory/admin/identity/keys/new.html", title=new.key.name, parent=KEYS, new=new, trial=trial
    )
    return shown_once(response, then=reverse("admin:key", args=[new.key.id]))


def key_page(request: HttpRequest, actor: Actor, key_id: str) -> HttpResponseBase:
    if request.method == "POST":
        keys.revoke_key(actor, key_id=key_id)
        return done(request, _("The key is revoked."), KEYS[1])
    key = keys.get_key(actor, key_id=key_id)
    spaces = access.readable_spaces(actor).filter(id__in=key.space_ids or [])
    return show(request, "memory/admin/identity/keys/key.html", title=key.name, parent=KEYS, key=key, spaces=spaces)
