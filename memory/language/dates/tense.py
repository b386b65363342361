"""Whether the sentence around a date speaks of the past or the future."""

from typing import Literal

from memory.language.dates.rules import Language

Tense = Literal["past", "future"]
REACH = 120


def tense_at(text: str, span: tuple[int, int], language: Language) -> Tense | None:
    cues = language.cues
    before = cues["sentence_end"].split(text[max(0, span[0] - REACH) : span[0]])[-1]
    after = cues["sentence_end"].split(text[span[1] : span[1] + REACH])[0]
    # A word that touches the date outranks the verb: "booked it for Friday", "is broken since Friday".
    if cues["past_lead"].search(before):
        return "past"
    if cues["future_lead"].search(before) or cues["future_tail"].match(after):
        return "future"
    clause_before, clause_after = cues["clause_end"].split(before)[-1], cues["clause_end"].split(after)[0]
    if language.verb_follows_date:
        places = [(clause_after, -1), (clause_before, -1), (after, 0), (before, -1)]
    else:
        places = [(clause_before, -1), (clause_after, 0), (after, 0), (before, -1)]
    for words, nearest in places:
        if found := list(cues["tense"].finditer(words)):
            return "past" if found[nearest]["past"] else "future"
    return None
