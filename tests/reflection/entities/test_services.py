import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from memory.identity.models import AuditEvent
from memory.identity.spaces.members import add_member
from memory.memories.models import Memory
from reflection.entities.models import Entity
from reflection.entities.regrouping import likely_duplicates
from reflection.reader.tags import Named
from reflection.signals.services import create_signal
from tests.fixtures.entities import ANA, BISCUIT, link, subject
from tests.fixtures.memories import remember
from tests.fixtures.people import agent, api, person

ANNIE = Named("person", "Annie")


@pytest.fixture(autouse=True)
def _keywords_only(settings):
    settings.DAYBOOK_EMBEDDER = settings.DAYBOOK_RERANKER = ""


@pytest.fixture
def ana(owner):
    return subject(owner, "My sister Ana teaches maths.", ANA)


def names(client, **query):
    return sorted(each["name"] for each in client.get("/entities", query).json()["results"])


def test_the_list_is_searched_by_any_alias_however_it_is_written(owner, team, ana):
    subject(owner, "Zoë roasts our tea.", Named("person", "Zoë"), space=team.id)
    client = api(owner)
    client.patch(f"/entities/{subject(owner, 'Biscuit hates baths.', BISCUIT)}", {"aliases": ["小饼干"]})

    assert client.get(f"/entities/{ana}").json() == {
        "id": str(ana),
        "space": str(owner.user.personal_space_id),
        "name": "Ana",
        "kind": "person",
        "aliases": ["Ana", "My sister"],
        "relation": "sister",
    }
    assert [names(client, q=q) for q in ("ＺＯＥ", "sister", "饼干", "%")] == [["Zoë"], ["Ana"], ["Biscuit"], []]
    assert (names(client, kind="pet"), names(client, space="team")) == (["Biscuit"], ["Zoë"])


def test_the_list_is_paged_with_as_many_queries_however_long(owner, ana):
    def queries():
        with CaptureQueriesContext(connection) as captured:
            client.get("/entities")
        return len(captured)

    client = api(owner)
    queries()
    few = queries()
    for name in ("Kyoto", "Lisbon", "Porto"):
        subject(owner, f"{name} has a good market.", Named("place", name))
    assert queries() == few
    first = client.get("/entities?limit=3").json()
    assert [each["name"] for each in client.get(first["next"]).json()["results"]] == ["Ana"]


def test_one_whose_memories_are_in_the_trash_is_out_of_sight_until_they_return(owner, ana):
    client, memory = api(owner), Memory.objects.get()
    client.delete(f"/memories/{memory.id}")
    assert (names(client), client.get(f"/entities/{ana}").status_code) == ([], 404)
    client.post(f"/memories/{memory.id}/restore")
    assert names(client) == ["Ana"]


def test_only_what_a_person_adds_is_stored_and_later_mentions_find_it(owner, ana):
    client = api(owner)
    changes = {"name": "Ana Silva", "aliases": ["ana", "My sister", "Nini", "nini"], "relation": None}
    reply = client.patch(f"/entities/{ana}", changes).json()

    assert (reply["name"], reply["relation"]) == ("Ana Silva", None)
    assert Entity.objects.values_list("given_aliases", "edited").get() == (["Nini"], True)
    assert subject(owner, "Nini plays the oboe.", Named("person", "Nini")) == ana
    assert client.patch(f"/entities/{ana}", {"name": "", "relation": "friend"}).json()["name"] == "Nini"


@pytest.mark.parametrize(
    "changes", [{"name": "a\nb"}, {"name": "x" * 201}, {"kind": "ghost"}, {"relation": "x"}, {"aliases": ["a"] * 101}]
)
def test_a_bad_change_is_refused(owner, ana, changes):
    assert api(owner).patch(f"/entities/{ana}", changes).status_code == 400


