"""Each file in backups/ and exports/ was written by a release. Never edit one.

`format-1.zip` is a backup of `daybook demo`. The two `454df28.zip` hold the user `owner`, with the memories below.
"""

from pathlib import Path

import pytest

from benchmarks.harness import serve
from tests.fixtures.people import api
from tests.memory.transfer.imports.helpers import imported

BACKUPS = Path(__file__).with_name("backups")
EXPORTS = Path(__file__).with_name("exports")
PASSWORD = "a password for the sample"
# The samples grow old, and a server runs its overdue cleanup as it starts.
PAUSE_SCHEDULES = """
from django_celery_beat.models import PeriodicTask
PeriodicTask.objects.exclude(crontab=None).update(enabled=False)
"""

ERASED = ["I live at 12 Elm Street.", "我的护照号码是 E12345678。", "私の主治医は駅前の内科です。"]
RESPELLED = ["Actually, i live at twelve Elm Street", "对了，我的护照号码是Ｅ12345678", "実は僕の主治医は駅前の内科だ"]
REJECTED = ["The shop sells coffee.", "我们每周五开例会。", "倉庫は神戸にあります。"]
SUPERSEDED = {
    "I live in Kyoto.": "I moved to Osaka.",
    "我们团队一共十二个人。": "团队扩大到20人了。",
    "Slackを使っています。": "SlackからTeamsに移行しました。",
}


@pytest.fixture(scope="module")
def restore():
    with serve() as server:

        def restored(name):
            server.stop()
            server.run("restore", BACKUPS / name, "--yes")
            server.run("shell", "--no-imports", "--command", PAUSE_SCHEDULES)
            server.start()
            return server

        yield restored


def test_a_released_demo_migrates_and_answers(restore):
    server = restore("format-1.zip")
    server.run("user", "password", "demo", "--password-stdin", stdin=PASSWORD)
    demo = server.login("demo", PASSWORD)
    assert demo.post("/search", json={"query": "checkout", "kinds": ["note"]}).json()["results"]
    assert demo.post("/sessions/start", json={"project": "tea-shop/checkout"}).json()["project"]["always_load"]
    for listing in ("/memories", "/signals", "/conversations", "/context-sets", "/audit"):
        assert demo.get(listing).json()["results"], listing


def test_a_released_backup_keeps_its_verdicts(restore):
    owner = restore("454df28.zip").login("owner", PASSWORD)

    assert_verdicts_hold(lambda path: owner.get(path).json(), lambda path, body: owner.post(path, json=body).json())
    for text in ERASED + RESPELLED:
        assert owner.post("/memories", json={"text": text}).json()["code"] == "buried", text
    erased_message = {"role": "user", "content": "The spare key is under the blue flowerpot.", "id": "m5"}
    assert owner.post("/rounds", json={"data_source": "chat", "messages": [erased_message]}).json()["stored"] is False


def test_a_released_export_keeps_its_verdicts(owner):
    upload = imported(owner, (EXPORTS / "454df28.zip").read_bytes())

    assert (upload.status, upload.errors, upload.notes, upload.messages) == ("done", [], 3, 11)
    client = api(owner)
    assert_verdicts_hold(lambda path: client.get(path).json(), lambda path, body: client.post(path, body).json())


def assert_verdicts_hold(get, post):
    def listed(status):
        return get(f"/memories?status={status}")["results"]

    in_force = {memory["id"]: memory["text"] for memory in listed("accepted")}
    assert len(in_force) == 11
    assert {memory["text"]: in_force[memory["superseded_by"]] for memory in listed("superseded")} == SUPERSEDED
    assert {memory["text"] for memory in listed("rejected")} == set(REJECTED)
    assert [memory["text"] for memory in listed("trashed")] == ["The printer is on the second floor."]
    assert [post("/memories", {"text": text})["status"] for text in REJECTED] == ["rejected"] * 3
    assert "Elm" not in str(post("/search", {"query": "Elm Street"})["results"])
    assert "Write short sentences." in post("/sessions/start", {})["text"]

    post("/memories", {"text": "Our office moved to Porto."})
    assert "Our office is in Lisbon." in [memory["text"] for memory in listed("superseded")]
