from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any

from django import forms
from django.apps import apps
from django.contrib import admin
from django.db.models import (
    Case,
    CharField,
    Exists,
    F,
    OuterRef,
    QuerySet,
    Subquery,
    TextField,
    UUIDField,
    Value,
    When,
)
from django.db.models.fields.json import KT
from django.db.models.functions import Cast, Coalesce
from django.http import HttpRequest
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from memory.admin.base.columns import labelled
from memory.admin.base.date_filter import other_parameters
from memory.admin.base.lists import ScopedList
from memory.admin.base.people_picker import PersonSelect
from memory.admin.base.site import actor_of, site
from memory.admin.identity import audit_labels
from memory.admin.identity.audit_targets import with_target_names
from memory.identity import access, audit
from memory.identity.access import Actor
from memory.identity.models import AuditEvent, ErasedSpace, Space


class SubjectFilter(admin.SimpleListFilter):
    title = _("kind")
    parameter_name = "subject"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, Any]]:
        return list(audit_labels.SUBJECTS.items())

    def queryset(self, request: HttpRequest, queryset: QuerySet[AuditEvent]) -> QuerySet[AuditEvent]:
        return queryset.filter(action__startswith=f"{self.value()}.") if self.value() else queryset


class ActorFilter(admin.SimpleListFilter):
    title = _("who")
    parameter_name = "actor"
    template = "memory/admin/identity/actor_filter.html"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return []

    def has_output(self) -> bool:
        return True

    def choices(self, changelist: Any) -> Iterator[Any]:
        self.kept = other_parameters(changelist, "actor")
        self.picker = PersonSelect(deactivated_too=True).render("actor", self.value(), {"id": "id_actor"})
        return iter(())

    def queryset(self, request: HttpRequest, queryset: QuerySet[AuditEvent]) -> QuerySet[AuditEvent]:
        return queryset.filter(user__username=self.value()) if self.value() else queryset


class AuditList(ScopedList):
    heading = _("Audit log")
    list_display = ["when", "who", "what", "target", "whom", "where"]
    list_filter = [ActorFilter, SubjectFilter]
    search_fields = ["actor_name", "target_name", "person_name", "space_name"]
    date_label = _("date")
    empty_hint = _("What you do, and what happens in the spaces that you own, is listed here.")

    @property
    def media(self) -> forms.Media:
        media: forms.Media = super().media + PersonSelect().media
        return media

    def search_texts(self, request: HttpRequest) -> Sequence[Any]:
        events = audit.list_events(actor_of(request)).order_by().distinct()
        actions = {
            each: audit_labels.describe(AuditEvent(action=each)) for each in events.values_list("action", flat=True)
        }
        # What was done to a person is worded by its details.
        changes = events.filter(action="user.update").values("action", "target_type", "details")
        worded = (When(**each, then=Value(audit_labels.describe(AuditEvent(**each)))) for each in changes)
        return [*self.search_fields, Case(*worded, default=labelled("action", actions), output_field=TextField())]

    def rows(self, actor: Actor) -> QuerySet[AuditEvent]:
        space = access.visible_spaces(actor).filter(id=OuterRef("space_id"), kind=Space.Kind.SHARED).values("name")
        colleague = access.colleagues(actor).filter(id=OuterRef("person_id")).values("username")
        managed = access.visible_managed_users(actor).filter(id=OuterRef("person_id")).values("external_id")
        return with_target_names(actor, audit.list_events(actor)).annotate(
            person_id=Coalesce(Cast(KT("details__user"), UUIDField()), "target_id"),
            person_name=Coalesce(Subquery(colleague), Subquery(managed), output_field=CharField()),
            space_name=Case(
                When(space_id=actor.user.personal_space_id, then=Value(gettext("Personal"))), default=Subquery(space)
            ),
            actor_name=Case(
                When(details__via="command line", then=Value(gettext("The command line"))),
                default=Coalesce(F("user__username"), F("user__external_id")),
            ),
            space_is_erased=Exists(ErasedSpace.objects.filter(id=OuterRef("space_id"))),
        )

    @admin.display(description=_("when"), ordering="created_at")
    def when(self, event: AuditEvent) -> datetime:
        return event.created_at

    @admin.display(description=_("who"), ordering="actor_name")
    def who(self, event: AuditEvent) -> str:
        if event.details.get("via") == "command line":
            return str(_("The command line"))
        if event.key_id and event.user:
            return _("An agent of %(name)s") % {"name": event.user}
        if event.key_id:
            return str(_("An agent of an application, or of someone since erased"))
        return str(event.user or _("Daybook, or someone since erased"))

    @admin.display(description=_("what"), ordering="action")
    def what(self, event: AuditEvent) -> str:
        return audit_labels.describe(event)

    @admin.display(description=_("item"), ordering="target_name")
    def target(self, event: Any) -> Any:
        if event.action == "list.export":
            listing: Any = site.get_model_admin(apps.get_model(event.details["model"]))
            return listing.list_title
        return event.target_name

    @admin.display(description=_("person"), ordering="person_name")
    def whom(self, event: Any) -> Any:
        return event.person_name

    @admin.display(description=_("space"), ordering="space_name")
    def where(self, event: Any) -> Any:
        if event.space_is_erased:
            return _("An erased space (%(id)s)") % {"id": event.space_id.hex[:8]}
        return event.space_name
