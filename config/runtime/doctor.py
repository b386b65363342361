"""Checks of each part of an installation. They start nothing and change nothing."""

import shutil
from collections.abc import Iterator
from dataclasses import dataclass

import redis
from django.conf import settings
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from config.celery import app
from config.runtime import database
from config.runtime.errors import StartupError
from config.runtime.roles import BEAT_LOCK
from memory.llm import gateway
from memory.llm.errors import ModelError
from memory.search import embedder

LEAST_FREE_BYTES = 2**30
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
    yield Finding("Worker", "can't be asked.", "Fix the broker first.") if broker.remedy else check_worker()
    yield Finding("Beat", "can't be asked.", "Fix the database first.") if stored.remedy else check_beat()
    yield check_embedder()
    yield check_language_model()
    yield check_disk()


def check_database() -> Finding:
    try:
        with database.connect_directly() as direct:
            version = direct.info.server_version // 10000
            has_pgvector = direct.execute("SELECT 1 FROM pg_available_extensions WHERE name = 'vector'").fetchone()
    except StartupError as error:
        if "postgres" in settings.DAYBOOK_EMBEDDED_STORES:
            return Finding("Database", "is not running.", START_IT)
        return Finding("Database", "does not answer.", str(error))
    if not has_pgvector:
        return Finding("Database", "lacks pgvector.", "Install pgvector 0.8 or later on the database server.")
    executor = MigrationExecutor(connection)
    if executor.migration_plan(executor.loader.graph.leaf_nodes()):
        return Finding("Database", "has migrations to apply.", "Restart `daybook serve`, which applies them.")
    return Finding("Database", f"PostgreSQL {version} with pgvector, up to date.")


def check_broker() -> Finding:
    try:
        with redis.Redis.from_url(settings.DAYBOOK_VALKEY_URL, socket_timeout=5, socket_connect_timeout=5) as client:
            client.ping()
    except redis.RedisError as error:
        if "valkey" in settings.DAYBOOK_EMBEDDED_STORES:
            return Finding("Broker", "is not running.", START_IT)
        return Finding("Broker", f"does not answer ({error}).", "Start it, or correct CELERY_BROKER_URL.")
    return Finding("Broker", "answers.")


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
    if not (name := settings.DAYBOOK_EMBEDDER):
        return Finding("Embedder", "turned off; search runs on keywords.")
    try:
        if (model := embedder.get()) is None:
            remedy = "Restart `daybook serve` where it can reach huggingface.co, or set DAYBOOK_EMBEDDER to a folder."
            return Finding("Embedder", f"{name} is not on this machine, so search runs on keywords.", remedy)
        model.embed_passages(["A test."])
    except Exception as error:  # Whatever a model file or an endpoint throws is the diagnosis.
        return Finding("Embedder", f"{name} fails ({error}).", "Check the DAYBOOK_EMBEDDER settings.")
    return Finding("Embedder", f"{name} works.")


def check_language_model() -> Finding:
    if not (name := gateway.model_name()):
        return Finding("Language model", "none is set; the built-in methods are used.")
    from memory.llm import endpoint  # Large, and of no use without a model.

    question = {"model": name, "messages": [{"role": "user", "content": "Reply with OK."}]}
    try:
        endpoint.complete(question)
    except ModelError as error:
        remedy = "Check DAYBOOK_LLM_URL (it ends in /v1), DAYBOOK_LLM_MODEL and DAYBOOK_LLM_KEY."
        return Finding("Language model", f"{name} fails. {error}", remedy)
    return Finding("Language model", f"{name} answers.")


def check_disk() -> Finding:
    free = shutil.disk_usage(settings.DAYBOOK_HOME).free
    remedy = "Free some space, or move DAYBOOK_HOME to a larger disk." if free < LEAST_FREE_BYTES else ""
    return Finding("Disk", f"{free / 2**30:.1f} GB free at {settings.DAYBOOK_HOME}.", remedy)
