from datetime import timedelta

from django.utils import timezone

from config.demo.workspace import Workspace
from memory.memories.models import Memory
from reflection.lifecycle import ageing
from reflection.lifecycle.models import StageCount

CHART_DAYS = 21


def populate(workspace: Workspace) -> None:
    """The counts that the nightly job would have recorded. Nothing had faded before today."""
    space, now = workspace.owner.user.personal_space, timezone.now()
    stored = list(ageing.accepted().filter(space=space).values_list("created_at", flat=True))
    StageCount.objects.bulk_create(
        StageCount(space=space, day=then.date(), counts={Memory.Stage.ACTIVE: sum(at <= then for at in stored)})
        for then in (now - timedelta(days) for days in range(1, CHART_DAYS))
    )
