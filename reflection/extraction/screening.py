"""Both extractors learn only from a user's own words that are meant in earnest, hold no secret and aren't past."""

from collections.abc import Sequence
from datetime import date, datetime
from itertools import takewhile

from memory.language.dates import find_dates, find_deadline
from memory.language.masking import holds_secret
from memory.language.sentences import Sentence
from reflection.extraction.authorship import own_sentences
from reflection.extraction.candidates import Utterance
from reflection.extraction.lexicon import says

# A short sentence may be repeated by chance.
_COPIED_LENGTH = 24
_COPIED_FROM_LAST = 6


def learnable(messages: Sequence[Utterance]) -> dict[int, list[Sentence]]:
    """Returns the sentences that may be learned from, by the index of their message."""
    found = {}
    shown: list[str] = []
    playing = False
    for index, message in enumerate(messages):
        if message.role != "user":
            shown = [*shown, message.text][-_COPIED_FROM_LAST:]
            continue
        earnest = []
        sentences = own_sentences(message.text)
        for sentence in sentences:
            playing = (playing or says("starts_play", sentence.text)) and not says("ends_play", sentence.text)
            if not playing:
                earnest.append(sentence)
        if not message.is_new or any(says("off_the_record", sentence.text) for sentence in sentences):
            continue
        factual = takewhile(lambda sentence: not says("supposes", sentence.text), earnest)
        if kept := [each for each in factual if not holds_secret(each.text) and not _is_copied(each.text, shown)]:
            found[index] = kept
    return found


def is_question(sentence: str) -> bool:
    return says("question", sentence) and not says("asks_reminder", sentence)


def is_command(sentence: str) -> bool:
    return says("commands", sentence) and not says("from_now_on", sentence)


def due_date(quote: str, said_at: datetime) -> date | None:
    """Reads the day from the user's own words, whichever extractor found them."""
    mention = find_deadline(quote, said_at)
    return mention.date if mention else None


def is_over(kind: str, quote: str, said_at: datetime) -> bool:
    """Tells whether a deadline or reminder names only days that had passed when it was said."""
    if kind not in ("deadline", "reminder") or due_date(quote, said_at):
        return False
    days = [mention.date for mention in find_dates(quote, said_at, prefer="future") if not mention.vague]
    return bool(days) and max(days) < said_at.date()


def _is_copied(sentence: str, shown: list[str]) -> bool:
    return len(sentence.encode(errors="replace")) >= _COPIED_LENGTH and any(sentence in text for text in shown)
