"""Shares one budget among the parts of a turn's context. It does no I/O."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from uuid import UUID
from zoneinfo import ZoneInfo

from contexts.history.blocks import Block as RoundBlock
from contexts.history.blocks import Fitted, newest_that_fit
from contexts.packing import omissions
from contexts.packing.blocks import Block, join, wrapper
from contexts.packing.prefix import Item, render_sections, take_prefix
from contexts.recall.bundle import Bundle, Candidate, pack
from contexts.recall.excerpts import Excerpt
from contexts.recall.services import Found
from contexts.sessions.learned import SIGNALS, share_of_signals
from memory.core.markup import escape_text
from memory.memories.doubts import Doubt

_CONTEXT = wrapper("context")
_HISTORY = wrapper("history")
# A shorter text, such as "Yes.", occurs inside others by chance.
_SHORTEST_REPEAT = 8


@dataclass(frozen=True)
class Shares:
    block: Block
    learned: Sequence[Item]
    rounds: Sequence[RoundBlock]
    excerpts: Sequence[Excerpt]
    repeats: Sequence[Excerpt]
    left_out: dict[str, int]  # Signals and profile lines.
    is_recall_cut: bool


def share(
    learned: Sequence[Item],
    newest_first: Sequence[RoundBlock],
    found: Found,
    *,
    tokens: int,
    zone: ZoneInfo,
) -> Shares:
    """Signals and the profile get up to a third. History and recall halve the rest, or use what the other leaves."""
    room = tokens - _CONTEXT.tokens
    has_signals = any(item.section is SIGNALS for item in learned)
    for_learned = max(room // 3, share_of_signals(room) if has_signals else 0)
    prefix = take_prefix(learned, tokens=for_learned, most_items=len(learned))
    loaded, counts = prefix.loaded, omissions.count(prefix)
    front = join(render_sections(loaded))
    room -= front.tokens
    notice = omissions.notice(prefix, room // 4)
    room -= notice.tokens

    def recall_beside(shown: Fitted) -> Bundle:
        history = _history(shown)
        given = {cited.id for item in loaded for cited in item.cited}
        given = given.union(*(entry.message_ids for entry in shown.blocks))
        new = _new(
            found.candidates, given, front.text + history.text, {doubt for item in loaded for doubt in item.doubts}
        )
        return pack(list(new), max_tokens=room - history.tokens, zone=zone, tallies=found.tallies, notice=found.notice)

    shown = newest_that_fit(newest_first, room // 2 - _HISTORY.tokens)
    bundle = recall_beside(shown)
    # The last round is what the user is answering, so it is worth more than half; all, only if nothing less will do.
    last = newest_that_fit(newest_first[:1], (room - _HISTORY.tokens) * 3 // 4).tokens or (
        newest_that_fit(newest_first[:1], room - _HISTORY.tokens).tokens
    )
    longer = newest_that_fit(newest_first, max(room - bundle.block.tokens - _HISTORY.tokens, last))
    if longer.blocks != shown.blocks:
        shown, bundle = longer, recall_beside(longer)
    whole = _CONTEXT.around([front, _history(shown), bundle.block, notice])
    left_out = {name: counts[name] for name in ("signals", "profile")}
    return Shares(whole, loaded, shown.blocks, bundle.excerpts, bundle.repeats, left_out, bundle.truncated)


def _history(rounds: Fitted) -> Block:
    return _HISTORY.around(Block(f"{entry.text}\n", entry.tokens) for entry in rounds.blocks)


def _new(
    candidates: Sequence[Candidate], given_ids: set[UUID], given_text: str, given_doubts: set[Doubt]
) -> Iterator[Candidate]:
    """A memory often has the very words of its message, so repeats are told by text as well as by id.

    The same words without their doubt, as history gives them, don't make a repeat.
    """
    said_by_profile = {
        message: each.excerpt.text
        for each in candidates
        if each.excerpt.id in given_ids
        for message, _quote in each.excerpt.quotes
    }
    first_with: dict[tuple[str, tuple[Doubt, ...]], UUID] = {}
    for candidate in candidates:
        excerpt = candidate.excerpt
        words = escape_text(excerpt.text.strip(" \n….。!！"))
        is_given = words in given_text and given_doubts.issuperset(excerpt.doubts)
        is_repeat = is_given or first_with.setdefault((words, excerpt.doubts), excerpt.id) != excerpt.id
        # A message stays beside its profile line only if most of it is about something else.
        is_repeat |= 2 * len(said_by_profile.get(excerpt.id, "")) >= len(excerpt.text) and not excerpt.outdated
        if excerpt.id not in given_ids and not (is_repeat and len(words.encode()) >= _SHORTEST_REPEAT):
            yield candidate
