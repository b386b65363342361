import subprocess
from dataclasses import dataclass

from django.conf import settings
from django.db import connection

from config.runtime.backup import _conninfo
from config.runtime.programs import ensure_programs
from memory.conversations.models import Message, Round
from memory.jobs import runner
from memory.memories.models import Memory
from reflection.entities.services import update_entity
from reflection.reader.tags import Named
from tests.fixtures.conversations import say
from tests.fixtures.entities import fill_field, link
from tests.fixtures.people import api
from tests.reflection.dream.helpers import dream

MARKER = "Zqxmarker"
OTHERS = ["For the Falcon launch we decided to hire 2 bands.", "For the Falcon launch we decided to rent Pier 9."]


@dataclass
class Lived:
    memory: Memory
    message: Message
    result: Memory


def secret(marker=MARKER):
    return f"For the Falcon launch we decided to print {marker} posters."


def live_through(actor, marker=MARKER, client=None):
    """The marker is said, summarised, reflected on, dreamt of and recalled."""
    client, said = client or api(actor), secret(marker)
    sent = {"messages": [{"role": "user", "content": said, "id": "1"}, {"role": "assistant", "content": "Noted."}]}
    client.post("/rounds", sent, headers={"Idempotency-Key": "first"})
    for text in OTHERS:
        say(actor, text, "Noted.")
    with_short_window(lambda: say(actor, "Thanks.", "Welcome."))
    runner.run_to_end("summarise")
    assert Round.objects.filter(summary__contains=marker).exists()
    return reflect_and_dream(actor, client, marker)


def reflect_and_dream(actor, client, marker, space=None):
    runner.run_to_end("reflect")
    runner.run_to_end("episodes")
    Memory.objects.filter(status="pending").update(status="accepted")
    memory = Memory.objects.get(text__contains=marker)
    client.post(f"/memories/{memory.id}/accept", headers={"Idempotency-Key": "second"})
    entity = link(memory, Named("product", marker))[-1]
    update_entity(actor, entity_id=entity, name=f"{marker} posters", aliases=[secret(marker)])
    fill_field(memory, poster=marker)
    dream(actor, space=space, dry_run=True)
    dream(actor, space=space)
    client.post("/recall", {"query": f"What about the {marker} posters?"})
    result = Memory.objects.get(method="dream", text__contains=marker)
    return Lived(memory, Message.objects.get(content=secret(marker)), result)


def with_short_window(act):
    usual, settings.DAYBOOK_VERBATIM_ROUNDS = settings.DAYBOOK_VERBATIM_ROUNDS, 1
    try:
        act()
    finally:
        settings.DAYBOOK_VERBATIM_ROUNDS = usual


def tables_holding(text=MARKER):
    """Every table, read from inside the test's transaction."""
    found = []
    with connection.cursor() as cursor:
        cursor.execute("SET CONSTRAINTS ALL IMMEDIATE; SET CONSTRAINTS ALL DEFERRED")
        for table in connection.introspection.table_names():
            patterns = [f"%{text}%", f"%{text.encode().hex()}%"]
            cursor.execute(f'SELECT 1 FROM "{table}" t WHERE t::text ILIKE ANY(%s) LIMIT 1', [patterns])
            found += [table] * cursor.rowcount
    return found


def stored_bytes():
    """A dump of what has been committed, in lower case."""
    program = ensure_programs(settings.DAYBOOK_CACHE_DIR) / "pg_dump"
    dump = subprocess.run([program, "--data-only", "--dbname", _conninfo()], capture_output=True, check=True).stdout
    return dump.lower()
