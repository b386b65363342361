"""Turns what was learned about the user into items of text: due signals, the profile and memory."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from itertools import groupby
from uuid import uuid5

from django.utils import translation

from contexts.packing.blocks import block, join, wrapper
from contexts.packing.prefix import Cited, Item, Section
from contexts.packing.signals import signal_block
from memory.core import markup
from memory.identity.access import Actor
from memory.identity.models import Project
from memory.memories import doubts
from memory.memories.categories.services import preloaded_summaries
from memory.memories.categories.summaries import Summary, and_more
from memory.memories.category_labels import label_of
from memory.memories.models import Memory
from reflection.dream.results import said_in_sessions
from reflection.profile.fields import LABELS, current_values
from reflection.profile.languages import reader_language
from reflection.profile.models import FieldValue, ProfileLine
from reflection.profile.services import MOST_OF_A_SECTION_IN_A_SESSION, preloaded_lines
from reflection.signals.services import MOST_IN_A_SESSION, due_signals, today

MEMORY = Section(wrapper("memory"), place=5)
SIGNALS = Section(wrapper("coming", hint="Bring one up when it fits the conversation."), place=6)
_PROFILE: dict[str, Section] = {
    ProfileLine.Section.EXPLICIT: Section(wrapper("about-user"), place=2),
    ProfileLine.Section.PREFERENCES: Section(wrapper("user-preferences"), place=3),
    ProfileLine.Section.IMPLICIT: Section(wrapper("user-manner", inferred=True), place=4),
}


def share_of_signals(tokens: int) -> int:
    """Signals get a tenth of a budget, or up to half of a small one, so that a signal or two still fit."""
    return max(tokens // 10, min(tokens // 2, 100))


def signal_items(actor: Actor, *, data_source: str = "", project: Project | None = None) -> list[Item]:
    day = today(actor)
    signals = due_signals(actor, data_source=data_source, project=project)
    items = []
    for place, signal in enumerate(signals):
        text = signal_block(signal, today=day, zone=actor.zone)
        cited = [Cited(signal.id, "signal", signal.version)]
        item = Item(signal.id, "signal", signal.text, "signals", SIGNALS, text, cited, signal)
        items.append(item if place < MOST_IN_A_SESSION else replace(item, past_cap=True))
    if items:
        items[-1] = replace(items[-1], lacks=vars(signals[-1])["total"] - len(signals))
    return items


def profile_line_items(
    actor: Actor, *, as_of: datetime | None = None, data_source: str = "", project: Project | None = None
) -> list[Item]:
    """Gives the profile line by line, for a budget that a whole section may not fit."""
    items = []
    for _name, members in groupby(_lines(actor, preloaded_lines(actor, as_of=as_of), as_of), key=_section_name):
        *lines, last = members
        items += [*lines, replace(last, lacks=_past_the_cap(last.source))]
    values = current_values(actor, as_of=as_of, data_source=data_source, project=project).values()
    return [*_fields(actor, values, as_of, besides=items), *items]


def _fields(
    actor: Actor, values: Iterable[FieldValue], as_of: datetime | None, *, besides: Sequence[Item]
) -> Iterator[Item]:
    """A built-in field is left to its memory's line. A custom one is also given under its name."""
    in_lines = {cited.id for line in besides for cited in line.cited}
    wanted = [value for value in values if value.name not in LABELS or value.memory_id not in in_lines]
    doubted = doubts.read([value.memory_id for value in wanted if value.memory.doubted_by_id], as_of=as_of)
    for value in wanted:
        later = doubted.get(value.memory_id, ())
        said = f"{value.name}: {value.value}{doubts.remark(later, actor.zone)}"
        text, section = block(markup.escape_text(_bullet(said))), _PROFILE[ProfileLine.Section.EXPLICIT]
        yield Item(value.id, "profile", said, "profile", section, text, [Cited(value.id, "field")], value, doubts=later)


def profile_and_memory_items(actor: Actor) -> Iterator[Item]:
    """A memory is said once: in the profile if it was learned, and in its category if someone filed it there."""
    lines = preloaded_lines(actor)
    learned = [line.memory_id for line in lines if line.memory_id and vars(line)["method"] != Memory.Method.DIRECT]
    summaries = preloaded_summaries(actor, without=learned)
    summarised = {memory.id for summary in summaries for memory in summary.memories}
    if lines and summarised:  # A line stays when Dream merges its memory, and the result then says it.
        summarised |= said_in_sessions(summarised)
    unsaid = [line for line in lines if line.edited or line.memory_id not in summarised]
    language = reader_language(actor, lines)
    for section, members in groupby(_lines(actor, unsaid), key=_section_name):
        with translation.override(language):
            label = str(ProfileLine.Section(section).label)
        yield replace(_section(actor, section, list(members)), translated_title=label)
    for summary in summaries:
        label = label_of(summary.name, language)
        # The name stays, since an agent files a memory under it.
        named = {"name": summary.name, "label": None if label == summary.name else label}
        text = block(markup.element("category", f"\n{summary.text}\n", **named))
        cited = [Cited(summary.id, "category"), *(Cited(row.id, "memory", row.version) for row in summary.memories)]
        item = Item(summary.id, "category", summary.name, "memory", MEMORY, text, cited, summary)
        yield replace(item, holds=len(summary.memories), lacks=summary.lacks, translated_title=label)


def _lines(actor: Actor, lines: Sequence[ProfileLine], as_of: datetime | None = None) -> list[Item]:
    found = doubts.read([line.memory_id for line in lines if line.memory_id and vars(line)["doubter"]], as_of=as_of)
    return [_line(actor, line, found.get(line.memory_id, ()) if line.memory_id else ()) for line in lines]


def _line(actor: Actor, line: ProfileLine, later: Sequence[doubts.Doubt]) -> Item:
    said = line.text + doubts.remark(later, actor.zone)
    text = block(markup.escape_text(_bullet(said)))
    cited = [Cited(line.id, "profile", line.version), *([Cited(line.memory_id, "memory")] if line.memory_id else [])]
    return Item(line.id, "profile", said, "profile", _PROFILE[line.section], text, cited, line, doubts=later)


def _section_name(line: Item) -> str:
    return str(line.source.section)


def _section(actor: Actor, section: str, lines: Sequence[Item]) -> Item:
    lacks = _past_the_cap(lines[0].source)
    title, cited = str(ProfileLine.Section(section).label), [entry for line in lines for entry in line.cited]
    more = [and_more(lacks)] if lacks else []
    text, section_id = join([*(line.block for line in lines), *map(block, more)]), uuid5(actor.user.id, section)
    summary = Summary(section_id, title, "\n".join([*(_bullet(line.title) for line in lines), *more]), memories=())
    return Item(section_id, "profile", title, "profile", _PROFILE[section], text, cited, summary, len(lines), lacks)


def _past_the_cap(line: ProfileLine) -> int:
    """Counts the lines of this line's section that a session leaves out."""
    return max(int(vars(line)["total"]) - MOST_OF_A_SECTION_IN_A_SESSION, 0)


def _bullet(text: str) -> str:
    return f"- {' '.join(text.split())}"
