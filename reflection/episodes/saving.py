"""Stores a drafted episode, unless what it was made from has changed meanwhile."""

from collections import Counter
from collections.abc import Sequence

from django.db import transaction

from memory.conversations.models import Message, Round, Stream
from memory.conversations.services import usable
from memory.core.validators import Metadata
from memory.episodes import removal
from memory.episodes.indexing import index_episodes
from memory.episodes.models import Episode, EpisodeSource
from reflection.episodes.drafting import Draft
from reflection.episodes.sittings import Sitting


@transaction.atomic
def save(sitting: Sitting, messages: Sequence[Message], draft: Draft | None, *, keep: bool = False) -> Counter[str]:
    """With `keep`, the sitting's episode stays as it is. A sitting that has changed is left to be read again."""
    list(Stream.objects.filter(id=sitting.thread.stream_id).select_for_update(no_key=True))
    if not _is_unchanged(sitting, messages):
        return Counter()
    rounds, episode = Round.objects.filter(id__in=[round_.id for round_ in sitting.rounds]), sitting.episode
    if draft:
        episode = _store(sitting, draft)
    elif episode and not keep:
        removal.delete(Episode.objects.filter(id=episode.id), for_good=False)
        episode = None
    rounds.update(read_for_episode=True, episode=episode)
    return Counter(sittings=1, episodes=int(draft is not None))


def _is_unchanged(sitting: Sitting, messages: Sequence[Message]) -> bool:
    if known := sitting.episode:
        same = Episode.objects.filter(id=known.id, version=known.version).select_for_update(no_key=True)
        if not list(same.values_list("id")):
            return False
    read = {(round_.id, round_.read_for_episode) for round_ in sitting.rounds}
    now = usable(Round.objects.filter(id__in=[round_.id for round_ in sitting.rounds]))
    if set(now.values_list("id", "read_for_episode")) != read:
        return False
    return [(each.id, each.content) for each in sitting.messages()] == [(each.id, each.content) for each in messages]


def _store(sitting: Sitting, draft: Draft) -> Episode:
    thread, first = sitting.thread, sitting.rounds[0]
    episode = sitting.episode or Episode(
        space=thread.space,
        data_source=thread.stream.data_source,
        imported=thread.stream.imported,
        conversation=thread.conversation,
        project_id=first.project_id,
        author_id=first.author_id,
    )
    episode.version += bool(sitting.episode and episode.text != draft.text)
    episode.text, episode.open, episode.method = draft.text, draft.open, draft.method
    exchanges = {each.exchange for each in draft.chosen}
    episode.at = max(piece.message.at for each in exchanges for piece in (*each.asked, *each.answered, *each.bare))
    episode.metadata = _shared_labels(sitting, [each.piece.message for each in draft.chosen])
    episode.save()
    episode.sources.all().delete()
    EpisodeSource.objects.bulk_create(
        EpisodeSource(
            episode=episode,
            message=each.piece.message,
            place=place,
            role=each.piece.message.role,
            quote=each.piece.text,
            at=each.piece.message.at,
            asked_at=each.exchange.message.at,
            leaves_open=each.leaves_open,
        )
        for place, each in enumerate(draft.chosen)
    )
    index_episodes([episode])
    return episode


def _shared_labels(sitting: Sitting, messages: Sequence[Message]) -> Metadata:
    """A filter must not find words through an episode that it wouldn't find in their message."""
    of_round = {round_.id: round_.metadata for round_ in sitting.rounds}
    first, *others = (of_round[each.round_id] | each.metadata for each in messages)
    return {name: value for name, value in first.items() if all((name, value) in each.items() for each in others)}
