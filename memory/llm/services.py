import time
from dataclasses import dataclass
from datetime import date

from django.conf import settings
from django.db.models import QuerySet

from memory import access
from memory.access import Actor
from memory.llm import gateway, meter
from memory.llm.errors import ModelError
from memory.llm.models import ModelUsage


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


def may_manage(actor: Actor) -> bool:
    return actor.is_tenant_admin or actor.is_superuser


def get_state(actor: Actor) -> ModelState:
    _require_manager(actor)
    return ModelState(gateway.model_name(), settings.DAYBOOK_LLM_DAILY_CAP, meter.requests_today(actor.user.tenant_id))


def list_usage(actor: Actor, *, since: date | None = None) -> QuerySet[ModelUsage]:
    """Newest first. A superuser sees every tenant's."""
    _require_manager(actor)
    usage = ModelUsage.objects.select_related("tenant").order_by("-day", "tenant__slug", "purpose", "model")
    usage = usage if actor.is_superuser else usage.filter(tenant_id=actor.user.tenant_id)
    return usage.filter(day__gte=since) if since else usage


def try_connection(actor: Actor) -> Trial:
    """Sends one short request, which counts towards the cap."""
    _require_manager(actor)
    started, error = time.monotonic(), None
    try:
        gateway.ping(tenant_id=actor.user.tenant_id)
    except ModelError as failure:
        error = failure.message
    return Trial(ok=error is None, milliseconds=round((time.monotonic() - started) * 1000), error=error)


def _require_manager(actor: Actor) -> None:
    if not actor.is_superuser:
        access.require_tenant_admin(actor)
