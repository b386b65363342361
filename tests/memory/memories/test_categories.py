from memory.conversations.models import Message
from memory.identity.models import AuditEvent
from memory.identity.spaces.members import change_role
from tests.contexts.helpers import memory, recall, start
from tests.fixtures.conversations import say
from tests.fixtures.people import agent, api


def test_muting_hides_a_category_from_all_that_is_unasked_and_unmuting_reverses_it(owner, site_project):
    say(owner, "I take insulin daily.", "Noted, about your routine.")
    row = memory(owner, "I take insulin.", "Health", said_in=Message.objects.get(role="user"))

    def unasked():
        session = str(start(owner, project=site_project.id))
        recalled = [recall(owner, query)["text"] for query in ("insulin", "routine")]
        return ["insulin" in session, "Health" in session, *("insulin" in text for text in recalled)]

    assert all(unasked())
    muted = agent(owner).post(f"/categories/{row.category_id}/mute").json()
    assert (muted["muted"], muted["name"], "insulin" in muted["summary"]) == (True, "Health", True)
    assert not any(unasked())
    assert str(row.id) in [hit["id"] for hit in api(owner).post("/search", {"query": "insulin"}).json()["results"]]
    assert api(owner).get("/categories", {"muted": "true"}).json()["results"] == [muted]
    api(owner).post(f"/categories/{row.category_id}/unmute")
    assert all(unasked())
    assert AuditEvent.objects.filter(action__in=["category.mute", "category.unmute"]).count() == 2


def test_only_a_writer_mutes(owner, teammate, outsider, team):
    address = f"/categories/{memory(owner, 'We ship on Fridays.', space=team.id).category_id}/mute"
    change_role(owner, space=team.id, username="teammate", role="reader")
    clients = (api(teammate), agent(owner, "read"), api(outsider))
    assert [client.post(address).status_code for client in clients] == [403, 403, 404]
    assert "We ship on Fridays." in api(teammate).get("/categories").json()["results"][0]["summary"]


def test_a_summary_puts_the_most_important_first_and_stops_at_its_cap(owner, settings):
    settings.DAYBOOK_CATEGORY_SUMMARY_CHARACTERS = 100
    memory(owner, "Said\noften.", times_said=9, times_recalled=9)
    for number in range(10):
        memory(owner, f"Said once, number {number}.")
    memory(owner, "Another.", "Second")
    page = api(owner).get("/categories", {"limit": 1}).json()
    [category] = page["results"]
    assert category["summary"].startswith("- Said often. (")
    assert (len(category["summary"].splitlines()), category["memory_count"]) == (3, 11)
    assert api(owner).get(page["next"]).json()["results"][0]["name"] == "Second"
