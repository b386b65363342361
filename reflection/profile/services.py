from dataclasses import dataclass, field, replace
from datetime import datetime

from django.db import transaction
from django.db.models import Count, Exists, F, OuterRef, Q, QuerySet, Window
from django.db.models.functions import RowNumber
from django.utils.translation import gettext as _

from memory.core.errors import NotFound
from memory.core.validators import check_choice, check_name
from memory.identity import access, audit
from memory.identity.access import Actor, Reference
from memory.identity.models import AuditEvent
from memory.language.masking import masked
from memory.memories import doubts
from reflection.profile import languages
from reflection.profile.fields import current_values
from reflection.profile.merging import LONGEST_LINE
from reflection.profile.models import FieldValue, ProfileLine

Section = ProfileLine.Section
MOST_OF_A_SECTION_IN_A_SESSION = 25
# What the user wrote comes first, then what fills a field, then what they said most often, then the latest.
_FILLS_A_FIELD = Exists(FieldValue.objects.filter(memory=OuterRef("memory"), removed=False))
_ORDER = ("-edited", _FILLS_A_FIELD.desc(), F("memory__times_said").desc(nulls_last=True), "-created_at", "id")


@dataclass(frozen=True)
class Profile:
    explicit: list[ProfileLine]
    implicit: list[ProfileLine]
    preferences: list[ProfileLine]
    fields: dict[str, FieldValue] = field(default_factory=dict)


def list_lines(actor: Actor) -> QuerySet[ProfileLine]:
    """Lists the profile's lines, including those of muted categories."""
    access.require_personal_space(actor)
    return access.readable(actor, ProfileLine).filter(removed=False).order_by(*_ORDER)


def get_profile(actor: Actor) -> Profile:
    return replace(_by_section(actor, with_doubts(_unmuted(actor))), fields=current_values(actor))


def with_doubts(lines: QuerySet[ProfileLine]) -> list[ProfileLine]:
    """Reads every line's `doubt` in one query."""
    listed = list(lines)
    found = doubts.read([line.memory_id for line in listed if line.memory_id])
    for line in listed:
        line.doubt = doubts.latest(found.get(line.memory_id, ())) if line.memory_id else None
    return listed


def preloaded_lines(actor: Actor, *, as_of: datetime | None = None) -> list[ProfileLine]:
    """Returns the lines that an agent gets unasked, without those that came after `as_of`.

    Each has its memory's `method` and `doubter`, and its section's `total`.
    """
    place = Window(RowNumber(), partition_by="section", order_by=_ORDER)
    total = Window(Count("id"), partition_by="section")
    lines = _unmuted(actor)
    if as_of:
        lines = lines.filter(Q(memory__at__lte=as_of) | Q(memory=None, created_at__lte=as_of))
    lines = lines.annotate(method=F("memory__method"), doubter=F("memory__doubted_by"), place=place, total=total)
    # Django takes longer to write a filter on a window than PostgreSQL takes to run it.
    ranked, values = lines.order_by().query.sql_with_params()
    first = f"SELECT * FROM ({ranked}) ranked WHERE place <= {MOST_OF_A_SECTION_IN_A_SESSION} ORDER BY place"
    profile = _by_section(actor, list(ProfileLine.objects.raw(first, values)))
    return [*profile.explicit, *profile.preferences, *profile.implicit]


@transaction.atomic
def add_line(actor: Actor, *, section: str, text: str) -> ProfileLine:
    check_choice("section", section, Section.values)
    space = access.writable_space(actor, None)
    line = ProfileLine.objects.create(space=space, section=section, text=_checked(text), edited=True)
    audit.record(actor, "profile.add", line)
    return line


@transaction.atomic
def edit_line(actor: Actor, *, line_id: Reference, text: str) -> ProfileLine:
    line = _lock(actor, line_id)
    # A line has no history, so a write key may not overwrite a person's own words.
    events = AuditEvent.objects.filter(tenant_id=actor.user.tenant_id, space_id=line.space_id, target_id=line.id)
    last = events.order_by("created_at").last()
    if line.edited and not (last and last.key_id) and not access.may_delete_for_good(actor):
        access.require_person(actor)
    if languages.is_unchanged(line, text):
        line.text = text
    else:
        line.keep_earlier_text(line.version, line.text)
        line.text, line.edited, line.version = _checked(text), True, line.version + 1
        line.save()
        audit.record(actor, "profile.edit", line)
    return line


@transaction.atomic
def remove_line(actor: Actor, *, line_id: Reference) -> None:
    """The line's memory stays. There is no trash for a line, so a key may not remove one."""
    line = _lock(actor, line_id)
    access.require_person(actor)
    audit.record(actor, "profile.remove", line)
    if line.memory_id or line.trait:
        line.text, line.removed = "", True
        line.forget_texts_through(line.version)
        line.save()
    else:
        line.delete()


def _unmuted(actor: Actor) -> QuerySet[ProfileLine]:
    return list_lines(actor).exclude(memory__category__muted=True)


def _by_section(actor: Actor, lines: list[ProfileLine]) -> Profile:
    languages.translate_lines(lines, languages.reader_language(actor, lines))
    in_order = (Section.EXPLICIT, Section.IMPLICIT, Section.PREFERENCES)
    explicit, implicit, preferences = ([line for line in lines if line.section == section] for section in in_order)
    return Profile(explicit, implicit, preferences)


def _lock(actor: Actor, line_id: Reference) -> ProfileLine:
    line = access.get_writable(actor, ProfileLine, line_id, lock=True)
    if line.removed:
        raise NotFound(_("profile line"))
    return line


def _checked(text: str) -> str:
    return masked(check_name("text", text, length=LONGEST_LINE))
