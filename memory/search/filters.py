"""Filters narrow a search. They apply before ranking, so a filtered search still fills its page."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime

from django.utils.translation import gettext as _

from memory.conversations.models import Message
from memory.core.errors import Invalid
from memory.core.validators import Metadata, check_choice, check_metadata, check_name
from memory.identity.access import Reference
from memory.identity.models import Project
from memory.index.entries import Trait, facet, metadata_facets
from memory.language.folding import fold
from memory.search.ranking.corpus import Corpus
from memory.search.ranking.segment import Mask

KINDS = ("note", "message", "memory", "episode")


@dataclass(frozen=True)
class Filters:
    space: Reference | None = None
    kinds: Sequence[str] = ()
    since: datetime | None = None
    until: datetime | None = None
    speaker: str = ""
    role: str = ""
    data_source: str = ""
    project: Reference | None = None
    metadata: Metadata = field(default_factory=dict)
    as_of: datetime | None = None  # Unlike `until`, it also sets the moment at which memories must be in force.

    def check(self) -> None:
        for kind in self.kinds:
            check_choice("kinds", kind, KINDS)
        if self.role:
            check_choice("role", self.role, Message.Role.values)
        if self.since and self.until and self.since > self.until:
            raise Invalid("until", _("May not be before since."))
        check_name("speaker", self.speaker, blank=True)
        check_name("data_source", self.data_source, blank=True)
        check_metadata("metadata", self.metadata)

    def covers(self, moment: datetime) -> bool:
        return (self.since or moment) <= moment <= min(self.until or moment, self.as_of or moment)


NO_FILTERS = Filters()


def select(corpus: Corpus, filters: Filters, project: Project | None, *, episodes: bool = False) -> Mask:
    """Marks the passages that pass the filters. `project` is the one that the filters name."""
    layout = corpus.layout
    passing = layout.alive & (
        corpus.with_trait(Trait[filters.role.upper()])
        if filters.role
        else ~corpus.with_trait(Trait.SYSTEM | Trait.TOOL)
    )
    if filters.kinds:
        passing &= corpus.with_trait(sum(Trait[kind.upper()] for kind in set(filters.kinds)))
    elif not episodes:
        passing &= ~corpus.with_trait(Trait.EPISODE)
    if filters.since:
        passing &= layout.at >= int(filters.since.timestamp())
    for last in filter(None, (filters.until, filters.as_of)):
        passing &= layout.at <= last.timestamp()
    speaker = [facet("speaker", fold(filters.speaker))] if filters.speaker else []
    for required in speaker + metadata_facets(filters.metadata):
        passing &= corpus.holding_any([required])
    if filters.data_source or project:
        passing &= _in_scope(corpus, filters.data_source, project)
    return passing


def _in_scope(corpus: Corpus, data_source: str, project: Project | None) -> Mask:
    """A message or an episode must match. A memory may also hold more widely. A note has a folder, and no source."""
    asked = {
        name: value for name, value in (("data_source", data_source), ("project", project and project.id)) if value
    }
    unset = {name: corpus.holding_any([facet(name, "")]) for name in ("data_source", "project")}
    messages, memories, notes = map(corpus.with_trait, (Trait.MESSAGE | Trait.EPISODE, Trait.MEMORY, Trait.NOTE))
    belongs = unset["data_source"] & unset["project"]
    for name, value in asked.items():
        matches = corpus.holding_any([facet(name, value)])
        messages &= matches
        memories &= matches | unset[name]
        belongs |= matches
    if project:
        notes &= corpus.holding_any([facet("folder", project.space_id, project.path)])
    return messages | (memories & belongs) | notes
