"""A report lists what a sync or an import did."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from enum import StrEnum

from django.db import transaction
from django.utils.translation import gettext as _

from memory.core.errors import DaybookError


class Outcome(StrEnum):
    # In Daybook
    ADDED = "added"
    UPDATED = "updated"
    RENAMED = "renamed"
    TRASHED = "trashed"
    # In the folder
    WRITTEN = "written"
    MOVED = "moved"
    DELETED = "deleted"
    # For a person to look at
    CONFLICT = "conflict"
    WARNING = "warning"
    SKIPPED = "skipped"

    @property
    def needs_attention(self) -> bool:
        return self in (Outcome.CONFLICT, Outcome.WARNING, Outcome.SKIPPED)


@dataclass(frozen=True)
class Event:
    outcome: Outcome
    path: str
    detail: str = ""


@dataclass
class Report:
    events: list[Event] = field(default_factory=list)
    unchanged: int = 0  # Notes.

    @property
    def problems(self) -> list[Event]:
        return [event for event in self.events if event.outcome.needs_attention]

    def add(self, outcome: Outcome, path: str, detail: str = "") -> None:
        self.events.append(Event(outcome, path, detail))

    @contextmanager
    def skipping(self, path: str) -> Iterator[None]:
        """One bad file never stops the rest."""
        try:
            yield
        except DaybookError as error:
            self.add(Outcome.SKIPPED, path, error.message.removeprefix("file: "))
        except OSError as error:
            self.add(Outcome.SKIPPED, path, error.strerror or str(error))
        except UnicodeEncodeError:
            self.add(Outcome.SKIPPED, path, _("This locale can't spell the name. Use a UTF-8 one."))

    @contextmanager
    def attempt(self, path: str) -> Iterator[None]:
        """Works like `skipping`, but a failure also undoes the block's database writes. So write files last."""
        with self.skipping(path), transaction.atomic():
            yield
