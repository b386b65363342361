from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import F, QuerySet, TextField, Value
from django.db.models.functions import Cast, Coalesce, Concat, Lower, NullIf
from django.http import HttpRequest, HttpResponseBase
from django.template.loader import render_to_string
from django.urls import reverse_lazy
from django.utils.translation import gettext_lazy as _
from django_celery_beat.models import PeriodicTask

from memory.admin.base.columns import labelled
from memory.admin.base.forms import Form, edit_page, posted, time_zone_field
from memory.admin.base.lists import ScopedList
from memory.admin.base.site import Crumb, done, show
from memory.identity.access import Actor
from memory.jobs import services
from memory.jobs.definitions import jobs
from memory.jobs.models import JobRun
from memory.jobs.schedules import schedule_name

JOBS: Crumb = (_("Jobs"), reverse_lazy("admin:jobs"))


class ScheduleForm(Form):
    schedule = forms.CharField(
        label=_("Schedule"),
        max_length=60,
        help_text=_('Cron fields: minute, hour, day, month, weekday. "0 4 * * *" is 04:00 every day.'),
    )
    timezone = time_zone_field()
    enabled = forms.BooleanField(label=_("Enabled"), required=False)


class RunForm(Form):
    run = forms.CharField()


class JobFilter(admin.SimpleListFilter):
    title = _("job")
    parameter_name = "job"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return sorted(_titles().items(), key=lambda pair: pair[1])

    def queryset(self, request: HttpRequest, queryset: QuerySet[JobRun]) -> QuerySet[JobRun]:
        return queryset.filter(job=self.value()) if self.value() else queryset


def _titles() -> dict[str, str]:
    return {name: str(job.title) for name, job in jobs.items()}


class JobRunList(ScopedList):
    list_display = ["title", "created_at", "seconds", "state", "attempt", "outcome"]
    list_filter = [JobFilter, "status"]
    search_fields = ["title", "error"]
    empty_hint = _("No job has run yet. Start one from the Jobs page.")

    def rows(self, actor: Actor) -> QuerySet[JobRun]:
        title = NullIf(labelled("job", _titles()), Value(""), output_field=TextField())
        # A job that no longer exists goes by its name.
        return services.list_runs(actor).annotate(title=Coalesce(title, "job", output_field=TextField()))

    @admin.display(description=_("job"), ordering="title")
    def title(self, run: Any) -> str:
        return str(run.title)

    @admin.display(description=_("seconds"), ordering=F("finished_at") - F("created_at"))
    def seconds(self, run: JobRun) -> float | None:
        return round((run.finished_at - run.created_at).total_seconds(), 1) if run.finished_at else None

    @admin.display(description=_("status"), ordering="status")
    def state(self, run: JobRun) -> str:
        return render_to_string("memory/admin/jobs/status.html", {"run": run})

    @admin.display(
        description=_("result"), ordering=Lower(Concat("error", Cast("counts", TextField()), output_field=TextField()))
    )
    def outcome(self, run: JobRun) -> str:
        return run.error or ", ".join(f"{name}: {count}" for name, count in run.counts.items() if count)


def jobs_page(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    if request.method == "POST":
        job = services.run_now(actor, name=posted(request, RunForm)["run"])
        return done(request, _("Started: %(job)s.") % {"job": job.title}, request.path)
    return show(request, "memory/admin/jobs/jobs.html", title=_("Jobs"), jobs=services.list_jobs(actor))


def schedule_page(request: HttpRequest, actor: Actor, name: str) -> HttpResponseBase:
    def submit(data: dict[str, Any]) -> HttpResponseBase:
        services.set_schedule(actor, name=name, **data)
        return done(request, _("Saved."), JOBS[1])

    job = services.get_job(actor, name=name)
    return edit_page(
        request,
        ScheduleForm,
        submit,
        title=job.title,
        parent=JOBS,
        initial=lambda: vars(services.get_job(actor, name=name)),
        locks=[PeriodicTask.objects.filter(name=schedule_name(jobs[job.name]))],
        whole=True,
    )
