"""`daybook serve` does this before it starts the roles."""

import sys

from django.conf import settings

from config.runtime import database, upgrades
from memory.ai import embedder
from memory.identity.bootstrap import create_first_admin
from memory.jobs.schedules import install_schedules
from reflection.reader import loading as reader

WELCOME = """
Welcome to Daybook. The password and the key are shown only this once.

  Address:   {url}/admin/
  Username:  {admin.username}
  Password:  {admin.password}
  Agent key: {admin.key}
  Time zone: {zone}

Try it:

  curl {url}/api/v1/me -H "Authorization: Bearer {admin.key}"
"""


def set_up(*, roles: list[str], url: str) -> None:
    database.check_fit()
    upgrades.upgrade()
    install_schedules()
    if roles != ["beat"]:
        fetch_models()
    if "web" in roles and (admin := create_first_admin()):
        print(WELCOME.format(url=url, admin=admin, zone=settings.DAYBOOK_MACHINE_ZONE), flush=True)
    database.disconnect()


def fetch_models() -> None:
    """Fetch the local models that every installation uses. Daybook does without any that can't be had."""
    for prepare in (embedder.prepare, reader.prepare):
        prepare(announce=lambda news: print(news, file=sys.stderr, flush=True))
