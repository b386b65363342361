from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from memory.core.base_models import Row, SpaceRow

PERSONAL_SLUG = "personal"


class MemoryKind(models.TextChoices):
    """A policy chooses among these kinds of memory what is learned."""

    MILESTONE = "milestone", _("Milestone")
    DECISION = "decision", _("Decision")
    COMMITMENT = "commitment", _("Commitment")
    LESSON = "lesson", _("Lesson")
    PREFERENCE = "preference", _("Preference")
    FACT = "fact", _("Fact")


class Policy(models.Model):
    """A policy says how memory is kept. A space has its own, but a managed user's follows their application's."""

    retention_days = models.PositiveIntegerField(_("days to keep rounds"), null=True, default=30)
    glossary = models.JSONField(_("glossary"), default=dict)  # {term: [alias, ...]}
    purpose = models.TextField(_("purpose"), default="")
    learn_kinds = ArrayField(models.CharField(max_length=16), null=True)  # None learns every kind, and [] nothing.
    hold_for_review = models.BooleanField(_("hold all memories for review"), default=False)

    class Meta:
        abstract = True


class Space(Row, Policy):
    class Kind(models.TextChoices):
        PERSONAL = "personal", _("Personal")
        SHARED = "shared", _("Shared")

    tenant = models.ForeignKey("memory.Tenant", models.CASCADE, related_name="spaces")
    kind = models.CharField(_("kind"), max_length=8, choices=Kind)
    slug = models.SlugField(_("short name"), max_length=64, allow_unicode=True)
    name = models.CharField(_("name"), max_length=200)
    # Set on the personal space of a managed user.
    application = models.ForeignKey("memory.Application", models.CASCADE, null=True, related_name="+")

    class Meta:
        verbose_name = _("space")
        verbose_name_plural = _("spaces")
        constraints = [
            models.UniqueConstraint(fields=["tenant", "slug"], condition=Q(kind="shared"), name="space_slug_once"),
            models.CheckConstraint(
                condition=Q(kind="personal", slug=PERSONAL_SLUG) | (Q(kind="shared") & ~Q(slug=PERSONAL_SLUG)),
                name="space_personal_slug_is_reserved",
            ),
        ]

    def __str__(self) -> str:
        return str(_("Personal")) if self.is_personal else self.name

    @property
    def is_personal(self) -> bool:
        return self.kind == Space.Kind.PERSONAL

    @property
    def policy(self) -> Policy:
        return self.application or self


class Role(models.TextChoices):
    OWNER = "owner", _("Owner")
    WRITER = "writer", _("Writer")
    READER = "reader", _("Reader")


class Membership(Row):
    """Every user also has one in their own personal space, as its owner."""

    space = models.ForeignKey(Space, models.CASCADE, related_name="memberships")
    user = models.ForeignKey("memory.User", models.CASCADE, related_name="memberships")
    role = models.CharField(_("role"), max_length=8, choices=Role)

    class Meta:
        verbose_name = _("member")
        verbose_name_plural = _("members")
        constraints = [models.UniqueConstraint(fields=["user", "space"], name="membership_once")]


class Project(SpaceRow):
    """A project is a marked folder of a space."""

    path = models.CharField(_("folder"), max_length=500)  # With no slash at either end.
    name = models.CharField(_("name"), max_length=200)

    class Meta:
        verbose_name = _("project")
        verbose_name_plural = _("projects")
        constraints = [models.UniqueConstraint(fields=["space", "path"], name="project_path_once")]

    def __str__(self) -> str:
        return self.name
