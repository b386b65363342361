from pathlib import Path
from tempfile import TemporaryDirectory

from memory.transfer.vaults.services import sync_vault

ORDER = 90


def plant(scene):
    for space in (None, scene.space.id):
        with TemporaryDirectory() as folder:
            sync_vault(scene.owner, directory=Path(folder) / scene.text, space=space)
