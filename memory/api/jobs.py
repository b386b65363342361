from rest_framework import serializers

from memory.api.base.fields import Input, PageQuery, Reply
from memory.api.base.operations import Operation
from memory.api.base.routes import route
from memory.jobs import services


class ScheduleInput(Input):
    schedule = serializers.CharField(max_length=60, help_text="Five cron fields.")
    timezone = serializers.CharField(required=False)
    enabled = serializers.BooleanField(required=False)


class JobRunQuery(PageQuery):
    job = serializers.CharField(required=False)


class JobRunReply(Reply):
    id = serializers.UUIDField()
    job = serializers.CharField()
    status = serializers.CharField()
    attempt = serializers.IntegerField()
    counts = serializers.DictField(child=serializers.IntegerField())
    error = serializers.CharField()
    started_at = serializers.DateTimeField(source="created_at")
    finished_at = serializers.DateTimeField(allow_null=True)


class JobReply(Reply):
    name = serializers.CharField()
    title = serializers.CharField()
    schedule = serializers.CharField(allow_null=True)
    timezone = serializers.CharField(allow_null=True)
    enabled = serializers.BooleanField()
    last_run = JobRunReply(allow_null=True)
    failing = serializers.IntegerField(help_text="Spaces or imports with work that failed and is still owed.")


urlpatterns = [
    route("jobs", get=Operation(services.list_jobs, "List jobs", query=PageQuery, reply=JobReply)),
    route(
        "jobs/<slug:name>",
        get=Operation(services.get_job, "Read a job", reply=JobReply),
        patch=Operation(services.set_schedule, "Change a job's schedule", body=ScheduleInput, reply=JobReply),
    ),
    route("jobs/<slug:name>/run", post=Operation(services.run_now, "Run a job now", reply=JobReply, status=202)),
    route("job-runs", get=Operation(services.list_runs, "List job runs", query=JobRunQuery, reply=JobRunReply)),
]
