from datetime import timedelta

from django.utils import timezone
from django_celery_beat.models import PeriodicTask

from memory.conversations.models import Round, Stream
from memory.erasure import hooks, retention
from memory.identity.access import Delegate
from memory.identity.applications.services import create_application
from memory.identity.applications.users import act_for
from memory.identity.keys import create_key
from memory.identity.spaces.services import update_space
from memory.index.models import Passage
from memory.jobs.models import JobRun
from memory.jobs.runner import run_to_end
from memory.jobs.schedules import cron_expression, install_schedules
from tests.fixtures.conversations import archive, hearing, say
from tests.fixtures.people import person
from tests.support.waiting import wait_until


def say_days_ago(actor, days, **options):
    return say(
        actor, f"Asked {days} days ago", f"Answered {days} days ago", at=timezone.now() - timedelta(days), **options
    )


def kept():
    return set(Round.objects.values_list("id", flat=True))


def test_beat_and_a_worker_delete_only_what_has_expired(start_worker):
    owner = person("owner")
    imported = say_days_ago(owner, 900)
    archive(imported)
    expired, recent = say_days_ago(owner, 31), say_days_ago(owner, 29)
    assert Passage.objects.filter(text__contains="31 days", message__isnull=False).count() == 2
    install_schedules()
    schedule = PeriodicTask.objects.get(name="memory-cleanup")
    assert cron_expression(schedule.crontab) == "0 4 * * *"
    # A 04:00 has passed since then, so beat finds the real schedule due.
    schedule.last_run_at = timezone.now() - timedelta(hours=25)
    schedule.save()

    start_worker(beat=True, env={"DAYBOOK_EMBEDDER": "none", "DAYBOOK_EXTRACTION_ENCODER": "none"})
    run = wait_until(JobRun.objects.filter(job="cleanup", status="done").exclude(unit="").first, timeout=60)
    assert run.counts == {"rounds": 1, "messages": 2}
    assert expired.id not in kept() == {imported.id, recent.id}
    left = Passage.objects.filter(message__isnull=False).values_list("text", flat=True)
    assert sorted(text.split()[1] for text in left) == ["29", "29", "900", "900"]


def test_each_space_has_its_own_retention_and_a_managed_user_their_applications(owner, teammate, tenant_admin):
    update_space(owner, space="personal", retention_days=None)
    update_space(teammate, space="personal", retention_days=90)
    application = create_application(tenant_admin, name="Bot", retention_days=7)
    key = create_key(tenant_admin, name="Bot", scope="delegate", application=application.id).key
    customer = act_for(Delegate(key, application), external_id="customer")
    staying = [say_days_ago(owner, 5000), say_days_ago(teammate, 89), say_days_ago(customer, 6)]
    going = [say_days_ago(teammate, 91), say_days_ago(customer, 8)]
    run_to_end("cleanup")
    assert kept() == {recorded.id for recorded in staying}
    assert staying[0].expires_at is None
    assert max(recorded.expires_at for recorded in going) < timezone.now() < staying[2].expires_at


def test_rounds_are_offered_for_reflection_in_batches(owner, monkeypatch):
    monkeypatch.setattr(retention, "ROUNDS_PER_SLICE", 2)
    for days in (33, 32, 31):
        say_days_ago(owner, days)
    with hearing(hooks.rounds_expiring) as heard, hearing(hooks.cleaning_up) as runs:
        assert run_to_end("cleanup")["rounds"] == 3
    assert (heard, len(runs)) == ([[1, 2], [3]], 1)
    assert not Stream.objects.exists()


def test_the_cleanup_goes_on_when_learning_from_expired_rounds_fails(owner, monkeypatch):
    monkeypatch.setattr(hooks, "rounds_expiring", [lambda rounds: 1 / 0])
    say_days_ago(owner, 31)
    Round.objects.update(reflected_at=timezone.now())
    assert (run_to_end("cleanup")["rounds"], kept()) == (1, set())
