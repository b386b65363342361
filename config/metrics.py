"""/metrics serves Prometheus metrics to whoever holds DAYBOOK_METRICS_TOKEN. They name no tenant, user or content."""

import os
from collections.abc import Iterator

from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse
from django.utils.crypto import constant_time_compare
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, Histogram, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.multiprocess import MultiProcessCollector
from prometheus_client.registry import Collector

from memory.api.base.errors import as_domain_error, error_response
from memory.core.errors import Unauthenticated
from memory.jobs.backlog import measure

METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE")


class _Jobs(Collector):
    def collect(self) -> Iterator[GaugeMetricFamily]:
        owed = GaugeMetricFamily("daybook_job_owed_units", "Spaces or imports that are owed work.", labels=["job"])
        lag = GaugeMetricFamily(
            "daybook_job_lag_seconds", "The longest that one has waited for a slice.", labels=["job"]
        )
        failing = GaugeMetricFamily("daybook_job_failing_units", "Units whose last slice failed.", labels=["job"])
        for backlog in measure():
            owed.add_metric([backlog.job], backlog.owed)
            lag.add_metric([backlog.job], backlog.lag_seconds)
            failing.add_metric([backlog.job], backlog.failing)
        yield from (owed, lag, failing)


_requests = Histogram("daybook_request_seconds", "Time to answer.", ["method", "route", "status"], registry=None)
_registry = CollectorRegistry()
_registry.register(_Jobs())
if "PROMETHEUS_MULTIPROC_DIR" in os.environ:
    MultiProcessCollector(_registry)  # type: ignore[no-untyped-call]
else:
    _registry.register(_requests)


def count_request(*, method: str | None, route: str | None, status: int, seconds: float) -> None:
    if settings.DAYBOOK_METRICS_TOKEN:
        _requests.labels(method if method in METHODS else "other", route or "other", status).observe(seconds)


def metrics(request: HttpRequest) -> HttpResponse:
    if not settings.DAYBOOK_METRICS_TOKEN:
        raise Http404
    if not constant_time_compare(request.headers.get("Authorization", ""), f"Bearer {settings.DAYBOOK_METRICS_TOKEN}"):
        return error_response(Unauthenticated("Send DAYBOOK_METRICS_TOKEN as a bearer token."))
    try:
        return HttpResponse(generate_latest(_registry), content_type=CONTENT_TYPE_LATEST)
    except Exception as error:
        return error_response(as_domain_error(error))
