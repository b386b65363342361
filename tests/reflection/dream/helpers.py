from datetime import timedelta

from django.db.models import F

from memory.jobs import runner
from memory.memories.models import Memory
from reflection.dream import services
from tests.fixtures.memories import remember

FALCON = (
    "For the Falcon launch we decided to print 300 posters.",
    "For the Falcon launch we decided not to invite the press.",
    "For the Falcon launch we decided to hire Marta Quill as the host.",
)


def decide(actor, *texts, **options):
    return [remember(actor, text, **{"kind": "decision", **options}) for text in texts]


def dream(actor, start=services.start_dream, **options):
    started = start(actor, **options)
    runner.run_to_end("consolidate")
    return services.get_dream(actor, dream_id=started.id)


def results():
    return Memory.objects.filter(method="dream")


def state():
    """Every column of every memory, but for the version, since the history records what happened."""
    return [{**row, "version": None} for row in Memory.objects.order_by("id").values()]


def stages(*memories):
    return [Memory.objects.get(id=memory.id).stage for memory in memories]


def let_pass(days):
    """Moves every memory so far into the past, and ages them."""
    times = ("created_at", "at", "touched_at", "staged_at", "recalled_at")
    Memory.objects.update(**{name: F(name) - timedelta(days) for name in times})
    runner.run_to_end("lifecycle")
