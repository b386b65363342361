import re

import pytest
from django.core.management import call_command

from memory.core.errors import Conflict
from tests.fixtures.people import Api


def test_the_demo_prints_a_key_that_finds_its_content(db, capsys):
    call_command("demo")
    client = Api(re.search(r"dbk_\w+", capsys.readouterr().out).group())
    assert "tea-shop" in [space["slug"] for space in client.get("/spaces").json()["results"]]
    assert client.post("/search", {"query": "checkout"}).json()["results"]
    assert client.post("/sessions/start", {"project": "tea-shop/checkout"}).json()["tokens"] > 0
    with pytest.raises(Conflict):
        call_command("demo")
