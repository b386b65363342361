from datetime import date, datetime, time, timedelta
from typing import Unpack, cast

from django.conf import settings
from django.db import transaction
from django.db.models import Count, F, Q, QuerySet, Window, prefetch_related_objects
from django.db.models.expressions import RawSQL
from django.utils import timezone
from django.utils.translation import gettext as _

from memory.conversations.models import UNKNOWN_SOURCE
from memory.core.errors import Conflict, Invalid
from memory.core.validators import check_choice, check_name, check_storable
from memory.identity import access, audit
from memory.identity.access import Actor, Reference
from memory.identity.models import Project
from memory.identity.spaces.projects import get_project
from memory.language.masking import masked
from memory.search.eligibility import THROWN_OUT_OR_HELD
from reflection.signals import checking, raising, repeating
from reflection.signals.models import Signal, SignalSource

Status = Signal.Status
MOST_IN_A_SESSION = 20
_MOST_LISTED = 100
LONGEST_TEXT = 2000
SNOOZE_DAYS = 3
REPEATING = ~Q(rule="")
_AUDITED = ("text", "kind", "due", "until", "rule", "data_source", "project", "snoozed_until")
_LAST_YEAR = 9000  # Date arithmetic overflows near the end of the calendar.

# A signal is matched to a memory by its quote and time, which outlive the message.
_WITHHELD = f"""
    SELECT said.signal_id FROM reflection_signalsource said
    JOIN reflection_signal signal ON signal.id = said.signal_id
    JOIN memory_memorysource source ON source.quote = said.quote AND source.at = said.at
    JOIN memory_memory memory ON memory.id = source.memory_id
    JOIN memory_category category ON category.id = memory.category_id
    WHERE signal.space_id = %s AND signal.closed_as = '' AND memory.space_id = signal.space_id
      AND (category.muted OR {THROWN_OUT_OR_HELD.format(spaces="ARRAY[signal.space_id]")})
"""


class SignalChanges(checking.Days, total=False):
    text: str
    kind: str
    data_source: str
    project: Reference | None


def today(actor: Actor) -> date:
    return timezone.localdate(timezone=actor.zone)


def list_signals(actor: Actor, *, status: str = "", kind: str = "", data_source: str = "") -> QuerySet[Signal]:
    """Lists signals, soonest first: by default the open and snoozed. One with no data source matches every source."""
    repeating.catch_up(access.readable(actor, Signal), today(actor))
    signals = stored_signals(actor, status=status, data_source=data_source)
    return signals.filter(kind=kind) if kind else signals


def stored_signals(actor: Actor, *, status: str = "", data_source: str = "") -> QuerySet[Signal]:
    """Like `list_signals`, but the `due` of a series may lag."""
    snoozed = Q(snoozed_until__gt=timezone.now())
    by_status = {
        "": Q(closed_as=""),
        Status.OPEN: Q(closed_as="") & ~snoozed,
        Status.SNOOZED: Q(closed_as="") & snoozed,
    }
    signals = access.readable(actor, Signal).filter(by_status.get(status, Q(closed_as=status)))
    if data_source:
        signals = signals.filter(data_source__in=["", _check_source(data_source)])
    return signals.prefetch_related("sources").order_by(F("due").asc(nulls_last=True), "-at", "id")


def due_signals(actor: Actor, *, data_source: str = "", project: Project | None = None) -> list[Signal]:
    """Returns the open, near signals that an agent gets unasked, unless their words are muted, thrown out or held.

    If there are many, it returns the soonest. Each has the `total` of all.
    """
    day = today(actor)
    horizon = day + timedelta(days=settings.DAYBOOK_SIGNAL_LEAD_DAYS)
    near = _for_agents(actor, data_source, project).filter(Q(due__lte=horizon) | Q(due=None), _may_be_fresh(day))
    # A series that lags comes first, and may turn out to be far off.
    found: list[Signal] = list(near.annotate(total=Window(Count("id"))).prefetch_related(None)[: 3 * _MOST_LISTED])
    due = [signal for signal in _up_to_date(found, day) if not signal.due or signal.due <= horizon]
    for signal in due:
        vars(signal)["total"] -= len(found) - len(due)
    prefetch_related_objects(due := due[:_MOST_LISTED], "sources")
    return due


