"""Completes the signals that are loaded from an export."""

from collections.abc import Mapping
from typing import Any

from django.db.models import QuerySet

from memory.conversations.models import UNKNOWN_SOURCE
from memory.memories.models import MemorySource
from memory.transfer.uploads.loader import Loader
from reflection.signals import raising, scoping
from reflection.signals.models import Signal


def admit_signals(loader: Loader, signals: list[Signal]) -> list[Signal]:
    for signal in signals:
        raising.file_under_topic(signal, loader.actor.user.zone)
    return signals


def check_signal(loader: Loader, signal: Signal, record: Mapping[str, Any]) -> None:
    if "data_source" not in record:
        signal.data_source = UNKNOWN_SOURCE


def place_untraced(signals: QuerySet[Signal]) -> None:
    scoping.place(signals.filter(data_source=UNKNOWN_SOURCE), MemorySource.objects.all())
