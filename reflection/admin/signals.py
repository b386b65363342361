from collections.abc import Callable
from typing import Any
from uuid import UUID

from django import forms
from django.http import HttpRequest, HttpResponseBase
from django.template.loader import render_to_string
from django.urls import reverse_lazy
from django.utils.text import capfirst
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST
from django_stubs_ext import StrOrPromise

from memory.admin.base.forms import Form, date_field, edit_page, form_page, posted
from memory.admin.base.site import Crumb, done, show
from memory.identity import access
from memory.identity.access import Actor
from reflection.signals import agenda, services, wording
from reflection.signals.models import Signal

AGENDA: Crumb = (_("Agenda"), reverse_lazy("admin:agenda"))
TEMPLATE = "reflection/admin/signals/agenda.html"
ACTS: dict[str, tuple[Callable[..., Signal], StrOrPromise]] = {
    "done": (services.complete_signal, _("Marked as done.")),
    "dismiss": (services.dismiss_signal, _("Dismissed. Agents won't bring it up again.")),
    "reopen": (services.reopen_signal, _("It is open again.")),
}
USUAL_REPEATS = (
    "FREQ=DAILY",
    "FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR",
    "FREQ=WEEKLY",
    "FREQ=WEEKLY;INTERVAL=2",
    "FREQ=MONTHLY",
    "FREQ=MONTHLY;BYMONTHDAY=-1",
    "FREQ=YEARLY",
)


class SignalForm(Form):
    text = forms.CharField(label=_("What is coming"), widget=forms.Textarea(attrs={"rows": 2}))
    kind = forms.ChoiceField(label=_("Kind"), choices=Signal.Kind.choices)
    due = date_field(label=_("Due"), required=False)
    until = date_field(label=_("Last day"), required=False, help_text=_("Of a trip, or of something that repeats."))
    repeats = forms.ChoiceField(label=_("Repeats"), required=False, help_text=_("Counted from the due date."))


class SignalActForm(Form):
    act = forms.ChoiceField(choices=[(act, act) for act in ACTS])


def _repeat_choices(current: str = "") -> dict[str, Any]:
    rules = dict.fromkeys([current, *USUAL_REPEATS] if current else USUAL_REPEATS)
    return {"repeats": [("", _("Never")), *((rule, capfirst(wording.in_words(rule))) for rule in rules)]}


def coming_panel(request: HttpRequest, actor: Actor) -> str:
    return render_to_string("reflection/admin/signals/panel.html", {"signals": services.due_signals(actor)[:5]})


def agenda_page(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    return show(request, TEMPLATE, title=_("Agenda"), groups=agenda.get_agenda(actor), may_write=actor.may_write)


def past_page(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    groups = agenda.get_history(actor)
    return show(request, TEMPLATE, title=_("Past"), parent=AGENDA, groups=groups, may_write=actor.may_write)


def calendar_file(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    return agenda.export_calendar(actor)


def add_signal(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    def submit(data: dict[str, Any]) -> HttpResponseBase:
        services.create_signal(actor, **data)
        return done(request, _("Saved."), AGENDA[1])

    access.require_person(actor)
    return form_page(
        request, SignalForm, submit, title=_("Add to the agenda"), parent=AGENDA, choices=_repeat_choices()
    )


def edit_signal(request: HttpRequest, actor: Actor, signal_id: UUID) -> HttpResponseBase:
    def submit(data: dict[str, Any]) -> HttpResponseBase:
        services.update_signal(actor, signal_id=signal_id, **data)
        return done(request, _("Saved."), AGENDA[1])

    def initial() -> dict[str, Any]:
        now = services.get_signal(actor, signal_id=signal_id)
        days = {name: day.isoformat() for name, day in (("due", now.due), ("until", now.until)) if day}
        return {"text": now.text, "kind": now.kind, "repeats": now.rule, **days}

    signal = services.get_signal(actor, signal_id=access.get_writable(actor, Signal, signal_id).id)
    choices = _repeat_choices(signal.rule)
    # The days go together: given only a new due date, the service would move the last day that the form showed.
    return edit_page(
        request,
        SignalForm,
        submit,
        title=_("Edit"),
        parent=AGENDA,
        initial=initial,
        locks=[signal],
        whole=True,
        choices=choices,
    )


@require_POST
def act_on_signal(request: HttpRequest, actor: Actor, signal_id: UUID) -> HttpResponseBase:
    service, message = ACTS[posted(request, SignalActForm)["act"]]
    service(actor, signal_id=signal_id)
    return done(request, message, AGENDA[1])
