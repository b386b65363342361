from django.db import models
from django.utils.translation import gettext_lazy as _

from memory.conversations.models import UNKNOWN_SOURCE, Message
from memory.core.base_models import Row, SpaceRow


class Episode(SpaceRow):
    """It names its stream and conversation, since the cleanup deletes their rows once they are empty."""

    class Method(models.TextChoices):
        BUILTIN = "builtin", _("Extract")
        LLM = "llm", _("Language model")

    data_source = models.CharField(_("data source"), max_length=200, default=UNKNOWN_SOURCE)
    imported = models.BooleanField(_("imported"), default=False)
    conversation = models.CharField(_("conversation"), max_length=200, default="")
    project = models.ForeignKey("memory.Project", models.SET_NULL, null=True, related_name="+")
    author = models.ForeignKey("memory.User", models.SET_NULL, null=True, related_name="+")
    metadata = models.JSONField(default=dict)  # The labels that all of its messages share.
    at = models.DateTimeField(_("time"))  # Of the last words that it tells, so `as_of` never shows later ones.
    text = models.TextField(_("text"))  # Blank while an import has yet to bring its sources.
    open = models.BooleanField(default=False)  # Something was left to do or to hear back about.
    method = models.CharField(_("origin"), max_length=8, choices=Method, default=Method.BUILTIN)
    version = models.PositiveIntegerField(default=1)

    class Meta:
        verbose_name = _("episode")
        verbose_name_plural = _("episodes")
        indexes = [models.Index(fields=["space", "at"], name="episode_by_age")]

    def __str__(self) -> str:
        return self.text


class EpisodeSource(Row):
    """A source is an exact piece of a message, and outlives it. Each exchange that an episode tells has one or more."""

    space_path = "episode__space"

    episode = models.ForeignKey(Episode, models.CASCADE, related_name="sources")
    message = models.ForeignKey(Message, models.SET_NULL, null=True, related_name="episode_sources")
    place = models.PositiveSmallIntegerField()
    role = models.CharField(_("role"), max_length=10, choices=Message.Role)
    quote = models.TextField()
    at = models.DateTimeField()
    # The time of the user's message that it is from or answers. By it, memories are matched once that has expired.
    asked_at = models.DateTimeField()
    leaves_open = models.BooleanField(default=False)

    class Meta:
        ordering = ["place"]
