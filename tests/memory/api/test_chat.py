from datetime import UTC, datetime
from urllib.parse import quote

import pytest

from memory.conversations.models import Message, Round, Stream
from memory.erasure import hooks
from memory.identity.applications.services import create_application
from memory.identity.keys import create_key
from tests.fixtures.conversations import archive, exchange, hearing, say
from tests.fixtures.people import Api, agent, api, person

PREFIXES = ["/api/v1", "/aip-api/v1"]


@pytest.mark.parametrize("prefix", PREFIXES)
def test_list_read_and_clear(owner, teammate, team, prefix):
    say(owner, "Second", data_source="sales", at=datetime(2026, 3, 2, tzinfo=UTC))
    say(owner, "First order_id", data_source="sales", conversation="a", at=datetime(2026, 3, 1, tzinfo=UTC))
    archive(say(owner, data_source="shared"), team)
    archive(say(owner))
    say(teammate, data_source="sales")
    client, sessions = agent(owner), f"{prefix}/chat/sessions"
    listed = client.get(sessions).json()["results"]
    assert [(row["session_id"], row["data_source"], row["message_count"]) for row in listed] == [
        ("owner:unknown:imported", "unknown", 2),
        ("owner:sales", "sales", 4),
    ]
    assert listed[1]["last_activity"] == "2026-03-02T00:00:00Z"
    page = client.get(f"{sessions}/owner:sales/memory?limit=3").json()
    assert [row["content"] for row in page["results"]] == ["First order_id", "They were good.", "Second"]
    assert (page["results"][0]["entities"], len(client.get(page["next"]).json()["results"])) == (["order_id"], 1)
    assert client.delete(f"{sessions}/teammate:sales/memory").status_code == 404
    assert agent(owner, scope="read").delete(sessions).status_code == 403
    assert client.delete(f"{sessions}?data_source=sales").status_code == 400
    assert client.delete(f"{sessions}/owner:sales/memory").json()["deleted"] == 4
    assert [each.delete(sessions).json()["deleted"] for each in (client, api(owner), api(owner))] == [0, 2, 0]
    assert sorted(Stream.objects.values_list("data_source", flat=True)) == ["sales", "shared"]
    assert Message.objects.count() == 4


def test_an_id_works_in_a_url_quoted_or_not(db):
    actor = person("ann@example.com")
    for source in ["a:b", "a%3Ab", "a/b/memory", "../x", "a?b#c", "a b", "销售", "%"]:
        key = say(actor, source, data_source=source).session_id
        for written in (key, quote(key, safe="")):
            assert api(actor).get(f"/chat/sessions/{written}/memory").json()["results"][0]["content"] == source


def test_an_applications_alice_is_not_the_alice_who_logs_in(tenant_admin):
    keys = {say(person("alice"), data_source="sales").session_id}
    for name in ("Bot", "Other bot"):
        application = create_application(tenant_admin, name=name)
        secret = create_key(tenant_admin, name=name, scope="delegate", application=application.id).secret
        client = Api(secret, {"Daybook-User": "alice"})
        keys.add(client.post("/rounds", {"data_source": "sales", "messages": exchange()}).json()["session_id"])
        assert client.get("/chat/sessions/alice:sales/memory").status_code == 404
    assert len(keys) == 3


def test_a_blank_or_malformed_id_clears_nothing(owner):
    say(owner)
    for prefix in PREFIXES:
        for written in ["", "%20", "owner", "owner:", ":unknown", "a:%00", "a:%0Ab", "a:" + "b" * 3000]:
            reply = api(owner).delete(f"{prefix}/chat/sessions/{written}/memory")
            assert (reply.status_code, reply.json()["code"]) == (400, "MEMORY_BAD_SESSION")
    assert Round.objects.exists()


def test_what_was_learned_goes_only_on_request_and_a_failure_undoes_the_clear(owner):
    say(owner)
    with hearing(hooks.erase_learned, RuntimeError("the user's words")):
        reply = api(owner).delete("/chat/sessions?learned=true")
    assert (reply.status_code, reply.json()["code"], "words" in reply.text) == (500, "MEMORY_ERROR", False)
    with hearing(hooks.erase_learned, 3) as heard:
        assert api(owner).delete("/chat/sessions?learned=true").json() == {"deleted": 2, "erased": 3, "trashed": 0}
        say(owner)
        assert api(owner).delete("/chat/sessions").json() == {"deleted": 2, "erased": 0, "trashed": 0}
    assert heard == [[1]]
