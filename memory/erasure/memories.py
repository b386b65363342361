"""This module erases memories and all that says the same. Callers have checked the rights, and opened a transaction."""

from collections.abc import Collection, Iterator
from copy import copy
from uuid import UUID

from django.db.models import Q, QuerySet

from memory.conversations.models import Message, Round
from memory.erasure import derived_notes, hooks, notes, text_copies
from memory.erasure.counts import Counts
from memory.erasure.hooks import Erased
from memory.erasure.locks import lock_imports_and_streams
from memory.identity import access
from memory.identity.access import Actor
from memory.identity.models import Space
from memory.language.restatements import verbatim
from memory.language.restatements.restating import Statement, Wording
from memory.memories import corrections, quotes, suppression
from memory.memories.category_labels import BUILT_IN
from memory.memories.ledger import Ledger, open_ledger
from memory.memories.models import Category, Memory, MemoryChange, MemorySource
from memory.suppression import log, tombstones
from memory.transfer.uploads import exclusions
from memory.transfer.uploads.models import Import
from memory.transfer.vaults.models import Vault

Reason, Status = MemoryChange.Reason, Memory.Status


def erase_everywhere(actor: Actor, memory: Memory) -> Counts:
    """Erases a memory with its twins, its shared copies where the actor may write, and its words in every message."""
    counts, reached = Counts(), Memory.objects.filter(id=memory.id)
    while rows := list(reached.select_related("space").order_by("space")):
        copy_ids: set[UUID] = set()
        for space in dict.fromkeys(row.space for row in rows):
            lock_imports_and_streams([space.id])
            with open_ledger(space, actor) as ledger:
                ids = _with_twins(space, _with_origins(space, {row.id for row in rows if row.space == space}))
                if memory.happened_on:  # What says the same in another kind tells of that day, and of no other.
                    Memory.objects.filter(id__in=ids, happened_on=None).update(happened_on=memory.happened_on)
                copy_ids |= set(Memory.objects.filter(shared_from__in=ids).values_list("id", flat=True))
                counts += _erase(ledger, ids, blank=True, everywhere=ids)
        reached = access.writable(actor, Memory).filter(id__in=copy_ids)
    return counts


def erase_trashed(actor: Actor, space: Space) -> Counts:
    """Erases the memories in the trash. A twin or a copy that is still in force stays."""
    lock_imports_and_streams([space.id])
    with open_ledger(space, actor) as ledger:
        ids = set(Memory.objects.filter(space=space, status=Status.TRASHED).values_list("id", flat=True))
        return _erase(ledger, ids, blank=True, everywhere=_said_by_no_other(space, ids)) if ids else Counts()


def erase_exactly(actor: Actor | None, memories: QuerySet[Memory]) -> Counts:
    """Erases memories without blanking any message. It is for shared copies, and for memories whose rounds go too."""
    counts = Counts()
    for space in list(Space.objects.filter(id__in=memories.values("space")).order_by("id")):
        with open_ledger(space, actor) as ledger:
            ids = set(memories.filter(space=space).values_list("id", flat=True))
            counts += _erase(ledger, _with_origins(space, ids), blank=False)
    return counts


def erase_again(memory: Memory, *, everywhere: bool) -> None:
    """Repeats an erasure after a restore. The backup may have the words in rounds that had expired before it."""
    with open_ledger(memory.space) as ledger:
        ids = _with_origins(memory.space, {memory.id})
        _erase(ledger, ids, blank=True, everywhere=ids if everywhere else ())


