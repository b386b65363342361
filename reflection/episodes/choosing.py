"""Chooses the pieces that tell a sitting: what was asked, what came of it, its identifiers, and what is left open."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from statistics import mean

from memory.episodes import wording
from memory.language.terms import keywords
from memory.language.tokens import count_tokens
from reflection.episodes.exchanges import Exchange
from reflection.episodes.pieces import Piece

# Most talk is idle, so a high chance is asked of what opens a matter, and less of what follows one.
OPENS, FOLLOWS = 0.9, 0.5
ERRAND, WITHIN_ERRAND = 0.45, 0.03
# A doubtful question counts if the reply is this surely a recommendation or a fix, and names something.
MAY_OPEN, SURE_OUTCOME = 0.1, 0.95
OUTCOME, LEFT_OPEN = 0.15, 0.55
MOST_IDENTIFIERS = 5
MOST_ITEMS = 5
# Each further piece of one side of an exchange is worth this much of the one before.
_FADING = 0.6
_LEAST_WORTH = 0.1
_SHORT_TOKENS = 12
_TELLING = 0.3


@dataclass(frozen=True)
class Chosen:
    exchange: Exchange
    piece: Piece
    worth: float
    leaves_open: bool = False


def find_matters(exchanges: Sequence[Exchange], serves: Callable[[str], bool]) -> list[Exchange]:
    """Returns the exchanges that aren't small talk. `serves` says whether what was asked is within the purpose."""
    matters: list[Exchange] = []
    awaits_details = False
    openings = [_most(exchange.asked, "asks", "reports", "waits") for exchange in exchanges]
    # In a sitting that is mostly about the user's own matters, a doubtful exchange is likely to be one too.
    is_errand = bool(openings) and mean(openings) >= ERRAND
    for exchange, opening in zip(exchanges, openings, strict=True):
        is_answered = any(each.is_specific and each.chances["outcome"] >= SURE_OUTCOME for each in exchange.answered)
        has_code = any(each.message == exchange.message for each in exchange.bare) or any(
            each.identifiers and each.chances["filler"] < FOLLOWS for each in exchange.answered
        )
        follows = bool(matters) and _most(exchange.asked, "picks", "settles", "waits") >= FOLLOWS
        # The answer to "What do you like to read?" may sound like small talk, and the recommendation comes after it.
        goes_on = awaits_details and any(
            each.chances["filler"] < _TELLING or each.is_item for each in exchange.answered
        )
        opens = has_code or opening >= (WITHIN_ERRAND if is_errand else OPENS) or (is_answered and opening >= MAY_OPEN)
        words = " ".join(each.whole for each in exchange.asked)
        counts = follows or goes_on or (opens and serves(words or exchange.message.content))
        if counts:
            matters.append(exchange)
        awaits_details = counts and any(each.whole.endswith(("?", "？", "か。")) for each in exchange.answered)
    return matters


def choose(matters: Sequence[Exchange], *, tokens: int = wording.MOST_TOKENS) -> list[Chosen]:
    """Returns as much as fits, in the order in which it was said."""
    candidates = sorted(_candidates(matters), key=lambda each: -each.worth)
    codes = list({each.text: (exchange, each) for exchange in matters for each in exchange.bare[::-1]}.values())
    # A long log or listing has many, and then those of the sitting's start and end say most.
    codes = codes if len(codes) <= MOST_IDENTIFIERS else [*codes[:2], *codes[2 - MOST_IDENTIFIERS :]]

    def completed(chosen: list[Chosen]) -> list[Chosen]:
        told = " ".join(each.piece.text for each in chosen)
        bare = [Chosen(exchange, piece, 0) for exchange, piece in codes if piece.text not in told]
        return sorted([*chosen, *bare], key=lambda each: (each.piece.message.sequence, each.piece.start))

    chosen: list[Chosen] = []
    for candidate in candidates:
        if candidate.worth < _LEAST_WORTH or any(_repeats(candidate.piece, each.piece) for each in chosen):
            continue
        if count_tokens(text_of(completed([*chosen, candidate]))) <= tokens:
            chosen.append(candidate)
    return completed(chosen)


