"""Asks the reader which of the things that were found help to answer a question. A near topic is no answer."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from itertools import islice
from operator import or_

from django.db.models import Q

from contexts.recall.excerpts import Excerpt
from contexts.recall.people import Subject
from contexts.recall.questions import Question
from memory.ai.encoders.base import threads
from memory.core.batching import batched
from memory.language.sentences import join_sentences, split_sentences
from memory.language.terms import keywords
from memory.search.services import RELEVANT

HELPS = 0.4
MOST_JUDGED = 10
_RANKERS_SAY, _UNSURE = 0.6, 0.005
# It takes more to add a hit that search doubts than to keep one that it finds relevant.
_ODDS_TO_KEEP, _ODDS_TO_ADD = 0.2, 0.6
# In bytes. The reader takes in about this much beside a question.
_READ_WHOLE, _WINDOW, _MOST_WINDOWS = 420, 260, 3
_AT_ONCE = 2
_EXCHANGE = re.compile("\n(?=User: )")
# Of a text that was read only in part, the reader's no outweighs the ranker's yes only below this.
_SURELY_RELEVANT = 0.7


@dataclass(frozen=True)
class Sieve:
    question: Question
    subjects: Sequence[Subject] = ()

    def chance(self, excerpt: Excerpt) -> float:
        """With no reader, the ranker's relevance stands."""
        if not (reader := self.question.reader):
            return excerpt.relevance
        asked = self.question.text
        for subject in self.subjects:
            asked = subject.reworded(asked, excerpt.id, excerpt.text)
        by_assistant, parts = excerpt.role == "assistant", [*_windows(excerpt, asked), *excerpt.replaces]
        return max(reader.helps(asked, part, by_assistant=by_assistant) for part in parts)

    def judged(self, excerpts: Iterable[Excerpt]) -> Iterator[tuple[Excerpt, float]]:
        """The work is done as the caller takes the chances, so it can stop early."""
        for batch in batched(excerpts, _AT_ONCE):
            yield from zip(batch, threads.map(self.chance, batch), strict=True)

    def helping(self, excerpts: Iterable[Excerpt], *, least: float = HELPS) -> list[Excerpt]:
        return [_raised(excerpt, chance) for excerpt, chance in self.judged(excerpts) if chance >= least]

    def answering(self, hits: Sequence[Excerpt], *, strictly: bool = False) -> list[Excerpt]:
        """Once one hit helps, the others that search finds relevant stay too, unless `strictly`."""
        relevant = [hit for hit in hits if hit.relevance >= RELEVANT]
        # The reader has learned from what users and their assistants say, and not from talk between other people.
        if not self.question.reader or not all(hit.is_own for hit in hits[:MOST_JUDGED]):
            return relevant
        likeliest = [hit for hit in hits if hit.kind != "note"][: MOST_JUDGED * (1 + strictly)]
        likeliest = self._with_forerunners(likeliest)
        found = list(self._answers(hit for hit in likeliest if strictly or hit.relevance < RELEVANT))
        if not strictly:
            found += islice(self._answers(hit for hit in likeliest if hit.relevance >= RELEVANT), 1)
        unjudged = [hit for hit in relevant if (found and not strictly) or _is_beyond_doubt(hit)]
        kept = {hit.id: hit for hit in (*unjudged, *found)}
        return [kept[hit.id] for hit in hits if hit.id in kept]

    def _with_forerunners(self, hits: Sequence[Excerpt]) -> list[Excerpt]:
        """A memory answers whatever the one that it replaced did, also in quite other words."""
        ids = [hit.id for hit in hits if hit.kind == "memory"]
        leads = ("superseded_by", "superseded_by__superseded_by", "doubted_by")
        earlier = self.question.memories.filter(reduce(or_, (Q(**{f"{lead}__in": ids}) for lead in leads)))
        rows = list(earlier.order_by("-at").values_list("text", *leads)) if ids else []
        return [replace(hit, replaces=tuple(text for text, *later in rows if hit.id in later)[:2]) for hit in hits]

    def _answers(self, hits: Iterable[Excerpt]) -> Iterator[Excerpt]:
        """The reader and the ranker err in different ways, so both have a say."""
        for hit, chance in self.judged(hits):
            least = _ODDS_TO_KEEP if hit.relevance >= RELEVANT else _ODDS_TO_ADD
            if _odds(chance) * _odds(hit.relevance) ** _RANKERS_SAY >= least:
                yield _raised(hit, chance)


def _raised(excerpt: Excerpt, chance: float) -> Excerpt:
    return replace(excerpt, relevance=max(excerpt.relevance, chance))


def _odds(chance: float) -> float:
    return max(chance, _UNSURE) / max(1 - chance, _UNSURE)


def _is_beyond_doubt(hit: Excerpt) -> bool:
    is_read_in_part = hit.kind != "episode" and len(hit.text.encode()) > _READ_WHOLE + _WINDOW
    return hit.kind == "note" or (is_read_in_part and hit.relevance >= _SURELY_RELEVANT)


def _windows(excerpt: Excerpt, question: str) -> list[str]:
    """Gives an episode by its exchanges. Of a long text, gives the stretches that share most of the question."""
    if excerpt.kind == "episode":
        windows = [" ".join(exchange.split()) for exchange in _EXCHANGE.split(excerpt.text)]
    elif len(excerpt.text.encode()) <= _READ_WHOLE:
        return [excerpt.text]
    else:
        windows = [""]
        for sentence in split_sentences(excerpt.text):
            if len(f"{windows[-1]}{sentence.text}".encode()) > _WINDOW and windows[-1]:
                windows.append("")
            windows[-1] = join_sentences(filter(None, [windows[-1], sentence.text]))
    asked = set(keywords(question))
    return sorted(windows, key=lambda window: -len(asked.intersection(keywords(window))))[:_MOST_WINDOWS]
