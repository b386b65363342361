"""Completes the signals that are loaded from an export."""

from collections.abc import Mapping
from typing import Any

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from memory.conversations.models import UNKNOWN_SOURCE
from memory.core.errors import Invalid
from memory.memories.models import MemorySource
from memory.transfer.uploads.loader import Loader
from reflection.signals import checking, raising, scoping
from reflection.signals.models import Schedule, Signal, SignalSource


def admit_signals(loader: Loader, signals: list[Signal]) -> list[Signal]:
    for signal in signals:
        raising.file_under_topic(signal, loader.actor.user.zone)
    return signals


def check_signal(loader: Loader, signal: Signal, record: Mapping[str, Any]) -> None:
    if "data_source" not in record:
        signal.data_source = UNKNOWN_SOURCE
    signal.unscheduled = "rule" not in record and not signal.closed_as
    if signal.rule:
        _check_series(signal.schedule)
        signal.due, signal.finished = signal.due or signal.starts, sorted(signal.finished)
    elif signal.until and not (signal.due and signal.due <= signal.until):
        raise Invalid("until", _("Must not be before the due date."))


def check_source(loader: Loader, source: SignalSource, record: Mapping[str, Any]) -> None:
    if source.rule:
        _check_series(source.schedule)


def _check_series(schedule: Schedule) -> None:
    rule = checking.check_rule(schedule.rule)
    if not schedule.due or rule.until or rule.starting(schedule.due) != rule:
        raise Invalid("rule", _("It would never occur."))


def place_untraced(signals: QuerySet[Signal]) -> None:
    scoping.place(signals.filter(data_source=UNKNOWN_SOURCE), MemorySource.objects.all())
