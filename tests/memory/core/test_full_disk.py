import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection

from memory.core import disk
from memory.identity.applications.services import create_application
from memory.identity.keys import create_key
from tests.fixtures.people import Api, agent, api, pages
from tests.support import mcp

HEALTH = "http://testserver/healthz"
REFUSE = "CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE disk_full; END'"


@pytest.fixture(params=["as PostgreSQL reports it", "down to the reserve"])
def fill(request, transactional_db, monkeypatch):
    monkeypatch.setattr(disk, "_full_until", 0)
    reserve = disk.RESERVE_BYTES

    def fill():
        if request.param == "down to the reserve":
            disk.RESERVE_BYTES = 2**60
            connection.close()
            return
        with connection.cursor() as cursor:
            cursor.execute(REFUSE)
            for table in connection.introspection.table_names():
                cursor.execute(f"CREATE TRIGGER full_disk BEFORE INSERT OR UPDATE ON {table} EXECUTE FUNCTION refuse()")

    yield fill
    disk.RESERVE_BYTES = reserve
    connection.close()
    with connection.cursor() as cursor:
        cursor.execute("DROP FUNCTION IF EXISTS refuse CASCADE")


def test_reads_answer(fill, owner, tenant_admin):
    project = api(owner).post("/projects", {"path": "pottery"}).json()["id"]
    api(owner).post("/memories", {"text": "The kiln is fired on Fridays."})
    application = create_application(tenant_admin, name="Shop")
    secret = create_key(tenant_admin, name="shop", scope="delegate", application=application.id).secret
    Api(secret, {"Daybook-User": "ann"}).get("/me")
    unused, browser = agent(owner), pages(owner)
    fill()
    for path in ("/recall", "/context", "/search"):
        assert "Fridays" in unused.post(path, {"query": "When is the kiln fired?"}).text, path
    session = unused.post("/sessions/start", {"project": project}).json()
    assert (session["project"]["name"], len(session["receipt"])) == ("pottery", 36)
    evidence = unused.post("/evidence", {"question": "When is the kiln fired?"})
    assert ("Fridays" in evidence.text, evidence.json()["run"]) == (True, None)
    assert "Fridays" in mcp.call(unused, "recall", query="kiln")["content"][0]["text"]
    assert Api(secret, {"Daybook-User": "ann", "Daybook-Timezone": "Asia/Tokyo"}).get("/me").status_code == 200
    assert browser.get("/admin/").status_code == 200


def test_writes_and_the_health_check_name_the_disk(fill, owner):
    client, browser = agent(owner), pages(owner)
    assert client.get(HEALTH).status_code == 200
    fill()
    browser.raise_request_exception = False
    for reply in (
        client.post("/notes", {"body": "Glaze the bowls."}),
        client.post("/imports", {"file": SimpleUploadedFile("a.md", b"Glaze.")}, format="multipart"),
        browser.post("/admin/memory/space/add/", {"name": "Pottery"}),
        client.get(HEALTH),
    ):
        assert (reply.status_code, "disk is full" in reply.text) == (503, True)


def test_the_health_check_tries_a_write_on_another_machines_database(transactional_db, settings, client, monkeypatch):
    monkeypatch.setattr(disk, "_full_until", 0)
    settings.DAYBOOK_EMBEDDED_STORES = []
    with connection.cursor() as cursor:
        cursor.execute(REFUSE.replace("trigger", "event_trigger"))
        tables = "ddl_command_start WHEN TAG IN ('CREATE TABLE AS')"
        cursor.execute(f"CREATE EVENT TRIGGER full_disk ON {tables} EXECUTE FUNCTION refuse()")
        full = client.get("/healthz")
        cursor.execute("DROP FUNCTION refuse CASCADE")
    assert (full.status_code, "disk is full" in full.text) == (503, True)
    disk._full_until = 0
    assert client.get("/healthz").status_code == 200
