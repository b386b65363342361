from datetime import datetime
from typing import Any

from django.contrib import admin
from django.db.models import CharField, Exists, OuterRef, Q, QuerySet, Subquery, UUIDField
from django.db.models.fields.json import KT
from django.db.models.functions import Cast, Coalesce
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from memory.admin.base.lists import ScopedList
from memory.admin.identity import audit_labels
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


class AuditList(ScopedList):
    heading = _("Audit log")
    list_display = ["when", "who", "what", "whom", "where"]
    list_filter = [SubjectFilter]
    search_fields = ["user__username", "person_name"]
    search_help_text = _("Search by person")
    empty_hint = _("What you do, and what happens in the spaces that you own, is listed here.")

    def rows(self, actor: Actor) -> QuerySet[AuditEvent]:
        space = access.visible_spaces(actor).filter(id=OuterRef("space_id"), kind=Space.Kind.SHARED).values("name")
        colleague = access.colleagues(actor).filter(id=OuterRef("person_id")).values("username")
        managed = access.visible_managed_users(actor).filter(id=OuterRef("person_id")).values("external_id")
        return audit.list_events(actor).annotate(
            person_id=Coalesce(Cast(KT("details__user"), UUIDField()), "target_id"),
            person_name=Coalesce(Subquery(colleague), Subquery(managed), output_field=CharField()),
            space_name=Subquery(space),
            space_is_erased=Exists(ErasedSpace.objects.filter(id=OuterRef("space_id"))),
            is_personal=Q(space_id=actor.user.personal_space_id),
        )

    @admin.display(description=_("when"), ordering="created_at")
    def when(self, event: AuditEvent) -> datetime:
        return event.created_at

    @admin.display(description=_("who"))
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

    @admin.display(description=_("person"))
    def whom(self, event: Any) -> Any:
        return event.person_name

    @admin.display(description=_("space"))
    def where(self, event: Any) -> Any:
        if event.space_is_erased:
            return _("An erased space (%(id)s)") % {"id": event.space_id.hex[:8]}
        return _("Personal") if event.is_personal else event.space_name
