from contexts.history.services import get_history
from memory.conversations import hooks
from memory.conversations.models import Round, Stream
from memory.conversations.recording import record_round
from memory.identity.spaces.members import change_role
from memory.index.models import Passage
from memory.notes.models import Note
from tests.fixtures.conversations import archive, exchange, hearing, say
from tests.fixtures.people import agent, api

CALL = {"id": "c1", "function": {"name": "run_sql", "arguments": '{"sql": "SELECT 1\\nFROM `teas`"}'}}
WITH_TOOL = [
    {"role": "system", "content": "Be brief."},
    {"role": "user", "content": "How many teas?", "id": "m1"},
    {"role": "assistant", "content": None, "tool_calls": [CALL]},
    {"role": "tool", "tool_call_id": "c1", "content": "1"},
    {"role": "assistant", "content": "One."},
]


def found(actor, query):
    return [hit["text"] for hit in api(actor).post("/search", {"query": query, "kinds": ["message"]}).json()["results"]]


def test_a_round_reads_back(owner, teammate):
    recorded = record_round(owner, messages=WITH_TOOL, conversation="a")
    read = api(owner).get(f"/rounds/{recorded.id}").json()
    assert [message["role"] for message in read["messages"]] == [message["role"] for message in WITH_TOOL]
    assert read["messages"][2]["tool_calls"] == [{"id": "c1", **CALL["function"]}]
    assert (read["messages"][1]["source_id"], read["messages"][3]["tool_call_id"]) == ("m1", "c1")
    assert api(owner).get("/rounds?conversation=a").json()["results"] == [read]
    assert api(teammate).get(f"/rounds/{recorded.id}").status_code == 404


def test_an_error_leaves_history_and_search_until_it_is_restored(owner):
    recorded = say(owner, "Where is the lighthouse?", "North.")
    with hearing(hooks.round_marked_error) as marked, hearing(hooks.round_restored) as restored:
        for outcome, is_shown in [("refusal", True), ("error", False), ("error", False), ("success", True)]:
            assert agent(owner).patch(f"/rounds/{recorded.id}", {"outcome": outcome}).json()["outcome"] == outcome
            assert ("lighthouse" in get_history(owner).text) is is_shown
            assert ("Where is the lighthouse?" in found(owner, "lighthouse")) is is_shown
    assert len(marked) == len(restored) == 1


def test_a_secret_is_in_no_passage(owner):
    say(owner, "Charge my card 4242 4242 4242 4242")
    assert "Charge my card [masked card]" in found(owner, "charge card")


def test_what_a_person_deleted_does_not_come_back_with_a_resent_transcript(owner):
    said = [{"role": "user", "content": "My secret", "id": "m1"}]
    for client, comes_back in [(agent(owner), True), (api(owner), False)]:
        assert client.delete(f"/rounds/{record_round(owner, messages=said).id}").status_code == 204
        assert (Passage.objects.count(), Stream.objects.count()) == (0, 0)
        assert record_round(owner, messages=said).stored is comes_back
    assert not Stream.objects.exists()


def test_in_a_shared_space_only_a_person_who_writes_there_may_delete(owner, teammate, team):
    recorded = say(owner)
    stream = archive(recorded, team)
    change_role(owner, space="team", username="teammate", role="reader")
    for client in (agent(owner), api(teammate)):
        assert client.delete(f"/rounds/{recorded.id}").status_code == 403
        assert client.delete(f"/streams/{stream.id}").status_code == 403
    [thread] = api(teammate).get(f"/conversations?stream={stream.id}").json()["results"]
    assert len(api(teammate).get(f"/conversations/{thread['id']}/messages").json()["results"]) == 2
    assert api(owner).delete(f"/streams/{stream.id}").json()["deleted"] == 2


def test_a_good_round_is_saved_as_a_note(owner, team):
    recorded = record_round(owner, messages=WITH_TOOL)
    note = agent(owner).post(f"/rounds/{recorded.id}/note", {"space": "team"}).json()
    assert (note["title"], note["space"]) == ("How many teas?", str(team.id))
    assert (
        note["body"]
        == "## Question\n\nHow many teas?\n\n## Answer\n\nrun_sql:\n\n```\nSELECT 1\nFROM `teas`\n```\n\nOne.\n"
    )
    Round.objects.update(outcome="error")
    assert api(owner).post(f"/rounds/{recorded.id}/note").status_code == 409
    assert Note.objects.count() == 1


def test_an_idempotency_key_stores_a_round_once(owner):
    client = agent(owner, headers={"Idempotency-Key": "turn-1"})
    replies = [client.post("/rounds", {"messages": exchange()}).json() for _time in range(2)]
    assert replies[0] == replies[1]
    assert Round.objects.count() == 1