def unlearn(actor: Actor | None, message: Message) -> Counts:
    """A memory that was also said elsewhere stays, without this message's quote."""
    counts, ids = Counts(), set()
    with open_ledger(message.space, actor) as ledger:
        for memory in list(Memory.objects.filter(id__in=message.memory_sources.values("memory"))):
            copies = (access.writable(actor, Memory) if actor else Memory.objects.none()).filter(shared_from=memory)
            lost = memory.sources.filter(message=message)
            # An answer holds its question's words, and is nothing without the one or the other.
            if lost.filter(is_context=True) or not memory.sources.filter(is_context=False).exclude(message=message):
                counts += erase_exactly(actor, copies)
                ids.add(memory.id)
                continue
            said = MemorySource.objects.filter(memory__shared_from=memory, at=message.at)
            said.filter(quote__in=lost.values("quote")).update(quote=memory.text)
            times_said = max(memory.times_said - lost.delete()[0], 1)
            ledger.change(memory, Reason.SOURCE_ERASED, times_said=times_said)
    if not ids:
        return counts
    with open_ledger(message.space, actor) as ledger:
        ids = _with_origins(message.space, ids)
        everywhere = _said_by_no_other(message.space, ids)
        return counts + _erase(ledger, ids, blank=True, everywhere=everywhere, uncounted=message.id)


def _with_origins(space: Space, ids: set[UUID]) -> set[UUID]:
    while more := {origin for find in hooks.find_origins for origin in find(space, ids)} - ids:
        ids = ids | more
    return ids


def _with_twins(space: Space, ids: set[UUID]) -> set[UUID]:
    """Adds the memories with the same words under another data source or status, and those that hold or reword them."""
    twins = set(ids)
    for memory in _each(ids):
        statement, wording = Statement([memory.text]), Wording(memory.text)
        theirs = Memory.objects.filter(Q() if memory.own else Q(speaker=memory.speaker), space=space, own=memory.own)
        theirs = theirs.filter(_of_the_same_occasion(memory))
        for other_id, text, method in theirs.values_list("id", "text", "method").iterator():
            if not statement.repeats(text, however_short=True):
                continue
            # A Dream result that has more than these words is rebuilt from the rest.
            if statement.is_all_of(text) or (method != Memory.Method.DREAM and statement.opens_a_clause_of(text)):
                twins.add(other_id)
        if memory.history.filter(reason=Reason.SPLIT).exists():
            for quote in memory.sources.values_list("quote", flat=True):
                wholes = theirs.filter(Q(sources__quote__contains=quote) | Q(text__icontains=quote), at=memory.at)
                twins.update(wholes.filter(history__reason=Reason.SUPERSEDED).values_list("id", flat=True))
        siblings = Memory.objects.filter(space=space, sources__message__in=memory.sources.values("message"))
        for other in siblings.filter(_of_the_same_occasion(memory)):
            is_reworded = wording.is_mostly_in(other.text) and wording.distinctive == Wording(other.text).distinctive
            if is_reworded or statement.repeats(other.text, however_short=True):
                twins.add(other.id)
    return twins


def _of_the_same_occasion(memory: Memory) -> Q:
    """The same words on another day, or with another amount, tell of another event, unless one corrects the other."""
    if not memory.happened_on:
        return Q()
    same_amount = Q() if memory.amount is None else Q(amount=None) | Q(amount=memory.amount)
    corrected = Q(superseded_by=memory) | Q(id__in=[memory.superseded_by_id])
    return Q(same_amount, happened_on=memory.happened_on) | Q(happened_on=None, at=memory.at) | corrected


def _recurring(space: Space, ids: set[UUID]) -> set[UUID]:
    """Returns the events whose words a remaining event has too."""
    in_space = Memory.objects.filter(space=space).exclude(happened_on=None)
    going = dict(in_space.filter(id__in=ids).values_list("id", "text"))
    others = in_space.exclude(id__in=ids).values_list("text", flat=True) if going else []
    staying = "\n".join(map(verbatim.letters, others))
    return {event_id for event_id, text in going.items() if verbatim.letters(text) in staying}


