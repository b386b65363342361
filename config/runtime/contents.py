"""This module tells whether a database holds anything to lose. Its schema may be old, so no model is read whole."""

from django.db import connection

from memory.identity.models import User

_OUR_TABLES = ("memory_", "reflection_", "contexts_")
_BOOKKEEPING = {"memory_jobrun"}
# The first start makes these rows. Any change that the admin makes to them adds an audit event.
_FIRST_ROWS = {
    "memory_tenant": 1,
    "memory_user": 1,
    "memory_space": 1,
    "memory_membership": 1,
    "memory_agentkey": 1,
    "memory_auditevent": 2,
}


def holds_data() -> bool:
    return User._meta.db_table in connection.introspection.table_names() and User.objects.exists()


def was_used() -> bool:
    """Tells whether the database holds more than the admin and the key that the first `serve` makes."""
    if not holds_data():
        return False
    ours = {table for table in connection.introspection.table_names() if table.startswith(_OUR_TABLES)}
    counts = {table: count for table in ours - _BOOKKEEPING if (count := _count_a_few(table))}
    return counts != _FIRST_ROWS or not User.objects.filter(username="admin", last_login=None).exists()


def _count_a_few(table: str) -> int:
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT 1 FROM {connection.ops.quote_name(table)} LIMIT {max(_FIRST_ROWS.values()) + 1}")
        return len(cursor.fetchall())
