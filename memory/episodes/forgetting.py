"""Takes the words of erased and forgotten memories out of episodes, also when their messages have expired."""

from collections.abc import Sequence

from django.db.models import F, Q, QuerySet

from memory.conversations.models import Message
from memory.episodes import removal
from memory.episodes.indexing import index_episodes
from memory.episodes.models import Episode, EpisodeSource
from memory.identity.models import Space
from memory.language.restatements.restating import Statement
from memory.language.restatements.verbatim import BLANK
from memory.memories import quotes
from memory.memories.models import Memory, MemoryChange


def erase_where_said(memory: Memory) -> None:
    """In the sittings where it was said, words that are like it are seldom a coincidence."""
    if ids := set(_same_exchange(memory).values_list("episode", flat=True)):
        statement = quotes.erased_statement(memory, everywhere=False).statement
        for episode in Episode.objects.filter(id__in=ids).exclude(metadata={}):
            _blank_labels(episode, statement)
        sources = EpisodeSource.objects.filter(episode__in=ids)
        removal.drop([each for each in sources if gives_away(statement, each.role, each.quote)], also=ids)


def erase_everywhere(space: Space, statement: Statement) -> None:
    if not statement.wordings:
        return
    sources = EpisodeSource.objects.filter(episode__space=space).iterator()
    gone = [each for each in sources if statement.repeats(each.quote) or statement.retellings(each.quote)]
    written = Episode.objects.filter(space=space, method=Episode.Method.LLM).values_list("id", "text")
    alike = [row for row, text in written.iterator() if statement.repeats(text) or statement.elaborations(text)]
    removal.drop(gone, also=alike)


def follow_memories(space: Space, memories: Sequence[Memory]) -> None:
    """Carries out "forget that". The whole exchange goes, or the rest of its episode would stay withheld."""
    if not (trashed := [memory.id for memory in memories if memory.status == Memory.Status.TRASHED]):
        return
    asked_for = Q(history__version=F("version"), history__reason=MemoryChange.Reason.FORGOTTEN)
    for memory in Memory.objects.filter(asked_for, id__in=trashed):
        erase_where_said(memory)
        removal.drop(_same_exchange(memory))
        erase_everywhere(space, quotes.erased_statement(memory, everywhere=True).statement)


def gives_away(statement: Statement, role: str, words: str) -> bool:
    """Tells whether words from the same sitting as the statement say it too."""
    alike = statement.elaborations if role == Message.Role.USER else statement.restatements
    return bool(statement.overlaps(words) or statement.repeats(words, however_short=True) or alike(words))


def _same_exchange(memory: Memory) -> QuerySet[EpisodeSource]:
    said = memory.sources.filter(is_context=False)
    same = (
        Q(message__round__in=said.exclude(message=None).values("message__round"))
        | Q(asked_at__in=said.filter(message=None).values("at"))
        | Q(asked_at__in=said.values("at"), message=None)
    )
    return EpisodeSource.objects.filter(same, episode__space=memory.space_id)


def _blank_labels(episode: Episode, statement: Statement) -> None:
    if told := {name: BLANK for name, value in episode.metadata.items() if statement.elaborations(str(value))}:
        episode.metadata |= told
        episode.save(update_fields=["metadata"])
        index_episodes([episode])