def _said_by_no_other(space: Space, ids: set[UUID]) -> set[UUID]:
    """Returns the ids whose words no remaining memory has, since a remaining memory's words stay in other rounds."""
    others = Memory.objects.filter(space=space).exclude(id__in=ids).exclude(method=Memory.Method.DREAM)
    staying = "\n".join(map(verbatim.letters, others.values_list("text", flat=True)))
    return {memory.id for memory in _each(ids) if verbatim.letters(memory.text) not in staying}


def _erase(
    ledger: Ledger, ids: set[UUID], *, blank: bool, everywhere: Collection[UUID] = (), uncounted: UUID | None = None
) -> Counts:
    """With `blank`, the memories' words leave their own rounds. The words of `everywhere` leave the whole space.

    Without it this may be a clear, which nobody counted first, so a note goes only if it is still a mere copy.
    """
    space, going, said = ledger.space, Memory.objects.filter(id__in=ids), []
    recurring = _recurring(space, ids)
    for memory in _each(ids):
        said.append(quotes.erased_statement(memory, everywhere=memory.id in everywhere, recurs=memory.id in recurring))
        _suppress(memory)
        quotes.blank_in_siblings(memory, besides=ids)
    note_ids = derived_notes.made_from(ledger.actor, space, going, rewritten_too=blank)
    for eraser in hooks.memories_erasing:
        eraser(space, ids)
    changed = quotes.blank_statements(space, said, memory_ids=ids) if blank else set()
    messages = Message.objects.filter(id__in=changed)
    rounds = Round.objects.filter(id__in=messages.values("round"))
    note_ids |= derived_notes.saved_from(ledger.actor, space, rounds)
    exclusions.exclude_saved_notes(space.id, rounds)

    unique = [each for each in said if not each.recurs]
    anywhere = Statement(text for each in unique if each.everywhere for text in each.statement.texts)
    if anywhere.wordings:
        quotes.drop_items_that_quote(space.id, anywhere)
        note_ids |= derived_notes.quoting(ledger.actor, space, anywhere)
        exclusions.exclude_words(space.id, anywhere)
    texts = {text for each in said for text in each.statement.texts}
    quoted = {text for each in unique for text in each.statement.texts} if changed else anywhere.texts
    counts = text_copies.erase(Erased(space, [going, messages], texts=texts, quotes=quoted))
    counts += notes.erase_along(ledger.actor, note_ids)
    tombstones.suppress_rows(space.id, ids)
    log.record(log.Kind.MEMORY, ids & set(everywhere), everywhere=True)
    log.record(log.Kind.MEMORY, ids - set(everywhere), everywhere=False)

    # All leave force before any is released, so that none comes back in the place of another.
    going.update(status=Status.TRASHED)
    for correction in going.filter(Q(supersedes__isnull=False) | Q(doubts__isnull=False)).distinct():
        corrections.take_out_of_force(ledger, correction, status=Status.TRASHED, reason=Reason.TRASHED)
    categories = set(going.values_list("category", flat=True))
    going.delete()
    _drop_emptied(space, categories)
    return counts + Counts(memories=len(ids), quotes=len(changed - {uncounted}))


def _drop_emptied(space: Space, category_ids: Collection[UUID]) -> None:
    """Deletes an emptied category, since its name may tell what it held, unless a mute, vault or import needs it."""
    if Vault.objects.filter(space=space).exists() or Import.objects.filter(space=space, finished_at=None).exists():
        return
    chosen = Category.objects.filter(id__in=category_ids).exclude(name__in=BUILT_IN)
    chosen.filter(memories=None, muted=False).delete()


def _suppress(memory: Memory) -> None:
    """Suppresses each wording that the memory has had, since a file or a message somewhere may hold any of them."""
    then = copy(memory)
    for text, day in {(memory.text, memory.happened_on), *memory.history.values_list("text", "happened_on")}:
        then.text, then.happened_on = text, day or memory.happened_on
        suppression.suppress(then)


def _each(ids: Collection[UUID]) -> Iterator[Memory]:
    return Memory.objects.filter(id__in=ids).iterator(chunk_size=200)
