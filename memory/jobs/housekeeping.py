from datetime import timedelta

from django.contrib.sessions.models import Session
from django.utils import timezone

from memory.identity import idempotency
from memory.identity.oauth import services as oauth
from memory.identity.people import failed_logins
from memory.jobs.definitions import Run
from memory.jobs.models import JobRun

RUNS_ARE_KEPT = timedelta(days=14)


def keep_house(run: Run) -> bool:
    now = timezone.now()
    run.counts["job runs"] = JobRun.objects.filter(created_at__lt=now - RUNS_ARE_KEPT).delete()[0]
    run.counts["stored replies"] = idempotency.delete_expired()
    run.counts["logins"] = Session.objects.filter(expire_date__lt=now).delete()[0]
    run.counts["failed logins"] = failed_logins.delete_expired()
    run.counts["OAuth clients"] = oauth.delete_expired()
    return False
