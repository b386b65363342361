from dataclasses import dataclass
from pathlib import Path

import pytest

from memory.identity.access import Actor
from memory.notes.services import list_notes
from memory.transfer.vaults.services import sync_vault


@dataclass
class Desk:
    """A person and their folder."""

    actor: Actor
    root: Path

    def write(self, path, content):
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).write_bytes(content.encode() if isinstance(content, str) else content)

    def read(self, path):
        return (self.root / path).read_bytes().decode()

    def change(self, path, old, new):
        assert old in self.read(path)
        self.write(path, self.read(path).replace(old, new))

    def files(self):
        found = (path for path in self.root.rglob("*") if path.is_file())
        return {str(path.relative_to(self.root)): (path.read_bytes(), path.stat().st_mtime_ns) for path in found}

    def notes(self, **filters):
        return {note.path: note for note in list_notes(self.actor, **filters)}

    def sync(self, **options):
        self.report = sync_vault(self.actor, directory=self.root, **options)
        return sorted((event.outcome, event.path) for event in self.report.events)

    def settle(self, **options):
        """Syncs, and checks that a second sync has nothing to do."""
        done = self.sync(**options)
        report, before = self.report, self.files()
        assert self.sync() == [event for event in done if event[0] == "skipped"]
        assert self.files() == before
        self.report = report
        return done


@pytest.fixture
def desk(owner, tmp_path):
    (tmp_path / "vault").mkdir()
    return Desk(owner, tmp_path / "vault")
