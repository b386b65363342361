from dataclasses import dataclass

from django.db import transaction
from django.db.models import F, QuerySet
from django.utils.translation import gettext as _

from memory import access
from memory.access import Actor, Reference
from memory.audit import services as audit
from memory.errors import Invalid, NotFound
from memory.limits import check_name
from memory.rounds.messages import masked
from reflection.profile.merging import LONGEST_LINE
from reflection.profile.models import ProfileLine

Section = ProfileLine.Section
MOST_OF_A_SECTION_IN_A_SESSION = 25


@dataclass(frozen=True)
class Profile:
    explicit: list[ProfileLine]
    implicit: list[ProfileLine]
    preferences: list[ProfileLine]


def list_lines(actor: Actor) -> QuerySet[ProfileLine]:
    """Muted ones too. What the user wrote comes first, then what they said most often, then the latest."""
    access.require_personal_space(actor)
    lines = access.readable(actor, ProfileLine).filter(removed=False)
    return lines.order_by("-edited", F("memory__times_said").desc(nulls_last=True), "-created_at", "id")


def get_profile(actor: Actor) -> Profile:
    unmuted = list_lines(actor).exclude(memory__category__muted=True)
    lines: list[ProfileLine] = list(unmuted.annotate(method=F("memory__method")))
    return Profile(**{section: [line for line in lines if line.section == section] for section in Section.values})


def preloaded_lines(actor: Actor) -> list[ProfileLine]:
    """What an agent is told unasked. Each line has its memory's `method`."""
    profile = get_profile(actor)
    sections = (profile.explicit, profile.preferences, profile.implicit)
    return [line for lines in sections for line in lines[:MOST_OF_A_SECTION_IN_A_SESSION]]


@transaction.atomic
def add_line(actor: Actor, *, section: str, text: str) -> ProfileLine:
    if section not in Section.values:
        raise Invalid("section", _("Choose among: %(choices)s.") % {"choices": ", ".join(Section.values)})
    space = access.writable_space(actor, None)
    line = ProfileLine.objects.create(space=space, section=section, text=_checked(text), edited=True)
    audit.record(actor, "profile.add", line)
    return line


@transaction.atomic
def edit_line(actor: Actor, *, line_id: Reference, text: str) -> ProfileLine:
    line = _lock(actor, line_id)
    if text != line.text:
        line.text, line.edited, line.version = _checked(text), True, line.version + 1
        line.save()
        audit.record(actor, "profile.edit", line)
    return line


@transaction.atomic
def remove_line(actor: Actor, *, line_id: Reference) -> None:
    """Its memory stays. There is no trash for a line, so a key may not do it."""
    line = _lock(actor, line_id)
    access.require_person(actor)
    audit.record(actor, "profile.remove", line)
    if line.memory_id or line.trait:
        line.text, line.removed = "", True
        line.save()
    else:
        line.delete()


def _lock(actor: Actor, line_id: Reference) -> ProfileLine:
    line = access.get_writable(actor, ProfileLine, line_id, lock=True)
    if line.removed:
        raise NotFound(_("profile line"))
    return line


def _checked(text: str) -> str:
    return masked(check_name("text", text, length=LONGEST_LINE))
