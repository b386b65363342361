"""This module keeps an import that is queued or running from bringing back what was removed since its upload.

The removal leaves tombstones for each such import, so the rest of its file arrives, and a later upload is free of them.
Both sides hold the import's lock.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from uuid import UUID

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from memory.conversations.models import Message, Round, Stream
from memory.language.restatements import restating, verbatim
from memory.language.restatements.restating import Statement
from memory.language.restatements.verbatim import BLANK
from memory.memories import quotes
from memory.suppression import tombstones
from memory.transfer.uploads.models import Import

KIND = "import"
_EVERY_STREAM, _LEARNED, _NAME, _SAVED, _WORDS = "every stream", "learned", "name", "saved", "words"


# An erasure or a clear calls these.


def exclude_stream(stream: Stream, *, for_good: bool) -> None:
    _mark(_unfinished(stream.space_id), [_stream_mark(stream.data_source, stream.imported, for_good=for_good)])
    if for_good and _unfinished(stream.space_id).exists():
        tombstones.suppress_rows(stream.space_id, [stream.id])  # It covers the rounds that an export has yet to bring.


def exclude_every_stream(space_id: UUID) -> None:
    _mark(_unfinished(space_id), [_EVERY_STREAM])


def exclude_learned(space_id: UUID) -> None:
    """Excludes what removed rounds taught, which an export holds too."""
    _mark(_unfinished(space_id), [_LEARNED])


def exclude_words(space_id: UUID, statement: Statement) -> None:
    said = [wording.letters for wording in statement.wordings if wording.is_long or len(wording.words) > 1]
    _mark(_unfinished(space_id), [_WORDS, *(f"{_WORDS}\n{letters}" for letters in said)])


def exclude_saved_notes(space_id: UUID, rounds: QuerySet[Round]) -> None:
    """Excludes the notes that were saved from these rounds, since an export's notes come after its rounds."""
    if uploads := list(_unfinished(space_id)):
        _mark(uploads, [f"{_SAVED}\n{round_id}" for round_id in rounds.values_list("id", flat=True)])


def blank_names_later(uploads: QuerySet[Import]) -> None:
    """An import needs its file's name until it ends, so the name is only marked for `blank_name`."""
    _mark(uploads.filter(finished_at=None), [_NAME])


# The import calls these.


def is_excluded(upload: Import, data_source: str, *, imported: bool = True) -> bool:
    """If the stream is excluded, this also says so among the import's errors."""
    marks = [_EVERY_STREAM, *(_stream_mark(data_source, imported, for_good=for_good) for for_good in (True, False))]
    if not _marked(upload, marks):
        return False
    notice = {"place": "", "message": _("A stream was cleared or erased after this upload, so it was left out.")}
    if notice not in upload.errors:
        upload.errors.insert(0, notice)
        upload.error_count += 1
    return True


def is_erased(upload: Import, data_source: str, *, imported: bool = True) -> bool:
    return bool(_marked(upload, [_stream_mark(data_source, imported, for_good=True)]))


def is_learned_excluded(upload: Import) -> bool:
    return bool(_marked(upload, [_LEARNED]))


def is_saved_note_excluded(upload: Import, round_ids: Iterable[UUID]) -> bool:
    return bool(_marked(upload, [f"{_SAVED}\n{round_id}" for round_id in round_ids]))


def leaves_out(upload: Import, data_source: str, fingerprints: Iterable[str]) -> bool:
    """Tells whether to skip a batch of an imported stream. What an erasure skips stays out of later imports too."""
    if not is_excluded(upload, data_source):
        return False
    if is_erased(upload, data_source):
        tombstones.suppress(upload.space_id, "message", fingerprints)
        _mark([upload], [_NAME])
    return True


def blank_erased(messages: Sequence[Message]) -> None:
    """Blanks erased words in newly imported messages. Only hashes are known, so it tries each clause."""
    for upload in _unfinished(messages[0].space_id) if messages else ():
        if not _marked(upload, [_WORDS]):
            continue
        clauses = defaultdict(list)
        for message in messages:
            for clause in restating.clauses_of(message.content) if message.own else ():
                clauses[f"{_WORDS}\n{verbatim.letters(clause)}"].append((clause, message.round_id))
        found = [place for mark in _marked(upload, clauses) for place in clauses[mark]]
        quotes.blank_statements(
            upload.space, [quotes.ErasedStatement(Statement([f"{clause}."]), {round_id}) for clause, round_id in found]
        )


def blank_name(upload: Import) -> None:
    """Blanks the file's name if an erasure asked for that. Call it once the import has ended."""
    if _marked(upload, [_NAME]):
        Import.objects.filter(id=upload.id).update(name=BLANK, me="")


def _unfinished(space_id: UUID) -> QuerySet[Import]:
    return Import.objects.filter(space=space_id, finished_at=None)


def _stream_mark(data_source: str, imported: bool, *, for_good: bool) -> str:
    return f"{'erased' if for_good else 'cleared'}\n{imported}\n{data_source}"


def _mark(uploads: Iterable[Import], marks: Sequence[str]) -> None:
    for upload in uploads:
        tombstones.suppress(upload.space_id, KIND, [f"{upload.id}\n{mark}" for mark in marks])


def _marked(upload: Import, marks: Iterable[str]) -> set[str]:
    found = tombstones.suppressed(upload.space_id, KIND, [f"{upload.id}\n{mark}" for mark in marks])
    return {text.partition("\n")[2] for text in found}
