import uuid
from typing import ClassVar

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _


class Row(models.Model):
    # The lookup that leads to the row's space, such as "space" or "note__space". `memory.identity.access` scopes by it.
    space_path: ClassVar[str] = ""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    created_at = models.DateTimeField(_("created"), default=timezone.now, editable=False)

    class Meta:
        abstract = True


class SpaceRow(Row):
    """A row of this kind is content of a space: the members may read it, and it is deleted with the space."""

    space_path: ClassVar[str] = "space"

    space = models.ForeignKey("memory.Space", models.CASCADE, verbose_name=_("space"), related_name="+")

    class Meta:
        abstract = True
