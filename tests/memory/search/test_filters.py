from datetime import timedelta

import pytest

from memory.identity.spaces.projects import create_project
from tests.fixtures.people import agent, api
from tests.memory.search.rows import NOON, chat, embed, memory, note, texts


def found(client, **body):
    reply = client.post("/search", {"query": "tea", **body})
    assert reply.status_code == 200, reply.json()
    return {hit["text"].removeprefix("tea ") for hit in reply.json()["results"]}


def test_each_filter(owner, team):
    ana = {"content": "tea ana", "speaker": "Ana", "metadata": {"dry_run": True}}
    others = [{"content": f"tea {role}", "role": role} for role in ("assistant", "system", "tool")]
    chat(owner, ana, *others, metadata={"env": "live", "shard": 1})
    chat(owner, "tea later", at=NOON + timedelta(days=3))
    note(owner, "tea note", space=team, updated_at=NOON - timedelta(days=3), metadata={"env": "live"})
    memory(owner, "tea memory", at=NOON - timedelta(days=3))
    client = api(owner)
    for body, expected in [
        ({}, "ana assistant later note memory"),
        ({"space": "team"}, "note"),
        ({"kinds": ["note", "memory"]}, "note memory"),
        ({"role": "tool"}, "tool"),
        ({"role": "user"}, "ana later"),
        ({"speaker": "ana"}, "ana"),
        ({"since": "2025-03-11"}, "later"),
        ({"since": "2025-03-10", "until": "2025-03-10"}, "ana assistant"),
        ({"until": "2025-03-10T11:59:59Z"}, "note memory"),
        ({"metadata": {"env": "live"}}, "ana assistant note"),
        ({"metadata": {"shard": 1.0, "dry_run": True}}, "ana"),
        ({"metadata": {"shard": "1"}}, ""),
        ({"metadata": {"shard": True}}, ""),
    ]:
        assert found(client, **body) == set(expected.split()), body


def test_a_source_or_project_gets_its_own_and_what_holds_everywhere(owner):
    shop, other = (create_project(owner, path=path) for path in ("shop", "shop2"))
    chat(owner, "tea said-a", data_source="a:b", project=shop)
    chat(owner, "tea said-b", data_source="a%3Ab")
    memory(owner, "tea everywhere")
    memory(owner, "tea of-a", data_source="a:b")
    memory(owner, "tea of-shop", project=shop)
    memory(owner, "tea of-a-other", data_source="a:b", project=other)
    note(owner, "tea inside", path="shop/deep/menu.md")
    note(owner, "tea outside", path="shop2/menu.md")
    client = api(owner)
    assert found(client, data_source="a:b") == {"said-a", "everywhere", "of-a", "of-a-other", "inside", "outside"}
    assert found(client, project="personal/shop") == {"said-a", "everywhere", "of-shop", "inside"}
    assert found(client, project=shop.id, data_source="a:b") == {"said-a", "everywhere", "of-a", "of-shop", "inside"}


def test_a_filtered_search_fills_its_page_from_a_small_part_of_the_space(owner):
    chat(owner, *["tea"] * 200, data_source="large")
    chat(owner, *[f"A hot drink, number {number}." for number in range(6)], data_source="small")
    embed()
    assert len(texts(owner, "tea", data_source="small", limit=5)) == 5


def test_only_readable_spaces_are_searched(owner, teammate, outsider, team):
    note(owner, "tea private")
    note(owner, "tea shared", space=team)
    assert found(api(owner)) == {"private", "shared"}
    assert found(api(teammate)) == found(agent(owner, spaces=[team.id])) == {"shared"}
    assert found(api(outsider)) == set()
    assert api(outsider).post("/search", {"query": "tea", "space": team.id}).status_code == 404
    team.memberships.filter(user=teammate.user).delete()
    assert found(api(teammate)) == set()


def test_an_agent_never_finds_a_memory_that_waits_for_review(owner):
    memory(owner, "tea waiting", status="pending")
    assert (found(api(owner)), found(agent(owner))) == ({"waiting"}, set())


def test_a_hit_says_where_it_came_from_and_why_it_ranked(owner):
    turn = {"content": "I brewed oolong.", "speaker": "Ana", "source_id": "m1", "metadata": {"a": 1}}
    (message,) = chat(owner, turn, metadata={"b": 2})
    body = {"query": "Brewing oolong or sencha in March 2025", "explain": True}
    (hit,) = agent(owner, "read").post("/search", body).json()["results"]
    expected = {"id": str(message.id), "kind": "message", "source_id": "m1", "speaker": "Ana", "data_source": "app"}
    assert hit.items() >= {**expected, "at": "2025-03-10T12:00:00Z", "metadata": {"a": 1, "b": 2}}.items()
    why = hit["explanation"]
    assert (why["matched"], why["period"]) == (["Brewing", "oolong"], "2025-03-01/2025-03-31")
    assert why["points"]["keywords"] > 0 and why["points"]["time"] > 0


@pytest.mark.parametrize(
    ("body", "status"),
    [
        ({"query": " "}, 400),
        ({"query": "a\x00"}, 400),
        ({"query": "a" * 8001}, 413),
        ({"limit": 101}, 400),
        ({"kinds": "note"}, 400),
        ({"kind": "note"}, 400),
        ({"metadata": {"a": {"b": 1}}}, 400),
        ({"until": "2020-01-01", "since": "2021-01-01"}, 400),
    ],
)
def test_bad_input_names_its_field(owner, body, status):
    reply = api(owner).post("/search", {"query": "tea", **body})
    assert (reply.status_code, list(reply.json()["details"])) == (status, [next(iter(body))])


def test_odd_queries_are_answered(owner):
    chat(owner, "tea", "?!", "<|endoftext|> [SEP]")
    embed()
    for query in ("?", "'; --", "<|endoftext|>", "[CLS]", "in 0001", "茶" * 8000, " ".join(map(str, range(1500)))):
        assert api(owner).post("/search", {"query": query}).status_code == 200, query
