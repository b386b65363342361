from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from uuid import uuid4

import pytest
from django.db import connection

from memory.conversations.models import Message, Round, Stream
from memory.conversations.recording import record_round
from memory.identity.spaces.projects import create_project
from memory.identity.spaces.services import update_space
from tests.fixtures.conversations import exchange, say
from tests.fixtures.people import agent, api, person


def test_a_round_is_stored_with_its_labels(owner, team):
    project, receipt = create_project(owner, space="team", path="shop"), uuid4()
    update_space(owner, space="personal", glossary={"Revenue": ["takings"]})
    body = {"data_source": "sales", "project": "team/shop", "at": "2026-03-02T09:14:00Z", "metadata": {"ticket": 7}}
    reply = agent(owner).post("/rounds", body | {"receipts": [receipt], "messages": exchange("Takings by shop_id?")})
    stored = Round.objects.get()
    assert reply.status_code == 201
    assert reply.json() == {
        "id": str(stored.id),
        "session_id": "owner:sales",
        "index": 1,
        "stored": True,
        "expires_at": "2026-04-01T09:14:00Z",
    }
    assert (stored.project, stored.metadata, stored.receipt_ids) == (project, {"ticket": 7}, [receipt])
    assert stored.entities == ["Revenue", "shop_id"]
    assert {message.at for message in stored.messages.all()} == {datetime(2026, 3, 2, 9, 14, tzinfo=UTC)}


def test_an_error_leaves_nothing(owner):
    reply = api(owner).post("/rounds", {"outcome": "error", "messages": exchange()}).json()
    assert reply == {"id": None, "session_id": "owner:unknown", "index": None, "stored": False, "expires_at": None}
    assert not Stream.objects.exists()
    assert say(owner, outcome="refusal").stored


def test_a_repeat_is_not_stored_twice(owner):
    first = {"role": "user", "content": "Hello", "id": "m1"}
    original = record_round(owner, messages=[first, first])
    again = record_round(owner, messages=[first])
    assert (again.stored, again.id, again.index) == (False, original.id, 1)
    record_round(
        owner, messages=[first, first | {"content": "Edited"}, *exchange("Yes", "Yes"), *exchange("Yes", "No")]
    )
    contents = Message.objects.order_by("sequence").values_list("content", flat=True)
    assert list(contents) == ["Hello", "Edited", "Yes", "Yes", "Yes", "No"]


def test_similar_names_never_share_a_key(db):
    people = [person("john_doe"), person("john-doe")]
    sources = ["a:b", "a%3Ab", "a~3Ab", "a/b", "a b", "a b ", "A:b", "销售", "a:b:imported"]
    keys = {say(someone, data_source=source).session_id for someone in people for source in sources}
    archive = Stream.objects.create(space=people[0].user.personal_space, data_source="a:b", imported=True)
    assert len(keys | {archive.session_id}) == Stream.objects.count() == 19


@pytest.mark.parametrize(
    ("body", "status", "field"),
    [
        ({"messages": []}, 400, "messages"),
        ({"messages": "hello"}, 400, "messages"),
        ({"messages": exchange() * 101}, 413, "messages"),
        ({"messages": exchange(answer="x" * (1024 * 1024 + 1))}, 413, "messages.1.content"),
        ({"messages": exchange("a\x00")}, 400, "messages.0.content"),
        ({"messages": exchange(), "data_source": "x" * 201}, 400, "data_source"),
        ({"messages": exchange(), "outcome": "fine"}, 400, "outcome"),
    ],
)
def test_bad_input_is_named(owner, body, status, field):
    reply = api(owner).post("/rounds", body)
    assert (reply.status_code, list(reply.json()["details"])) == (status, [field])


def test_a_key_needs_to_write_the_personal_space(owner, team):
    for client in (agent(owner, scope="read"), agent(owner, spaces=["team"])):
        assert client.post("/rounds", {"messages": exchange()}).status_code == 403


def test_parallel_writers_get_ordered_indexes_and_no_twins(transactional_db):
    owner = person("owner")

    def write(number):
        try:
            repeat = {"role": "system", "content": "Be brief.", "id": "prompt"}
            return record_round(owner, messages=[repeat, *exchange(f"Question {number}")]).index
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as pool:
        assert sorted(pool.map(write, range(12))) == list(range(1, 13))
    assert list(Message.objects.order_by("round__index", "sequence").values_list("sequence", flat=True)) == [
        *range(1, 26)
    ]
    assert list(Round.objects.order_by("at").values_list("index", flat=True)) == list(range(1, 13))
