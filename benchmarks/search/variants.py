"""Recasts groups as the other things that people search, so that fitting meets those too."""

import random
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from benchmarks.search.sets import Group, Record
from memory.language.terms import keywords, split_words, terms


def with_recasts(groups: Sequence[Group]) -> Iterator[Group]:
    yield from groups
    for group in groups:
        some = replace(group, questions=group.questions[::3], weight=0.5)
        if group.has_speakers:
            yield as_assistant_chat(some)
        if group.messages:
            yield with_lone_statements(some)
        yield with_keyword_queries(some)
        yield replace(some, questions=group.questions[1::6], unembedded=0.4)
        yield from as_new_spaces(replace(group, weight=0.5))
    by_set = {name: [group for group in groups if group.set == name] for name in sorted({g.set for g in groups})}
    yield from (as_one_space(some) for some in zip(*by_set.values(), strict=False) if len(some) > 1)


def as_assistant_chat(group: Group) -> Group:
    """No speaker has a name: one is the user, who asks about "I" and "you"."""
    user, assistant = list(dict.fromkeys(message["speaker"] for message in group.messages))[:2]

    def reworded(question: str) -> str:
        for name, subject, possessive in ((user, "I", "my"), (assistant, "you", "your")):
            question = re.sub(rf"\b{name}\b", subject, re.sub(rf"\b{name}'s\b", possessive, question))
        return question

    messages = [
        {**message, "speaker": "", "role": "user" if message["speaker"] == user else "assistant"}
        for message in group.messages
    ]
    questions = [{**question, "question": reworded(question["question"])} for question in group.questions]
    return replace(group, messages=messages, questions=questions)


def with_lone_statements(group: Group) -> Group:
    """A third of the statements leave their conversations, to stand alone as notes and memories do."""
    chance = random.Random(0)

    def lifted(message: Record) -> Record:
        is_statement = message["role"] == "user" and message["content"][-1] not in "?？"
        return {**message, "conversation": message["id"]} if is_statement and chance.random() < 1 / 3 else message

    return replace(group, messages=[lifted(message) for message in group.messages])


def with_keyword_queries(group: Group, count: int = 15) -> Group:
    """One or two rare words, whose evidence is every message that holds them all."""
    chance = random.Random(0)
    texts = {
        each["id"]: each.get("content") or f"{each['title']} {each['body']}" for each in group.messages + group.notes
    }
    held = {number: set(terms(text)) for number, text in texts.items()}
    holders = Counter(term for own in held.values() for term in own)
    questions = []
    for text in chance.sample(list(texts.values()), len(texts)):
        rare = [word for word in split_words(text) if 0 < holders["".join(keywords(word))] <= 4]
        if rare:
            query = " ".join(chance.sample(rare, min(len(rare), chance.choice((1, 2)))))
            gold = [number for number, own in held.items() if own.issuperset(keywords(query))]
            questions.append({"question": query, "gold": gold})
    return replace(group, questions=questions[:count])


def as_new_spaces(group: Group) -> Iterator[Group]:
    """Only a few notes or rounds have been stored so far, so most questions have no answer yet."""
    chance = random.Random(0)
    for size in (1, 1, 2, 4, 10):
        answered = chance.sample(group.answerable, min(size, len(group.answerable)))
        kept = {question["gold"][0] for question in answered}
        places = {place for place, message in enumerate(group.messages) if message["id"] in kept}
        # A message comes with the turns beside it, or stands alone as a memory does.
        reach = chance.choice((0, 1))
        messages = [
            message if reach else {**message, "conversation": message["id"]}
            for place, message in enumerate(group.messages)
            if not places.isdisjoint(range(place - reach, place + reach + 1))
        ]
        notes = [note for note in group.notes if note["id"] in kept]
        stored = {each["id"] for each in messages + notes}
        others = [{**question, "gold": []} for question in group.questions if stored.isdisjoint(question["gold"])]
        unanswered = chance.sample(others, min(size // 4 + 1, len(others)))
        yield replace(group, messages=messages, notes=notes, questions=answered + unanswered)


def as_one_space(groups: Sequence[Group]) -> Group:
    """Notes and chats of unrelated kinds are searched together."""
    messages: list[Record] = []
    notes: list[Record] = []
    questions: list[Record] = []
    for group in groups:
        own = f"{group.set}/{group.name}/"
        messages += [
            {**each, "id": own + each["id"], "conversation": own + each["conversation"]} for each in group.messages
        ]
        notes += [{**each, "id": own + each["id"]} for each in group.notes]
        questions += [{**each, "gold": [own + number for number in each["gold"]]} for each in group.questions[2::4]]
    return replace(groups[0], messages=messages, notes=notes, questions=questions, weight=0.5)
