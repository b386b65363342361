"""Writes a signal as an agent gets it."""

from datetime import date, tzinfo

from django.utils import translation

from contexts.packing.blocks import Block, block
from memory.core import markup
from reflection.signals.models import Signal

_NEAR_DAYS = {-1: "yesterday", 0: "today", 1: "tomorrow"}


def signal_block(signal: Signal, *, today: date, zone: tzinfo) -> Block:
    with translation.override(None):  # Attributes are in English, whoever asks.
        repeats = signal.repeats_in_words
    days = {"due": signal.due, "until": signal.until, "repeats": repeats, "when": _when(signal, today)}
    said = signal.at.astimezone(zone).date()
    return block(markup.element("signal", signal.text, kind=signal.kind, **days, said=said))


def _when(signal: Signal, today: date) -> str | None:
    if signal.due is None:
        return None
    if signal.until and not signal.rule and signal.due < today:
        return "under way" if today <= signal.until else f"ended {_relative(signal.until, today)}"
    return _relative(signal.due, today)


def _relative(day: date, today: date) -> str:
    days = (day - today).days
    return _NEAR_DAYS.get(days) or (f"in {days} days" if days > 0 else f"{-days} days ago")
