from django.db import models

from memory.core.base_models import SpaceRow


class Visit(SpaceRow):
    """A visit records when the user of this personal space last started a session on a project."""

    project = models.ForeignKey("memory.Project", models.CASCADE, related_name="+")
    at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["space", "project"], name="visit_once")]
