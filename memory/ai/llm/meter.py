"""Counts every request before it is sent, so that parallel callers can't pass the daily cap."""

from datetime import UTC, date, datetime
from uuid import UUID

from django.conf import settings
from django.db import transaction
from django.db.models import F, Sum
from django.utils.translation import gettext as _

from memory.ai.llm.errors import CapReached
from memory.ai.llm.models import ModelUsage
from memory.identity.models import Tenant


def today() -> date:
    return datetime.now(UTC).date()


def requests_today(tenant_id: UUID) -> int:
    rows = ModelUsage.objects.filter(tenant_id=tenant_id, day=today())
    return int(rows.aggregate(total=Sum("requests", default=0))["total"])


@transaction.atomic
def count_request(tenant_id: UUID, purpose: str) -> UUID:
    """Returns the row on which to count the request's tokens or failure."""
    Tenant.objects.select_for_update(no_key=True).get(id=tenant_id)
    if requests_today(tenant_id) >= (cap := settings.DAYBOOK_LLM_DAILY_CAP):
        message = _("The cap of %(cap)s language model requests a day is used up. It starts again at 00:00 UTC.")
        raise CapReached(message % {"cap": f"{cap:,}"})
    model = settings.DAYBOOK_LLM_MODEL
    usage = ModelUsage.objects.get_or_create(tenant_id=tenant_id, day=today(), purpose=purpose, model=model)[0]
    ModelUsage.objects.filter(id=usage.id).update(requests=F("requests") + 1)
    return usage.id


def count_tokens_used(usage_id: UUID, *, sent: int, received: int) -> None:
    row = ModelUsage.objects.filter(id=usage_id)
    row.update(input_tokens=F("input_tokens") + sent, output_tokens=F("output_tokens") + received)


def count_failure(usage_id: UUID, reason: str) -> None:
    ModelUsage.objects.filter(id=usage_id).update(failures=F("failures") + 1, last_error=reason)
