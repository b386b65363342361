from threading import Event
from uuid import uuid4

from contexts.turns.deadline import THREADS_PER_TENANT, gather


def test_one_tenants_slow_reads_make_no_other_tenants_late():
    released = Event()
    try:
        assert (
            gather({str(n): released.wait for n in range(2 * THREADS_PER_TENANT)}, tenant_id=uuid4(), seconds=0.2) == {}
        )
        assert gather({"recall": lambda: "found"}, tenant_id=uuid4(), seconds=10) == {"recall": "found"}
    finally:
        released.set()
