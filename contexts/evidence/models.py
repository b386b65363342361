from datetime import timedelta

from django.db import models
from django.utils.translation import gettext_lazy as _

from memory.core.base_models import Row

LIFETIME = timedelta(days=1)
RUN_ROUNDS, RUN_REQUESTS, RUN_BYTES = 3, 24, 240_000
ROUND_REQUESTS, ROUND_BYTES = 8, 80_000


class EvidenceRun(Row):
    """A run keeps its spending and scores, and no text: each round reads its sources again, as its caller."""

    user = models.ForeignKey("memory.User", models.CASCADE, related_name="+")
    rounds = models.PositiveSmallIntegerField(default=0)
    requests = models.PositiveSmallIntegerField(default=0)
    input_bytes = models.PositiveIntegerField(default=0)
    failed = models.BooleanField(default=False)
    verdicts = models.JSONField(default=dict)  # {keyed digest of what was judged: [score, nature, [check scores]]}

    class Meta:
        verbose_name = _("evidence run")
        verbose_name_plural = _("evidence runs")
        constraints = [
            models.CheckConstraint(
                condition=models.Q(rounds__lte=RUN_ROUNDS, requests__lte=RUN_REQUESTS, input_bytes__lte=RUN_BYTES),
                name="evidence_run_within_budget",
            )
        ]
