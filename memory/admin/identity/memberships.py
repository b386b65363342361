from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponseBase, HttpResponseRedirect
from django.urls import reverse_lazy
from django.utils.translation import gettext_lazy as _

from memory.admin.base.bulk import FormAction, apply_to_each
from memory.admin.base.forms import Form, form_page, person_choices, space_choices
from memory.admin.base.lists import ScopedList
from memory.admin.base.people_picker import PeopleField
from memory.admin.base.site import Crumb, actor_of
from memory.admin.identity.space_forms import RoleForm
from memory.identity import access
from memory.identity.access import Actor
from memory.identity.models import Membership, Space
from memory.identity.people.suggestions import suggest_people
from memory.identity.spaces import members

MEMBERS: Crumb = (_("Members"), reverse_lazy("admin:memory_membership_changelist"))


class AddPeopleForm(RoleForm):
    space = forms.ChoiceField(label=_("Space"))
    people = PeopleField(label=_("People"))

    field_order = ["space", "people", "role"]


def _change_role(actor: Actor, member: Membership, data: dict[str, Any]) -> None:
    members.change_role(actor, space=member.space_id, username=member.user.name, role=data["role"])


def _remove(actor: Actor, member: Membership, data: dict[str, Any]) -> None:
    members.remove_member(actor, space=member.space_id, username=member.user.name)


class SharedSpaceFilter(admin.SimpleListFilter):
    """A tenant admin sees the members of spaces that they can't read."""

    title = _("space")
    parameter_name = "space"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return space_choices(access.visible_spaces(actor_of(request)).filter(kind=Space.Kind.SHARED))

    def queryset(self, request: HttpRequest, queryset: QuerySet[Membership]) -> QuerySet[Membership]:
        if not (space := self.value()):
            return queryset
        return queryset.filter(space=access.find_space(access.visible_spaces(actor_of(request)), space))


class MembershipList(ScopedList):
    list_display = ["person", "shared_space", "role", "created_at"]
    list_filter = [SharedSpaceFilter, "role"]
    search_fields = ["user__username", "space__name"]
    search_help_text = _("Search people and spaces")
    detail_page, detail_id = "space", "space_id"
    add_page, add_label = "members_add", _("Add people to a space")
    empty_hint = _("The members of your shared spaces are listed here. Make a space under Spaces first.")

    def rows(self, actor: Actor) -> QuerySet[Membership]:
        shared = access.visible_memberships(actor).filter(space__kind=Space.Kind.SHARED)
        return shared.select_related("user", "space").order_by("space__name", "user__username", "id")

    def may_add(self, actor: Actor) -> bool:
        return _managed(actor).exists()

    def form_actions(self, request: HttpRequest) -> list[FormAction]:
        return [
            FormAction("change_role", _("Change the role"), RoleForm, _change_role),
            FormAction("remove", _("Remove from the space"), Form, _remove),
        ]

    def row_name(self, member: Membership) -> str:
        return f"{member.user} ({member.space})"

    @admin.display(description=_("person"), ordering="user")
    def person(self, member: Membership) -> str:
        return member.user.name

    @admin.display(description=_("space"), ordering="space")
    def shared_space(self, member: Membership) -> str:
        return member.space.name


def add_people(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    def submit(data: dict[str, Any]) -> HttpResponseBase:
        def add(actor: Actor, username: str) -> None:
            members.add_member(actor, space=data["space"], username=username, role=data["role"])

        apply_to_each(request, dict.fromkeys(data["people"]), add, in_form=True, success=_("People added: %(count)s."))
        return HttpResponseRedirect(f"{MEMBERS[1]}?space={data['space']}")

    people, named = person_choices(suggest_people(actor)), request.GET.getlist("person")
    return form_page(
        request,
        AddPeopleForm,
        submit,
        title=_("Add people to a space"),
        button=_("Add"),
        parent=MEMBERS,
        initial={"space": request.GET.get("space"), "people": [name for name, _label in people if name in named]},
        choices={
            "space": [("", _("Choose a space")), *space_choices(_managed(actor))],
            "people": people,
        },
    )


def _managed(actor: Actor) -> QuerySet[Space]:
    return access.managed_spaces(actor).filter(kind=Space.Kind.SHARED)
