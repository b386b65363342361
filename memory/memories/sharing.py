"""Sharing copies a memory, with its author and quotes, to where teammates' agents recall it."""

from collections.abc import Iterable

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from memory.core.errors import Conflict, Invalid
from memory.identity import access, audit
from memory.identity.access import Actor, Reference
from memory.identity.models import Project, Space
from memory.identity.spaces.projects import get_project
from memory.memories import corrections, events, storing
from memory.memories.ledger import Ledger, open_ledger
from memory.memories.models import Memory, MemoryChange, MemorySource, SharingRule

Reason, Status = MemoryChange.Reason, Memory.Status

SHARED_BY_RULE = (Memory.Kind.DECISION, Memory.Kind.LESSON)
_COPIED_FIELDS = (
    "text",
    "kind",
    "severity",
    "method",
    "confidence",
    "at",
    "restated_at",
    "speaker",
    "own",
    "author_id",
    "happened_on",
    "amount",
    "unit",
)


def share_memory(
    actor: Actor, *, memory_id: Reference, space: Reference | None = None, project: Reference | None = None
) -> Memory:
    """Returns the copy."""
    memory = access.get_writable(actor, Memory, memory_id)
    if not (space or project):
        raise Invalid("space", _("Name the space or the project to share with."))
    named = get_project(actor, project=project) if project else None
    target = access.writable_space(actor, space or (named.space_id if named else None))
    if named and named.space_id != target.id:
        raise Invalid("project", _("Must be a project of the same space."))
    if (target.is_personal and not named) or (target.id, named) == (memory.space_id, memory.project):
        raise Invalid("project" if named else "space", _("Choose another project or a shared space."))
    if memory.status != Status.ACCEPTED:
        raise Conflict(_("Only a memory that is in force can be shared."))
    if memory.method == Memory.Method.DREAM:
        # A copy would outlive the correction or erasure of a source.
        raise Conflict(_("A Dream result can't be shared. Share its sources instead."))
    if copy := _copy(actor, memory, target, named):
        return copy
    raise Conflict(_("This was rejected or erased there, so it isn't stored again."), code="buried")


def share_by_rule(ledger: Ledger, memories: Iterable[Memory]) -> None:
    """Shares the memories that their author's rules cover, where the author may still write."""
    covered = [
        memory
        for memory in memories
        if memory.project_id and memory.own and memory.kind in SHARED_BY_RULE and memory.status == Status.ACCEPTED
    ]
    if not covered or not ledger.space.is_personal:
        return
    owner = Actor(ledger.space.owner)
    rules = SharingRule.objects.filter(space=ledger.space, project__space__in=access.writable_space_ids(owner))
    # The rules go in one order, since each copy locks the space that it goes to.
    for rule in rules.select_related("project__space").order_by("project__space"):
        for memory in covered:
            if memory.project_id == rule.project_id and not memory.shared_copies.filter(project=rule.project).exists():
                _copy(owner, memory, rule.project.space, rule.project)


def withdraw_copies(actor: Actor, memory: Memory, *, reason: str) -> None:
    """A copy stays when someone else has said the same since, or the actor may no longer write there."""
    copies = access.writable(actor, Memory).filter(shared_from=memory, times_said=1)
    for copy in copies.select_related("space").order_by("space"):
        with open_ledger(copy.space, actor) as ledger:
            copy.refresh_from_db()
            if copy.status not in (Status.TRASHED, Status.REJECTED):
                corrections.take_out_of_force(ledger, copy, status=Status.TRASHED, reason=reason)


def list_sharing_rules(actor: Actor) -> QuerySet[SharingRule]:
    rules = access.readable(actor, SharingRule).filter(project__in=access.readable(actor, Project))
    return rules.select_related("project").order_by("created_at")


@transaction.atomic
def start_sharing(actor: Actor, *, project: Reference) -> SharingRule:
    found = access.get_writable(actor, Project, get_project(actor, project=project).id)
    access.require_person(actor)
    if found.space.is_personal:
        raise Invalid("project", _("Choose a project of a shared space."))
    rule = SharingRule.objects.get_or_create(space=access.writable_space(actor, None), project=found)[0]
    audit.record(actor, "sharing_rule.create", rule, project=found.id)
    return rule


@transaction.atomic
def stop_sharing(actor: Actor, *, sharingrule_id: Reference) -> None:
    rule = access.get_writable(actor, SharingRule, sharingrule_id)
    audit.record(actor, "sharing_rule.delete", rule, project=rule.project_id)
    rule.delete()


def _copy(actor: Actor, memory: Memory, space: Space, project: Project | None) -> Memory | None:
    """The data source, the metadata and the link to the conversation are the author's own, and stay behind."""
    with open_ledger(space, actor) as ledger:
        copies = memory.shared_copies.filter(status__in=[Status.ACCEPTED, Status.PENDING])
        earlier = list(copies.filter(space=space, project=project))
        if same := [each for each in earlier if each.text == memory.text and events.may_be_one(each, memory)]:
            return same[0]
        copied = {name: getattr(memory, name) for name in _COPIED_FIELDS}
        copy = Memory(space=space, project=project, shared_from=memory, unheard=Memory.Unheard.NEW, **copied)
        # A memory is often edited to leave something out, which its quote would give away.
        edited = memory.history.exclude(text=memory.text).exists()
        every_source = memory.sources.all()
        quoted = (
            every_source.filter(is_context=False)[:1]
            if edited
            else every_source[: storing.MOST_SOURCES_WITHOUT_MESSAGE]
        )
        sources = [
            MemorySource(
                quote=memory.text if edited else source.quote,
                at=source.at,
                speaker=source.speaker,
                is_context=source.is_context,
            )
            for source in quoted
        ]
        stored = storing.store(ledger, copy, sources, reason=Reason.SHARED, category=memory.category.name)
        if stored is copy and copy.happened_on:
            # The copy of an event that has been edited since would count it twice.
            for outdated in copies.filter(space=space, project=project, status=Status.ACCEPTED).exclude(id=copy.id):
                corrections.resolve(ledger, copy, outdated)
        return stored
