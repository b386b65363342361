"""Keeps a profile in step with its memories and conversations. Its callers hold the space's ledger lock."""

from collections.abc import Sequence

from django.db.models import QuerySet
from django.db.models.functions import Left

from memory.memories import statements
from memory.memories.models import Memory
from memory.rounds.models import Message, Round
from memory.spaces.models import Space
from reflection.profile import traits
from reflection.profile.models import ProfileLine, ProfileProgress

Section = ProfileLine.Section
LONGEST_LINE = 500
CONVERSATIONS_BETWEEN_MERGES = 3
SAMPLE = 100


def merge_memories(space: Space, memories: Sequence[Memory]) -> None:
    relevant = [memory for memory in memories if memory.own]
    if not space.is_personal or not relevant:
        return
    lines = {line.memory_id: line for line in ProfileLine.objects.filter(memory__in=relevant)}
    for memory in relevant:
        section, line = _section_of(memory), lines.get(memory.id)
        if line is None:
            if section:
                ProfileLine.objects.create(space=space, section=section, text=memory.text, memory=memory)
        elif line.edited or line.removed:
            continue
        elif section is None:
            line.delete()
        elif (line.section, line.text) != (section, memory.text):
            line.section, line.text, line.version = section, memory.text, line.version + 1
            line.save()


def note_conversation(space: Space) -> None:
    if not space.is_personal:
        return
    progress = ProfileProgress.objects.get_or_create(space=space)[0]
    progress.conversations = (progress.conversations + 1) % CONVERSATIONS_BETWEEN_MERGES
    progress.save(update_fields=["conversations"])
    if progress.conversations == 0 and space.policy.learn_kinds != []:
        _merge_traits(space)


def forget_traits(rounds: QuerySet[Round]) -> None:
    ProfileLine.objects.filter(space__in=rounds.values("space"), edited=False, removed=False).exclude(trait="").delete()


def _merge_traits(space: Space) -> None:
    said = Message.objects.filter(space=space, role=Message.Role.USER, own=True).exclude(
        round__outcome=Round.Outcome.ERROR
    )
    decided = Memory.objects.filter(space=space, own=True, kind=Memory.Kind.DECISION, status=Memory.Status.ACCEPTED)
    found = traits.infer(
        list(said.order_by("-at").values_list(Left("content", 1000), flat=True)[:SAMPLE]),
        list(decided.order_by("-at").values_list("text", flat=True)[:SAMPLE]),
    )
    ProfileLine.objects.filter(space=space, edited=False, removed=False).exclude(trait__in=["", *found]).delete()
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
    if memory.method not in (Memory.Method.DIRECT, Memory.Method.BUILTIN, Memory.Method.LLM):
        return None  # What Dream distils is already here, in its sources' own lines.
    if memory.kind == Memory.Kind.PREFERENCE:
        return Section.PREFERENCES
    if memory.kind != Memory.Kind.FACT:
        return None
    statement = statements.read(memory.text)
    return (
        Section.EXPLICIT
        if statement.is_biographical or (statement.is_personal and traits.is_about_work(memory.text))
        else None
    )
