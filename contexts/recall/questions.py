"""Reads what a query asks for, of which days, and about whom."""

from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from functools import cached_property
from zoneinfo import ZoneInfo

from django.db.models import QuerySet
from django.utils import timezone

from memory.identity import access
from memory.identity.access import Actor
from memory.identity.models import Project
from memory.language.stretches import Stretch, asked_stretch
from memory.memories.models import Memory
from memory.search.filters import Filters
from memory.search.recallable import in_force, recallable_memories
from reflection.extraction.classifier import guess_ask
from reflection.reader import loading
from reflection.reader.model import Reader
from reflection.reader.tags import Named
from reflection.signals.models import Signal
from reflection.signals.services import signals_between

OTHER = "other"
# These ask for something that was said. If nothing answers them, nothing is given.
OF_THE_PAST = ("lookup", "tally", "who", "before")

# In bytes. A longer query is a task with its material.
_LONGEST = 330
# The wording classifier spares the reader what is plainly no question. It also stands in for it, when it is sure.
_PLAINLY_OTHER, _SURE_UNREAD = 0.97, 0.8
_SURE, _CONCEIVABLE = 0.6, 0.02
_WITHOUT_SEARCH = ("talk", "self", "changes")
_WEEK = timedelta(days=7)


@dataclass(frozen=True)
class Question:
    actor: Actor
    text: str
    filters: Filters
    project: Project | None
    ask: str = OTHER
    named: tuple[Named, ...] = ()
    reader: Reader | None = None  # None where it isn't worth asking.
    now: datetime = field(default_factory=timezone.now)

    @property
    def zone(self) -> ZoneInfo:
        return self.actor.zone

    @property
    def today(self) -> date:
        return self.now.astimezone(self.zone).date()

    @cached_property
    def stretch(self) -> Stretch | None:
        asked_at = self.now.astimezone(self.zone)
        return asked_stretch(self.text, asked_at, prefer="future" if self.ask == "agenda" else "past")

    @cached_property
    def memories(self) -> QuerySet[Memory]:
        """All that may be given for it, in force or ended."""
        return recallable_memories(self.actor, self.filters, self.project)

    @property
    def current(self) -> QuerySet[Memory]:
        return self.memories.filter(in_force(self.filters))

    @cached_property
    def covers_personal_space(self) -> bool:
        return not self.filters.space or access.readable_space(self.actor, self.filters.space).is_personal

    @property
    def covers_the_rest(self) -> bool:
        """Signals and profile lines are of none of the filters' kinds, and have no speaker or metadata."""
        is_narrowed = self.filters.kinds or self.filters.speaker or self.filters.role or self.filters.metadata
        return not is_narrowed and self.actor.reaches_personal_space and self.covers_personal_space

    @cached_property
    def signals(self) -> list[Signal]:
        """A signal keeps no past, so there are none with `as_of`."""
        actor, filters = self.actor, self.filters
        if filters.as_of or not self.covers_the_rest:
            return []
        first, last = (self.stretch.first, self.stretch.last) if self.ask == "agenda" and self.stretch else (None, None)
        if first and last and first < last and first <= self.today <= last:
            # On a Saturday, "this week" is about the days ahead too.
            first, last = self.today, max(last, self.today + _WEEK)
        live = signals_between(actor, first=first, last=last, data_source=filters.data_source, project=self.project)
        return [signal for signal in live if filters.covers(signal.at)]

    def wants(self, kind: str) -> bool:
        return not self.filters.kinds or kind in self.filters.kinds


def read_question(actor: Actor, query: str, filters: Filters, project: Project | None) -> Question:
    """With `as_of`, "yesterday" is the day before that."""
    text, now = query.strip(), min(timezone.now(), filters.as_of or timezone.now())
    if len(text.encode(errors="replace")) > _LONGEST or (guess := guess_ask(text)).chances[OTHER] >= _PLAINLY_OTHER:
        return Question(actor, text, filters, project, now=now)
    if (reader := loading.get()) is None:
        ask = guess.label if guess.chances[guess.label] >= _SURE_UNREAD else OTHER
        return Question(actor, text, filters, project, ask, now=now)
    reading = reader.read(text)
    return Question(actor, text, filters, project, _settled(reading.asks, guess.chances), reading.named, reader, now)


def _settled(chances: dict[str, float], by_wording: dict[str, float]) -> str:
    """Most kinds keep some hits from the caller, so any real doubt leaves the query a task."""
    ask = max(chances, key=chances.__getitem__)
    if ask in _WITHOUT_SEARCH:
        return ask if chances[ask] >= _SURE and by_wording[ask] >= _CONCEIVABLE else OTHER
    return OTHER if chances[OTHER] + chances["follow"] > 1 - _SURE and ask != "follow" else ask
