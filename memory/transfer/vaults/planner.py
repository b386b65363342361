"""The planner compares a folder, a space and what both held at the last sync. It does no I/O of its own."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from posixpath import basename
from uuid import UUID

from memory.notes.front_matter import Document

# A file that was both renamed and edited is recognised by the share of words that it kept.
SIMILAR = 0.6
SIMILAR_WITH_SAME_NAME = 0.3
MAX_COMPARISONS = 250_000

# Chinese and Japanese have no spaces, so each pair of neighbouring characters counts as a word.
_WORD = re.compile(r"(?=([\u3040-\u30ff\u3400-\u9fff]{2}))|([^\W\u3040-\u30ff\u3400-\u9fff]+)")


@dataclass(frozen=True)
class Base:
    """A base is a note and its file as they were at the last sync."""

    note_id: UUID
    path: str
    version: int
    digest: str


@dataclass(frozen=True)
class Head:
    """A head is a note that is in the space now, and not in the trash."""

    note_id: UUID
    path: str
    version: int


@dataclass(frozen=True)
class Pair:
    """A pair holds one note's three sides, of which any may be absent. `file` is a path."""

    note_id: UUID
    base: Base | None
    file: str | None
    head: Head | None


@dataclass(frozen=True)
class Plan:
    unchanged: int
    changed: list[Pair]  # Known before, or found on both sides. Those that give up a path come first.
    new_files: list[str]
    new_notes: list[Head]


def plan(
    *,
    bases: Sequence[Base],
    files: Mapping[str, str],
    heads: Sequence[Head],
    file_text: Callable[[str], str],
    base_text: Callable[[Base], str],
) -> Plan:
    """`files` maps paths to digests. The texts are asked for only to recognise renames."""
    known = {base.path for base in bases}
    strangers = {path: digest for path, digest in files.items() if path not in known}
    renamed = _renames([base for base in bases if base.path not in files], strangers, file_text, base_text)
    for path in renamed.values():
        del strangers[path]

    unclaimed = {head.note_id: head for head in heads}
    changed = []
    for base in bases:
        head = unclaimed.pop(base.note_id, None)
        if not head or head.version != base.version or files.get(base.path) != base.digest:
            changed.append(Pair(base.note_id, base, base.path if base.path in files else renamed.get(base), head))
    unchanged = len(bases) - len(changed)
    changed += [Pair(head.note_id, None, head.path, head) for head in unclaimed.values() if head.path in strangers]
    paired = {pair.file for pair in changed}
    return Plan(
        unchanged=unchanged,
        changed=sorted(changed, key=lambda pair: bool(pair.file and pair.head)),
        new_files=[path for path in strangers if path not in paired],
        new_notes=[head for head in unclaimed.values() if head.path not in strangers],
    )


def merge(*, base: Document | None, file: Document, note: Document) -> Document | None:
    """Front matter and body are merged apart, so a pin made in Daybook survives an edit to the file's text.

    None means that both sides changed the same part.
    """
    if base is None:
        return file if file == note else None
    front_matter = _merge_part(base.front_matter, file.front_matter, note.front_matter)
    body = _merge_part(base.body, file.body, note.body)
    return None if front_matter is None or body is None else Document(front_matter, body)


def _merge_part(base: str, file: str, note: str) -> str | None:
    if file == base:
        return note
    return file if note in (base, file) else None


def _renames(
    gone: list[Base], strangers: Mapping[str, str], file_text: Callable[[str], str], base_text: Callable[[Base], str]
) -> dict[Base, str]:
    found: dict[Base, str] = {}
    free = dict(strangers)
    # Among files with the same bytes, those that also kept their name are matched first.
    for keep_name in (True, False):
        twins: dict[tuple[str, str], list[str]] = defaultdict(list)
        for path, digest in free.items():
            twins[digest, basename(path) if keep_name else ""].append(path)
        for base in gone:
            if base not in found and (same := twins.get((base.digest, basename(base.path) if keep_name else ""))):
                found[base] = same.pop()
                del free[found[base]]

    gone = [base for base in gone if base not in found]
    if not 0 < len(gone) * len(free) <= MAX_COMPARISONS:
        return found
    old = {base: words(base_text(base)) for base in gone}
    new = {path: words(file_text(path)) for path in free}
    scores = [(similarity(old[base], new[path]), base, path) for base in old for path in new]
    for score, base, path in sorted(scores, key=lambda scored: -scored[0]):
        enough = SIMILAR_WITH_SAME_NAME if basename(path) == basename(base.path) else SIMILAR
        if score >= enough and base not in found and path in free:
            found[base] = path
            del free[path]
    return found


def words(text: str) -> set[tuple[str, str]]:
    return set(_WORD.findall(text.lower()))


def similarity(first: set[tuple[str, str]], second: set[tuple[str, str]]) -> float:
    return len(first & second) / max(len(first), len(second), 1)
