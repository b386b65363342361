from django.db import models

_MOST_KEPT = 20
# Only the first entry can lack its text.
KEEPS_A_TEXT = ~models.Q(earlier_texts=[]) & ~models.Q(earlier_texts__0__1=None, earlier_texts__1__isnull=True)


class EarlierTexts(models.Model):
    """A versioned row with no history keeps the texts that edits replaced, so that a receipt can still show them."""

    # Each is [the last version that had it, the text], oldest first. The text is None if it is no longer kept.
    earlier_texts = models.JSONField(default=list, db_default=[])

    class Meta:
        abstract = True

    def keep_earlier_text(self, version: int, text: str) -> None:
        """A version that was forgotten stays so."""
        if self.earlier_texts and self.earlier_texts[-1][0] >= version:
            return
        texts = [*self.earlier_texts, [version, text]]
        dropped = texts[:-_MOST_KEPT]
        self.earlier_texts = [[dropped[-1][0], None], *texts[-_MOST_KEPT:]] if dropped else texts

    def forget_texts_through(self, version: int) -> None:
        self.earlier_texts = [[version, None]]

    def forget_earlier_texts(self) -> None:
        """The versions that have the current text can still show it."""
        if self.earlier_texts:
            self.forget_texts_through(self.earlier_texts[-1][0])

    def text_at(self, version: int, *, current: str) -> str | None:
        return next((text for last, text in self.earlier_texts if last >= version), current)
