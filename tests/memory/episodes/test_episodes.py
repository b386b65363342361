from datetime import timedelta

import pytest
from django.db import transaction
from django.utils import timezone

from memory.conversations.entities import find_identifiers
from memory.conversations.models import Message, Round
from memory.episodes.models import Episode
from memory.erasure import replay
from memory.identity.spaces.services import update_space
from memory.index.models import Passage
from memory.memories import corrections, verdicts
from memory.memories.categories.services import set_muted
from memory.memories.ledger import open_ledger
from memory.memories.models import Memory
from memory.search import reindexing
from memory.search.episodes import outdated_episodes, recallable_episodes
from memory.search.services import NO_FILTERS, Filters, search
from tests.fixtures.changes import end
from tests.fixtures.episodes import FAULT, NOVEL, expire, talk, told
from tests.fixtures.memories import remember
from tests.fixtures.people import agent, api
from tests.memory.erasure.helpers import MARKER, secret, tables_holding
from tests.memory.transfer.exports.helpers import export
from tests.memory.transfer.imports.helpers import imported

DECISION = (secret(), f"Order the {MARKER} posters from Printhaus by Friday.")
after_cleanup_too = pytest.mark.parametrize("expired", [False, True])


def decided(actor, *, expired):
    talk(actor, NOVEL, DECISION)
    assert MARKER in told()[0]
    if expired:
        expire()
    return Memory.objects.get(text__contains=MARKER)


def handed(actor):
    client = agent(actor)
    ways = [
        client.get("/episodes").json()["results"],
        client.post("/search", {"query": "novel", "kinds": ["episode"]}).json()["results"],
        [hit for hit in search(actor, query="novel", unasked=True, episodes=True) if hit.kind == "episode"],
        recallable_episodes(actor, NO_FILTERS, None),
    ]
    [count] = set(map(len, ways))
    return count


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("Ticket TCK-4821: E4012, 0x80070057 and ERR_TIMED_OUT.", ["TCK-4821", "E4012", "0x80070057", "ERR_TIMED_OUT"]),
        ("My order number is 55012, see #4821 and 112-4455667-1234567.", ["55012", "#4821", "112-4455667-1234567"]),
        ("工单号是88213，エラーコード：5003が出ます", ["88213", "5003"]),
        ("Order 200 cups. GPT-4 in 1080p on 2026-03-04 for COVID-19, 100MG. The ticket was 120.50.", []),
    ],
)
def test_identifiers_are_found_by_shape_or_label(text, found):
    assert find_identifiers(text) == found


def test_it_is_listed_read_and_deleted_for_good(owner):
    [recorded] = talk(owner, FAULT, data_source="desk", conversation="c1")
    assert {"BK-7731", "TCK-48213"} <= set(Round.objects.get(id=recorded.id).entities)
    client, data = api(owner), export(owner)
    [listed] = client.get("/episodes", {"data_source": "desk", "until": timezone.now().date()}).json()["results"]
    assert (listed["conversation"], listed["open"], listed["sources"][0]["role"]) == ("c1", True, "user")
    assert client.get(f"/episodes/{listed['id']}").json() == listed
    assert client.get("/episodes", {"since": "2999-01-01"}).json()["results"] == []
    assert agent(owner, "read").delete(f"/episodes/{listed['id']}").status_code == 403

    assert client.delete(f"/episodes/{listed['id']}").status_code == 204
    imported(owner, data)
    talk(owner, NOVEL, data_source="desk", conversation="c1")
    assert "7731" not in Episode.objects.get().text


def test_search_and_evidence_find_it_only_when_asked_to(owner):
    talk(owner, NOVEL, data_source="books", conversation="c1", metadata={"shop": 1})
    expire()
    reindexing.rebuild()
    query, client = "the novel that you recommended", api(owner)
    assert search(owner, query=query) == []
    [hit] = search(owner, query=query, episodes=True)
    assert (hit.kind, hit.text, hit.conversation, hit.data_source) == ("episode", told()[0], "c1", "books")
    assert (hit.version, hit.thread_id) == (1, None)
    for kinds in ([], ["episode"]):
        reply = client.post(
            "/evidence", {"question": "Which novel was suggested for my train journey?", "kinds": kinds}
        )
        assert (reply.status_code, "Overstory" in reply.text) == (200, bool(kinds))

    earlier = timezone.now() - timedelta(days=1)
    passing = [Filters(data_source="books", metadata={"shop": 1}, since=earlier), Filters(kinds=["episode"])]
    failing = [Filters(data_source="x"), Filters(metadata={"shop": 2}), Filters(as_of=earlier), Filters(role="user")]
    for filters in (*passing, *failing, Filters(kinds=["memory"])):
        found = search(owner, query=query, filters=filters, episodes=True), recallable_episodes(owner, filters, None)
        assert [*map(len, found)] == [filters in passing] * 2


