from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from memory.identity.spaces.members import add_member
from memory.identity.spaces.services import update_space
from memory.memories.importance import WEIGHTS, most_important_first
from memory.memories.models import Memory
from memory.memories.services import create_memory, mark_recalled
from tests.fixtures.people import agent, api, person


def texts(client, query=""):
    return [memory["text"] for memory in client.get(f"/memories{query}").json()["results"]]


def write(client, text, **fields):
    reply = client.post("/memories", {"text": text, **fields})
    assert reply.status_code == 201, reply.json()
    return reply.json()


def test_a_written_memory_is_in_force_at_its_kinds_weight(owner):
    client = agent(owner)
    memory = write(client, "The shop opens in Japan.", kind="decision", at="2026-03-01T10:00:00Z", metadata={"n": 1})
    assert (memory["status"], memory["stage"], memory["category"]) == ("accepted", "active", "decisions")
    assert (memory["importance"], memory["metadata"], memory["author"]) == (0.8, {"n": 1}, "owner")
    source = {"quote": memory["text"], "at": memory["at"], "speaker": "", "message": None, "is_context": False}
    assert memory["sources"] == [source]
    assert client.get(f"/memories/{memory['id']}").json() == memory
    assert (texts(client, "?kind=decision"), texts(client, "?kind=fact")) == ([memory["text"]], [])
    assert Memory.objects.get().passages.count() == 1


@pytest.mark.parametrize(
    ("body", "status"),
    [
        ({"text": " "}, 400),
        ({"text": "a\x00b"}, 400),
        ({"text": "x" * 10_001}, 413),
        ({"text": "x", "kind": "rumour"}, 400),
        ({"text": "x", "category": "a\nb"}, 400),
        ({"text": "x", "kind": "fact", "severity": "high"}, 400),
        ({"text": "x", "space": "nowhere"}, 404),
    ],
)
def test_bad_input_is_refused(owner, body, status):
    assert api(owner).post("/memories", body).status_code == status
    assert not Memory.objects.exists()


def test_a_secret_is_masked(owner):
    assert "4111" not in str(write(api(owner), "My card is 4111 1111 1111 1111.")["sources"])
    assert Memory.objects.get().text == "My card is [masked card]."


def test_editing_the_text_keeps_the_rest_and_the_history(owner):
    client = api(owner)
    first = write(client, "Test the backups.", kind="lesson", category="Ops", severity="high", metadata={"a": 1})
    address = f"/memories/{first['id']}"
    edited = client.patch(address, {"text": "Test the backups monthly.", "version": 1}).json()
    assert edited == first | {"text": "Test the backups monthly.", "version": 2}
    assert client.patch(address, {"text": "Too late.", "version": 1}).status_code == 409
    assert Memory.objects.get().passages.get().text == "Test the backups monthly."
    assert client.post(f"{address}/restore", {"version": 1}).json()["text"] == "Test the backups."
    history = client.get(f"{address}/history").json()["results"]
    assert [change["reason"] for change in history] == ["restore", "edit", "write"]


def test_an_edit_may_not_make_a_twin(owner):
    client = api(owner)
    write(client, "I like tea.")
    other = write(client, "I like coffee.")
    assert client.patch(f"/memories/{other['id']}", {"text": "I like tea"}).status_code == 409
    assert sorted(texts(client)) == ["I like coffee.", "I like tea."]


def test_trash_and_restore(owner):
    client = agent(owner)
    address = f"/memories/{write(client, 'I like tea.')['id']}"
    assert client.delete(address).status_code == 204
    assert (texts(client), texts(client, "?status=trashed")) == ([], ["I like tea."])
    assert not Memory.objects.get().passages.exists()
    assert client.post(f"{address}/restore").json()["status"] == "accepted"
    assert client.post(f"{address}/keep").json()["kept"]
    assert not client.post(f"{address}/unkeep").json()["kept"]


def test_a_pruned_memory_comes_only_by_filter_until_it_is_said_again(owner):
    client = api(owner)
    write(client, "I like tea.")
    Memory.objects.update(stage="pruned")
    assert (texts(client), texts(client, "?stage=pruned")) == ([], ["I like tea."])
    assert write(client, "I like tea.")["stage"] == "active"


def test_a_space_can_hold_everything_for_review(owner):
    update_space(owner, space="personal", hold_for_review=True)
    client = agent(owner)
    address = f"/memories/{write(client, 'I like tea.')['id']}"
    assert write(client, "I like tea.")["status"] == "pending"
    client.delete(address)
    assert client.post(f"{address}/restore").json()["status"] == "pending"
    assert api(owner).post(f"{address}/accept").json()["status"] == "accepted"
    assert client.patch(address, {"text": "I like gin."}).json()["status"] == "pending"


def test_a_reader_and_a_read_key_change_nothing(owner, team, outsider):
    reader = person("reader")
    add_member(owner, space="team", username="reader", role="reader")
    address = f"/memories/{write(api(owner), 'We sell tea.', space='team')['id']}"
    for client, status in ((api(reader), 403), (agent(owner, "read"), 403), (api(outsider), 404)):
        acts = [client.post(f"{address}/{act}") for act in ("accept", "reject", "keep", "restore", "share")]
        acts += [client.patch(address, {"text": "No."}), client.delete(address)]
        assert {reply.status_code for reply in acts} == {status}
    assert texts(api(reader)) == ["We sell tea."]


@pytest.mark.django_db(transaction=True)
def test_the_same_fact_ten_times_in_parallel_is_one_memory(owner):
    def send(_number):
        try:
            return create_memory(owner, text="Our office is in Leeds.").id
        finally:
            connection.close()

    with ThreadPoolExecutor(10) as pool:
        assert len(set(pool.map(send, range(10)))) == 1
    assert Memory.objects.get().times_said == 10


def test_importance_rises_with_use_and_falls_with_disuse(owner):
    memory = create_memory(owner, text="I like tea.", kind="fact")
    mark_recalled([memory.id])
    memory.refresh_from_db()
    assert memory.importance == 0.6
    memory.touched_at -= timedelta(days=180)
    assert memory.importance == 0.3
    memory.kept = True
    assert memory.importance == 0.6


def test_the_database_orders_as_importance_does(owner):
    for number, kind in enumerate([*WEIGHTS] * 2):
        memory = create_memory(owner, text=f"Item {number}", kind=kind)
        touched_at = timezone.now() - timedelta(days=number * 37 % 200)
        Memory.objects.filter(id=memory.id).update(times_recalled=number * 5 % 7, touched_at=touched_at)
    ordered = [memory.importance for memory in Memory.objects.order_by(*most_important_first())]
    assert len(set(ordered)) > 10
    assert ordered == sorted(ordered, reverse=True)


def test_listing_takes_the_same_queries_for_any_number(owner, django_assert_max_num_queries):
    for number in range(8):
        create_memory(owner, text=f"Item {number}")
    client = api(owner)
    with django_assert_max_num_queries(5):
        assert len(texts(client)) == 8
