from rest_framework import serializers

from memory.api.base.fields import Input, PageQuery, Reply, Text
from memory.api.base.operations import Operation
from memory.api.base.routes import route
from memory.core.fields import Moment
from reflection.signals import agenda, services
from reflection.signals.models import Signal


class SignalQuery(PageQuery):
    status = serializers.ChoiceField(Signal.Status.values, required=False, help_text="Left out: open and snoozed.")
    kind = serializers.ChoiceField(Signal.Kind.values, required=False)
    data_source = Text(required=False, help_text="Its signals, and those that hold everywhere.")


class SignalInput(Input):
    text = Text(required=False)
    kind = serializers.ChoiceField(Signal.Kind.values, required=False)
    due = serializers.DateField(required=False, allow_null=True, help_text="Of a series, the day it starts from.")
    until = serializers.DateField(required=False, allow_null=True, help_text="The last day, of a span or a series.")
    repeats = Text(required=False, allow_null=True, allow_blank=True, help_text="An RRULE, daily or rarer.")
    data_source = Text(required=False, allow_blank=True, help_text="Keeps it from calls that name another.")
    project = serializers.CharField(required=False, allow_null=True, help_text="An id, or space-slug/path. Likewise.")


class NewSignalInput(SignalInput):
    text = Text()


class SnoozeInput(Input):
    until = Moment(required=False)
    days = serializers.IntegerField(required=False, min_value=1, max_value=3650, help_text="With neither: 3.")


class WordsReply(Reply):
    quote = serializers.CharField()
    at = serializers.DateTimeField()


class SignalSourceReply(WordsReply):
    speaker = serializers.CharField(allow_blank=True)
    message = serializers.UUIDField(source="message_id", allow_null=True)


class SignalReply(Reply):
    id = serializers.UUIDField()
    kind = serializers.CharField()
    text = serializers.CharField()
    due = serializers.DateField(allow_null=True, help_text="A local day. Of a series, the next occurrence.")
    until = serializers.DateField(allow_null=True, help_text="The last day, of a span or a series.")
    repeats = serializers.CharField(allow_null=True, help_text="An RRULE, such as FREQ=WEEKLY;BYDAY=TU.")
    status = serializers.CharField(help_text="open, snoozed, done, cancelled, dismissed or trashed.")
    at = serializers.DateTimeField(help_text="When it was said.")
    data_source = serializers.CharField(allow_blank=True, help_text="Blank: it holds for every source.")
    project = serializers.UUIDField(source="project_id", allow_null=True)
    snoozed_until = serializers.DateTimeField(allow_null=True)
    sources = SignalSourceReply(source="mentions", many=True)
    closed_by = WordsReply(allow_null=True, help_text="The words that said it was done or called off.")


urlpatterns = [
    route(
        "signals",
        get=Operation(services.list_signals, "List signals", query=SignalQuery, reply=SignalReply),
        post=Operation(services.create_signal, "Raise a signal", body=NewSignalInput, reply=SignalReply, status=201),
    ),
    route("signals.ics", get=Operation(agenda.export_calendar, "The agenda as iCalendar", produces="text/calendar")),
    route(
        "signals/<uuid:signal_id>",
        get=Operation(services.get_signal, "Read a signal", reply=SignalReply),
        patch=Operation(services.update_signal, "Change a signal", body=SignalInput, reply=SignalReply),
    ),
    route(
        "signals/<uuid:signal_id>/done",
        post=Operation(services.complete_signal, "Mark a signal done", reply=SignalReply),
    ),
    route(
        "signals/<uuid:signal_id>/dismiss",
        post=Operation(services.dismiss_signal, "Dismiss a signal", reply=SignalReply),
    ),
    route(
        "signals/<uuid:signal_id>/reopen", post=Operation(services.reopen_signal, "Reopen a signal", reply=SignalReply)
    ),
    route(
        "signals/<uuid:signal_id>/snooze",
        post=Operation(services.snooze_signal, "Snooze a signal", body=SnoozeInput, reply=SignalReply),
    ),
]
