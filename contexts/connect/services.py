from memory.identity import access
from memory.identity.access import Actor
from memory.identity.spaces.projects import list_projects


def has_connected(actor: Actor) -> bool:
    """Revoked keys count: whoever has had an agent call is no newcomer."""
    return access.visible_keys(actor).exclude(last_used_at=None).exists()


def project_names(actor: Actor) -> list[str]:
    return sorted(f"{project.space.slug}/{project.path}" for project in list_projects(actor))
