import pytest

from tests.promises.interface import RELEASED, breaks, current

BEFORE = [
    "POST /x",
    "POST /x gets 201.id string required",
    "POST /x sends body object optional",
    "POST /x sends body.kind string optional =a|b",
]


def test_the_openapi_schema_keeps_all_that_was_released():
    assert list(breaks(RELEASED.read_text().splitlines(), current())) == []


@pytest.mark.parametrize(
    ("old", "new", "problem"),
    [
        ("POST /x", "PUT /x", "is gone"),
        ("201.id", "201.key", "is gone"),
        ("id string", "id null|string", "changed its type"),
        ("string required", "string optional", "became optional"),
        ("kind string optional", "kind string required", "became required"),
        ("=a|b", "=a", "takes fewer values"),
    ],
)
def test_a_breaking_change_is_noticed(old, new, problem):
    assert next(breaks(BEFORE, [line.replace(old, new) for line in BEFORE])).endswith(problem)


def test_only_a_required_addition_breaks():
    additions = ["GET /y", "POST /x gets 201.at string required", "POST /x sends body.at string optional"]
    assert list(breaks(BEFORE, [line.replace("a|b", "a|b|c") for line in BEFORE] + additions)) == []
    for place in ("body.at", "?at"):
        assert len(list(breaks(BEFORE, [*BEFORE, f"POST /x sends {place} string required"]))) == 1
