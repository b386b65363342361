from dataclasses import dataclass

from memory.identity.access import Actor
from memory.identity.models.spaces import Project, Space


@dataclass(frozen=True)
class Workspace:
    """A fictional online tea shop, whose team is rebuilding its checkout and opening in Japan and China."""

    owner: Actor
    teammate: Actor
    team_space: Space
    project: Project
