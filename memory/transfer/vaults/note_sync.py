"""This module carries out the planner's plan for the notes of one folder."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from memory.core.batching import batched
from memory.core.errors import DaybookError
from memory.identity import access
from memory.identity.access import Actor
from memory.notes import drafts, paths, pinning, store, tags
from memory.notes.front_matter import Document
from memory.notes.models import Note, Revision
from memory.transfer.vaults import files, intake, planner
from memory.transfer.vaults.folder import Folder
from memory.transfer.vaults.models import SyncedNote, Vault
from memory.transfer.vaults.planner import Base, Head, Pair
from memory.transfer.vaults.report import Outcome, Report

BATCH = 200


@dataclass(frozen=True)
class NoteSync:
    actor: Actor
    vault: Vault
    folder: Folder
    report: Report

    def run(self, note_paths: Collection[str]) -> None:
        plan = self._plan(note_paths)
        self.report.unchanged += plan.unchanged
        for pair in plan.changed:
            with self.report.attempt(pair.file or (pair.base.path if pair.base else "")):
                self._settle(pair)
        for new_files in batched(plan.new_files, BATCH):
            self._take_in(new_files)
        for heads in batched(plan.new_notes, BATCH):
            self._write_out(heads)

    @property
    def _notes(self) -> QuerySet[Note]:
        return Note.objects.filter(space=self.vault.space)

    @property
    def _live(self) -> QuerySet[Note]:
        return self._notes.filter(trashed_at=None)

    def _plan(self, note_paths: Collection[str]) -> planner.Plan:
        bases = [Base(*row) for row in self.vault.notes.values_list("note_id", "path", "version", "digest")]
        heads = [Head(*row) for row in self._live.values_list("id", "path", "version")]
        sides: list[Base | Head] = [*bases, *heads]
        hidden = {side.note_id for side in sides if self.folder.hides(side.path)}
        held = {base.path for base in bases if base.note_id in hidden}
        return planner.plan(
            bases=[base for base in bases if base.note_id not in hidden],
            files={path: self.folder.digests[path] for path in note_paths if path not in held},
            heads=[head for head in heads if head.note_id not in hidden],
            file_text=self._text_if_readable,
            base_text=lambda base: self._base_document(base).text,
        )

    def _settle(self, pair: Pair) -> None:
        # The note is read again under a lock, so an edit made since the plan is merged and not overwritten.
        note = self._notes.select_for_update(no_key=True).filter(id=pair.note_id).first()
        live = note if note and not note.trashed_at else None
        if live and pair.file:
            self._merge(live, pair.file, pair.base)
        elif live and pair.base:
            self._file_is_gone(live, pair.base)
        elif pair.file and pair.base:
            self._note_is_gone(note, pair.file, pair.base)
        else:
            self._forget(pair.note_id)

    def _merge(self, note: Note, path: str, base: Base | None) -> None:
        file = files.parse(self.folder.read(path))
        stored, old_path = files.as_read_back(note.document), note.path
        agreed = planner.merge(base=self._ancestor(note, file, base), file=file, note=stored)
        copy = None if agreed else self._conflict_copy(note, path)
        merged = pinning.after_own_change(stored, agreed) if agreed else file
        home = self._home(note, path, base)
        if merged != stored or home != old_path:
            store.update(self.actor, note, drafts.draft(home, note.document if merged == stored else merged))

        if copy:
            self._write(copy)
            self.report.add(Outcome.CONFLICT, home, _("Both sides changed. Daybook's text is in %s.") % copy.path)
        if merged != file:
            self.folder.replace(path, merged.text)
            self.report.add(Outcome.WRITTEN, home)
        if home != path:
            self.folder.move(path, home)
            self.report.add(Outcome.MOVED, home, _("from %s") % path)
        self._remember(note)

        if home != old_path:
            self.report.add(Outcome.RENAMED, home, _("from %s") % old_path)
        if merged != stored:
            self.report.add(Outcome.UPDATED, home)
            intake.warn_of_broken_front_matter(note, self.report)
        self.report.unchanged += file == stored and path == old_path

    def _home(self, note: Note, path: str, base: Base | None) -> str:
        """The folder's name for the note wins, unless only Daybook moved it. Neither may push another aside."""
        if path == note.path:
            return path
        if base and path == base.path:
            return self._free_path(note.path) if note.path in self.folder.digests else note.path
        return self._free_path(path) if self._live.filter(path=path).exists() else path

    def _ancestor(self, note: Note, file: Document, base: Base | None) -> Document | None:
        if base:
            return self._base_document(base)
        # A folder that is new here may be an old copy: then its file is one of the note's revisions.
        revisions = Revision.objects.filter(access.revision_filter(self.actor))
        earlier = revisions.filter(note=note, front_matter=file.front_matter, body=file.body)
        return file if file == note.document or earlier.exists() else None

    def _conflict_copy(self, note: Note, path: str) -> Note:
        """The copy is unpinned, or an agent would start with both texts."""
        mark = f"(conflict {timezone.now().astimezone(self.actor.zone):%Y-%m-%d %H%M})"
        document = tags.remove(note.document, tags.ALWAYS_LOAD)
        draft = drafts.draft(self._free_path(paths.marked(path, mark)), document)
        return store.insert(self.actor, self.vault.space, [draft])[0]

    def _file_is_gone(self, note: Note, base: Base) -> None:
        if files.as_read_back(note.document) == self._base_document(base):
            store.set_trashed(self.actor, note, trashed=True)
            self._forget(note.id)
            self.report.add(Outcome.TRASHED, note.path)
        else:
            self._write(note)
            self.report.add(Outcome.CONFLICT, note.path, _("Deleted here but edited in Daybook, so it is back."))

    def _note_is_gone(self, trashed: Note | None, path: str, base: Base) -> None:
        """The note is in the trash, or has moved to another space."""
        file = files.parse(self.folder.read(path))
        self._forget(base.note_id)
        if file == self._base_document(base):
            self.folder.delete(path)
            self.report.add(Outcome.DELETED, path)
            return
        home = self._free_path(path) if self._live.filter(path=path).exists() else path
        if trashed:
            note = self._revive(trashed, home, file)
        else:
            [note] = store.insert(self.actor, self.vault.space, [drafts.draft(home, file)])
        if home != path:
            self.folder.move(path, home)
        self._remember(note)
        self.report.add(Outcome.CONFLICT, home, _("Removed in Daybook but edited here, so it is back."))

    def _take_in(self, new_files: Sequence[str]) -> None:
        documents = {}
        for path in new_files:
            with self.report.skipping(path):
                documents[path] = files.parse(self.folder.read(path))
        # A file that comes back, as after switching git branches, gets its note back from the trash.
        in_trash = self._notes.filter(path__in=list(documents), trashed_at__isnull=False).order_by("-trashed_at")
        for note in in_trash.select_for_update(no_key=True):
            if documents.get(note.path) == files.as_read_back(note.document):
                with self.report.attempt(note.path):
                    self._remember(self._revive(note, note.path, documents.pop(note.path)))
                    self.report.add(Outcome.ADDED, note.path, _("from the trash"))
        notes = intake.add_notes(self.actor, self.vault.space, documents, self.report)
        SyncedNote.objects.bulk_create(map(self._record, notes))

    def _write_out(self, heads: Sequence[Head]) -> None:
        records = []
        for note in self._live.filter(id__in=[head.note_id for head in heads]).order_by("path"):
            with self.report.skipping(note.path):
                self.folder.create(note.path, note.document.text)
                records.append(self._record(note))
                self.report.add(Outcome.WRITTEN, note.path)
        SyncedNote.objects.bulk_create(records)

    def _write(self, note: Note) -> None:
        self.folder.create(note.path, note.document.text)
        self._remember(note)

    def _revive(self, note: Note, path: str, file: Document) -> Note:
        store.update(self.actor, note, drafts.draft(path, file))
        return store.set_trashed(self.actor, note, trashed=False)

    def _free_path(self, path: str) -> str:
        unused = (other for other in paths.alternatives(path) if other not in self.folder.digests)
        return next(other for other in unused if not self._live.filter(path__iexact=other).exists())

    def _base_document(self, base: Base) -> Document:
        # There is none if the note was erased a moment ago.
        revision = Revision.objects.filter(note_id=base.note_id, version=base.version).first()
        return files.as_read_back(revision.document) if revision else Document("", "")

    def _text_if_readable(self, path: str) -> str:
        try:
            return files.decode(self.folder.read(path))
        except (DaybookError, OSError):
            return ""

    def _record(self, note: Note) -> SyncedNote:
        digest = self.folder.digests[note.path]
        return SyncedNote(vault=self.vault, note=note, version=note.version, path=note.path, digest=digest)

    def _remember(self, note: Note) -> None:
        self._forget(note.id)
        self._record(note).save(force_insert=True)

    def _forget(self, note_id: UUID) -> None:
        self.vault.notes.filter(note_id=note_id).delete()
