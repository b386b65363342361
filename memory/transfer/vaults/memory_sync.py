"""This module keeps the files under memory/ and a space's categories in step, item by item."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from uuid import UUID

from django.utils.translation import gettext as _

from memory.core.errors import Conflict
from memory.identity.access import Actor
from memory.memories import services as memories
from memory.memories import verdicts
from memory.memories.models import Category, Memory
from memory.notes import paths
from memory.transfer.vaults import category_file, files, memory_items, planner
from memory.transfer.vaults.category_file import CategoryFile, Item
from memory.transfer.vaults.folder import Folder
from memory.transfer.vaults.memory_items import item_of
from memory.transfer.vaults.models import SyncedMemory, Vault
from memory.transfer.vaults.report import Outcome, Report


@dataclass
class MemorySync:
    actor: Actor
    vault: Vault
    folder: Folder
    report: Report
    # The keys of items that could not be stored. They stay in their files, for their author to mend.
    _refused: set[str] = field(default_factory=set)

    def run(self, category_paths: Collection[str]) -> None:
        found = self._read(category_paths)
        unread = set(category_paths) - {file.path for file in found.values()}
        frozen = {
            UUID(category_id)
            for category_id, (path, _muted) in self.vault.category_files.items()
            if path in unread or self.folder.hides(path)
        } - {category.id for category in found}
        bases = list(self.vault.memories.exclude(category__in=frozen))
        self._take_in(found, bases)

        by_id = {category.id: file for category, file in found.items()}
        current, known = self._current_by_category(), {base.memory_id: base for base in bases}
        for category in Category.objects.filter(space=self.vault.space).exclude(id__in=frozen).order_by("name"):
            file = by_id.get(category.id)
            with self.report.attempt(file.path if file else files.MEMORY_FOLDER):
                self._settle_mute(category, file)
                self._write_out(category, file, current[category.id], known)

    def _read(self, category_paths: Collection[str]) -> dict[Category, CategoryFile]:
        found: dict[Category, CategoryFile] = {}
        known = {path for path, _muted in self.vault.category_files.values()}
        for path in sorted(category_paths, key=lambda path: (path not in known, path)):
            with self.report.skipping(path):
                file = category_file.read(path, files.parse(self.folder.read(path)))
                category = memory_items.find_category(self.actor, self.vault.space, file)
                if category in found:
                    raise Conflict(_("%s is the file of the same category.") % found[category].path)
                found[category] = file
        return found

    def _current_by_category(self) -> dict[UUID, list[Memory]]:
        by_category = defaultdict(list)
        for memory in memory_items.listed_memories(self.vault.space):
            by_category[memory.category_id].append(memory)
        return by_category

    def _take_in(self, found: Mapping[Category, CategoryFile], bases: list[SyncedMemory]) -> None:
        current = {memory.id: memory for memory in memory_items.listed_memories(self.vault.space)}
        now = {memory.id: (memory.category_id, item_of(memory).key) for memory in current.values()}
        then = {base.memory_id: (base.category_id, base.text) for base in bases}
        listed = {(category.id, item.key): (category, item) for category, file in found.items() for item in file.items}
        # A memory that Daybook has changed since is not removed, so both texts survive.
        removed = [current[key] for key, place in then.items() if place not in listed and now.get(key) == place]
        merged = memory_items.current_memories(self.vault.space).exclude(distilled_into=None)
        familiar = {*now.values(), *then.values(), *((each.category_id, item_of(each).key) for each in merged)}
        added = [entry for place, entry in listed.items() if place not in familiar]
        edited = [_claim(removed, category, item) for category, item in added]

        for memory in removed:
            path = self.vault.category_files.get(str(memory.category_id), [files.MEMORY_FOLDER])[0]
            with self.report.attempt(path):
                verdicts.trash_memory(self.actor, memory_id=memory.id)
                self.report.add(Outcome.TRASHED, path, _("a memory"))
        for (category, item), earlier in zip(added, edited, strict=True):
            self._refused.add(item.key)
            with self.report.attempt(found[category].path):
                self._store(category, item, earlier, found[category].path)
                self._refused.discard(item.key)

    def _store(self, category: Category, item: Item, earlier: Memory | None, path: str) -> None:
        if earlier:
            # This sync may have changed its status. Only another text is somebody's edit, which must not be lost.
            now = memories.get_memory(self.actor, memory_id=earlier.id)
            version = now.version if now.text == earlier.text else earlier.version
            edits = memory_items.event_edits(earlier, item)
            memories.update_memory(
                self.actor, memory_id=now.id, text=item.text, category=category.name, version=version, **edits
            )
            self.report.add(Outcome.UPDATED, path, _("a memory"))
            return
        try:
            memory_items.add_memory(self.actor, category, item, path=path, report=self.report)
        except Conflict as error:
            self.report.add(Outcome.WARNING, path, error.message)

    def _settle_mute(self, category: Category, file: CategoryFile | None) -> None:
        path, was_muted = self.vault.category_files.get(str(category.id), ("", False))
        muted = bool(file and file.muted)
        if muted != was_muted:
            memory_items.mute(self.actor, category, muted=muted, path=file.path if file else path, report=self.report)

    def _write_out(
        self, category: Category, file: CategoryFile | None, current: list[Memory], known: Mapping[UUID, SyncedMemory]
    ) -> None:
        listed = {item.key for item in file.items} if file else set()
        items = {memory: item_of(memory) for memory in current}
        items = {
            memory: item
            for memory, item in items.items()
            if memory.status == Memory.Status.ACCEPTED or item.key in listed
        }
        if not (file or items or category.muted):
            self._record(category, [], known)
            self.vault.category_files.pop(str(category.id), None)
            return

        file = file or category_file.blank(self._free_path(category), category.name)
        wanted = {item.key: item for item in items.values()}
        replace: dict[str, Item | None] = dict.fromkeys(listed - wanted.keys() - self._refused)
        rows = []
        for memory, item in items.items():
            details = files.digest(item.comment)
            rows.append(
                SyncedMemory(vault=self.vault, memory=memory, category=category, text=item.key, details=details)
            )
            if memory.id in known and known[memory.id].details != details:
                replace[item.key] = item
        append = [item for key, item in wanted.items() if key not in listed]
        document = category_file.rewrite(file, muted=category.muted, replace=replace, append=append)

        self._record(category, rows, known)
        if document != file.document:
            write = self.folder.replace if file.path in self.folder.digests else self.folder.create
            write(file.path, document.text)
            self.report.add(Outcome.WRITTEN, file.path)
        self.vault.category_files[str(category.id)] = [file.path, category.muted]

    def _record(self, category: Category, rows: list[SyncedMemory], known: Mapping[UUID, SyncedMemory]) -> None:
        old = {(row.memory_id, row.text, row.details) for row in known.values() if row.category_id == category.id}
        new = {(row.memory_id, row.text, row.details): row for row in rows}
        self.vault.memories.filter(category=category, memory__in=[state[0] for state in old - new.keys()]).delete()
        SyncedMemory.objects.bulk_create(
            [row for state, row in new.items() if state not in old],
            update_conflicts=True,
            unique_fields=["vault", "memory"],
            update_fields=["category", "text", "details"],
            batch_size=1000,
        )

    def _free_path(self, category: Category) -> str:
        taken = {path.lower() for path in self.folder.digests}
        wanted = paths.from_title(category.name, inside=files.MEMORY_FOLDER)
        return next(path for path in paths.alternatives(wanted) if path.lower() not in taken)


def _claim(removed: list[Memory], category: Category, item: Item) -> Memory | None:
    """Takes from `removed` the memory that this new item is a move or an edit of."""

    def likeness(memory: Memory) -> float:
        if memory.happened_on and not _is_same_event(item, item_of(memory)):
            return 0
        if memory.text.split() == item.text.split():
            return 3 + (item.key == item_of(memory).key)
        if memory.category_id != category.id:
            return 0
        same_comment = item.details == item_of(memory).details
        return same_comment + planner.similarity(planner.words(memory.text), planner.words(item.text))

    best = max(removed, key=likeness, default=None)
    if best is None or likeness(best) < planner.SIMILAR:
        return None
    removed.remove(best)
    return best


def _is_same_event(item: Item, event: Item) -> bool:
    """A line with another day is another event, unless it was said at the very same time."""
    day, at = item.details.get("happened_on"), item.details.get("at")
    return day in (None, event.details["happened_on"]) or at == event.details["at"]
