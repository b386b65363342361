"""A write key clears only live history, and what it unlearns can be restored."""

import pytest
from django.db import transaction

from memory.conversations.models import Message, Round, Stream
from memory.conversations.recording import record_round
from memory.erasure import replay
from memory.identity.applications.services import create_application
from memory.identity.keys import create_key
from memory.jobs import runner
from memory.memories.models import Memory
from reflection.signals.models import Signal
from tests.fixtures.conversations import exchange
from tests.fixtures.memories import learn, texts
from tests.fixtures.people import Api, agent, api
from tests.memory.erasure.helpers import tables_holding
from tests.memory.transfer.imports.helpers import imported
from tests.memory.transfer.imports.samples import lines, said

LIKING, LEASE = "I prefer green tea.", "The lease runs out on 15 March."
CLEARS = ["/chat/sessions", "/aip-api/v1/chat/sessions", "/chat/sessions/owner:unknown/memory", "/conversations/items"]


@pytest.fixture(autouse=True)
def _keywords_only(settings):
    settings.DAYBOOK_EMBEDDER = settings.DAYBOOK_RERANKER = ""


def test_imported_history_is_out_of_its_reach(owner):
    imported(owner, lines(said("I prefer short reports.")))
    stream, round_, client = Stream.objects.get(), Round.objects.get(), agent(owner)
    learn(owner, LIKING)
    for path in (f"/streams/{stream.id}", f"/rounds/{round_.id}", f"/chat/sessions/{stream.session_id}/memory"):
        assert client.delete(path).status_code == 403
    assert client.patch(f"/rounds/{round_.id}", {"outcome": "error"}).status_code == 403
    assert client.delete("/chat/sessions?learned=true").json() == {"deleted": 2, "erased": 0, "trashed": 1}
    assert (Message.objects.get().content, texts()) == ("I prefer short reports.", ["I prefer short reports."])


@pytest.mark.parametrize("path", [*CLEARS, "/streams/{stream}", "/rounds/{round}"])
def test_what_it_unlearns_waits_in_the_trash_with_its_quotes(owner, path):
    recorded = learn(owner, f"{LIKING} {LEASE}")
    address = path.format(stream=Stream.objects.get().id, round=recorded.id)
    assert agent(owner).delete(f"{address}?learned=true").status_code in (200, 204)

    client = api(owner)
    assert (Message.objects.count(), texts(), client.get("/signals").json()["results"]) == (0, [], [])
    memory = client.post(f"/memories/{Memory.objects.get(text=LIKING).id}/restore").json()
    assert (memory["status"], [source["quote"] for source in memory["sources"]]) == ("accepted", [LIKING])
    [signal] = client.get("/signals?status=trashed").json()["results"]
    assert client.post(f"/signals/{signal['id']}/reopen").json()["status"] == "open"
    assert Signal.objects.get().sources.get().quote == LEASE


def test_a_memory_said_in_two_streams_keeps_its_quotes_and_goes_with_the_second(owner):
    for source in "ab":
        learn(owner, LIKING, data_source=source)
    for source, in_force in [("a", [LIKING]), ("b", [])]:
        agent(owner).delete(f"/chat/sessions/owner:{source}/memory?learned=true")
        assert (texts(), Memory.objects.get().sources.count()) == (in_force, 2)


def test_what_is_in_the_trash_is_learned_again_when_it_is_said_again(owner):
    learn(owner, LIKING, LEASE)
    agent(owner).delete("/chat/sessions?learned=true")
    learn(owner, LIKING, LEASE)
    assert LIKING in texts()
    assert [signal["text"] for signal in api(owner).get("/signals").json()["results"]] == [LEASE]


@pytest.mark.parametrize("path", ["/chat/sessions", "/conversations/items"])
def test_a_restore_repeats_its_clear_without_making_it_an_erasure(owner, tmp_path, path):
    sent, client = [{"role": "user", "content": f"{LIKING} {LEASE}", "id": "1"}], agent(owner)
    record_round(owner, messages=sent)
    runner.run_to_end("reflect")
    with transaction.atomic():
        client.delete(f"{path}?learned=true")
        replay.save_log(tmp_path / "log.jsonl")
        transaction.set_rollback(True)
    replay.replay_log(tmp_path / "log.jsonl")
    assert (Message.objects.count(), texts(), Signal.objects.get().status) == (0, [], "trashed")
    assert LIKING in texts("trashed")
    assert record_round(owner, messages=sent).stored


def test_emptying_the_trash_erases_its_signals_and_a_restore_repeats_that(owner, tmp_path):
    learn(owner, "Remind me to call Zanzibar on 15 March.")
    Memory.objects.all().delete()
    agent(owner).delete("/chat/sessions?learned=true")
    with transaction.atomic():
        assert api(owner).post("/trash/erase").json()["signals"] == 1
        replay.save_log(tmp_path / "log.jsonl")
        transaction.set_rollback(True)
    replay.replay_log(tmp_path / "log.jsonl")
    assert tables_holding("Zanzibar") == []


def test_an_applications_key_still_erases_for_its_users(tenant_admin):
    application = create_application(tenant_admin, name="Bot")
    secret = create_key(tenant_admin, name="Bot", scope="delegate", application=application.id).secret
    client = Api(secret, {"Daybook-User": "ann"})
    client.post("/rounds", {"messages": exchange(LIKING)})
    runner.run_to_end("reflect")
    Stream.objects.update(imported=True)
    assert client.delete("/chat/sessions?learned=true").json()["erased"] == 1
    assert tables_holding("green tea") == []


def test_it_cannot_overwrite_a_profile_line_that_a_person_wrote(owner):
    client = agent(owner)
    for writer, status in [(api(owner), 403), (client, 200)]:
        line = writer.post("/profile/lines", {"section": "explicit", "text": "Runs a tea shop."}).json()
        assert client.patch(f"/profile/lines/{line['id']}", {"text": "x"}).status_code == status
