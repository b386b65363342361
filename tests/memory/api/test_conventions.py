import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import OperationalError, connection
from drf_spectacular.drainage import GENERATOR_STATS
from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.validation import validate_schema

from memory.identity.models import Project, StoredReply
from tests.fixtures.people import Api, agent, api


def raw(actor, body):
    return api(actor).post("/spaces", body, content_type="application/json")


@pytest.mark.parametrize(
    ("body", "field"),
    [
        ('{"name": "x", "nmae": 1}', "nmae"),
        ("{}", "name"),
        ('{"name": ["x"]}', "name"),
        ('{"name": "a\\u0000b"}', "name"),
        ('{"name": "a\\ud800b"}', "name"),
        ('{"name": "x", "glossary": {"a": ["\\u0000"]}}', "glossary.a.0"),
        ('{"name": "x", "glossary": {"\\ud800": []}}', "glossary"),
        ('{"name": "x", "retention_days": 1e999}', "retention_days"),
        ('{"name": "x", "retention_days": NaN}', "body"),
        ("[1]", "body"),
        ("{", "body"),
        (b"\xff", "body"),
        pytest.param("[" * 100_000, "body", id="deep"),
    ],
)
def test_bad_input_is_a_400_that_names_the_field(owner, body, field):
    response = raw(owner, body)
    assert (response.status_code, list(response.json()["details"])) == (400, [field])


@pytest.mark.parametrize("path", ["/spaces/a%00b", "/projects?space=%00", "/spaces?limit=501", "/spaces?colour=red"])
def test_a_bad_address_is_a_400(owner, path):
    assert api(owner).get(path).status_code == 400


def test_a_request_past_the_limit_is_413(owner, settings):
    settings.DAYBOOK_MAX_REQUEST_BYTES = 100
    assert raw(owner, json.dumps({"name": "x" * 100})).status_code == 413


def test_unknown_routes_and_methods_have_the_error_format(owner):
    assert api(owner).post("/nothing").json()["code"] == "not_found"
    assert api(owner).put("/me").json()["code"] == "method_not_allowed"


def test_an_outage_is_503(owner, monkeypatch):
    def fail(*args):
        raise OperationalError

    client = api(owner)
    with connection.execute_wrapper(fail):
        assert client.get("/spaces").status_code == 503
        assert client.get("http://testserver/healthz").status_code == 503


def test_next_walks_a_list_to_its_end(owner):
    client, address, paths = api(owner), "/projects?limit=2", []
    for name in "abcde":
        client.post("/projects", {"path": name})
    while address:
        page = client.get(address).json()
        paths, address = paths + [project["path"] for project in page["results"]], page["next"]
    assert paths == list("abcde")


def test_a_time_with_no_zone_is_in_the_users(owner):
    api(owner).patch("/me", {"timezone": "Asia/Tokyo"})
    key = api(owner).post("/keys", {"name": "x", "scope": "read", "expires_at": "2999-01-01T09:00:00"}).json()
    assert key["expires_at"] == "2999-01-01T00:00:00Z"


def test_each_user_has_their_own_rate_limit(owner, teammate, settings):
    settings.DAYBOOK_RATE_LIMIT = "2/min"
    responses = [client.get("/me") for client in (api(owner), agent(owner), api(owner), api(teammate))]
    assert [response.status_code for response in responses] == [200, 200, 429, 200]
    assert 0 < int(responses[2]["Retry-After"]) <= 60


def test_an_idempotency_key_is_applied_once_even_in_parallel(transactional_db, owner):
    def post(client):
        try:
            return client.post("/projects", {"path": "once"}, headers={"Idempotency-Key": "k"})
        finally:
            connection.close()

    with ThreadPoolExecutor(6) as pool:
        responses = list(pool.map(post, [api(owner) for _ in range(6)]))
    assert {(response.status_code, response.json()["id"]) for response in responses} == {
        (201, str(Project.objects.get().id))
    }


def test_an_idempotency_key_belongs_to_one_request_of_one_caller(owner, teammate):
    def post(actor, path):
        return api(actor).post("/projects", {"path": path}, headers={"Idempotency-Key": "k"}).status_code

    assert [post(owner, ".."), post(owner, "a"), post(owner, "b"), post(teammate, "b")] == [400, 201, 409, 201]


def test_a_new_key_is_not_stored_with_its_reply(owner):
    secret = api(owner).post("/keys", {"name": "x", "scope": "read"}, headers={"Idempotency-Key": "k"}).json()["key"]
    assert Api(secret).get("/me").status_code == 200
    assert secret not in StoredReply.objects.get().reply


def test_the_openapi_schema_is_valid_and_unambiguous():
    GENERATOR_STATS.reset()
    schema = SchemaGenerator().get_schema(public=True)
    validate_schema(schema)
    assert "/api/v1/spaces/{space}/members" in schema["paths"]
    assert [*GENERATOR_STATS._warn_cache, *GENERATOR_STATS._error_cache] == []


def test_null_in_an_optional_field_means_left_out(owner):
    unset = dict.fromkeys(["space", "path", "title", "tags", "metadata"])
    note = api(owner).post("/notes", {"body": "Tea", **unset, "tags": ["kept"]}).json()
    changed = api(owner).patch(f"/notes/{note['id']}", {"body": "Coffee", "tags": None}).json()
    assert (changed["body"], changed["tags"]) == ("Coffee", ["kept"])
    assert api(owner).post("/notes", {"body": None}).json()["details"] == {"body": ["This field may not be null."]}


@pytest.mark.parametrize("at", ["0001-01-01T00:00:00", "9999-12-31T23:59:59", "0001-01-01T00:00:00+14:00"])
@pytest.mark.parametrize("zone", ["Asia/Tokyo", "America/Lima"])
def test_a_time_at_an_end_of_the_calendar_is_a_400(owner, zone, at):
    owner.user.timezone = zone
    owner.user.save()
    assert list(api(owner).post("/memories", {"text": "Tea", "at": at}).json()["details"]) == ["at"]
