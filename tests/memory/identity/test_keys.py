from datetime import timedelta

import time_machine
from django.utils import timezone

from memory.identity.models import AgentKey
from tests.fixtures.people import Api, agent, api, pages


def test_a_key_is_shown_once_and_ends_when_revoked(owner):
    made = api(owner).post("/keys", {"name": "laptop", "scope": "write"}).json()
    assert Api(made["key"]).get("/me").status_code == 200
    listed = api(owner).get("/keys")
    assert listed.json()["results"][0]["last_used_at"]
    assert made["key"] not in listed.text + str(AgentKey.objects.values())
    assert api(owner).delete(f"/keys/{made['id']}").status_code == 204
    assert Api(made["key"]).get("/me").status_code == 401


def test_a_key_expires(owner):
    client = agent(owner, expires_at=timezone.now() + timedelta(days=1))
    assert client.get("/me").status_code == 200
    with time_machine.travel(timezone.now() + timedelta(days=2)):
        assert client.get("/me").status_code == 401


def test_a_key_makes_no_keys_and_erases_nothing(owner, team):
    assert agent(owner).post("/keys", {"name": "more", "scope": "write"}).status_code == 403
    assert agent(owner).delete("/spaces/team").status_code == 403


def test_a_read_key_does_not_write(owner):
    client = agent(owner, "read")
    assert client.post("/projects", {"path": "x"}).status_code == 403
    assert client.post("/spaces", {"name": "x"}).status_code == 403


def test_a_limited_key_stays_limited_when_its_space_goes(owner, team):
    client = agent(owner, spaces=["team"])
    assert [space["slug"] for space in client.get("/spaces").json()["results"]] == ["team"]
    assert client.post("/projects", {"path": "x"}).status_code == 403
    api(owner).delete("/spaces/team")
    assert client.get("/spaces").json()["results"] == []


def test_the_admin_shows_a_new_key_that_works(owner):
    page = pages(owner).post("/admin/memory/agentkey/add/", {"name": "laptop", "scope": "read", "expires_at": "30"})
    assert Api(page.context["new"].secret).get("/me").status_code == 200
    assert AgentKey.objects.get().expires_at > timezone.now() + timedelta(days=29)
