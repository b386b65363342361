"""What `daybook serve` does before it starts the roles."""

from config.runtime import database
from memory.jobs.schedules import install_schedules
from memory.people.bootstrap import create_first_admin
from memory.search import embedder

WELCOME = """
Welcome to Daybook. The password and the key are shown only this once.

  Address:   {url}/admin/
  Username:  {admin.username}
  Password:  {admin.password}
  Agent key: {admin.key}

Try it:

  curl {url}/api/v1/me -H "Authorization: Bearer {admin.key}"
"""


def set_up(*, roles: list[str], url: str) -> None:
    database.migrate()
    install_schedules()
    if roles != ["beat"]:
        embedder.prepare(announce=lambda news: print(news, flush=True))
    if "web" in roles and (admin := create_first_admin()):
        print(WELCOME.format(url=url, admin=admin), flush=True)
    database.disconnect()
