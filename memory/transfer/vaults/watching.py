"""This module watches a folder and a space, to tell when to sync again."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path

import watchfiles

from memory.transfer.vaults import files

POLL_MILLISECONDS = 2000


def changes(root: Path, space_state: Callable[[], object]) -> Iterator[None]:
    """Yields once the watch has begun, and then whenever the folder or the space has changed."""

    def matters(_change: watchfiles.Change, path: str) -> bool:
        # Folders count too: moving one reports none of its files.
        parts = Path(os.path.relpath(path, root)).parts
        return path.endswith(files.PROJECT_MARK) or not any(map(files.is_ignored_folder, parts))

    seen: object = None
    for changed in watchfiles.watch(
        root,
        watch_filter=matters,
        # An editor that saves by deleting and renaming should have finished.
        step=300,
        rust_timeout=POLL_MILLISECONDS,
        yield_on_timeout=True,
        ignore_permission_denied=True,
    ):
        state = space_state()
        if changed or state != seen:
            seen = state
            yield
