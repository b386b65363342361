"""Each file in backups/ is `daybook backup` of `daybook demo`, in a format that was released. Never edit one."""

from pathlib import Path

import pytest

from benchmarks.harness import serve

BACKUPS = sorted(Path(__file__).with_name("backups").glob("*.zip"))


def test_there_is_a_sample():
    assert BACKUPS


@pytest.mark.parametrize("backup", BACKUPS, ids=lambda path: path.stem)
def test_a_released_database_migrates_and_answers(backup):
    with serve() as server:
        server.stop()
        server.run("restore", backup)
        server.run("user", "password", "demo", "--password-stdin", stdin="a password for the sample")
        server.start()
        demo = server.login("demo", "a password for the sample")
        assert demo.post("/search", json={"query": "checkout", "kinds": ["note"]}).json()["results"]
        assert demo.post("/sessions/start", json={"project": "tea-shop/checkout"}).json()["project"]["always_load"]
        for listing in ("/memories", "/signals", "/conversations", "/context-sets", "/audit"):
            assert demo.get(listing).json()["results"], listing
