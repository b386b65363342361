from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils.translation import gettext_lazy as _

from memory.core.base_models import SpaceRow
from memory.identity.models import Policy, Space


class LearningRule(SpaceRow):
    """A rule says what to learn from one data source. It can narrow the kinds that its space allows, not widen them."""

    data_source = models.CharField(_("data source"), max_length=200)
    purpose = models.TextField(_("purpose"), default="")
    learn_kinds = ArrayField(models.CharField(max_length=16), null=True)  # None learns every kind, and [] nothing.
    # These add to those of the space's policy, and have the same shape.
    profile_fields = models.JSONField(_("profile fields"), default=list, db_default=[])
    categories = models.JSONField(_("categories"), default=list, db_default=[])

    class Meta:
        verbose_name = _("learning rule")
        verbose_name_plural = _("learning rules")
        constraints = [models.UniqueConstraint(fields=["space", "data_source"], name="learning_rule_once")]

    def __str__(self) -> str:
        return self.data_source


def policies_for(space: Space, data_source: str) -> tuple[Policy | LearningRule, ...]:
    """Returns the space's policy, and then the data source's rule if it has one."""
    return space.policy, *LearningRule.objects.filter(space=space, data_source=data_source)
