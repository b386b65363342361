"""Keeps a profile in step with its memories and conversations."""

from collections.abc import Sequence

from django.db.models import F, QuerySet
from django.db.models.functions import Left

from memory.conversations.models import Message, Round
from memory.identity.models import Space
from memory.language import statements
from memory.memories.models import Memory
from reflection.entities.models import Mention, Relation
from reflection.profile import traits
from reflection.profile.models import ProfileLine, ProfileProgress
from reflection.rules.models import LearningRule

Section = ProfileLine.Section
LONGEST_LINE = 500
CONVERSATIONS_BETWEEN_MERGES = 3
SAMPLE = 100
_CLOSEST = (Relation.PARTNER, Relation.DAUGHTER, Relation.SON, Relation.DOG, Relation.CAT, Relation.ANIMAL)
_OPENING = 3


def merge_memories(space: Space, memories: Sequence[Memory]) -> None:
    """Call it with the space's ledger open."""
    relevant = [memory for memory in memories if memory.own]
    if not space.is_personal or not relevant:
        return
    lines = {line.memory_id: line for line in ProfileLine.objects.filter(memory__in=relevant)}
    for memory in relevant:
        section, line = _section_of(memory), lines.get(memory.id)
        if line is None:
            if section:
                ProfileLine.objects.create(space=space, section=section, text=memory.text, memory=memory)
        elif section is None:
            untouched().filter(id=line.id).delete()
        elif (line.section, line.text) != (section, memory.text):
            line.keep_earlier_text(line.version, line.text)
            untouched().filter(id=line.id).update(
                section=section, text=memory.text, earlier_texts=line.earlier_texts, version=F("version") + 1
            )


def note_conversation(space: Space) -> None:
    if not space.is_personal or space.policy.learn_kinds == []:
        return
    progress = ProfileProgress.objects.get_or_create(space=space)[0]
    progress.conversations = (progress.conversations + 1) % CONVERSATIONS_BETWEEN_MERGES
    progress.save(update_fields=["conversations"])
    if progress.conversations == 0:
        _merge_traits(space)


def untouched() -> QuerySet[ProfileLine]:
    """An edit takes no ledger, so each write asks again whether the user has made the line their own."""
    return ProfileLine.objects.filter(edited=False, removed=False)


def _merge_traits(space: Space) -> None:
    turned_off = LearningRule.objects.filter(space=space, learn_kinds=[]).values("data_source")
    rounds = Round.objects.filter(space=space).exclude(outcome=Round.Outcome.ERROR)
    latest = rounds.exclude(thread__stream__data_source__in=turned_off).order_by("-at")[:SAMPLE]
    said = Message.objects.filter(round__in=latest, role=Message.Role.USER, own=True)
    decided = Memory.objects.filter(space=space, own=True, kind=Memory.Kind.DECISION, status=Memory.Status.ACCEPTED)
    found = traits.infer(
        list(said.order_by("-at").values_list(Left("content", 1000), flat=True)[:SAMPLE]),
        list(decided.order_by("-at").values_list("text", flat=True)[:SAMPLE]),
    )
    untouched().filter(space=space).exclude(trait__in=["", *found]).delete()
    lines = [
        ProfileLine(space=space, section=Section.IMPLICIT, trait=name, text=traits.TRAITS[name])
        for name in sorted(found)
    ]
    ProfileLine.objects.bulk_create(lines, ignore_conflicts=True)


def _section_of(memory: Memory) -> str | None:
    """The stage plays no part: a line stays when its memory fades."""
    holds_everywhere = not memory.data_source and not memory.project_id
    if memory.status != Memory.Status.ACCEPTED or not holds_everywhere or len(memory.text) > LONGEST_LINE:
        return None
    if memory.method == Memory.Method.DREAM or memory.happened_on:
        return None  # What Dream distils is already here, in its sources' own lines.
    if memory.kind == Memory.Kind.PREFERENCE:
        return Section.PREFERENCES
    if not memory.unread and memory.field_values.filter(removed=False).exists():
        return Section.EXPLICIT
    if memory.kind != Memory.Kind.FACT:
        return None
    # What is said of other people belongs to them, unless it says who the user's closest are.
    others = [] if memory.unread else list(memory.mentions.filter(entity__kind__in=["person", "pet"]))
    if any(each.name and each.relation in _CLOSEST and _is_first(each) for each in others):
        return Section.EXPLICIT
    statement = statements.read(memory.text)
    is_about_work = statement.is_about_speaker and traits.is_about_work(memory.text)
    is_about_another = any(_opens(memory.text, each) for each in others)
    return Section.EXPLICIT if (statement.is_biographical or is_about_work) and not is_about_another else None


def _is_first(mention: Mention) -> bool:
    """Tells whether it is the first to give both the name and the relation."""
    return mention.entity.mentions.exclude(name="").exclude(relation="").first() == mention


def _opens(text: str, mention: Mention) -> bool:
    return any(0 <= text.find(words) <= _OPENING for words in (mention.name, mention.words) if words)
