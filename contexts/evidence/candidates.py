"""Defines what a judge is asked, what it reads, and what it answers."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from enum import StrEnum
from uuid import UUID

from memory.core.validators import Metadata
from reflection.reader.decisions import Turn

SEARCH, FILTER = "search", "filter"
CONFIRMATION, REVERSAL = "confirmation", "reversal"
BUILT_IN_CHECKS = {
    CONFIRMATION: "The user, in their own words, gives an explicit yes to what the question is about.",
    REVERSAL: "An earlier decision is undone or withdrawn.",
}
# On every scale here, a score from this up means "more likely than not".
LIKELY = 0.5


class Nature(StrEnum):
    PROPOSAL = "proposal"
    DECISION = "decision"
    ATTEMPT = "attempt"
    OBSERVATION = "observation"
    UNKNOWN = "unknown"


@dataclass(frozen=True)
class Inquiry:
    question: str
    task: str
    checks: Mapping[str, str]  # The built-in ones first.
    asks_approval: bool = False
    is_general: bool = False  # It is about any approval at all, and names no subject.


@dataclass(frozen=True)
class Candidate:
    id: str
    origin: str
    excerpt: str  # Exactly as it stands in the source, from `start`.
    sha256: str  # Of the whole source.
    start: int = 0
    source_id: str | None = None
    speaker: str | None = None
    role: str | None = None
    at: datetime | None = None
    metadata: Metadata = field(default_factory=dict)
    space: UUID | None = None
    data_source: str | None = None
    conversation: str | None = None
    title: str | None = None
    path: str | None = None
    lines: tuple[int, int] | None = None
    status: str | None = None
    sources: tuple[str, ...] = ()  # The messages that a memory was learned from.
    superseded_by: str | None = None
    happened_on: date | None = None  # An event's day, while `at` is when it was told.
    thread: str | None = None
    sequence: int = 0
    before: tuple["Candidate", ...] = ()  # The turns that lead up to it and pass the filters, oldest first.
    after: "Candidate | None" = None  # The next turn, if it was read and passes them.
    lead: float = 0.0  # How far retrieval takes it to be about the question.
    ending: "Candidate | None" = None  # The last piece of a long message whose excerpt is from further up.

    @property
    def voice(self) -> str | None:
        """A record may leave its role unsaid, and is then taken for the user's."""
        return "user" if self.origin == "record" and self.role is None else self.role

    @property
    def turn(self) -> Turn:
        return Turn(self.voice, self.excerpt)

    @property
    def weaker_than_source(self) -> bool:
        return self.origin in ("memory", "episode") or self.metadata.get("summary") is True

    @property
    def is_dry_run(self) -> bool:
        return str(self.metadata.get("dry_run")).lower() in ("true", "1", "yes")

    @property
    def may_confirm(self) -> bool:
        """Whatever a text claims, only the user's own turn can say yes. Its middle may be the middle of a paste."""
        return self.voice == "user" and not self.is_dry_run and not self.start


@dataclass(frozen=True)
class Verdict:
    score: float
    nature: Nature
    checks: Mapping[str, float]
    act: str = ""  # What the built-in judge's model takes the turn to do.
    answers: int | None = None  # How many turns back the proposal stands.

    @property
    def confirms(self) -> bool:
        return self.checks[CONFIRMATION] >= LIKELY

    def rounded(self) -> "Verdict":
        return replace(
            self, score=round(self.score, 4), checks={name: round(each, 4) for name, each in self.checks.items()}
        )

    def proposal_of(self, candidate: Candidate) -> Candidate | None:
        return candidate.before[-self.answers] if self.answers and self.answers <= len(candidate.before) else None


Judged = tuple[Candidate, Verdict]
