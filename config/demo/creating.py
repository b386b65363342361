import secrets

from django.db import transaction

from config.demo import contexts, conversations, dream, imports, learning, lifecycle, notes, signals
from config.demo.workspace import Workspace
from memory.core.errors import Conflict
from memory.identity import bootstrap
from memory.identity.access import Actor
from memory.identity.bootstrap import Credentials
from memory.identity.models.people import Tenant
from memory.identity.models.spaces import Role
from memory.identity.spaces import members, projects
from memory.identity.spaces import services as spaces

TENANT = "demo"


@transaction.atomic
def create_workspace() -> Credentials:
    """In a tenant of its own, so that it never mixes with real data."""
    if Tenant.objects.filter(slug=TENANT).exists():
        raise Conflict('The demo is already there. For a new password, run "daybook user password demo".')
    credentials = bootstrap.add_user_with_key("demo", tenant=TENANT)
    owner = bootstrap.act_as("demo")
    teammate = Actor(bootstrap.add_user("demo-teammate", tenant=TENANT, password=secrets.token_urlsafe()))
    glossary = {"revenue": ["sales", "营收", "销售额", "売上"]}
    team_space = spaces.create_space(owner, name="Tea shop", slug="tea-shop", glossary=glossary)
    members.add_member(owner, space=team_space.id, username="demo-teammate", role=Role.WRITER)
    project = projects.create_project(owner, space=team_space.id, path="checkout", name="New checkout")
    workspace = Workspace(owner, teammate, team_space, project)
    for part in (notes, conversations, imports, learning, dream, lifecycle, signals, contexts):
        part.populate(workspace)
    return credentials
