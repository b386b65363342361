"""Recasts a conversation between two named people as the other things that people search."""

import random
import re
from collections import Counter
from dataclasses import replace

from benchmarks.search.sets import Group, Record
from memory.language.terms import keywords, split_words, terms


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
    return replace(group, set="assistant chats", messages=messages, questions=questions)


def with_lone_statements(group: Group) -> Group:
    """A third of the longer statements leave their conversations, to stand alone as notes and memories do."""
    chance = random.Random(0)

    def lifted(message: Record) -> Record:
        is_statement = len(message["content"]) > 100 and "?" not in message["content"]
        return {**message, "conversation": message["id"]} if is_statement and chance.random() < 1 / 3 else message

    return replace(group, set="lone statements", messages=[lifted(message) for message in group.messages])


def with_keyword_queries(group: Group, count: int = 60) -> Group:
    """One or two rare words, whose evidence is every message that holds them all."""
    chance = random.Random(0)
    held = {message["id"]: set(terms(message["content"])) for message in group.messages}
    holders = Counter(term for own in held.values() for term in own)
    questions = []
    for message in chance.sample(group.messages, len(group.messages)):
        rare = [word for word in split_words(message["content"]) if 0 < holders["".join(keywords(word))] <= 4]
        if rare:
            query = " ".join(chance.sample(rare, min(len(rare), chance.choice((1, 2)))))
            gold = [number for number, own in held.items() if own.issuperset(keywords(query))]
            questions.append({"question": query, "gold": gold})
    return replace(group, set="keyword queries", questions=questions[:count])
