"""These functions record an import's progress on its row. The caller holds the row's lock."""

from collections.abc import Callable, Sequence
from dataclasses import asdict

from django.utils import timezone

from memory.language.masking import mask_secrets
from memory.transfer.imports import writers
from memory.transfer.uploads import chunks, exclusions
from memory.transfer.uploads.models import Import
from memory.transfer.uploads.records import Outcome, Problem

JOB = "import"
ERRORS_KEPT = 200

# These run when an import ends, however it ended. `config.wiring.hooks` fills the list.
finished_hooks: list[Callable[[Import], None]] = []


def add(upload: Import, outcome: Outcome) -> None:
    upload.conversations += outcome.conversations
    upload.messages += outcome.messages
    upload.notes += outcome.notes
    upload.others += outcome.others
    upload.known += outcome.known
    report(upload, outcome.problems)


def report(upload: Import, problems: Sequence[Problem]) -> None:
    upload.error_count += len(problems)
    upload.errors += map(_storable, problems[: max(0, ERRORS_KEPT - len(upload.errors))])


def fail(upload: Import, reason: str) -> None:
    upload.error_count += 1
    upload.errors.insert(0, _storable(Problem(upload.name, reason)))
    finish(upload, Import.Status.FAILED)


def finish(upload: Import, status: Import.Status) -> None:
    upload.status, upload.finished_at, upload.unread_parts, upload.speakers = status, timezone.now(), [], []
    upload.save()
    exclusions.blank_name(upload)
    for hook in finished_hooks:
        hook(upload)
    chunks.discard(upload)
    writers.end_conversations(upload)


def _storable(problem: Problem) -> dict[str, str]:
    """A problem may quote the very text that couldn't be stored."""
    return {
        name: mask_secrets(text[:500]).encode(errors="replace").decode().replace("\0", "?")
        for name, text in asdict(problem).items()
    }