def signals_between(
    actor: Actor, *, first: date | None, last: date | None, data_source: str = "", project: Project | None = None
) -> list[Signal]:
    """Returns the open signals that an agent may be given which fall in the period, then the overdue and undated.

    A series has its first occurrence in the period as its `due`. With no `first` day, the period starts today.
    """
    day, told = today(actor), _for_agents(actor, data_source, project).prefetch_related(None)
    end = last or date.max
    start = first or (day if day <= end else date.min)
    touches = Q(due__gte=start) | Q(until__gte=start) | Q(REPEATING, until=None)
    within = []
    for signal in told.filter(touches, Q(due__lte=end) | Q(starts__lte=end)):
        if signal.rule:
            signal.due = next((each for each in signal.occurrences(start) if each not in signal.finished), None)
        if signal.due and signal.due <= end:
            within.append(signal)
    behind = Q(due=None) | (Q(due__lt=day) & ~Q(until__gte=day))
    others = told.filter(behind, is_fresh(day), rule="").exclude(id__in=[signal.id for signal in within])
    return [*sorted(within, key=_soonest), *others]


def is_fresh(day: date) -> Q:
    """A reminder is over with its last day. The end of a snooze starts the wait for staleness again."""
    overdue, undated = settings.DAYBOOK_SIGNAL_OVERDUE_DAYS, settings.DAYBOOK_SIGNAL_UNDATED_DAYS
    lately = day - timedelta(days=overdue)
    return Q(due__gte=day) | (
        ~REPEATING
        & (
            Q(until__isnull=False, until__gte=day)
            | ((Q(due__gte=lately) | Q(until__isnull=False, until__gte=lately)) & ~Q(kind=Signal.Kind.REMINDER))
            | Q(due=None, at__gte=timezone.now() - timedelta(days=undated))
            | Q(snoozed_until__isnull=False, snoozed_until__gte=timezone.now() - timedelta(days=overdue))
        )
    )


def get_signal(actor: Actor, *, signal_id: Reference) -> Signal:
    signal = access.get_readable(actor, Signal, signal_id)
    repeating.advance(signal, today(actor))
    return signal


@transaction.atomic
def create_signal(
    actor: Actor,
    *,
    text: str,
    kind: str = Signal.Kind.REMINDER,
    due: date | None = None,
    until: date | None = None,
    repeats: str | None = None,
    data_source: str = "",
    project: Reference | None = None,
) -> Signal:
    signal = Signal(
        space=access.writable_space(actor, None),
        kind=_check_kind(kind),
        text=_check_text(text),
        data_source=_check_source(data_source),
        project=get_project(actor, project=project) if project else None,
    )
    signal.schedule = checking.check_schedule(signal, {"due": due, "until": until, "repeats": repeats}, today(actor))
    repeating.advance(signal, today(actor))
    raising.save(signal, actor.zone)
    SignalSource.objects.create(signal=signal, quote=signal.text, at=signal.at, **vars(signal.schedule))
    audit.record(actor, "signal.create", signal)
    return signal


def update_signal(actor: Actor, *, signal_id: Reference, **changes: Unpack[SignalChanges]) -> Signal:
    if "kind" in changes:
        _check_kind(changes["kind"])
    if "text" in changes:
        changes["text"] = _check_text(changes["text"])
    if "data_source" in changes:
        changes["data_source"] = _check_source(changes["data_source"])
    fields: dict[str, object] = {**changes}
    if project := changes.get("project"):
        fields["project"] = get_project(actor, project=project)
    return _change(actor, signal_id, "update", **fields)


def complete_signal(actor: Actor, *, signal_id: Reference) -> Signal:
    """Of a series, it finishes only the next occurrence."""
    return _change(actor, signal_id, "done", closed_as=Status.DONE)


def dismiss_signal(actor: Actor, *, signal_id: Reference) -> Signal:
    return _change(actor, signal_id, "dismiss", closed_as=Status.DISMISSED)


def reopen_signal(actor: Actor, *, signal_id: Reference) -> Signal:
    """Only a person may reopen a signal, so that an agent can't undo a dismissal."""
    get_signal(actor, signal_id=signal_id)
    access.require_person(actor)
    return _change(actor, signal_id, "reopen", closed_as="", snoozed_until=None)


