import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def replacing(file: Path) -> Iterator[Path]:
    """A draft, in a scratch folder. Once whole and on disk it takes the file's place, readable by its owner alone."""
    with tempfile.TemporaryDirectory(dir=file.parent, prefix=".daybook-") as folder:
        draft = Path(folder, "draft")
        draft.touch(mode=0o600)
        yield draft
        with draft.open("rb") as written:
            os.fsync(written.fileno())
        draft.replace(file)
