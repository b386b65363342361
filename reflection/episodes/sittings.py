"""Cuts a conversation, which may be endless, into sittings."""

from dataclasses import dataclass
from datetime import timedelta

from django.db.models import QuerySet

from memory.conversations.models import Message, Round, Thread
from memory.conversations.services import usable
from memory.episodes.models import Episode

GAP = timedelta(hours=3)
MOST_ROUNDS = 30
# So many earlier messages are read to see whether a role-play is under way.
CONTEXT_MESSAGES = 80


@dataclass(frozen=True)
class Sitting:
    thread: Thread
    rounds: list[Round]  # Those that its episode already tells, and the unread ones.
    episode: Episode | None

    def messages(self) -> list[Message]:
        return list(_spoken(self.thread).filter(round__in=self.rounds).order_by("sequence"))

    def messages_before(self) -> list[Message]:
        first = self.rounds[0]
        earlier = usable(self.thread.rounds.filter(index__lt=first.index, at__gte=first.at - GAP))
        return list(_spoken(self.thread).filter(round__in=earlier).order_by("-sequence")[:CONTEXT_MESSAGES])[::-1]


def first_of(unread: QuerySet[Round]) -> Sitting | None:
    """Returns the sitting of the oldest of these rounds."""
    oldest = unread.select_related("thread__stream", "thread__space__application").order_by("at", "index").first()
    if oldest is None:
        return None
    thread = oldest.thread
    rounds = usable(thread.rounds.select_related("author").defer("items")).order_by("index")
    first, *later = list(rounds.filter(id__in=unread.values("id"))[:MOST_ROUNDS]) or [oldest]
    episode = _episode_to_extend(first, rounds)
    known = list(rounds.filter(episode=episode, read_for_episode=True)) if episode else []
    new = [first]
    for round_ in later:
        if len(known) + len(new) >= MOST_ROUNDS or not _goes_on(new[-1], round_):
            break
        new.append(round_)
    return Sitting(thread, sorted([*known, *new], key=lambda round_: round_.index), episode)


def _episode_to_extend(round_: Round, rounds: QuerySet[Round]) -> Episode | None:
    """One whose messages have begun to expire stays as it is, since it could not be made again."""
    episode = round_.episode
    if episode is None and (last := rounds.filter(index__lt=round_.index).last()) and _goes_on(last, round_):
        episode = last.episode if last.episode and last.episode.rounds.count() < MOST_ROUNDS else None
    return None if episode is None or episode.sources.filter(message=None).exists() else episode


def _goes_on(last: Round, round_: Round) -> bool:
    return abs(round_.at - last.at) <= GAP and (last.project_id, last.author_id) == (
        round_.project_id,
        round_.author_id,
    )


def _spoken(thread: Thread) -> QuerySet[Message]:
    return thread.messages.filter(role__in=[Message.Role.USER, Message.Role.ASSISTANT]).defer("tool_calls")