def snooze_signal(
    actor: Actor, *, signal_id: Reference, until: datetime | None = None, days: int | None = None
) -> Signal:
    if until is None:
        day = today(actor) + timedelta(days=days) if days else usual_snooze_day(actor)
        until = datetime.combine(day, time(), actor.zone)
    elif days is not None:
        raise Invalid("days", _("Give either until or days."))
    if until <= timezone.now():
        raise Invalid("until", _("Must be in the future."))
    return _change(actor, signal_id, "snooze", snoozed_until=until)


def snooze_until_day(actor: Actor, *, signal_id: Reference, day: date) -> Signal:
    """The signal is back as that day starts, in the user's time zone."""
    if day <= today(actor):
        raise Invalid("day", _("Must be in the future."))
    if day.year > _LAST_YEAR:
        raise Invalid("day", _("Choose an earlier day."))
    return snooze_signal(actor, signal_id=signal_id, until=datetime.combine(day, time(), actor.zone))


def usual_snooze_day(actor: Actor) -> date:
    return today(actor) + timedelta(days=SNOOZE_DAYS)


@transaction.atomic
def _change(actor: Actor, signal_id: Reference, act: str, **fields: object) -> Signal:
    signal = access.get_writable(actor, Signal, signal_id, lock=True)
    if signal.closed_as == Status.DISMISSED and act not in ("dismiss", "reopen"):
        raise Conflict(_("This signal was dismissed."))
    if signal.closed_as == Status.TRASHED and act != "reopen":
        raise Conflict(_("This signal is in the trash. Reopen it first."))
    day = today(actor)
    repeating.advance(signal, day)
    before = audit.snapshot(signal, *_AUDITED)
    if days := {name: fields.pop(name) for name in ("due", "until", "repeats") if name in fields}:
        signal.schedule, signal.unscheduled = checking.check_schedule(signal, cast(checking.Days, days), day), False
    if act == "done" and signal.rule and signal.due and not signal.closed_as:
        repeating.finish(signal, [signal.due], day)
        fields = {}
    elif act == "reopen" and signal.status != Status.SNOOZED:
        signal.finished = []
    for name, value in fields.items():
        setattr(signal, name, value)
    repeating.advance(signal, day)
    if act in ("reopen", "dismiss"):
        signal.sources.filter(closes=True).delete()
    signal.version += 1
    details = {"changes": audit.changes_since(before, signal)} if act in ("update", "snooze") else {}
    audit.record(actor, f"signal.{act}", signal, **details)
    return raising.save(signal, actor.zone)


def _for_agents(actor: Actor, data_source: str, project: Project | None) -> QuerySet[Signal]:
    signals = stored_signals(actor, status=Status.OPEN, data_source=data_source)
    if project:
        signals = signals.filter(Q(project=None) | Q(project=project))
    return signals.exclude(id__in=RawSQL(_WITHHELD, [actor.user.personal_space_id]))


def _may_be_fresh(day: date) -> Q:
    return is_fresh(day) | (REPEATING & (Q(until=None) | Q(until__gte=day)))


def _up_to_date(signals: list[Signal], day: date) -> list[Signal]:
    """Moves each series on without a write, and drops those that are over."""
    for signal in signals:
        repeating.advance(signal, day)
    return sorted((signal for signal in signals if not (signal.rule and signal.due and signal.due < day)), key=_soonest)


def _soonest(signal: Signal) -> tuple[bool, date, float]:
    return signal.due is None, signal.due or date.max, -signal.at.timestamp()


def _check_kind(kind: str) -> str:
    return check_choice("kind", kind, Signal.Kind.values)


def _check_source(name: str) -> str:
    """Returns "" for the stream that has no name."""
    return "" if name == UNKNOWN_SOURCE or not check_name("data_source", name, blank=True).strip() else name


def _check_text(text: str) -> str:
    if not check_storable("text", text).strip() or len(text) > LONGEST_TEXT:
        raise Invalid("text", _("Must be from 1 to %(most)s characters.") % {"most": f"{LONGEST_TEXT:,}"})
    return masked(text)
