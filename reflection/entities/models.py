from django.contrib.postgres.fields import ArrayField
from django.contrib.postgres.indexes import GinIndex
from django.db import models
from django.db.models import Q
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from memory.core.base_models import Row, SpaceRow


class Relation(models.TextChoices):
    PARTNER = "partner", pgettext_lazy("relation", "partner")
    EX = "ex", pgettext_lazy("relation", "former partner")
    MOTHER = "mother", pgettext_lazy("relation", "mother")
    FATHER = "father", pgettext_lazy("relation", "father")
    SISTER = "sister", pgettext_lazy("relation", "sister")
    BROTHER = "brother", pgettext_lazy("relation", "brother")
    DAUGHTER = "daughter", pgettext_lazy("relation", "daughter")
    SON = "son", pgettext_lazy("relation", "son")
    GRANDMOTHER = "grandmother", pgettext_lazy("relation", "grandmother")
    GRANDFATHER = "grandfather", pgettext_lazy("relation", "grandfather")
    RELATIVE = "relative", pgettext_lazy("relation", "relative")
    FRIEND = "friend", pgettext_lazy("relation", "friend")
    HOUSEMATE = "housemate", pgettext_lazy("relation", "housemate")
    NEIGHBOUR = "neighbour", pgettext_lazy("relation", "neighbour")
    BOSS = "boss", pgettext_lazy("relation", "manager")
    COLLEAGUE = "colleague", pgettext_lazy("relation", "colleague")
    CLIENT = "client", pgettext_lazy("relation", "client")
    DOCTOR = "doctor", pgettext_lazy("relation", "doctor or carer")
    TEACHER = "teacher", pgettext_lazy("relation", "teacher")
    LANDLORD = "landlord", pgettext_lazy("relation", "landlord")
    ACQUAINTANCE = "acquaintance", pgettext_lazy("relation", "acquaintance")
    DOG = "dog", pgettext_lazy("relation", "dog")
    CAT = "cat", pgettext_lazy("relation", "cat")
    ANIMAL = "animal", pgettext_lazy("relation", "pet")


class Entity(SpaceRow):
    """Its name, aliases and relation come from its mentions, so that they go with them. It stores what people set."""

    class Kind(models.TextChoices):
        PERSON = "person", pgettext_lazy("entity", "Person")
        PET = "pet", pgettext_lazy("entity", "Pet")
        ORGANISATION = "organisation", pgettext_lazy("entity", "Organisation")
        PLACE = "place", pgettext_lazy("entity", "Place")
        PRODUCT = "product", pgettext_lazy("entity", "Product")

    kind = models.CharField(_("kind"), max_length=16, choices=Kind)
    given_name = models.CharField(max_length=200, default="")
    given_aliases = ArrayField(models.CharField(max_length=200), default=list)
    # Null leaves it to the mentions, and blank says that it has none.
    given_relation = models.CharField(max_length=16, choices=Relation, null=True)  # noqa: DJ001
    given_keys = ArrayField(models.CharField(max_length=200), default=list)  # Of the given name and aliases.
    edited = models.BooleanField(default=False)  # A person changed, merged or split it, so Daybook doesn't merge it.

    class Meta:
        verbose_name = _("person or thing")
        verbose_name_plural = _("people and things")


class Mention(Row):
    """A mention says that one memory or signal is about an entity, and in which of its own words."""

    space_path = "entity__space"

    entity = models.ForeignKey(Entity, models.CASCADE, related_name="mentions")
    memory = models.ForeignKey("memory.Memory", models.CASCADE, null=True, related_name="mentions")
    signal = models.ForeignKey("reflection.Signal", models.CASCADE, null=True, related_name="about")
    name = models.CharField(max_length=200, default="")
    words = models.CharField(max_length=200, default="")  # Those that give the relation, such as "my sister".
    relation = models.CharField(max_length=16, choices=Relation, default="")
    at = models.DateTimeField()
    keys = ArrayField(models.CharField(max_length=200), default=list)  # By which another mention finds it.

    class Meta:
        ordering = ["at", "created_at"]
        indexes = [GinIndex(fields=["keys"], fastupdate=False, name="mention_keys")]
        constraints = [
            models.CheckConstraint(
                condition=Q(memory__isnull=False, signal=None) | Q(memory=None, signal__isnull=False),
                name="mention_has_one_source",
            )
        ]
