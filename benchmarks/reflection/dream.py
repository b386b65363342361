"""Times a whole Dream run on a small space and on a large one.

python -m benchmarks.reflection.dream
"""

import argparse
import secrets
import time
from datetime import UTC, datetime, timedelta

from benchmarks.reflection.diary import Diary, installation

START = datetime(2025, 1, 1, 12, tzinfo=UTC)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs=2, default=[1000, 10_000])
    sizes = parser.parse_args().sizes
    with installation():
        _time(50, report=False)  # Loads the language data.
        (small, small_cpu), (large, large_cpu) = map(_time, sizes)
    print(f"Ratio: {large / small:.1f} by the clock, {large_cpu / small_cpu:.1f} by this process's CPU time")


def _time(size: int, *, report: bool = True) -> tuple[float, float]:
    from django.db import connection

    from memory.identity.access import Actor
    from memory.identity.bootstrap import add_user
    from memory.jobs import runner
    from memory.memories.indexing import index_memories
    from memory.memories.models import Category, Memory
    from reflection.dream.services import start_dream

    actor = Actor(add_user(f"dreamer-{size}", tenant="dream", password=secrets.token_urlsafe()))
    space_id = actor.user.personal_space_id
    category = Category.objects.create(space_id=space_id, name="work")
    # The same mix at each size, and all unprotected in one category, which is the most work.
    diary, memories = Diary(seed=size, everyday_share=0.1), []
    for number in range(size):
        at = START + timedelta(365 * number / size)
        text = diary.new(at.date()).text
        memories.append(
            Memory(space_id=space_id, category=category, author=actor.user, kind="decision", text=text, at=at)
        )
    index_memories(Memory.objects.bulk_create(memories, batch_size=1000))
    with connection.cursor() as cursor:
        cursor.execute("ANALYZE")

    started, started_cpu = time.perf_counter(), time.process_time()
    start_dream(actor)
    counts = runner.run_unit_to_end("consolidate", space_id)
    seconds, cpu = time.perf_counter() - started, time.process_time() - started_cpu
    if report:
        merged = Memory.objects.filter(space_id=space_id).exclude(distilled_into=None).count()
        print(f"{size:,} memories: {seconds:.1f} s ({cpu:.1f} s CPU); {merged:,} merged; {dict(counts)}", flush=True)
    return seconds, cpu


if __name__ == "__main__":
    main()
