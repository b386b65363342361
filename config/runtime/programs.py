"""This module installs PostgreSQL, pgvector and Valkey from conda-forge, once for all of a user's homes."""

import asyncio
import os
import shutil
import stat
import sys
import tempfile
from pathlib import Path

from config.runtime import locks
from config.runtime.errors import StartupError, first_line
from config.runtime.stores import POSTGRES_MAJOR

VALKEY_MAJOR = 9
PACKAGES = (f"postgresql {POSTGRES_MAJOR}.*", "pgvector >=0.8", f"valkey-server {VALKEY_MAJOR}.*")
SYSTEM_CACHE_DIR = Path("/var/cache/daybook")


def ensure_programs(cache_dir: Path) -> Path:
    """Return the directory of the executables, fetching them if need be."""
    prefix = _reachable(cache_dir) / f"postgresql-{POSTGRES_MAJOR}-valkey-{VALKEY_MAJOR}"
    complete = prefix / ".complete"
    if complete.exists():
        return prefix / "bin"
    umask = os.umask(0o022)  # Under root, another account runs them.
    try:
        prefix.parent.mkdir(parents=True, exist_ok=True)
        with locks.acquire(prefix.parent / "programs.lock"):
            if not complete.exists():
                print("Fetching PostgreSQL and Valkey (about 55 MB, only this once)...", file=sys.stderr, flush=True)
                shutil.rmtree(prefix, ignore_errors=True)
                asyncio.run(_install(prefix))
                complete.touch()
    except OSError as error:
        raise StartupError(
            f"Daybook can't write to {prefix.parent} ({error.strerror}); set DAYBOOK_CACHE_DIR to a writable directory."
        ) from error
    finally:
        os.umask(umask)
    return prefix / "bin"


def _reachable(cache_dir: Path) -> Path:
    """Under root the programs run as another account, which can't enter a private directory such as /root."""
    if os.geteuid() != 0:
        return cache_dir
    existing = (folder for folder in (cache_dir, *cache_dir.parents) if folder.exists())
    return cache_dir if all(folder.stat().st_mode & stat.S_IXOTH for folder in existing) else SYSTEM_CACHE_DIR


async def _install(prefix: Path) -> None:
    import rattler  # Large, and needed only this once.

    with tempfile.TemporaryDirectory(dir=prefix.parent, prefix="downloads-") as folder:
        downloads = Path(folder)
        try:
            records = await rattler.solve(
                ["conda-forge"],
                PACKAGES,
                gateway=rattler.Gateway(cache_dir=downloads / "index"),
                virtual_packages=rattler.VirtualPackage.detect(),
            )
            await rattler.install(records, prefix, cache_dir=downloads / "packages", show_progress=False)
        except Exception as error:  # rattler's exceptions share no narrower base.
            raise StartupError(
                f"PostgreSQL and Valkey could not be fetched from conda-forge ({first_line(error)}); "
                "check the network, or set DATABASE_URL and CELERY_BROKER_URL."
            ) from error
