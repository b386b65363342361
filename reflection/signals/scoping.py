"""Works out the data source and project of signals that were stored without them.

A migration calls it too, so it imports no model, and may use only the columns that were there at that migration.
"""

from collections import defaultdict
from datetime import timedelta
from typing import Any
from uuid import UUID, uuid4

from django.db.models import QuerySet

Scope = tuple[str, UUID | None]

UNTRACED: Scope = ("unknown", None)
# A signal that is written by hand is said as it is made. A learned one was said before.
_SAME_INSTANT = timedelta(milliseconds=2)


def place(signals: QuerySet[Any], memory_sources: QuerySet[Any]) -> None:
    """A signal that was merged from several scopes is split, so that each part has only its own words and dates."""
    for signal in signals.iterator():
        sources = list(signal.sources.select_related("message__thread__stream", "message__round"))
        scopes = {source: _scope(source, signal, memory_sources) for source in sources}
        # The row stays with the mention that gave it its words.
        wording = max(sources, key=lambda source: (source.at == signal.at, source.at), default=None)
        home = scopes[wording] if wording else UNTRACED
        others = defaultdict(list)
        for source in sources:
            if scopes[source] != home:
                others[scopes[source]].append(source)
        signal.data_source, signal.project_id = home
        signal.save(update_fields=["data_source", "project"])
        for scope, own in others.items():
            signal.id, signal._state.adding = uuid4(), True
            signal.data_source, signal.project_id = scope
            signal.text, signal.at = own[-1].quote, own[-1].at
            signal.due = next((source.due for source in reversed(own) if source.due), None)
            signal.save(force_insert=True)
            for source in own:
                source.signal_id = signal.id
                source.save(update_fields=["signal"])


def _scope(source: Any, signal: Any, memory_sources: QuerySet[Any]) -> Scope:
    if source.message:
        name = source.message.thread.stream.data_source
        return "" if name == UNTRACED[0] else name, source.message.round.project_id
    if abs(source.at - signal.created_at) <= _SAME_INSTANT:
        return "", None
    # Its round has gone, but a memory of the same words may know. One that holds everywhere doesn't.
    same = memory_sources.filter(memory__space=signal.space_id, at=source.at).exclude(memory__data_source="")
    found: Scope | None = same.filter(quote=source.quote).values_list("memory__data_source", "memory__project").first()
    return found or UNTRACED
