import pytest
from django.db import connection

from memory.core import sql

CALLS = {
    "execute": lambda: sql.execute("SELECT %(n)s::int", {"n": 7}),
    "execute_each": lambda: sql.execute_each("SELECT %(n)s::int", [{"n": 7}, {"n": 8}]),
    "fetch": lambda: sql.fetch("SELECT %(n)s::int", {"n": 7}),
    "fetch_batches": lambda: list(sql.fetch_batches("SELECT generate_series(1, %(n)s::int)", {"n": 7}, size=2)),
}


@pytest.mark.parametrize("name", CALLS)
def test_a_plain_statement_is_counted_once_and_passes_the_execute_wrappers(db, django_assert_num_queries, name):
    seen = []

    def note_down(execute, statement, *rest):
        seen.append(statement)
        return execute(statement, *rest)

    with django_assert_num_queries(1) as captured, connection.execute_wrapper(note_down):
        CALLS[name]()
    [statement] = seen
    assert statement.startswith("SELECT")
    assert statement in captured[0]["sql"]
