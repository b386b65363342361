"""The tenants and users of the load. Run inside `daybook shell`, where all are made in one start of Django."""

import json
import secrets

from django.conf import settings

from memory.identity.access import Actor
from memory.identity.bootstrap import add_user
from memory.identity.keys import create_key
from memory.identity.spaces.members import add_member
from memory.identity.spaces.services import create_space


def enrol(*, tenants: int, users: int) -> str:
    """As JSON, each user's tenant, key and spaces. Every tenant's shared space has the same slug."""
    # Nobody logs in with these passwords, and hashing them properly would take longer than a short run.
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
    people = []
    for tenant in range(tenants):
        owner, *others = actors = [
            Actor(add_user(f"user-{tenant}-{number}", tenant=f"tenant-{tenant}", password=secrets.token_urlsafe()))
            for number in range(users)
        ]
        team = create_space(owner, name="Team", slug="team")
        for other in others:
            add_member(owner, space=team.id, username=other.user.username, role="writer")
        for actor in actors:
            key = create_key(actor, name="load", scope="write").secret
            people.append({"tenant": tenant, "key": key, "team": str(team.id)})
    return json.dumps(people)
