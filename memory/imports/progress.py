"""Moves an import's row along. The caller holds the row's lock."""

from collections.abc import Sequence
from dataclasses import asdict

from django.utils import timezone

from memory.imports import archive, uploads
from memory.imports.models import Import
from memory.imports.records import Outcome, Problem
from memory.masking import mask_secrets

JOB = "import"
ERRORS_KEPT = 200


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
    uploads.discard(upload)
    archive.end_conversations(upload)


def _storable(problem: Problem) -> dict[str, str]:
    """A problem may quote the very text that couldn't be stored."""
    return {
        name: mask_secrets(text[:500]).encode(errors="replace").decode().replace("\0", "?")
        for name, text in asdict(problem).items()
    }
