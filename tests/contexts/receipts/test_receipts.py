from datetime import timedelta

from django.utils import timezone

from contexts.receipts.activity import open_receipts
from contexts.receipts.models import Receipt
from memory.identity.spaces.members import remove_member
from memory.identity.spaces.services import update_space
from memory.jobs import runner
from memory.notes.services import update_note
from tests.contexts.helpers import handed, memory, note, recall, start
from tests.fixtures.conversations import say
from tests.fixtures.memories import learn
from tests.fixtures.people import agent, api, pages


def queries():
    return set(Receipt.objects.values_list("query", flat=True))


def test_a_receipt_holds_the_query_and_the_versions_given_for_its_user_alone(owner, teammate, team):
    row, fact = note(owner, "Kiln", pinned=True), memory(owner, "I like tea.")
    update_note(owner, note_id=row.id, body="The kiln is hot.")
    session, recalled = start(owner)["receipt"], recall(owner, "kiln")["receipt"]
    update_note(owner, note_id=row.id, body="The kiln is cold.")
    receipt = agent(owner, "read").get(f"/receipts/{recalled}").json()
    assert (receipt["query"], receipt["items"]) == ("kiln", [{"id": str(row.id), "kind": "note", "version": 2}])
    given = api(owner).get(f"/receipts/{session}").json()["items"]
    assert [item["id"] for item in given] == [str(row.id), str(fact.category_id), str(fact.id)]
    for other in (api(teammate), agent(owner, spaces=[team.id])):
        assert other.get(f"/receipts/{recalled}").status_code == 404
    cited = api(owner).get("/receipts", {"round": say(owner, receipts=[session]).id}).json()["results"]
    assert [entry["id"] for entry in cited] == [session]


def test_a_secret_in_a_query_is_masked(owner):
    recall(owner, "Is 4111 1111 1111 1111 my card?")
    assert queries() == {"Is [masked card] my card?"}


def test_receipts_expire_as_rounds_do(owner, teammate):
    update_space(teammate, space="personal", retention_days=None)
    for actor, query, days in [(owner, "old", 31), (owner, "young", 29), (teammate, "kept for ever", 900)]:
        Receipt.objects.filter(id=recall(actor, query)["receipt"]).update(created_at=timezone.now() - timedelta(days))
    runner.run_to_end("cleanup")
    assert queries() == {"young", "kept for ever"}


def test_deleting_rounds_takes_their_queries(owner, teammate):
    first = say(owner, "Where is the 100% kiln?", data_source="a", receipts=[recall(owner, "cited")["receipt"]])
    for query, filters in [
        ("100% kiln", {}),
        ("for a", {"data_source": "a"}),
        ("for b", {"data_source": "b"}),
        ("_", {}),
    ]:
        recall(owner, query, **filters)
    recall(teammate, "kiln", data_source="a")
    session_id = say(owner, data_source="a").session_id
    api(owner).delete(f"/rounds/{first.id}")
    assert queries() - {""} == {"for a", "for b", "kiln", "_"}
    api(owner).delete(f"/chat/sessions/{session_id}/memory")
    assert queries() - {""} == {"for b", "kiln", "_"}


def test_an_erasure_blanks_the_queries_that_found_or_quote_what_it_erases(owner):
    fact = memory(owner, "I take insulin.")
    for query in ("Do I take insulin?", "weather"):
        recall(owner, query)
    for query in ("Remember: I take insulin. Daily.", "TAKE INSULIN"):
        assert not recall(owner, query, kinds=["note"])["items"]
    assert api(owner).post(f"/memories/{fact.id}/erase").status_code == 200
    assert queries() == {"", "weather"}


def test_the_activity_page_shows_a_reply_beside_what_it_was_handed_while_that_is_readable(owner, teammate, team):
    row = note(owner, "Kiln <i>rules</i>", "The kiln is hot.", space=team.id)
    receipt, foreign = (recall(actor, f"kiln {actor.user.name}")["receipt"] for actor in (teammate, owner))
    say(teammate, "May I touch it?", "Better not.", receipts=[receipt, foreign])
    update_note(owner, note_id=row.id, body="The kiln is cold.", version=1)
    client = pages(teammate)
    for address in ("/admin/activity/", f"/admin/activity/calls/{receipt}/"):
        text = client.get(address).text
        assert all(part in text for part in ("Better not.", "Kiln &lt;i&gt;rules", "Changed since version 1"))
        assert "kiln owner" not in text
    recall(teammate, "volcano")
    assert "1 of 2 recalls" in client.get("/admin/").text
    remove_member(owner, space=team.id, username="teammate")
    text = client.get("/admin/activity/calls/").text
    assert ("No longer available" in text, "rules" in text) == (True, False)


def test_a_turn_is_shown_with_what_was_recalled_first_and_a_profile_line_once(owner):
    learn(owner, "I live in Kyoto.")
    note(owner, "Kiln", "The kiln is hot.")
    handed(owner, "/context", query="kiln", data_source="other")
    [opened] = open_receipts(owner, Receipt.objects.all(), most_items=2)
    assert ([item.text for item in opened.items], opened.more) == (["Kiln", "I live in Kyoto."], 0)