@after_cleanup_too
def test_it_is_withheld_with_a_memory_or_in_a_space_that_reviews_everything(owner, expired):
    memory = decided(owner, expired=expired)
    for on in (True, False):
        set_muted(owner, category_id=memory.category_id, muted=on)
        assert handed(owner) == (not on)
    for on in (True, False):
        update_space(owner, space="personal", hold_for_review=on)
        assert handed(owner) == (not on)
    verdicts.reject_memory(owner, memory_id=memory.id)
    assert handed(owner) == 0
    assert len(api(owner).get("/episodes").json()["results"]) == 1


def test_what_was_rejected_is_left_out_when_it_is_said_again(owner):
    verdicts.reject_memory(owner, memory_id=remember(owner, secret()).id)
    talk(owner, NOVEL, DECISION)
    assert MARKER not in told()[0]
    assert handed(owner) == 1


@after_cleanup_too
def test_it_is_outdated_with_its_memory(owner, expired):
    memory, ids = decided(owner, expired=expired), {Episode.objects.get().id}
    assert outdated_episodes(ids) == set()
    end(memory, by=remember(owner, "The launch has no print at all."))
    assert outdated_episodes(ids) == ids
    assert outdated_episodes(ids, memory.at - timedelta(seconds=1)) == set()


@after_cleanup_too
@pytest.mark.parametrize("by_model", [False, True])
def test_an_erased_memory_leaves_it(owner, expired, by_model):
    memory, data = decided(owner, expired=expired), export(owner)
    if by_model:
        Episode.objects.update(method="llm", text=f"User: Settled on {MARKER}.")
    api(owner).post(f"/memories/{memory.id}/erase")
    imported(owner, data)
    assert tables_holding() == []
    assert "Overstory" in told()[0]


@after_cleanup_too
def test_a_forgotten_memory_leaves_it(owner, expired):
    memory = decided(owner, expired=expired)
    with open_ledger(memory.space) as ledger:
        corrections.take_out_of_force(ledger, memory, status="trashed", reason="forget")
    assert not {"memory_episode", "memory_episodesource"} & set(tables_holding())
    assert not Passage.objects.filter(episode__isnull=False, text__contains=MARKER).exists()
    assert handed(owner) == 1


def test_an_erased_reply_leaves_it(owner):
    talk(owner, NOVEL, FAULT)
    api(owner).post(f"/messages/{Message.objects.get(content=NOVEL[1]).id}/erase")
    assert tables_holding("Overstory") == []
    assert "TCK-48213" in told()[0]


@after_cleanup_too
@pytest.mark.parametrize(
    "path", ["/chat/sessions", "/chat/sessions/{}/memory", "/conversations/items?data_source=desk"]
)
def test_a_clear_takes_it_also_after_a_restore(owner, expired, path, tmp_path):
    [recorded] = talk(owner, NOVEL, data_source="desk")
    if expired:
        expire()
    with transaction.atomic():
        assert agent(owner).delete(path.format(recorded.session_id)).status_code in (200, 204)
        assert tables_holding("Overstory") == []
        replay.save_log(tmp_path / "log")
        transaction.set_rollback(True)
    assert told()
    replay.replay_log(tmp_path / "log")
    assert tables_holding("Overstory") == []


@after_cleanup_too
def test_an_export_brings_it_without_what_the_space_has_erased(owner, outsider, expired):
    decided(owner, expired=expired)
    api(outsider).post(f"/memories/{remember(outsider, secret()).id}/erase")
    imported(outsider, export(owner))
    [hit] = search(outsider, query="novel", filters=Filters(kinds=["episode"]))
    assert "Overstory" in hit.text and MARKER not in hit.text
