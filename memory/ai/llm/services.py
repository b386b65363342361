import time
from dataclasses import dataclass
from datetime import date

from django.conf import settings
from django.db.models import QuerySet

from memory.ai.llm import gateway, meter
from memory.ai.llm.models import ModelUsage
from memory.core.errors import Unavailable
from memory.identity import access
from memory.identity.access import Actor


@dataclass(frozen=True)
class ModelState:
    model: str | None
    daily_cap: int
    requests_today: int


@dataclass(frozen=True)
class Trial:
    ok: bool
    milliseconds: int
    error: str | None = None


def get_state(actor: Actor) -> ModelState:
    access.require_admin(actor)
    return ModelState(gateway.model_name(), settings.DAYBOOK_LLM_DAILY_CAP, meter.requests_today(actor.user.tenant_id))


def list_usage(actor: Actor, *, since: date | None = None) -> QuerySet[ModelUsage]:
    """Lists the newest usage first. A superuser sees every tenant's."""
    usage = ModelUsage.objects.filter(tenant__in=access.overseen_tenants(actor))
    usage = usage.select_related("tenant").order_by("-day", "tenant__slug", "purpose", "model")
    return usage.filter(day__gte=since) if since else usage


def try_connection(actor: Actor) -> Trial:
    """Sends one short request, which counts towards the cap."""
    access.require_admin(actor)
    started, error = time.monotonic(), None
    try:
        gateway.ping(tenant_id=actor.user.tenant_id)
    except Unavailable as failure:
        error = failure.message
    return Trial(ok=error is None, milliseconds=round((time.monotonic() - started) * 1000), error=error)
