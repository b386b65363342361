from typing import Any
from uuid import UUID

from django import forms
from django.http import HttpRequest, HttpResponseBase
from django.utils.formats import date_format
from django.utils.text import Truncator
from django.utils.translation import gettext_lazy as _

from memory.admin.base.bulk import FormAction
from memory.admin.base.edits import holding
from memory.admin.base.forms import Form, date_field, form_page
from memory.admin.base.site import done
from memory.core.errors import Conflict, Invalid
from memory.identity import access
from memory.identity.access import Actor
from reflection.admin.signals import AGENDA
from reflection.signals import services
from reflection.signals.models import Signal


class DayForm(Form):
    keeps_draft = False
    day = date_field(label=_("Snooze until"), help_text=_("Agents don't bring it up before that day."))


class SnoozeForm(DayForm):
    past_due = forms.BooleanField(label=_("Snooze even past the day that it is due"), required=False)


def snooze_page(request: HttpRequest, actor: Actor, signal_id: UUID) -> HttpResponseBase:
    signal = services.get_signal(actor, signal_id=access.get_writable(actor, Signal, signal_id).id)
    today, usual = services.today(actor), services.usual_snooze_day(actor)

    def submit(data: dict[str, Any]) -> HttpResponseBase:
        _snooze(actor, signal, data)
        return done(request, _("Snoozed until %(day)s.") % {"day": date_format(data["day"])}, AGENDA[1])

    return form_page(
        request,
        SnoozeForm if signal.due and signal.due >= today else DayForm,
        submit,
        template="reflection/admin/signals/snooze.html",
        title=_("Snooze"),
        button=_("Snooze"),
        parent=AGENDA,
        initial={"day": (signal.due if signal.due and today < signal.due < usual else usual).isoformat()},
        signal=signal,
        today=today,
    )


def _snooze(actor: Actor, chosen: Signal, data: dict[str, Any]) -> None:
    """It takes the person's word to sleep through a day that is still to come."""
    with holding([Signal.objects.filter(id=chosen.id)]):
        signal = services.get_signal(actor, signal_id=chosen.id)
        text = Truncator(signal.text).chars(60)
        if signal.closed_as:
            raise Conflict(_("“%(text)s” is closed. Reopen it first.") % {"text": text})
        is_ahead = signal.due and signal.due >= services.today(actor)
        if signal.due and is_ahead and signal.snooze_passes_due(data["day"]) and not data.get("past_due"):
            reason = _(
                "“%(text)s” is due on %(due)s, so agents wouldn't bring it up in time. "
                "Choose an earlier day, or choose to snooze past it."
            )
            raise Invalid("day", reason % {"text": text, "due": date_format(signal.due)})
        services.snooze_until_day(actor, signal_id=signal.id, day=data["day"])


SNOOZE = FormAction("snooze", _("Snooze"), SnoozeForm, _snooze)
