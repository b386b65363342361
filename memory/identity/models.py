from typing import ClassVar, Self
from zoneinfo import ZoneInfo

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import Q
from django.db.models.functions import Upper
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext_lazy as _

from memory.core.base_models import Row, SpaceRow

PERSONAL_SLUG = "personal"


class Tenant(Row):
    slug = models.SlugField(_("short name"), max_length=64, unique=True, allow_unicode=True)
    name = models.CharField(_("name"), max_length=200)

    class Meta:
        verbose_name = _("tenant")
        verbose_name_plural = _("tenants")

    def __str__(self) -> str:
        return self.name


class User(Row, AbstractBaseUser):
    """A user is a person who logs in, or an application's managed user, who has an `external_id` and no `username`."""

    tenant = models.ForeignKey(Tenant, models.CASCADE, related_name="users")
    username = models.CharField(_("username"), max_length=150, unique=True, null=True)  # noqa: DJ001
    # Above 0 only for a name that differed from an older one just in letter case, from when that was allowed.
    twin_number = models.PositiveIntegerField(default=0, db_default=0)
    application = models.ForeignKey("memory.Application", models.CASCADE, null=True, related_name="users")
    external_id = models.CharField(_("id in the application"), max_length=200, default="")
    personal_space = models.OneToOneField("memory.Space", models.CASCADE, related_name="owner")
    email = models.EmailField(_("email address"), blank=True)
    timezone = models.CharField(_("time zone"), max_length=64, default="UTC")
    # Until it is, a person's zone gives way to their browser's, and a managed user's follows their application's.
    timezone_chosen = models.BooleanField(default=False)
    # Of their pages. Blank follows the browser.
    language = models.CharField(_("language"), max_length=16, default="", db_default="")
    is_active = models.BooleanField(_("active"), default=True)
    is_tenant_admin = models.BooleanField(_("tenant admin"), default=False)
    is_superuser = models.BooleanField(_("superuser"), default=False)
    last_seen_at = models.DateTimeField(_("last seen"), null=True)
    erase_at = models.DateTimeField(null=True)  # Set when they are offboarded.
    # Sessions and JWTs are signed with the first count, and reset links with the second. Raising one ends them.
    login_generation = models.PositiveIntegerField(default=0)
    reset_generation = models.PositiveIntegerField(default=0)

    objects: ClassVar[BaseUserManager[Self]] = BaseUserManager()

    USERNAME_FIELD = "username"

    class Meta:
        verbose_name = _("person")
        verbose_name_plural = _("people")
        constraints = [
            models.UniqueConstraint(Upper("username"), "twin_number", name="username_once_in_any_case"),
            # An application's ids are its own, and their case may matter.
            models.UniqueConstraint(fields=["application", "external_id"], name="user_once_per_application"),
            models.CheckConstraint(
                condition=Q(application=None, username__isnull=False)
                | Q(application__isnull=False, username=None, is_tenant_admin=False, is_superuser=False),
                name="user_logs_in_or_is_managed",
            ),
        ]

    def __str__(self) -> str:
        return self.name

    def get_session_auth_hash(self) -> str:
        of_password = super().get_session_auth_hash()
        if not self.login_generation:
            return of_password
        return salted_hmac(f"daybook.session.{self.login_generation}", of_password, algorithm="sha256").hexdigest()

    @property
    def name(self) -> str:
        return self.username or self.external_id

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone)

    @property
    def is_staff(self) -> bool:
        """Everyone who logs in uses the admin; `memory.identity.access` decides what they see there."""
        return self.application_id is None


class MemoryKind(models.TextChoices):
    """A policy chooses among these kinds of memory what is learned."""

    MILESTONE = "milestone", _("Milestone")
    DECISION = "decision", _("Decision")
    COMMITMENT = "commitment", _("Commitment")
    LESSON = "lesson", _("Lesson")
    PREFERENCE = "preference", _("Preference")
    FACT = "fact", _("Fact")
    EVENT = "event", _("Event")


class Policy(models.Model):
    """A policy says how memory is kept. A space has its own, but a managed user's follows their application's."""

    retention_days = models.PositiveIntegerField(_("days to keep rounds"), null=True, default=30)
    glossary = models.JSONField(_("glossary"), default=dict)  # {term: [alias, ...]}
    purpose = models.TextField(_("purpose"), default="")
    learn_kinds = ArrayField(models.CharField(max_length=16), null=True)  # None learns every kind, and [] nothing.
    hold_for_review = models.BooleanField(_("hold all memories for review"), default=False)
    # Each is a list of {name, description, examples}.
    profile_fields = models.JSONField(_("profile fields"), default=list, db_default=[])
    categories = models.JSONField(_("categories"), default=list, db_default=[])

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