def text_of(chosen: Sequence[Chosen]) -> str:
    return wording.compose((each.piece.message.role, each.piece.text) for each in chosen)


def _candidates(matters: Sequence[Exchange]) -> Iterator[Chosen]:
    settled = [place for place, each in enumerate(matters) if _most(each.asked, "settles") >= FOLLOWS]
    picks = [piece for each in matters for piece in each.asked if piece.chances["picks"] >= FOLLOWS]
    picked = {word for piece in picks for word in keywords(piece.whole)}
    for place, exchange in enumerate(matters):
        is_live = place > max(settled, default=-1)
        # The first request says what the sitting was about.
        asked = [(_worth_asked(each) + 0.6 * (place == 0), each) for each in exchange.asked if _is_told(exchange, each)]
        for worth, piece in _faded(asked):
            is_open = is_live and place == len(matters) - 1 and piece.chances["waits"] >= LEFT_OPEN
            yield Chosen(exchange, piece, worth + 0.3 * is_open, is_open)

        is_asked = _most(exchange.asked, "asks", "reports", "waits") >= MAY_OPEN or place > 0
        prose = [(_worth_answered(each), each) for each in exchange.answered if not each.is_item]
        for worth, piece in _faded([pair for pair in prose if pair[0] >= (OUTCOME if is_asked else SURE_OUTCOME)]):
            is_open = is_live and piece.chances["open"] >= LEFT_OPEN
            yield Chosen(exchange, piece, worth + 0.3 * is_open + 0.2 * _names(piece, picked), is_open)
        items = [each for each in exchange.answered if each.is_item and not each.whole.endswith(("?", "？"))]
        for rank, piece in enumerate(items):
            if (is_picked := _names(piece, picked)) or rank < MOST_ITEMS:
                yield Chosen(exchange, piece, 0.95 + 0.3 * piece.is_specific + 0.5 * is_picked - 0.05 * rank)


def _is_told(exchange: Exchange, piece: Piece) -> bool:
    best = min(exchange.asked, key=lambda each: each.chances["chat"])
    # "Any ideas?" means nothing without the sentence before it.
    leads_up = piece.start < best.start and count_tokens(best.text) <= _SHORT_TOKENS
    return bool(piece.identifiers) or 1 - piece.chances["chat"] >= (MAY_OPEN if piece is best or leads_up else FOLLOWS)


def _worth_asked(piece: Piece) -> float:
    decides = piece.chances["picks"] + piece.chances["settles"]
    return 1 - piece.chances["chat"] + 0.3 * decides + 0.15 * piece.is_specific + 0.6 * bool(piece.identifiers)


def _worth_answered(piece: Piece) -> float:
    if piece.whole.endswith((":", "：", "?", "？")) and not piece.is_specific:
        return 0  # It only announces a list, or asks for details.
    telling = 1 - piece.chances["filler"]
    return telling + piece.is_specific * (0.15 + 0.3 * telling) + 0.6 * bool(piece.identifiers)


def _faded(scored: list[tuple[float, Piece]]) -> Iterator[tuple[float, Piece]]:
    """Names and figures fade less: three recommendations in three sentences are worth as much as a list."""
    for rank, (worth, piece) in enumerate(sorted(scored, key=lambda pair: -pair[0])):
        yield worth * _FADING ** (rank / 3 if piece.is_specific else rank), piece


def _most(said: Sequence[Piece], *labels: str) -> float:
    return max((sum(each.chances[label] for label in labels) for each in said), default=0)


def _names(piece: Piece, words: set[str]) -> bool:
    return piece.is_specific and not words.isdisjoint(keywords(piece.text))


def _repeats(piece: Piece, other: Piece) -> bool:
    words = set(keywords(piece.text))
    is_alike = piece.message.role == other.message.role and len(words - set(keywords(other.text))) * 4 < len(words)
    return is_alike and set(piece.identifiers) <= set(other.identifiers)
