"""These functions check each part of an installation. They start nothing and change nothing."""

import shutil
from collections.abc import Iterator
from dataclasses import dataclass

import redis
from django.conf import settings
from django.db import connection
from kombu.exceptions import OperationalError

from config.celery import app
from config.runtime import database
from config.runtime.errors import StartupError
from config.runtime.roles import BEAT_LOCK
from memory.ai import embedder
from memory.ai.llm import gateway
from memory.ai.llm.errors import ModelError
from reflection.reader import loading as reader

LEAST_FREE_BYTES = 2**30
TIMEOUTS = {"socket_timeout": 5, "socket_connect_timeout": 5}
START_IT = "Start Daybook with `daybook serve`, or set DAYBOOK_HOME to the home that it runs on."


@dataclass(frozen=True)
class Finding:
    part: str
    state: str
    # What to do about it; empty when all is well.
    remedy: str = ""


def examine() -> Iterator[Finding]:
    yield (stored := check_database())
    yield (broker := check_broker())
    yield check_cache()
    yield Finding("Worker", "can't be asked.", "Fix the broker first.") if broker.remedy else check_worker()
    yield Finding("Beat", "can't be asked.", "Fix the database first.") if stored.remedy else check_beat()
    yield check_embedder()
    yield check_reranker()
    is_here = reader.is_ready() and reader.is_ready(reader.DECISIONS)
    yield _local_model("Extraction encoder", "DAYBOOK_EXTRACTION_ENCODER", is_here=is_here)
    yield check_language_model()
    yield check_disk()


def check_database() -> Finding:
    try:
        database.check_fit()
    except StartupError as error:
        if "postgres" in settings.DAYBOOK_EMBEDDED_STORES:
            return Finding("Database", "is not running.", START_IT)
        return Finding("Database", "can't be used.", str(error))
    try:
        database.refuse_newer()
    except StartupError as error:
        return Finding("Database", "can't be used.", str(error))
    if database.needs_migrating():
        remedy = "Restart `daybook serve`, which backs it up and applies them."
        return Finding("Database", "has migrations to apply.", remedy)
    version, *_ = connection.get_database_version()
    return Finding("Database", f"PostgreSQL {version} with pgvector, up to date.")


def check_broker() -> Finding:
    try:
        with app.connection_for_write(settings.CELERY_BROKER_URL, transport_options=TIMEOUTS) as broker:
            broker.connect()
    except (OperationalError, redis.RedisError) as error:
        if "valkey" in settings.DAYBOOK_EMBEDDED_STORES:
            return Finding("Broker", "is not running.", START_IT)
        return Finding("Broker", f"does not answer ({error}).", "Start it, or correct CELERY_BROKER_URL.")
    return Finding("Broker", "answers.")


def check_cache() -> Finding:
    try:
        with redis.Redis.from_url(settings.DAYBOOK_VALKEY_URL, **TIMEOUTS) as client:
            client.ping()
    except redis.RedisError:
        remedy = "Start the server at DAYBOOK_VALKEY_URL, which is the broker unless you set it."
        return Finding("Cache", "does not answer, so rate limits are off.", remedy)
    return Finding("Cache", "answers.")


def check_worker() -> Finding:
    if app.control.ping(timeout=5, limit=1):
        return Finding("Worker", "answers.")
    return Finding("Worker", "none answers, so background jobs wait.", "Run `daybook serve --only worker`.")


def check_beat() -> Finding:
    held = """
        SELECT 1 FROM pg_locks JOIN pg_database ON pg_database.oid = database
        WHERE locktype = 'advisory' AND datname = current_database() AND (classid::bigint << 32) + objid::bigint = %s
    """
    with database.connect_directly() as direct:
        if direct.execute(held, [BEAT_LOCK]).fetchone():
            return Finding("Beat", "is running.")
    return Finding("Beat", "is not running, so nothing runs on schedule.", "Run `daybook serve --only beat`.")


def check_embedder() -> Finding:
    name = settings.DAYBOOK_EMBEDDER
    try:
        if (model := embedder.get()) is None:
            return _local_model("Embedder", "DAYBOOK_EMBEDDER", is_here=False)
        model.embed_passages(["A test."])
    except Exception as error:  # Whatever a model file or an endpoint throws is the diagnosis.
        return Finding("Embedder", f"{name} fails ({error}).", "Check the DAYBOOK_EMBEDDER settings.")
    return Finding("Embedder", f"{name} works.")


def check_reranker() -> Finding:
    name = settings.DAYBOOK_RERANKER
    if name and not embedder.has_reranker():
        return Finding("Reranker", f"{name} is not ready yet. It is fetched when a call first needs it.")
    return _local_model("Reranker", "DAYBOOK_RERANKER", is_here=True)


def _local_model(part: str, setting: str, *, is_here: bool) -> Finding:
    if not (name := getattr(settings, setting)):
        return Finding(part, "is turned off.")
    if is_here:
        return Finding(part, f"{name} is on this machine.")
    remedy = f"Restart `daybook serve` where it can reach huggingface.co, or set {setting} to a folder, or to none."
    return Finding(part, f"{name} is not on this machine, so Daybook does without it.", remedy)


def check_language_model() -> Finding:
    if not (name := gateway.model_name()):
        return Finding("Language model", "none is set; the built-in methods are used.")
    from memory.ai.llm import endpoint  # Large, and of no use without a model.

    question = {"model": name, "messages": [{"role": "user", "content": "Reply with OK."}]}
    try:
        endpoint.complete(question)
    except ModelError as error:
        return Finding("Language model", f"{name} fails.", str(error))
    return Finding("Language model", f"{name} answers.")


def check_disk() -> Finding:
    if not settings.DAYBOOK_HOME.is_dir():
        return Finding("Disk", f"{settings.DAYBOOK_HOME} does not exist.", START_IT)
    free = shutil.disk_usage(settings.DAYBOOK_HOME).free
    remedy = "Free some space, or move DAYBOOK_HOME to a larger disk." if free < LEAST_FREE_BYTES else ""
    return Finding("Disk", f"{free / 2**30:.1f} GB free at {settings.DAYBOOK_HOME}.", remedy)
