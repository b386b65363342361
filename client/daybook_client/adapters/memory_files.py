"""A folder of notes, seen as the files under /memories. Replies are worded as by the SDK's own back end."""

import json
import posixpath
import re
from urllib.parse import unquote

from anthropic.lib.tools import ToolError

from daybook_client.adapters.folders import SUFFIX, Folder, escape
from daybook_client.shapes import Note

ROOT = "/memories"

Place = tuple[str, ...]


class Files:
    """The files as they stand for one command. A directory exists while a file is under it."""

    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self._notes = {_place_of(path): note for path, note in folder.under().items()}

    def view(self, path: str, view_range: list[int] | None) -> str:
        place = _parse(path)
        if self._is_directory(place):
            return self._listing(path, place)
        lines = self._file(path)["body"].split("\n")
        first, last = view_range if view_range and len(view_range) == 2 else (1, -1)
        numbered = _numbered(lines, max(first, 1) - 1, None if last == -1 else last)
        return f"Here's the content of {path} with line numbers:\n{numbered}"

    def create(self, path: str, text: str) -> str:
        self._folder.create(_note_path(self._free_place(path)), text)
        return f"File created successfully at: {path}"

    def str_replace(self, path: str, old: str, new: str) -> str:
        note = self._file(path)
        text = note["body"]
        if old not in text:
            raise ToolError(f"No replacement was performed, old_str `{old}` did not appear verbatim in {path}.")
        lines = _lines_holding(text, old)
        if text.count(old) > 1:
            where = f"Multiple occurrences of old_str `{old}` in lines: {', '.join(map(str, lines))}"
            raise ToolError(f"No replacement was performed. {where}. Please ensure it is unique")
        text = text.replace(old, new)
        self._folder.replace(note, text)
        snippet = _numbered(text.split("\n"), max(lines[0] - 3, 0), lines[0] + 2)
        return (
            f"The memory file has been edited. Here is the snippet showing the change (with line numbers):\n{snippet}"
        )

    def insert(self, path: str, after: int, text: str) -> str:
        note = self._file(path)
        lines = note["body"].removesuffix("\n").split("\n") if note["body"] else []
        if not 0 <= after <= len(lines):
            allowed = f"It should be within the range [0, {len(lines)}]."
            raise ToolError(f"Invalid `insert_line` parameter: {after}. {allowed}")
        body = "\n".join([*lines[:after], text.rstrip("\n"), *lines[after:]])
        self._folder.replace(note, body.removesuffix("\n") + "\n")
        return f"The file {path} has been edited."

    def delete(self, path: str) -> str:
        notes = self._taken_from(path)
        if not notes:
            raise ToolError(f"The path {path} does not exist")
        for note in notes.values():
            self._folder.trash(note)
        return f"Successfully deleted {path}"

    def rename(self, old_path: str, new_path: str) -> str:
        notes = self._taken_from(old_path)
        if not notes:
            raise _refusal("no such file or directory", old_path)
        old, new = _parse(old_path), self._free_place(new_path)
        if new[: len(old)] == old:
            raise _refusal("a directory can't move into itself", new_path)
        moves = {_note_path(new + place[len(old) :]): note for place, note in notes.items()}
        # Longest first, so that a path past the limit is refused before anything has moved.
        for path in sorted(moves, key=len, reverse=True):
            self._folder.move(moves[path], path)
        return f"Successfully renamed {old_path} to {new_path}"

    def clear(self) -> str:
        for note in self._notes.values():
            self._folder.trash(note)
        return "All memory cleared"

    def _at_or_under(self, place: Place) -> dict[Place, Note]:
        return {other: note for other, note in self._notes.items() if other[: len(place)] == place}

    def _is_directory(self, place: Place) -> bool:
        return not place or (place not in self._notes and bool(self._at_or_under(place)))

    def _file(self, path: str) -> Note:
        place = _parse(path)
        if self._is_directory(place):
            raise _refusal("not a regular file", path)
        if place not in self._notes:
            raise ToolError(f"The path {path} does not exist. Please provide a valid path.")
        return self._notes[place]

    def _taken_from(self, path: str) -> dict[Place, Note]:
        place = self._reachable_place(path)
        if not place:
            raise ToolError(f"{ROOT} itself can't be deleted or renamed.")
        return self._at_or_under(place)

    def _free_place(self, path: str) -> Place:
        place = self._reachable_place(path)
        if not place or self._at_or_under(place):
            raise _refusal("already exists", path)
        return place

    def _reachable_place(self, path: str) -> Place:
        place = _parse(path)
        if any(place[:depth] in self._notes for depth in range(len(place))):
            raise _refusal("not a directory", path)
        return place

    def _listing(self, path: str, place: Place) -> str:
        sizes = {place: 0}
        for file, note in self._at_or_under(place).items():
            for entry in {file[: len(place) + depth] for depth in range(3)}:
                sizes[entry] = sizes.get(entry, 0) + len(note["body"].encode())
        lines = [f"{_size(sizes.pop(place))}\t{path}"] + [
            f"{_size(size)}\t{ROOT}/{'/'.join(entry)}{'' if entry in self._notes else '/'}"
            for entry, size in sorted(sizes.items())
            if not any(name.startswith(".") for name in entry[len(place) :])
        ]
        heading = f"Here're the files and directories up to 2 levels deep in {path}, excluding hidden items:"
        return "\n".join([heading, *lines])


def _parse(path: str) -> Place:
    if not f"{path}/".startswith(f"{ROOT}/"):
        raise ToolError(f"Path must start with {ROOT}, got: {path}")
    if re.search("[\x00-\x1f\x7f\ud800-\udfff]", path):
        raise ToolError("A path may not hold line breaks or control characters.")
    place = tuple(name for name in posixpath.normpath(_relative(path)).split("/") if name != ".")
    if ".." in place:
        raise _refusal("path leads outside the root", path)
    return place


def _note_path(place: Place) -> str:
    """Every note ends in .md: `a.md` stays so, `a.txt` is `a.txt.md`, `a` is `a..md`, and `a.b.md` is `a%2Eb.md`."""
    *directories, name = map(escape, place)
    if name.endswith(SUFFIX):
        stem = name.removesuffix(SUFFIX).replace(".", "%2E")
    else:
        stem = name if "." in name else f"{name}."
    return "/".join([*directories, stem + SUFFIX])


def _place_of(note_path: str) -> Place:
    *directories, stem = note_path[: -len(SUFFIX)].split("/")
    return tuple(map(unquote, [*directories, stem.removesuffix(".") if "." in stem else stem + SUFFIX]))


def _relative(path: str) -> str:
    return path.removeprefix(ROOT).lstrip("/")


def _refusal(reason: str, path: str) -> ToolError:
    return ToolError(f"memory: {reason}: {json.dumps(_relative(path), ensure_ascii=False)}")


def _lines_holding(text: str, part: str) -> list[int]:
    lines, line, counted = [], 1, 0
    for found in re.finditer(f"(?={re.escape(part)})", text):
        line, counted = line + text.count("\n", counted, found.start()), found.start()
        lines.append(line)
    return lines


def _numbered(lines: list[str], start: int, stop: int | None) -> str:
    return "\n".join(f"{number:6}\t{line}" for number, line in enumerate(lines[start:stop], start + 1))


def _size(size: int) -> str:
    power = min(max(size.bit_length() - 1, 0) // 10, 3)
    scaled = size / 1024**power
    return f"{scaled:.{0 if scaled.is_integer() else 1}f}{'BKMG'[power]}"