class Application(Row, Policy):
    tenant = models.ForeignKey("memory.Tenant", models.CASCADE, related_name="applications")
    name = models.CharField(_("name"), max_length=200)
    spaces = models.ManyToManyField("memory.Space", related_name="listed_by")
    cut_off_from = models.ManyToManyField("memory.Space", related_name="closed_to")  # Until an owner lets it back in.
    inspectors = models.ManyToManyField("memory.User", related_name="inspects")
    timezone = models.CharField(_("time zone"), max_length=64, default="UTC")
    allow_anonymous = models.BooleanField(_("allow anonymous use"), default=False)
    idle_expiry_days = models.PositiveIntegerField(_("days until an idle user is erased"), null=True)

    class Meta:
        verbose_name = _("application")
        verbose_name_plural = _("applications")

    def __str__(self) -> str:
        return self.name


class AgentKey(Row):
    class Scope(models.TextChoices):
        READ = "read", _("Read")
        WRITE = "write", _("Read and write")
        DELEGATE = "delegate", _("Act for an application's users")

    user = models.ForeignKey("memory.User", models.CASCADE, null=True, related_name="keys")
    application = models.ForeignKey("memory.Application", models.CASCADE, null=True, related_name="keys")
    name = models.CharField(_("name"), max_length=200)
    scope = models.CharField(_("scope"), max_length=8, choices=Scope)
    # None reaches all of the user's spaces. Not a relation: deleting the last listed space must not widen the key.
    space_ids = ArrayField(models.UUIDField(), null=True)
    prefix = models.CharField(_("starts with"), max_length=12)
    digest = models.CharField(max_length=64, unique=True)
    oauth_client_id = models.CharField(max_length=255, default="")  # Set when the key stands for an OAuth consent.
    expires_at = models.DateTimeField(_("expires"), null=True)
    last_used_at = models.DateTimeField(_("last used"), null=True)
    revoked_at = models.DateTimeField(_("revoked"), null=True)

    class Meta:
        verbose_name = _("agent key")
        verbose_name_plural = _("agent keys")
        constraints = [
            models.CheckConstraint(
                condition=Q(scope="delegate", user=None, application__isnull=False)
                | Q(scope__in=["read", "write"], user__isnull=False, application=None),
                name="key_has_one_holder",
            )
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def is_live(self) -> bool:
        return self.revoked_at is None and (self.expires_at is None or self.expires_at > timezone.now())


class Invitation(Row):
    tenant = models.ForeignKey("memory.Tenant", models.CASCADE, related_name="+")
    inviter = models.ForeignKey("memory.User", models.CASCADE, related_name="+")
    invitee = models.CharField(_("for"), max_length=200)
    is_tenant_admin = models.BooleanField(_("tenant admin"), default=False)
    digest = models.CharField(max_length=64, unique=True)
    expires_at = models.DateTimeField(_("expires"))

    class Meta:
        verbose_name = _("invitation")
        verbose_name_plural = _("invitations")


class Identity(Row):
    """An identity says who a user is to an OpenID Connect provider."""

    user = models.OneToOneField("memory.User", models.CASCADE, related_name="identity")
    issuer = models.CharField(max_length=500)
    subject = models.CharField(max_length=255)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["issuer", "subject"], name="identity_once")]


class AuditEvent(Row):
    """An event holds ids, counts, settings and fixed words, never content, so it can outlive what it describes."""

    tenant = models.ForeignKey("memory.Tenant", models.CASCADE, related_name="+", db_index=False)
    user = models.ForeignKey("memory.User", models.SET_NULL, null=True, related_name="+")
    key_id = models.UUIDField(null=True)
    action = models.CharField(_("action"), max_length=64)
    target_type = models.CharField(max_length=64)
    target_id = models.UUIDField()
    space_id = models.UUIDField(null=True, db_index=True)
    details = models.JSONField(default=dict)

    class Meta:
        verbose_name = _("audit event")
        verbose_name_plural = _("audit events")
        indexes = [models.Index(fields=["tenant", "-created_at"], name="audit_newest")]


class ErasedSpace(Row):
    """This row keeps the id of a shared space that is gone, and says who may still see the space's events."""

    tenant = models.ForeignKey("memory.Tenant", models.CASCADE, related_name="+")
    owners = models.ManyToManyField("memory.User", related_name="+")


class StoredReply(Row):
    user = models.ForeignKey("memory.User", models.CASCADE, related_name="+", db_index=False)
    key_digest = models.CharField(max_length=64)
    request_digest = models.CharField(max_length=64)
    reply = models.TextField(null=True)  # noqa: DJ001  # JSON, or None once an erasure has blanked it.

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "key_digest"], name="reply_once_per_key")]
        indexes = [models.Index(fields=["created_at"], name="reply_age")]
