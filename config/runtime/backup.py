"""A backup is a zip of the database and the signing key."""

import json
import os
import subprocess
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from django.conf import settings
from django.core.management import CommandError
from django.db import connection
from django.utils import timezone
from psycopg.conninfo import make_conninfo
from psycopg.pq import Conninfo

from config.runtime import database
from config.runtime.home import Home
from config.runtime.programs import ensure_programs
from memory.core.files import replacing
from memory.erasure import replay

FORMAT = 1
MANIFEST, DUMP, SECRET_KEY = "daybook-backup.json", "database.dump", "secret_key"

# Extensions stay: on a managed server only its administrator could make them again.
_EMPTY_THE_SCHEMA = """
DO $$ DECLARE name text; BEGIN
  FOR name IN SELECT format('%I', tablename) FROM pg_tables WHERE schemaname = current_schema() LOOP
    EXECUTE 'DROP TABLE IF EXISTS ' || name || ' CASCADE';
  END LOOP;
  FOR name IN SELECT oid::regprocedure FROM pg_proc WHERE pronamespace = current_schema()::regnamespace
      AND NOT EXISTS (SELECT FROM pg_depend WHERE objid = pg_proc.oid AND deptype = 'e') LOOP
    EXECUTE 'DROP ROUTINE IF EXISTS ' || name || ' CASCADE';
  END LOOP;
END $$
"""


@dataclass(frozen=True)
class Backup:
    """This is a backup that has been unpacked and checked."""

    folder: Path
    made_at: datetime
    secret_key: str


def write_backup(file: Path, *, make_folder: bool = False) -> None:
    """A backup may be written while Daybook runs."""
    try:
        if make_folder:
            file.parent.mkdir(mode=0o700, exist_ok=True)
        with replacing(file) as draft, ZipFile(draft, "w", strict_timestamps=False) as archive:
            archive.writestr(MANIFEST, json.dumps(_manifest(), indent=1))
            archive.writestr(SECRET_KEY, settings.SECRET_KEY)
            dump = draft.with_name(DUMP)
            _run("pg_dump", "--dbname", _conninfo(), "--format=custom", "--compress=1", "--file", dump)
            archive.write(dump, DUMP)
    except OSError as error:
        raise CommandError(f"The backup can't be written to {file} ({error.strerror}).") from error


@contextmanager
def unpacked(file: Path) -> Iterator[Backup]:
    """Checks the whole file before anything is touched."""
    home = Home(settings.DAYBOOK_HOME)
    home.create()
    with tempfile.TemporaryDirectory(dir=home.path, prefix="restore-") as folder:
        try:
            with ZipFile(file) as archive:
                manifest = json.loads(archive.read(MANIFEST))
                if manifest["format"] != FORMAT or not set(manifest["migrations"]) <= database.known_migrations():
                    raise CommandError(f"{file} was made by a newer Daybook; upgrade before restoring it.")
                archive.extract(DUMP, folder)
                secret_key = archive.read(SECRET_KEY).decode()
            made_at = datetime.fromisoformat(manifest["made_at"])
        except (BadZipFile, zlib.error, KeyError, TypeError, ValueError) as error:
            raise CommandError(f"{file} is damaged, or is not a file made by `daybook backup`.") from error
        except OSError as error:
            raise CommandError(f"{file} can't be unpacked ({error.strerror}).") from error
        if os.environ.get("DAYBOOK_SECRET_KEY") and secret_key != settings.SECRET_KEY:
            raise CommandError(f"Set DAYBOOK_SECRET_KEY to the backup's own key, the file {SECRET_KEY} inside it.")
        yield Backup(Path(folder), made_at, secret_key)


def restore(backup: Backup) -> int:
    """Replace everything with the backup, and return how many later erasures had to be repeated."""
    home = Home(settings.DAYBOOK_HOME)
    erasures = home.path / "erasures-to-repeat.jsonl"
    with database.setup_lock():
        replay.save_log(erasures)
        _replace_database(backup)
        home.set_secret_key(backup.secret_key)
        settings.SECRET_KEY = backup.secret_key
        # Erasing takes this version's schema. The file itself is the backup from before this upgrade.
        database.migrate()
        return replay.replay_log(erasures)


def _replace_database(backup: Backup) -> None:
    """Replaces the database in one transaction, or not at all."""
    script = backup.folder / "restore.sql"
    _run("pg_restore", "--no-owner", "--no-privileges", "--no-comments", "--file", script, backup.folder / DUMP)
    database.disconnect()
    _run(
        *("psql", "--dbname", _conninfo(), "--no-psqlrc", "--single-transaction", "--set=ON_ERROR_STOP=1"),
        *("--command", _EMPTY_THE_SCHEMA, "--file", script, "--command", "ANALYZE"),
    )


def _manifest() -> dict[str, object]:
    migrations = sorted(database.applied_migrations())
    return {"format": FORMAT, "made_at": timezone.now().isoformat(), "migrations": migrations}


def _conninfo() -> str:
    """Leaves out the password, which would show in the list of processes."""
    libpq_names = {option.keyword.decode() for option in Conninfo.get_defaults()} - {"password"}
    parameters = connection.get_connection_params()
    return make_conninfo(**{name: parameters[name] for name in libpq_names & parameters.keys()})


def _run(program: str, *arguments: str | Path) -> None:
    password = connection.settings_dict["PASSWORD"]
    done = subprocess.run(
        [ensure_programs(settings.DAYBOOK_CACHE_DIR) / program, *arguments],
        env={**os.environ, **({"PGPASSWORD": password} if password else {})},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
    )
    if done.returncode:
        cause = next((line for line in done.stderr.splitlines() if "error" in line.lower()), f"{program} failed")
        raise CommandError(f"Nothing was changed: {cause.rstrip('.')}.")
