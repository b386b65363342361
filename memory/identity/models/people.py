from typing import ClassVar, Self
from zoneinfo import ZoneInfo

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.db import models
from django.db.models import Q
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext_lazy as _

from memory.core.base_models import Row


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
    application = models.ForeignKey("memory.Application", models.CASCADE, null=True, related_name="users")
    external_id = models.CharField(_("id in the application"), max_length=200, default="")
    personal_space = models.OneToOneField("memory.Space", models.CASCADE, related_name="owner")
    email = models.EmailField(_("email address"), blank=True)
    timezone = models.CharField(_("time zone"), max_length=64, default="UTC")
    # Until it is, a person's zone gives way to their browser's, and a managed user's follows their application's.
    timezone_chosen = models.BooleanField(default=False)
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