def test_a_merge_keeps_every_name_and_mention(owner, team, ana):
    annie, client = subject(owner, "Annie plays the oboe.", ANNIE), api(owner)
    shared = subject(owner, "Annie orders the cups.", ANNIE, space=team.id)
    client.patch(f"/entities/{annie}", {"name": "Annie S."})
    assert [client.post(f"/entities/{annie}/merge", {"into": into}).status_code for into in (annie, shared)] == [
        400
    ] * 2

    merged = client.post(f"/entities/{annie}/merge", {"into": ana}).json()

    assert (merged["id"], merged["relation"]) == (str(ana), "sister")
    assert set(merged["aliases"]) == {"Ana", "Annie", "Annie S.", "My sister"}
    assert len(client.get("/memories", {"about": ana}).json()["results"]) == 2
    assert client.get(f"/entities/{annie}").status_code == 404
    assert AuditEvent.objects.get(action="entity.merge").details == {"merged": str(annie)}


def test_a_split_takes_the_chosen_lines_and_they_stay_when_read_again(owner, ana):
    other, bare = remember(owner, "Ana audits our accounts."), Named("person", "Ana")
    signal, client = create_signal(owner, text="Send Ana the receipts."), api(owner)
    assert link(other, bare) == link(signal, bare) == [ana]
    everything = {"memories": [each.id for each in Memory.objects.all()], "signals": [signal.id]}
    for refused in ({}, everything, {"memories": [other.id, signal.space_id]}, {"aliases": ["Bo"]}):
        assert client.post(f"/entities/{ana}/split", refused).status_code == 400

    new = client.post(f"/entities/{ana}/split", {"memories": [other.id], "signals": [signal.id], "name": "Ana Ruiz"})

    assert (new.status_code, new.json()["name"], new.json()["relation"]) == (201, "Ana Ruiz", None)
    assert [str(each) for each in link(other, bare)] == [new.json()["id"]]
    assert [each.name for each in likely_duplicates(owner, entity_id=ana)] == ["Ana Ruiz"]


def test_a_split_by_alias_undoes_a_merge(owner, ana):
    client = api(owner)
    client.post(f"/entities/{subject(owner, 'Annie plays the oboe.', ANNIE)}/merge", {"into": ana})
    assert client.post(f"/entities/{ana}/split", {"aliases": ["annie"]}).json()["aliases"] == ["Annie"]
    assert names(client) == ["Ana", "Annie"]


def test_deleting_leaves_the_memories(owner, ana):
    assert api(owner).delete(f"/entities/{ana}").status_code == 204
    assert [each["about"] for each in api(owner).get("/memories").json()["results"]] == [[]]


def test_a_write_key_neither_removes_one_nor_overwrites_a_person(owner, ana):
    annie, client = subject(owner, "Annie plays the oboe.", ANNIE), agent(owner)
    assert [client.patch(f"/entities/{ana}", {"name": name}).status_code for name in "AB"] == [200, 200]
    api(owner).patch(f"/entities/{ana}", {"name": "Ana Silva"})
    replies = [
        client.patch(f"/entities/{ana}", {"name": "C"}),
        client.post(f"/entities/{ana}/merge", {"into": annie}),
        client.post(f"/entities/{annie}/merge", {"into": ana}),
        client.post(f"/entities/{ana}/split", {"aliases": ["Ana"]}),
        client.delete(f"/entities/{annie}"),
        client.post(f"/entities/{annie}/erase"),
        agent(owner, "read").patch(f"/entities/{annie}", {"name": "C"}),
    ]
    assert {reply.status_code for reply in replies} == {403}


def test_a_reader_reads_and_others_find_nothing(owner, teammate, team, ana):
    shared, reader = subject(owner, "Annie orders the cups.", ANNIE, space=team.id), person("reader")
    add_member(owner, space=team.id, username="reader", role="reader")
    assert (names(api(reader)), api(reader).patch(f"/entities/{shared}", {"name": "x"}).status_code) == (["Annie"], 403)
    client = api(teammate)
    assert client.post(f"/entities/{shared}/merge", {"into": ana}).json() == client.get(f"/entities/{team.id}").json()
    assert client.patch(f"/entities/{shared}", {"relation": "sister"}).status_code == 400
